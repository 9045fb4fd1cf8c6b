/** The receiving half of a channel: which packets have come, and what to acknowledge. */
import type { Packet } from "../generated/transport_pb.js";
import { MILLISECOND, REPLAY_WINDOW, SECOND } from "../wire/protocol.js";

export const ACK_DELAY_UNIT = 128;
const MAX_ACK_DELAY = 60 * SECOND;
const ACK_HOLD = 400 * MILLISECOND;
/** Each packet is mentioned in this many acknowledgements. */
const HISTORY = 8;
/** Losing the acknowledgement of this many packets is costly, so it is repeated at once. */
const BURST = 4;
const BURST_REPEATS = 3;
const BURST_REPEAT_GAP = 10 * MILLISECOND;

export type Acknowledgement = Pick<Packet, "ack" | "ackBits" | "ackDelay">;

export class Receipts {
  /** Accepted since the last acknowledgement. */
  news = 0;
  /** Of those, the ones whose acknowledgement can wait, and until when. */
  held = 0;
  heldUntil = 0;
  acceptedAt = 0;
  repeatAt = Infinity;
  private repeats = 0;
  private repeatGap = 0;
  private newestAccepted = 0;
  private readonly oldestNews = new Array<number>(HISTORY).fill(Infinity);
  /** Each holds the last sequence that fell on its place in the window. */
  private readonly seen = new Float64Array(REPLAY_WINDOW);
  private readonly accepted = new Float64Array(REPLAY_WINDOW);

  constructor(public newest: number) {}

  /** The sequence nearest to the newest that ends in these 16 bits. */
  expand(lowBits: number): number {
    const nearest = this.newest + (((lowBits - this.newest) << 16) >> 16);
    return nearest > 0 ? nearest : nearest + 0x10000;
  }

  /** False for a replay. */
  see(sequence: number): boolean {
    this.newest = Math.max(this.newest, sequence);
    const place = sequence % REPLAY_WINDOW;
    if (this.newest - sequence >= REPLAY_WINDOW || this.seen[place] >= sequence) return false;
    this.seen[place] = sequence;
    return true;
  }

  accept(sequence: number, now: number): void {
    this.accepted[sequence % REPLAY_WINDOW] = sequence;
    this.news++;
    this.oldestNews[0] = Math.min(this.oldestNews[0], sequence);
    if (sequence > this.newestAccepted) {
      this.newestAccepted = sequence;
      this.acceptedAt = now;
    }
  }

  /** The one just accepted need not be acknowledged at once. */
  hold(now: number): void {
    if (!this.held++) this.heldUntil = now + ACK_HOLD;
  }

  describe(now: number): Acknowledgement | undefined {
    const newest = this.newestAccepted;
    if (!newest) return undefined;
    const oldest = Math.max(Math.min(newest, ...this.oldestNews), this.newest - REPLAY_WINDOW + 1);
    const bits = new Uint8Array(REPLAY_WINDOW / 8);
    let size = 0;
    for (let n = 0, sequence = newest - 1; sequence >= oldest; n++, sequence--) {
      if (this.accepted[sequence % REPLAY_WINDOW] === sequence) {
        bits[n >> 3] |= 1 << (n & 7);
        size = (n >> 3) + 1;
      }
    }
    const ackDelay = Math.floor(Math.min(now - this.acceptedAt, MAX_ACK_DELAY) / ACK_DELAY_UNIT);
    return { ack: BigInt(newest), ackBits: bits.subarray(0, size), ackDelay };
  }

  sent(tick: number, now: number): void {
    const urgent = this.news - this.held;
    if (urgent >= BURST) {
      [this.repeats, this.repeatGap] = [BURST_REPEATS, BURST_REPEAT_GAP];
    } else if (urgent) {
      // In a steady stream, the next tick's acknowledgement comes first and serves instead.
      [this.repeats, this.repeatGap] = [1, Math.floor(tick * 1.5)];
    } else if (this.repeats) {
      this.repeats--;
    }
    this.repeatAt = this.repeats ? now + this.repeatGap : Infinity;
    this.news = this.held = 0;
    this.oldestNews.pop();
    this.oldestNews.unshift(Infinity);
  }
}
