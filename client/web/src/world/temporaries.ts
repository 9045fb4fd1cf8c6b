/** The server's temporary entities. Each enters once, however often it arrives. */
import { expect, INT32_MAX, isAfter } from "../wire/bytes.js";
import type { WireRecord } from "../wire/record.js";
import { applyChanges, decodeChanges } from "./changes.js";
import { arrive, forget } from "./presence.js";
import { Entry, Replica } from "./replica.js";
import type { State } from "./state.js";

/** The server has given up any that is this far behind one that it has sent. */
const WINDOW = 1 << 14;

export class Temporaries {
  /** Each holds the last number that fell on its place in the window. */
  private seen?: Float64Array;
  private newest?: number;
  private lastId = 0;

  constructor(private readonly state: State) {}

  forgetNumbers(): void {
    this.seen = this.newest = undefined;
  }

  private isFirstArrival(number: number): boolean {
    this.seen ??= new Float64Array(WINDOW).fill(-1);
    if (this.newest === undefined || isAfter(number, this.newest)) this.newest = number;
    if ((this.newest - number) >>> 0 >= WINDOW || this.seen[number % WINDOW] === number)
      return false;
    this.seen[number % WINDOW] = number;
    return true;
  }

  /** Throws Malformed. */
  take(record: WireRecord, sequence: number, tick: number, bytes: number): void {
    const { state } = this;
    const { motion } = record;
    const type = state.host.types.at(record.wireType);
    expect(type && motion && !motion.vehicle);
    if (sequence < state.player.spaceSequence || !this.isFirstArrival(record.id)) return;
    const changes = decodeChanges(type, record);
    expect(!state.isFull);
    this.lastId = (this.lastId % INT32_MAX) - 1;
    const replica = new Replica(this.lastId, type);
    replica.temporary = { startedAt: state.now, endsAt: Infinity };
    replica.track.reset({ tick, motion });
    applyChanges(replica, changes, undefined);
    arrive(state, state.add(replica), new Entry(bytes, false), tick);
  }
}

/** Ends those whose time is up by `time`: all of them, for Infinity. */
export function endTemporaries(state: State, time: number): void {
  for (const replica of state.temporaries) {
    if (replica.temporary && replica.temporary.endsAt <= time) {
      forget(state, replica, true, state.clock.newestTick);
    }
  }
}
