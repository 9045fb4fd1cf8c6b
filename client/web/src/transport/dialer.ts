/** The client's half of the handshake. */
import { bytesToHex } from "@noble/hashes/utils";
import { WelcomeSchema, type Welcome } from "../generated/transport_pb.js";
import { Reader, sameBytes, utf8, Writer } from "../wire/bytes.js";
import { DatagramKind, MILLISECOND, PROTOCOL_VERSION, unpack } from "../wire/protocol.js";
import { KEY_SIZE, unseal, type KeyPair, type SessionKeys } from "./keys.js";

const GREETING_SIZE = 128;
const ECHO_SIZE = 8;
const COOKIE_SIZE = 16;
const RESEND_GAP = 200 * MILLISECOND;
const FIRST_TURN = 1000 * MILLISECOND;

export interface Session {
  readonly keys: SessionKeys;
  readonly welcome: Welcome;
}

/** A session, the reason for a refusal, or neither yet. */
export type Answer = Session | string | undefined;

export class Dialer {
  giveUpAt: number;
  /** With several routes it tries each in turn, for longer in each round. */
  route = 0;
  private turns = 0;
  private turnEndsAt = 0;
  private sendAt = 0;
  private key: KeyPair;
  private cookie?: Uint8Array;
  private serverKey?: Uint8Array;

  constructor(
    private readonly makeKey: () => KeyPair,
    private readonly routeCount: number,
    private readonly pinnedKey: Uint8Array | undefined,
    private readonly timeout: number,
    now: number,
  ) {
    this.giveUpAt = now + timeout;
    this.key = this.startTurn(0, now);
  }

  /** Gives a new key, so that a late answer from the last route is not taken for one from this. */
  private startTurn(route: number, now: number): KeyPair {
    this.route = route % this.routeCount;
    this.cookie = this.serverKey = undefined;
    this.sendAt = now;
    this.turnEndsAt = now + FIRST_TURN * (Math.floor(this.turns++ / this.routeCount) + 1);
    return this.makeKey();
  }

  /** Starts again, with the route after this one. */
  redial(route: number, now: number): void {
    this.turns = 0;
    this.key = this.startTurn(route + 1, now);
  }

  get failure(): string {
    return this.cookie
      ? "timed out: the server answered, but is too busy to accept the connection"
      : "timed out: the server did not answer";
  }

  /** The greeting, when one is due. */
  poll(now: number): Uint8Array | undefined {
    if (now < this.sendAt) return undefined;
    if (this.routeCount > 1 && now >= this.turnEndsAt) {
      this.key = this.startTurn(this.route + 1, now);
    }
    this.sendAt = now + RESEND_GAP;
    const head = new Writer().byte(this.cookie ? DatagramKind.Connect : DatagramKind.Hello);
    head.bytes(utf8("CWRT")).fixed(PROTOCOL_VERSION, 2).bytes(this.key.publicKey);
    if (this.cookie) head.bytes(this.cookie);
    const greeting = new Uint8Array(GREETING_SIZE);
    greeting.set(head.finish());
    return greeting;
  }

  receive(datagram: Uint8Array, now: number): Answer {
    const echo = this.key.publicKey.subarray(0, ECHO_SIZE);
    if (!sameBytes(datagram.subarray(1, 1 + ECHO_SIZE), echo)) return undefined;
    const kind: DatagramKind = datagram[0];
    const body = new Reader(datagram.slice(1 + ECHO_SIZE));
    if (kind === DatagramKind.Refusal && body.left >= 4) {
      return `the server speaks protocol version ${body.fixed(2)}, and the client ${PROTOCOL_VERSION}`;
    }
    if (kind === DatagramKind.Challenge && body.left === COOKIE_SIZE + KEY_SIZE) {
      return this.takeChallenge(body.bytes(COOKIE_SIZE), body.bytes(KEY_SIZE), now);
    }
    if (kind === DatagramKind.Accept && body.left >= KEY_SIZE) {
      return this.takeAccept(datagram, body.bytes(KEY_SIZE));
    }
    return undefined;
  }

  private takeChallenge(cookie: Uint8Array, offered: Uint8Array, now: number): Answer {
    if (this.pinnedKey && !sameBytes(offered, this.pinnedKey)) {
      const [has, expects] = [offered, this.pinnedKey].map(bytesToHex);
      return `the server's key differs: it has ${has}, and the client expects ${expects}`;
    }
    if (!this.cookie) {
      this.sendAt = now;
      // Of several servers that are all too busy, each in turn must not put off the end.
      if (this.turns <= this.routeCount) this.giveUpAt = now + this.timeout;
    }
    this.cookie = cookie;
    this.serverKey = offered;
    return undefined;
  }

  private takeAccept(datagram: Uint8Array, ephemeralKey: Uint8Array): Answer {
    const keys = this.serverKey && this.key.derive(this.serverKey, ephemeralKey);
    const plaintext = keys && unseal(keys.receiving, 0, datagram, 1 + ECHO_SIZE + KEY_SIZE);
    const welcome = plaintext && unpack(WelcomeSchema, plaintext);
    if (!keys || !welcome) return undefined;
    // Sequences are held in doubles, and must have room to grow.
    const { tickRate, firstSequence } = welcome;
    const isSound =
      tickRate >= 1e-6 && tickRate <= 1e6 && firstSequence > 0n && firstSequence <= 1n << 52n;
    return isSound ? { keys, welcome } : undefined;
  }
}
