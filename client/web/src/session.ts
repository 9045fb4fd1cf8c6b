/** One login: a connection, and the world that comes over it. It reads no clock. */
import { create } from "@bufbuild/protobuf";
import { MoveSchema, RequestsSchema } from "./generated/world_pb.js";
import type { Direction, Vector } from "./motion/vector.js";
import { encodeArguments } from "./schema/arguments.js";
import type { Method } from "./schema/definitions.js";
import type { Connection } from "./transport/connection.js";
import { MAX_BACKLOG, type Uplink } from "./transport/uplink.js";
import { momentOf } from "./wire/inputs.js";
import { MAX_REQUESTS_SIZE, pack } from "./wire/protocol.js";
import type { Driver } from "./world/driver.js";
import { place } from "./world/poses.js";
import { followLoads, forgetAll } from "./world/presence.js";
import type { Replica } from "./world/replica.js";
import type { State } from "./world/state.js";
import { endTemporaries } from "./world/temporaries.js";
import { Updates } from "./world/updates.js";

const MAX_CALL_SIZE = MAX_REQUESTS_SIZE - 32;

export class Session {
  /** Its entities are gone, though its connection may still be closing. */
  hasEnded = false;
  private readonly updates: Updates;

  constructor(
    readonly connection: Connection,
    readonly state: State,
    readonly driver: Driver,
  ) {
    this.updates = new Updates(state, driver);
  }

  private get uplink(): Uplink | undefined {
    return this.connection.closeReason === undefined ? this.connection.link?.uplink : undefined;
  }

  get isIdle(): boolean {
    const { lists, refreshes, host } = this.state;
    return (
      !lists.pending.size &&
      !refreshes.length &&
      !host.resources.isPreloading &&
      !!this.uplink?.isIdle
    );
  }

  receive(datagram: Uint8Array): void {
    const { state } = this;
    this.connection.receive(datagram, state.now, (update, sequence, tickRate, followsResuming) => {
      if (followsResuming) this.updates.forgetStream();
      return state.isHalted || this.updates.apply(update, sequence, tickRate);
    });
  }

  update(): void {
    const { state } = this;
    if (!state.isHalted) {
      state.clock.advance(state.now);
      this.driver.update();
      endTemporaries(state, state.now);
      followLoads(state);
      this.sendRequests();
      this.sendInputs();
    }
    this.connection.flush(state.now);
  }

  /** Entities leave before the connection closes, so that their last calls are still sent. */
  end(): void {
    this.state.isHalted = true;
    forgetAll(this.state);
    this.hasEnded = true;
    this.connection.close(this.state.now);
    this.connection.flush(this.state.now);
  }

  private sendRequests(): void {
    const { loadingNews, refreshes } = this.state;
    for (const id of loadingNews.splice(0))
      this.uplink?.request(pack(RequestsSchema, { loading: [id] }));
    // Those that find no room wait for the next update.
    while (
      refreshes.length &&
      this.uplink?.request(pack(RequestsSchema, { refresh: refreshes.slice(-1) }))
    ) {
      refreshes.pop();
    }
  }

  private sendInputs(): void {
    const inputs = this.state.predictor?.takeBatch();
    if (inputs) this.uplink?.move(create(MoveSchema, { inputs }));
  }

  move(player: Replica, to: Vector, facing: Direction): void {
    const { position, direction, vehicle } = place(this.state, player, to, facing);
    const { correction } = this.state.player;
    this.uplink?.move(create(MoveSchema, { ...position, ...direction, vehicle, correction }));
  }

  call(replica: Replica, method: Method, values: unknown[]): void {
    const { id, type } = replica;
    const { uplink } = this;
    if (!uplink) throw new Error(`not connected: ${this.connection.closeReason}`);
    if (replica.temporary) throw new Error(`${type.name} ${id} is a temporary, and takes no calls`);
    if (replica.list === "cached") throw new Error(`${type.name} ${id} is not in view`);
    const bytes = encodeArguments(type.name, method, values);
    if (bytes.length > MAX_CALL_SIZE) {
      throw new RangeError(
        `the call's arguments are ${bytes.length} bytes, and the limit is ${MAX_CALL_SIZE}`,
      );
    }
    const input = this.driver.commit();
    this.sendInputs();
    const shown = momentOf(this.state.clock.shownTick);
    const call = {
      entity: id,
      method: type.exposedMethods.indexOf(method),
      arguments: bytes,
      shown,
      input,
    };
    if (!uplink.request(pack(RequestsSchema, { calls: [call] }))) {
      throw new RangeError(`${MAX_BACKLOG} bytes of calls are already waiting to be sent`);
    }
  }
}
