/** What a client holds during one session. The other files of this folder work on it. */
import type { Motion } from "../motion/motion.js";
import type { Predictor } from "../prediction/predictor.js";
import type { EntityType } from "../schema/definitions.js";
import type { Whereabouts } from "../wire/record.js";
import { ServerClock } from "./clock.js";
import type { EventsOf } from "./events.js";
import type { List, Replica } from "./replica.js";
import type { Resources } from "./resources.js";

const MAX_REPLICAS = 1 << 21;

type Events = EventsOf<Replica>;

/** What the state needs of its owner. */
export interface Host {
  readonly types: readonly EntityType[];
  readonly resources: Resources;
  prerequisitesOf(replica: Replica): Iterable<string>;
  emit<K extends keyof Events>(kind: K, event: Events[K]): void;
}

export class Player {
  id = 0;
  space = 0;
  correction = 0;
  /** Of the packets that last set the three above, and that last changed the space. */
  sequence = 0;
  spaceSequence = 0;
  /** Where the client put it. */
  ownMotion?: Motion;
}

export class State {
  readonly replicas = new Map<number, Replica>();
  /** Each is in the order in which its entities joined it. */
  readonly lists: Record<List, Set<Replica>> = {
    pending: new Set(),
    active: new Set(),
    cached: new Set(),
  };
  readonly temporaries = new Set<Replica>();
  readonly clock = new ServerClock();
  readonly player = new Player();
  whereabouts?: Whereabouts;
  /** Undefined until the player is first driven. */
  predictor?: Predictor;
  now = 0;
  nextLoadingCheck = 0;
  /** Set it to skip the rest of a packet. */
  isHalted = false;

  /** For the owner to send and empty. An id has slow prerequisites, and its negative has them now. */
  readonly refreshes: number[] = [];
  readonly loadingNews: number[] = [];

  readonly counts = {
    recordBytes: 0,
    enters: 0,
    cacheHits: 0,
    refreshes: 0,
    checksumFailures: 0,
    badRecords: 0,
    droppedCalls: 0,
    corrections: 0,
  };

  constructor(readonly host: Host) {}

  get isFull(): boolean {
    return this.replicas.size >= MAX_REPLICAS;
  }

  get playerReplica(): Replica | undefined {
    return this.replicas.get(this.player.id);
  }

  add(replica: Replica): Replica {
    this.replicas.set(replica.id, replica);
    this.lists[replica.list].add(replica);
    if (replica.temporary) this.temporaries.add(replica);
    return replica;
  }

  move(replica: Replica, list: List): void {
    this.lists[replica.list].delete(replica);
    this.lists[(replica.list = list)].add(replica);
  }

  remove(replica: Replica): void {
    this.replicas.delete(replica.id);
    this.lists[replica.list].delete(replica);
    this.temporaries.delete(replica);
    replica.isForgotten = true;
  }

  report(text: string, about?: Replica): void {
    this.host.emit("error", {
      error: new Error(about ? `${about.type.name} ${about.id}: ${text}` : text),
    });
  }
}
