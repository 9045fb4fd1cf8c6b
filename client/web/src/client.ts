/** The client that a game holds. docs/web-client.md is its manual. */
import { hexToBytes, randomBytes } from "@noble/hashes/utils";
import { EntityView, type EntityOf } from "./entity.js";
import { Listeners } from "./listeners.js";
import { direction, isWithin, MAX_COORDINATE, MAX_SPEED, wrapAngle } from "./motion/vector.js";
import type { Direction, Vector } from "./motion/vector.js";
import { Collision } from "./prediction/collision.js";
import type { Level } from "./prediction/level.js";
import {
  entityTypesOf,
  type Definitions,
  type UntypedWorld,
  type WorldOf,
} from "./schema/definitions.js";
import { Session } from "./session.js";
import { statsOf, type Stats } from "./stats.js";
import { Connection } from "./transport/connection.js";
import { Dialer } from "./transport/dialer.js";
import { KEY_SIZE, KeyPair } from "./transport/keys.js";
import { packLogins, type Credentials } from "./transport/login.js";
import { Routes, type Server } from "./transport/routes.js";
import { inputOf } from "./wire/inputs.js";
import { MILLISECOND, SECOND } from "./wire/protocol.js";
import type { Whereabouts } from "./wire/record.js";
import { Driver } from "./world/driver.js";
import type { EventsOf } from "./world/events.js";
import type { List, Replica } from "./world/replica.js";
import { Resources, type Loader } from "./world/resources.js";
import { State, type Host } from "./world/state.js";

const UPDATE_MILLISECONDS = 10;

type CallsOf<W extends WorldOf<W>> = {
  [K in keyof W]: {
    [N in keyof W[K]["calls"]]: {
      entity: EntityOf<W>;
      tick: number;
      name: N;
      arguments: W[K]["calls"][N];
    };
  }[keyof W[K]["calls"]];
}[keyof W];

/** Testing a call's `name` narrows its `arguments`. */
export type Events<W extends WorldOf<W> = UntypedWorld> = Omit<EventsOf<EntityOf<W>>, "call"> & {
  call: CallsOf<W>;
};

export interface ClientOptions<W extends WorldOf<W>, R> {
  loader?: Loader<R>;
  /** The resources that must load before an entity enters. It holds them until it has left. */
  prerequisites?(entity: EntityOf<W>): Iterable<string>;
  /** Milliseconds on a steady clock. With this, there is no timer: call `update` yourself. */
  clock?: () => number;
  /** For repeatable simulations only: it replaces the system's secure source. */
  random?: (size: number) => Uint8Array;
}

export interface LoginOptions extends Credentials {
  /** As `cellwright key` prints it. Only loopback needs none. */
  serverKey?: string;
  /** For each step of connecting. The default is 10. */
  timeoutSeconds?: number;
}

export interface Drive {
  /** In the world's axes. Y counts only while swimming. */
  wishVelocity: Vector;
  yaw: number;
  pitch?: number;
  jump?: boolean;
}

function parseKey(text: string): Uint8Array {
  if (!/^\s*[\da-f]{64}\s*$/i.test(text)) throw new TypeError("a key is 64 hexadecimal digits");
  return hexToBytes(text.trim());
}

function checkAngles(...angles: number[]): void {
  if (!angles.every(Number.isFinite)) throw new RangeError("a direction must be finite");
}

export class Client<W extends WorldOf<W> = UntypedWorld, R = unknown> {
  private readonly host: Host;
  private readonly listeners = new Listeners();
  private readonly views = new WeakMap<Replica, EntityView>();
  private readonly levels = new Map<string, Collision>();
  private session?: Session;
  /** Stops the timer and the transport. Undefined once that is done. */
  private hangUp?: () => void;
  private isBusy = false;

