/** A client's copy of one entity. */
import { Track } from "../motion/track.js";
import type { EntityType } from "../schema/definitions.js";
import type { Value } from "../schema/values.js";
import type { Call } from "./calls.js";
import type { Resource } from "./resources.js";

export type List = "pending" | "active" | "cached";

/** What only a pending entity needs. */
export class Entry {
  readonly heldCalls: Call[] = [];
  heldBytes = 0;
  hasDroppedCalls = false;
  /** Those that found it pending, up to the one that reports it. */
  loadingChecks = 0;

  constructor(
    readonly bytes: number,
    readonly isFromCache: boolean,
  ) {}
}

export class Replica {
  list: List = "cached";
  isForgotten = false;
  values: readonly Value[];
  readonly track = new Track();
  /** Those that may be relative to it. */
  readonly riders = new Set<number>();
  entry?: Entry;
  prerequisites: Resource[] = [];
  /** For a temporary: when it arrived, and when it ends, which is never until it has entered. */
  temporary?: { readonly startedAt: number; endsAt: number };

  /** Packets older than this are about an earlier life. */
  forgotten = 0;
  /** The packets that last set each part. */
  presenceSequence = 0;
  valuesSequence = 0;
  motionSequence = 0;
  version?: number;
  lastCall?: number;
  /** Its values are wrong until an enter brings them whole. */
  isDiverged = false;
  /** It is from an earlier epoch, and no enter has brought it since. */
  isDoubtful = false;

  constructor(
    readonly id: number,
    readonly type: EntityType,
  ) {
    this.values = type.properties.map((property) => property.defaultValue);
  }
}
