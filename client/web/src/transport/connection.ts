/** One session, from its handshake to its close. It does no I/O and reads no clock. */
import { printable, utf8 } from "../wire/bytes.js";
import { DatagramKind, MILLISECOND, SECOND } from "../wire/protocol.js";
import { Channel, type Arrival, type PacketFields } from "./channel.js";
import type { Dialer } from "./dialer.js";
import type { Fate } from "./flight.js";
import { Uplink } from "./uplink.js";

/** Acknowledgements are this far apart at least, unless URGENT_NEWS packets await one. */
const MIN_ACK_GAP = 4 * MILLISECOND;
const URGENT_NEWS = 128;
const KEEP_ALIVE_GAP = SECOND;
/** After so long a silence, keep-alives speed up and ask for an answer. */
const WORRYING_SILENCE = 2 * SECOND;
const PROBE_GAP = 200 * MILLISECOND;
const TIMEOUT_SLACK = 5 * SECOND;
/** How long a close waits for the requests before it. */
const DRAIN_TIME = 2 * SECOND;
const CLOSE_TIME = 3 * SECOND;
const CLOSE_GAP = 80 * MILLISECOND;

/** Takes an Update, and returns whether to acknowledge it. */
export type TakeUpdate = (update: Uint8Array, sequence: number, tickRate: number) => boolean;

interface Link {
  readonly channel: Channel;
  readonly uplink: Uplink;
}

export class Connection {
  state: "connecting" | "open" | "draining" | "closing" | "closed" = "connecting";
  /** The first one stands. */
  closeReason?: string;
  link?: Link;
  readonly traffic = { bytesReceived: 0, bytesSent: 0, datagramsReceived: 0, datagramsSent: 0 };
  private response = 0;
  private owesResponse = false;
  private owesCloseAck = false;
  private isProbing = false;
  private closeAt = 0;
  private endsAt = 0;

  constructor(
    private readonly dialer: Dialer,
    private readonly login: Uint8Array,
    private readonly output: (datagram: Uint8Array) => void,
  ) {}

  /** Ends it at once, with no word to the server. */
  fail(reason: string): void {
    this.state = "closed";
    this.closeReason ??= reason;
  }

  close(now: number): void {
    this.closeReason ??= "the client logged out";
    if (this.state === "connecting") {
      this.state = "closed";
    } else if (this.state === "open") {
      [this.state, this.closeAt, this.endsAt] = ["draining", now, now + DRAIN_TIME];
    }
  }

  receive(datagram: Uint8Array, now: number, take: TakeUpdate): void {
    this.traffic.datagramsReceived++;
    this.traffic.bytesReceived += datagram.length;
    const kind: DatagramKind = datagram[0];
    if (this.state === "connecting") {
      this.receiveReply(datagram, now);
    } else if (this.link && (kind === DatagramKind.Short || kind === DatagramKind.Long)) {
      const { channel } = this.link;
      const arrival = channel.open(datagram, kind === DatagramKind.Long, now);
      if (arrival) this.receivePacket(channel, arrival, take);
    }
  }

  private receiveReply(datagram: Uint8Array, now: number): void {
    const answer = this.dialer.receive(datagram, now);
    if (typeof answer === "string") {
      this.fail(answer);
    } else if (answer) {
      const channel = new Channel(answer, now);
      this.link = { channel, uplink: new Uplink(channel, this.login, now) };
      this.state = "open";
    }
  }

  private receivePacket(channel: Channel, arrival: Arrival, take: TakeUpdate): void {
    const { packet, sequence } = arrival;
    if (arrival.isNewest) {
      this.response = packet.challenge;
      this.owesResponse = packet.challenge !== 0;
    }
    if (packet.close) {
      this.owesCloseAck = true;
      this.fail(printable(packet.close.reason) || "the connection was closed");
    } else if (packet.closeAck && this.closeReason !== undefined) {
      this.state = "closed";
    }
    const update = packet.payload.length ? packet.payload : packet.heartbeat;
    if (!update.length || this.state === "closed") return;
    if (take(update, sequence, channel.session.welcome.tickRate) && packet.payload.length) {
      channel.receipts.accept(sequence, channel.heardAt);
    }
  }

  private send(datagram: Uint8Array): void {
    this.traffic.datagramsSent++;
    this.traffic.bytesSent += datagram.length;
    this.output(datagram);
  }

  private sendPacket(channel: Channel, fields: PacketFields, now: number, fate?: Fate): void {
    this.owesResponse = false;
    this.isProbing = now - channel.heardAt >= WORRYING_SILENCE;
    this.send(channel.write({ ...fields, response: this.response }, this.isProbing, now, fate));
  }

  private packetDueAt({ channel: { sentAt, receipts }, uplink }: Link): number {
    if (this.owesResponse || receipts.news >= URGENT_NEWS) return sentAt;
    return Math.min(
      receipts.news ? sentAt + MIN_ACK_GAP : receipts.repeatAt,
      sentAt + (this.isProbing || this.response ? PROBE_GAP : KEEP_ALIVE_GAP),
      uplink.dueAt,
    );
  }

  /** Sends what is due, and notices time-outs. */
  flush(now: number): void {
    const { link } = this;
    if (!link) {
      this.flushHandshake(now);
      return;
    }
    if (this.state === "draining" && (now >= this.endsAt || link.uplink.isIdle)) {
      [this.state, this.endsAt] = ["closing", now + CLOSE_TIME];
    }
    if (this.state === "open" || this.state === "draining") {
      this.flushSession(link, now);
    } else if (this.state === "closing") {
      this.flushClose(link.channel, now);
    } else if (this.owesCloseAck) {
      this.owesCloseAck = false;
      this.sendPacket(link.channel, { closeAck: true }, now);
    }
  }

  private flushHandshake(now: number): void {
    if (now >= this.dialer.giveUpAt) this.fail(this.dialer.failure);
    const greeting = this.state === "connecting" && this.dialer.poll(now);
    if (greeting) this.send(greeting);
  }

  private flushSession(link: Link, now: number): void {
    const { channel, uplink } = link;
    if (now >= channel.heardAt + channel.session.welcome.timeout * MILLISECOND + TIMEOUT_SLACK) {
      this.fail("timed out: the client heard nothing from the server");
      return;
    }
    channel.flight.expire(now);
    while (now >= this.packetDueAt(link)) {
      const input = uplink.next(now);
      this.sendPacket(channel, { payload: input?.payload }, now, input?.fate);
    }
  }

  private flushClose(channel: Channel, now: number): void {
    if (now >= this.endsAt) {
      this.state = "closed";
    } else if (now >= this.closeAt) {
      this.sendPacket(channel, { close: { reason: utf8(this.closeReason ?? "") } }, now);
      this.closeAt = now + CLOSE_GAP;
    }
  }
}
