/** An entity as a game sees it. The same object lasts through its time in the cache. */
import type { Motion } from "./motion/motion.js";
import type { Direction, Vector } from "./motion/vector.js";
import type {
  Members,
  Method,
  UntypedMembers,
  UntypedWorld,
  WorldOf,
} from "./schema/definitions.js";
import { dataOf } from "./schema/values.js";
import { latestMotion, shownMotion } from "./world/poses.js";
import type { List, Replica } from "./world/replica.js";
import type { State } from "./world/state.js";

/** In the world, even for a rider. */
export interface Pose extends Direction {
  readonly position: Vector;
  readonly velocity: Vector;
  /** The id of what it rides, or 0. */
  readonly vehicle: number;
}

export interface Entity<Type = string, M extends Members = UntypedMembers> {
  /** Negative for a temporary. */
  readonly id: number;
  readonly type: Type;
  /** Undefined once it is forgotten. */
  readonly list: List | undefined;
  readonly isPlayer: boolean;
  readonly isTemporary: boolean;
  /** Always current. A change replaces a value, and never alters the old one. */
  readonly properties: M["properties"];
  /** Where to draw it now. */
  readonly pose: Pose;
  /** Where it is on the newest tick received, with no interpolation delay. */
  readonly latestPose: Pose;
  /** Its exposed methods. */
  readonly cell: M["cell"];
  readonly base: M["base"];
  /** Whether its type has this name, or descends from one that has. */
  isA(type: string): boolean;
}

/** Any of a world's entities. Testing `type` narrows it. */
export type EntityOf<W extends WorldOf<W> = UntypedWorld> = {
  [K in keyof W]: Entity<K, W[K]>;
}[keyof W];

function poseOf({ position, velocity, direction, vehicle }: Motion): Pose {
  return { position, velocity, ...direction, vehicle };
}

export class EntityView implements Entity {
  readonly id: number;
  readonly type: string;
  readonly #state: State;
  readonly #replica: Replica;
  readonly #call: (method: Method, values: unknown[]) => void;
  #properties?: UntypedMembers["properties"];

  constructor(state: State, replica: Replica, call: (method: Method, values: unknown[]) => void) {
    this.id = replica.id;
    this.type = replica.type.name;
    this.#state = state;
    this.#replica = replica;
    this.#call = call;
  }

  get list(): List | undefined {
    return this.#replica.isForgotten ? undefined : this.#replica.list;
  }

  get isPlayer(): boolean {
    return this.#state.playerReplica === this.#replica;
  }

  get isTemporary(): boolean {
    return this.#replica.temporary !== undefined;
  }

  get properties(): UntypedMembers["properties"] {
    const replica = this.#replica;
    return (this.#properties ??= replica.type.properties.reduce(
      (all, { name }, slot) =>
        Object.defineProperty(all, name, {
          enumerable: true,
          get: () => dataOf(replica.values[slot]),
        }),
      {},
    ));
  }

  get pose(): Pose {
    return poseOf(shownMotion(this.#state, this.#replica));
  }

  get latestPose(): Pose {
    return poseOf(latestMotion(this.#state, this.#replica));
  }

  get cell(): UntypedMembers["cell"] {
    return this.#methodsOn("cell");
  }

  get base(): UntypedMembers["base"] {
    return this.#methodsOn("base");
  }

  #methodsOn(role: Method["role"]): UntypedMembers["cell"] {
    const methods = this.#replica.type.exposedMethods.filter((method) => method.role === role);
    return Object.fromEntries(
      methods.map((method) => [method.name, (...values: unknown[]) => this.#call(method, values)]),
    );
  }

  isA(type: string): boolean {
    return this.type === type || this.#replica.type.ancestors.includes(type);
  }
}
