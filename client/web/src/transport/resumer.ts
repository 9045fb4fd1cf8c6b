/** Finding another gateway for a session whose own is silent or leaving. Only a cluster offers that. */
import { concatBytes } from "@noble/hashes/utils";
import { LoginSchema } from "../generated/world_pb.js";
import { pack, SECOND } from "../wire/protocol.js";
import type { Dialer, Session } from "./dialer.js";
import type { Uplink } from "./uplink.js";

export const RESUME_SECRET_SIZE = 16;
const SUSPECT_SILENCE = 2 * SECOND;
/**
 * Moving loses the calls that are under way. If it was the client's own link that was cut, the old
 * gateway answers within this time of the new one.
 */
const LAST_CHANCE = SECOND;

export class Resumer {
  /** An Update has come. */
  hasSeat = false;
  isDialing = false;
  /** Its gateway has said that it is leaving. */
  isReferred = false;
  private answer?: Session;
  private switchAt = 0;
  private count = 0;

  constructor(
    private readonly dialer: Dialer,
    private readonly bareLogin: Uint8Array,
    private readonly secret: Uint8Array,
  ) {}

  /** Gives the session to move to, on the dialer's route, once it is time. */
  update(route: number, heardAt: number, now: number): Session | undefined {
    if (!this.hasSeat || (!this.isReferred && now - heardAt < SUSPECT_SILENCE)) {
      [this.isDialing, this.answer] = [false, undefined];
    } else if (!this.isDialing && !this.answer) {
      this.isDialing = true;
      this.dialer.redial(route, now);
    }
    return now >= this.switchAt ? this.answer : undefined;
  }

  /** A gateway that is leaving first gets the calls under way, and a tick to pass them on. */
  windUp(uplink: Uplink, tick: number, now: number): void {
    uplink.isHolding = this.isReferred && !!this.answer;
    if (uplink.isHolding && !uplink.hasRequestsUnderWay) {
      this.switchAt = Math.min(this.switchAt, now + tick);
    }
  }

  /** A gateway that refuses is passed over, like one that is silent. */
  receive(datagram: Uint8Array, now: number): void {
    const answer = this.dialer.receive(datagram, now);
    if (typeof answer === "object") {
      [this.isDialing, this.answer, this.switchAt] = [false, answer, now + LAST_CHANCE];
    }
  }

  /** Protobuf merges messages that are joined end to end. */
  nextLogin(): Uint8Array {
    [this.answer, this.isReferred] = [undefined, false];
    const proof = pack(LoginSchema, { resumeSecret: this.secret, resumeCount: ++this.count });
    return concatBytes(this.bareLogin, proof);
  }
}
