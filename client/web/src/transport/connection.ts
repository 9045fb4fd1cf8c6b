/** One session, from its handshake to its close. It does no I/O and reads no clock. */
import { printable, utf8 } from "../wire/bytes.js";
import { DatagramKind, MILLISECOND, SECOND } from "../wire/protocol.js";
import { Channel, type Arrival, type PacketFields } from "./channel.js";
import type { Dialer, Session } from "./dialer.js";
import type { Fate } from "./flight.js";
import type { Logins } from "./login.js";
import { RESUME_SECRET_SIZE, Resumer } from "./resumer.js";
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

/** Takes an Update, and returns whether to acknowledge it. After resuming, sequences start anew. */
export type TakeUpdate = (
  update: Uint8Array,
  sequence: number,
  tickRate: number,
  followsResuming: boolean,
) => boolean;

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
  private route = 0;
  private resumer?: Resumer;
  private hasJustResumed = false;
  private response = 0;
  private owesResponse = false;
  private owesCloseAck = false;
  private isProbing = false;
  private closeAt = 0;
  private endsAt = 0;

  constructor(
    private readonly dialer: Dialer,
    private readonly logins: Logins,
    private readonly output: (route: number, datagram: Uint8Array) => void,
  ) {}

  /** Ends it at once, with no word to the server. */
  fail(reason: string): void {
    this.state = "closed";
    this.closeReason ??= reason;
  }

  /** No transport gets through. In a cluster, a gateway may yet come back before the time-out. */
  loseTransports(reason: string): void {
    if (!this.resumer?.hasSeat) this.fail(reason);
  }

  close(now: number): void {
    this.closeReason ??= "the client logged out";
    if (this.state === "connecting") {
      this.state = "closed";
    } else if (this.state === "open") {
      if (this.link) this.link.uplink.isHolding = false;
      [this.state, this.closeAt, this.endsAt] = ["draining", now, now + DRAIN_TIME];
    }
  }

  receive(datagram: Uint8Array, now: number, take: TakeUpdate): void {
    this.traffic.datagramsReceived++;
    this.traffic.bytesReceived += datagram.length;
    const kind: DatagramKind = datagram[0];
    if (this.state === "connecting") {
      this.receiveReply(datagram, now);
    } else if (this.link && kind >= DatagramKind.Short && kind <= DatagramKind.Unhurried) {
      const { channel } = this.link;
      const arrival = channel.open(datagram, kind, now);
      if (arrival) this.receivePacket(channel, arrival, take);
    } else if (this.state === "open" && this.resumer?.isDialing) {
      this.resumer.receive(datagram, now);
    }
  }

  private receiveReply(datagram: Uint8Array, now: number): void {
    const answer = this.dialer.receive(datagram, now);
    if (typeof answer === "string") {
      this.fail(answer);
    } else if (answer) {
      const secret = answer.welcome.resumeSecret;
      if (secret.length === RESUME_SECRET_SIZE) {
        this.resumer = new Resumer(this.dialer, this.logins.bare, secret);
      }
      this.openSession(answer, this.logins.first, now);
    }
  }

  private openSession(session: Session, login: Uint8Array, now: number): void {
    const channel = new Channel(session, now);
    this.hasJustResumed = !!this.link;
    this.link = { channel, uplink: new Uplink(channel, login, now, this.link?.uplink) };
    [this.state, this.route] = ["open", this.dialer.route];
    [this.response, this.owesResponse, this.isProbing] = [0, false, false];
  }

  private lookForOtherGateway(resumer: Resumer, { channel, uplink }: Link, now: number): void {
    resumer.windUp(uplink, SECOND / channel.session.welcome.tickRate, now);
    const session = resumer.update(this.route, channel.heardAt, now);
    if (session) this.openSession(session, resumer.nextLogin(), now);
    else if (resumer.isDialing) this.sendGreeting(now);
  }

  private receivePacket(channel: Channel, arrival: Arrival, take: TakeUpdate): void {
    const { packet, sequence } = arrival;
    if (arrival.isNewest) {
      this.response = packet.challenge;
      this.owesResponse = packet.challenge !== 0;
    }
    if (packet.isLeaving && this.resumer) this.resumer.isReferred = true;
    if (packet.close) {
      this.owesCloseAck = true;
      this.fail(printable(packet.close.reason) || "the connection was closed");
    } else if (packet.closeAck && this.closeReason !== undefined) {
      this.state = "closed";
    }
    const update = packet.payload.length ? packet.payload : packet.heartbeat;
    if (!update.length || this.state === "closed") return;
    const followsResuming = this.hasJustResumed;
    this.hasJustResumed = false;
    if (this.resumer) this.resumer.hasSeat = true;
    if (
      take(update, sequence, channel.session.welcome.tickRate, followsResuming) &&
      packet.payload.length
    ) {
      channel.receipts.accept(sequence, channel.heardAt);
      if (arrival.isUnhurried) channel.receipts.hold(channel.heardAt);
    }
  }

  private send(route: number, datagram: Uint8Array): void {
    this.traffic.datagramsSent++;
    this.traffic.bytesSent += datagram.length;
    this.output(route, datagram);
  }

  private sendGreeting(now: number): void {
    const greeting = this.dialer.poll(now);
    if (greeting) this.send(this.dialer.route, greeting);
  }

  private sendPacket(channel: Channel, fields: PacketFields, now: number, fate?: Fate): void {
    this.owesResponse = false;
    this.isProbing = now - channel.heardAt >= WORRYING_SILENCE;
    this.send(
      this.route,
      channel.write({ ...fields, response: this.response }, this.isProbing, now, fate),
    );
  }

  private packetDueAt({ channel: { sentAt, receipts }, uplink }: Link): number {
    if (this.owesResponse || receipts.news >= URGENT_NEWS) return sentAt;
    const withoutUrgentNews = receipts.held ? receipts.heldUntil : receipts.repeatAt;
    return Math.min(
      receipts.news > receipts.held ? sentAt + MIN_ACK_GAP : withoutUrgentNews,
      sentAt + (this.isProbing || this.response ? PROBE_GAP : KEEP_ALIVE_GAP),
      uplink.dueAt,
    );
  }

  /** Sends what is due, and notices time-outs. */
  flush(now: number): void {
    if (this.state === "open" && this.resumer && this.link) {
      this.lookForOtherGateway(this.resumer, this.link, now);
    }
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
    if (this.state === "connecting") this.sendGreeting(now);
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