  constructor(
    private readonly definitions: Definitions<W>,
    private readonly options: ClientOptions<W, R> = {},
  ) {
    const onError = (error: unknown): void => this.listeners.emit("error", { error });
    this.host = {
      types: entityTypesOf(definitions),
      resources: new Resources(options.loader, onError),
      prerequisitesOf: (replica) => {
        try {
          return [...(options.prerequisites?.(this.viewOf(replica)) ?? [])];
        } catch (error) {
          onError(error);
          return [];
        }
      },
      emit: (kind, event) => {
        const entity = "entity" in event && { entity: this.viewOf(event.entity) };
        const tick = "tick" in event && { tick: event.tick >>> 0 };
        this.listeners.emit(kind, { ...event, ...entity, ...tick });
      },
    };
  }

  /** Returns a function that removes the listener. */
  on<K extends keyof Events<W>>(kind: K, listener: (event: Events<W>[K]) => void): () => void {
    return this.listeners.add(kind, listener);
  }

  /**
   * Resolves once the server has let the client in, and rejects with its reason if it does not. For a
   * cluster, list its gateways: if one is lost, the client resumes on the next.
   */
  async connect(server: Server | Server[], login: LoginOptions): Promise<void> {
    if (this.session && !this.session.hasEnded) {
      throw new Error("the client must disconnect before it connects again");
    }
    const routes = new Routes([server].flat());
    if (login.serverKey === undefined && !routes.isLoopback) {
      throw new TypeError("the server is not on loopback, so its key is needed");
    }
    this.start(routes, login);
    await new Promise<void>((resolve, reject) => {
      const settle = (error?: Error): void => {
        for (const remove of removers) remove();
        if (error) reject(error);
        else resolve();
      };
      const removers = [
        this.on("connected", () => settle()),
        this.on("disconnected", ({ reason }) => settle(new Error(reason))),
      ];
    });
  }

  private start(routes: Routes, login: LoginOptions): void {
    const state = new State(this.host);
    state.now = this.readClock();
    const dialer = new Dialer(
      () => new KeyPair((this.options.random ?? randomBytes)(KEY_SIZE)),
      routes.count,
      login.serverKey === undefined ? undefined : parseKey(login.serverKey),
      (login.timeoutSeconds ?? 10) * SECOND,
      state.now,
    );
    const packed = packLogins(this.definitions, login);
    const connection = new Connection(dialer, packed, (route, datagram) =>
      routes.send(route, datagram),
    );
    const driver = new Driver(state, (level) =>
      this.levels.get(`${level.digest} ${level.unitsPerMetre}`),
    );
    const session = new Session(connection, state, driver);
    const hasTimer = !this.options.clock;

    this.hangUp?.();
    this.session = session;
    const timer = hasTimer ? setInterval(() => this.update(), UPDATE_MILLISECONDS) : undefined;
    this.hangUp = () => {
      this.hangUp = undefined;
      clearInterval(timer);
      routes.close();
    };
    routes.open({
      receive: (datagram) =>
        this.work(session, () => {
          session.receive(datagram);
          // A hidden page's timers are slow, but its socket is not.
          if (hasTimer) session.update();
        }),
      fail: (reason) => this.work(session, () => connection.loseTransports(reason)),
    });
  }

  private readClock(): number {
    return Math.round((this.options.clock?.() ?? performance.now()) * MILLISECOND);
  }

  /** Runs a step that may call listeners, and then what had to wait until they returned. */
  private work(session: Session | undefined, step: (session: Session) => void): void {
    if (!session || session !== this.session || this.isBusy || !this.hangUp) return;
    const { state, connection } = session;
    let ending: Events<W>["disconnected"] | undefined;
    this.isBusy = true;
    try {
      state.now = Math.max(state.now, this.readClock());
      step(session);
      const isError = connection.closeReason !== undefined;
      if (!session.hasEnded && (isError || state.isHalted)) {
        session.end();
        ending = { reason: connection.closeReason ?? "", isError };
      }
      if (connection.state === "closed") this.hangUp();
    } finally {
      this.isBusy = false;
    }
    if (ending) this.listeners.emit("disconnected", ending);
  }

  /** Moves the clock that poses are shown for, so call it before drawing each frame. */
  update(): void {
    this.work(this.session, (session) => session.update());
  }

  /** Logs out. In a listener, it takes effect once that has returned. */
  disconnect(): void {
    if (this.session) this.session.state.isHalted = true;
    this.work(this.session, () => undefined);
  }

