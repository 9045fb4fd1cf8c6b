/** The sending half of a channel: the packets that await their fate, and the round-trip time. */
import { MILLISECOND, SECOND } from "../wire/protocol.js";
import { ACK_DELAY_UNIT, type Acknowledgement } from "./receipts.js";

const GUESSED_ROUND_TRIP = 200 * MILLISECOND;
const MAX_ROUND_TRIP = 4 * SECOND;
const MIN_REORDERING = 10 * MILLISECOND;
const MIN_PATIENCE = 100 * MILLISECOND;
const MAX_WAIT = 6 * SECOND;

/** Hears once of a packet. */
export type Fate = (isDelivered: boolean) => void;

interface SentPacket {
  readonly sequence: number;
  readonly sentAt: number;
  readonly fate: Fate;
}

function mentions({ ack, ackBits }: Acknowledgement, sequence: number): boolean {
  const n = Number(ack) - 1 - sequence;
  return n < 0 ? n === -1 : n < 8 * ackBits.length && ((ackBits[n >> 3] >> (n & 7)) & 1) === 1;
}

export class Flight {
  /** Oldest first. */
  packets: SentPacket[] = [];
  roundTrip = GUESSED_ROUND_TRIP;
  isMeasured = false;
  private deviation = GUESSED_ROUND_TRIP / 2;
  /** The longest recent wait for a packet that was overtaken, yet arrived. */
  private straggling = 0;
  /** A packet that was given up. If it is acknowledged after all, the round trip has grown. */
  private overdue?: SentPacket;
  private progressAt: number;
  private reportAt: number;
  private readonly patience: number;

  constructor(
    public newestAcked: number,
    tick: number,
    now: number,
  ) {
    this.patience = Math.max(Math.floor(tick * 2.5), MIN_PATIENCE);
    this.progressAt = this.reportAt = now;
  }

  private timeOfLoss({ sequence, sentAt }: SentPacket): number {
    const reordering = Math.max(4 * this.deviation, Math.floor(this.roundTrip / 4), MIN_REORDERING);
    const slowTrip = Math.max(this.roundTrip + reordering, Math.floor(this.straggling * 1.25));
    const isOvertaken = sequence <= this.newestAcked;
    if (isOvertaken && this.reportAt > sentAt + slowTrip) return this.reportAt;
    // While earlier packets keep arriving, this one may be queued behind them.
    const start = isOvertaken ? sentAt : Math.max(sentAt, this.progressAt);
    return Math.min(start + slowTrip, sentAt + MAX_WAIT) + this.patience;
  }

  private measure(elapsed: number): void {
    const sample = Math.min(elapsed, MAX_ROUND_TRIP);
    if (!this.isMeasured) {
      this.isMeasured = true;
      this.roundTrip = sample;
      this.deviation = Math.floor(sample / 2);
      return;
    }
    const error = sample - this.roundTrip;
    this.deviation += Math.trunc((Math.abs(error) - this.deviation) / 4);
    this.roundTrip += Math.trunc(error / 8);
    this.straggling -= Math.floor(this.straggling / 64);
  }

  /** A report `isNewest` if none that was sent later has come. */
  acknowledge(report: Acknowledgement, isNewest: boolean, now: number): void {
    const ack = Number(report.ack);
    const tripOf = (sent: SentPacket): number =>
      Math.max(now - report.ackDelay * ACK_DELAY_UNIT - sent.sentAt, 0);
    if (this.overdue && this.overdue.sequence <= ack) {
      if (mentions(report, this.overdue.sequence)) this.measure(tripOf(this.overdue));
      this.overdue = undefined;
    }
    this.packets = this.packets.filter((sent) => {
      if (!mentions(report, sent.sequence)) return true;
      if (sent.sequence === ack) this.measure(tripOf(sent));
      if (sent.sequence < this.newestAcked) {
        this.straggling = Math.max(this.straggling, tripOf(sent));
      }
      sent.fate(true);
      return false;
    });
    if (ack > this.newestAcked) {
      this.newestAcked = ack;
      this.progressAt = now;
    }
    if (isNewest) this.reportAt = now;
  }

  expire(now: number): void {
    while (this.packets.length && this.timeOfLoss(this.packets[0]) <= now) {
      const [lost] = this.packets.splice(0, 1);
      if (lost.sequence > this.newestAcked) this.overdue ??= lost;
      lost.fate(false);
    }
  }
}
