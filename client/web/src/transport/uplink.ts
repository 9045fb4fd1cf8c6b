/** What a client has to say: its login and requests as parcels, and its newest move. */
import { concatBytes } from "@noble/hashes/utils";
import { InputSchema, type Fragment, type Move } from "../generated/world_pb.js";
import { MAX_PAYLOAD_SIZE, MILLISECOND, pack, SECOND } from "../wire/protocol.js";
import type { Channel } from "./channel.js";
import type { Fate } from "./flight.js";
import { costOf, ParcelSender } from "./parcels.js";

export const MAX_BACKLOG = 1 << 20;
/** Leaves room for the session id, a response and a short acknowledgement. */
const MAX_INPUT_SIZE = MAX_PAYLOAD_SIZE - 32;
const BATCH_SIZE = 16 << 10;
const MAX_REQUESTS_PER_PARCEL = 256;
const MAX_FRAGMENTS_PER_INPUT = 16;
const MAX_PACKETS_IN_FLIGHT = 256;
/** Between packets with fragments, on average: well within what a server allows. */
const FRAGMENT_GAP = 5 * MILLISECOND;
const BURST_TIME = SECOND / 4;
const MIN_MOVE_GAP = 8 * MILLISECOND;
/** Inputs go more often than ticks, so that the next packet makes up for a lost one in time. */
const INPUT_GAP = 35 * MILLISECOND;

export class Uplink {
  /** Its backlog, for the next session. */
  isHolding = false;
  private readonly parcels: ParcelSender;
  /** Packed Requests. Joined, they are one too. */
  private readonly backlog: Uint8Array[];
  private backlogSize: number;
  private pacedUntil: number;
  private newestMove?: Move;
  private isMoveWaiting: boolean;
  private moveFate?: Fate;
  private movedAt = -Infinity;

  constructor(
    private readonly channel: Channel,
    login: Uint8Array,
    now: number,
    /** On the last gateway. What it had yet to send goes from here. */
    former?: Uplink,
  ) {
    this.backlog = former?.backlog ?? [];
    this.backlogSize = former?.backlogSize ?? 0;
    this.newestMove = former?.newestMove;
    this.isMoveWaiting = !!former && (former.isMoveWaiting || !!former.moveFate);
    this.parcels = new ParcelSender(Number(channel.session.welcome.firstSequence) >>> 0);
    this.parcels.add(login);
    this.pacedUntil = now;
  }

  /** False if too much is waiting. */
  request(requests: Uint8Array): boolean {
    if (this.backlogSize >= MAX_BACKLOG) return false;
    this.backlog.push(requests);
    this.backlogSize += requests.length;
    return true;
  }

  move(move: Move): void {
    this.newestMove = move;
    this.isMoveWaiting = true;
  }

  /** Inputs never end, so nothing waits for them. */
  get isIdle(): boolean {
    const owesPosition = !this.newestMove?.inputs.length && (this.isMoveWaiting || this.moveFate);
    return !this.backlog.length && this.parcels.isIdle && !owesPosition;
  }

  get hasRequestsUnderWay(): boolean {
    return !this.parcels.isIdle;
  }

  private get canBatch(): boolean {
    if (this.isHolding) return false;
    return this.backlog.length > 0 && this.parcels.hasRoom && !this.parcels.hasFragment;
  }

  private get fragmentsDueAt(): number {
    return this.parcels.hasFragment || this.canBatch ? this.pacedUntil - BURST_TIME : Infinity;
  }

  /** The server ignores a move that overtakes the login. */
  private get hasMove(): boolean {
    return this.isMoveWaiting && this.parcels.isFirstDelivered;
  }

  private get moveDueAt(): number {
    if (!this.hasMove) return Infinity;
    if (this.newestMove?.inputs.length) return this.movedAt + INPUT_GAP;
    const gap = Math.max(this.channel.tick, MIN_MOVE_GAP);
    // While each tick brings an update, a move waits a little to ride with its acknowledgement.
    const isAckLikely = this.channel.receipts.acceptedAt > this.movedAt - Math.floor(gap / 2);
    return this.movedAt + (isAckLikely ? Math.floor(gap * 1.25) : gap);
  }

  private get isChoked(): boolean {
    return this.channel.flight.packets.length >= MAX_PACKETS_IN_FLIGHT;
  }

  get dueAt(): number {
    return this.isChoked ? Infinity : Math.min(this.fragmentsDueAt, this.moveDueAt);
  }

  private batchRequests(): void {
    let count = 1;
    let size = this.backlog[0].length;
    const most = Math.min(this.backlog.length, MAX_REQUESTS_PER_PARCEL);
    while (count < most && size + this.backlog[count].length <= BATCH_SIZE) {
      size += this.backlog[count++].length;
    }
    this.parcels.add(concatBytes(...this.backlog.splice(0, count)));
    this.backlogSize -= size;
  }

  private takeFragments(room: number): Fragment[] {
    const fragments: Fragment[] = [];
    while (fragments.length < MAX_FRAGMENTS_PER_INPUT) {
      if (this.canBatch) this.batchRequests();
      const fragment = this.parcels.next(room);
      if (!fragment) break;
      room -= costOf(fragment);
      fragments.push(fragment);
    }
    return fragments;
  }

  /** The next packet's Input, if there is anything to put in one. */
  next(now: number): { payload: Uint8Array; fate: Fate } | undefined {
    if (this.isChoked) return undefined;
    const move = this.hasMove ? this.newestMove : undefined;
    let fragments: Fragment[] = [];
    if (now >= this.fragmentsDueAt) {
      this.pacedUntil = Math.max(this.pacedUntil, now) + FRAGMENT_GAP;
      fragments = this.takeFragments(MAX_INPUT_SIZE - pack(InputSchema, { move }).length);
    }
    if (!move && !fragments.length) return undefined;
    const fate: Fate = (isDelivered) => {
      for (const fragment of fragments) this.parcels.settle(fragment, isDelivered);
      if (this.moveFate === fate) {
        this.moveFate = undefined;
        this.isMoveWaiting ||= !isDelivered;
      }
    };
    if (move) [this.isMoveWaiting, this.moveFate, this.movedAt] = [false, fate, now];
    return { payload: pack(InputSchema, { move, fragments }), fate };
  }
}