  get state(): "disconnected" | "connecting" | "connected" | "closing" {
    const { session } = this;
    if (!session || !this.hangUp) return "disconnected";
    if (session.hasEnded) return "closing";
    return session.state.clock.samples ? "connected" : "connecting";
  }

  /** Whether nothing is loading, and every call and position has arrived. */
  get isIdle(): boolean {
    return this.state === "disconnected" || !!this.session?.isIdle;
  }

  private viewOf(replica: Replica): EntityOf<W> {
    const session = this.session as Session;
    let view = this.views.get(replica);
    if (!view) {
      view = new EntityView(session.state, replica, (method, values) =>
        session.call(replica, method, values),
      );
      this.views.set(replica, view);
    }
    return view as unknown as EntityOf<W>;
  }

  /** One that is on any list. */
  entity(id: number): EntityOf<W> | undefined {
    const replica = this.session?.state.replicas.get(id);
    return replica && this.viewOf(replica);
  }

  entities(list: List = "active"): EntityOf<W>[] {
    return Array.from(this.session?.state.lists[list] ?? [], (replica) => this.viewOf(replica));
  }

  get player(): EntityOf<W> | undefined {
    return this.entity(this.session?.state.player.id ?? 0);
  }

  /** The player's space, or 0 while it is in none. */
  get space(): number {
    return this.session?.state.player.space ?? 0;
  }

  /** The radius of the player's area of interest, its level, and its space's data. */
  get whereabouts(): Whereabouts | undefined {
    return this.session?.hasEnded ? undefined : this.session?.state.whereabouts;
  }

  /** The newest received. */
  get tick(): number {
    return (this.session?.state.clock.newestTick ?? 0) >>> 0;
  }

  /** In seconds. It never runs backwards in a session. */
  get serverTime(): number {
    return this.session?.state.clock.time ?? 0;
  }

  /** Of the latest session. */
  get stats(): Stats {
    return statsOf(this.session);
  }

  private seat(): [Session, Replica] {
    const player = this.session?.state.playerReplica;
    if (!this.session || !player) throw new Error("this client has no player");
    return [this.session, player];
  }

  /** Puts the player at a point in the world. Angles that are left out stay as they are. */
  move(position: Vector, facing: Partial<Direction> = {}): void {
    const [session, player] = this.seat();
    const { roll, pitch, yaw } = { ...this.viewOf(player).pose, ...facing };
    if (!isWithin(position, MAX_COORDINATE)) {
      throw new RangeError(`a position must be finite, and within ${MAX_COORDINATE} m`);
    }
    checkAngles(roll, pitch, yaw);
    const { x, y, z } = position;
    session.move(player, { x, y, z }, direction(wrapAngle(roll), wrapAngle(pitch), wrapAngle(yaw)));
  }

  /** Moves the player by inputs. The wish and the direction hold; a jump is tried once. */
  drive({ wishVelocity, yaw, pitch = 0, jump = false }: Drive): void {
    const [session, player] = this.seat();
    if (!isWithin(wishVelocity, MAX_SPEED)) {
      throw new RangeError(`a wish velocity must be finite, and within ${MAX_SPEED} m/s`);
    }
    checkAngles(yaw, pitch);
    session.driver.drive(player, inputOf(wishVelocity, yaw, pitch, jump));
  }

  /** Gives prediction a level's solids. It uses them wherever the server has that same level. */
  addLevel(level: Level): void {
    this.levels.set(`${level.digest} ${level.unitsPerMetre}`, new Collision(level));
  }

  get isPredicting(): boolean {
    return this.session?.state.predictor?.latest !== undefined;
  }

  /** False unless it is predicting. */
  get isOnGround(): boolean {
    return this.session?.state.predictor?.isOnGround ?? false;
  }

  /** Keeps a resource for the client's life. No entity enters while a preload is loading. */
  preload(name: string): void {
    this.host.resources.preload(name);
  }

  /** One that something holds, and that has loaded. */
  resource(name: string): R | undefined {
    return this.host.resources.objectOf(name) as R | undefined;
  }
}
