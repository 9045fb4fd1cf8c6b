/** Sealed, numbered and acknowledged packets. */
import type { MessageInitShape } from "@bufbuild/protobuf";
import { PacketSchema, type Packet } from "../generated/transport_pb.js";
import { Reader, Writer } from "../wire/bytes.js";
import { DatagramKind, MAX_DATAGRAM_SIZE, pack, SECOND, unpack } from "../wire/protocol.js";
import type { Session } from "./dialer.js";
import { Flight, type Fate } from "./flight.js";
import { seal, TAG_SIZE, unseal } from "./keys.js";
import { Receipts } from "./receipts.js";

/** With more packets than this unacknowledged, the server might misread 16 bits of sequence. */
const MAX_SHORT_LEAD = 0x4000;

export type PacketFields = Exclude<MessageInitShape<typeof PacketSchema>, Packet>;

export interface Arrival {
  readonly packet: Packet;
  readonly sequence: number;
  readonly isNewest: boolean;
  readonly isUnhurried: boolean;
}

export class Channel {
  readonly tick: number;
  readonly receipts: Receipts;
  readonly flight: Flight;
  sentAt: number;
  heardAt: number;
  private nextSequence: number;

  constructor(
    readonly session: Session,
    now: number,
  ) {
    this.tick = Math.round(SECOND / session.welcome.tickRate);
    this.nextSequence = Number(session.welcome.firstSequence);
    this.receipts = new Receipts(this.nextSequence - 1);
    this.flight = new Flight(this.nextSequence - 1, this.tick, now);
    this.sentAt = this.heardAt = now;
  }

  /** Undefined for a datagram that is malformed, forged or replayed. */
  open(datagram: Uint8Array, kind: DatagramKind, now: number): Arrival | undefined {
    const isLong = kind === DatagramKind.Long;
    const headerSize = isLong ? 9 : 3;
    if (datagram.length < headerSize + TAG_SIZE || datagram.length > MAX_DATAGRAM_SIZE) {
      return undefined;
    }
    const bits = new Reader(datagram.subarray(1)).fixed(headerSize - 1);
    const sequence = isLong ? bits : this.receipts.expand(bits);
    const isNewest = sequence > this.receipts.newest;
    const followsOn = sequence === this.receipts.newest + 1;
    const plaintext = unseal(this.session.keys.receiving, sequence, datagram, headerSize);
    if (!plaintext || !this.receipts.see(sequence)) return undefined;
    const packet = unpack(PacketSchema, plaintext);
    if (!packet || packet.ack >= this.nextSequence) return undefined;
    this.heardAt = now;
    if (packet.ack) this.flight.acknowledge(packet, isNewest, now);
    // A long header asks for the acknowledgement that lets its sender go back to short ones.
    if (isLong && !packet.payload.length) this.receipts.accept(sequence, now);
    // The server should hear of a loss at once.
    if (!followsOn) this.receipts.held = 0;
    const isUnhurried = kind === DatagramKind.Unhurried && followsOn;
    return { packet, sequence, isNewest, isUnhurried };
  }

  /** Adds an acknowledgement if there is room for it. */
  write(fields: PacketFields, asksForAnswer: boolean, now: number, fate?: Fate): Uint8Array {
    const sequence = this.nextSequence++;
    const isLong = asksForAnswer || sequence - this.flight.newestAcked > MAX_SHORT_LEAD;
    const header = new Writer()
      .byte(isLong ? DatagramKind.Long : DatagramKind.Short)
      .fixed(this.session.welcome.session, 4)
      .fixed(sequence, isLong ? 8 : 2)
      .finish();
    let plaintext = pack(PacketSchema, { ...fields, ...this.receipts.describe(now) });
    if (header.length + plaintext.length + TAG_SIZE <= MAX_DATAGRAM_SIZE) {
      this.receipts.sent(this.tick, now);
    } else {
      plaintext = pack(PacketSchema, fields);
    }
    this.sentAt = now;
    if (fate) this.flight.packets.push({ sequence, sentAt: now, fate });
    return seal(this.session.keys.sending, sequence, header, plaintext);
  }
}
