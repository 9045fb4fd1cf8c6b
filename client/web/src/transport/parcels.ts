/** Parcels: messages of any size that arrive exactly once, in fragments. */
import { create } from "@bufbuild/protobuf";
import { FragmentSchema, type Fragment } from "../generated/world_pb.js";
import { isAfter } from "../wire/bytes.js";
import { MAX_PARCEL_SIZE, MAX_REQUESTS_SIZE, pack } from "../wire/protocol.js";

/** How many parcels may be under way at once. */
const WINDOW = 64;
const UNIT = 32;
const MAX_CLAIMED_BYTES = 4 * MAX_PARCEL_SIZE;
const MAX_FRAGMENTS_IN_FLIGHT = 512;
/** Five tags, and the longest varints that can follow them. */
const MAX_FRAGMENT_OVERHEAD = 22;
/** A parcel's turn lasts until it has had this many bytes. */
const TURN_SIZE = 146;

interface Incoming {
  data: Uint8Array;
  hasUnit: Uint8Array;
  missing: number;
}

function isWellFormed({ withdraws, parcelSize, offset, data }: Fragment): boolean {
  if (withdraws) return !parcelSize && !data.length;
  const end = offset + data.length;
  const endsWell = end === parcelSize || (end < parcelSize && end % UNIT === 0);
  return parcelSize <= MAX_PARCEL_SIZE && data.length > 0 && offset % UNIT === 0 && endsWell;
}

/** The server's parcels, which are taken as each completes. */
export class ParcelReceiver {
  /** Oldest first. One is null while only a later parcel shows that it exists. */
  private readonly parcels = new Map<number, Incoming | null>();
  private nextId = 0;
  private claimedBytes = 0;

  /** False for a fragment that no honest server makes. */
  accept(fragment: Fragment): boolean {
    const { parcel: id, parcelSize: size } = fragment;
    if (!isWellFormed(fragment)) return false;
    if (!this.parcels.has(id)) {
      if (isAfter(this.nextId, id)) return true;
      if ((id - this.nextId) >>> 0 >= WINDOW - this.parcels.size) return false;
      for (; !this.parcels.has(id); this.nextId = (this.nextId + 1) >>> 0) {
        this.parcels.set(this.nextId, null);
      }
    }
    if (fragment.withdraws) {
      this.remove(id);
      return true;
    }
    const into = this.parcels.get(id) ?? this.claim(id, size);
    if (into?.data.length !== size) return false;
    for (let at = 0; at < fragment.data.length; at += UNIT) {
      const unit = (fragment.offset + at) / UNIT;
      if (!into.hasUnit[unit]) into.missing--;
      into.hasUnit[unit] = 1;
    }
    into.data.set(fragment.data, fragment.offset);
    return true;
  }

  private claim(id: number, size: number): Incoming | undefined {
    if (this.claimedBytes + size > MAX_CLAIMED_BYTES) return undefined;
    const missing = Math.ceil(size / UNIT);
    const parcel = { data: new Uint8Array(size), hasUnit: new Uint8Array(missing), missing };
    this.parcels.set(id, parcel);
    this.claimedBytes += size;
    return parcel;
  }

  private remove(id: number): void {
    this.claimedBytes -= this.parcels.get(id)?.data.length ?? 0;
    this.parcels.delete(id);
  }

  *takeWhole(): Generator<Uint8Array> {
    for (const [id, parcel] of this.parcels) {
      if (parcel?.missing === 0) {
        this.remove(id);
        yield parcel.data;
      }
    }
  }
}

interface Outgoing {
  readonly id: number;
  readonly size: number;
  readonly bytesBefore: number;
  /** A stack, so that lost fragments go before the rest. */
  readonly unsent: Fragment[];
  undelivered: number;
}

/** The bytes that a fragment adds to an Input. */
export function costOf(fragment: Fragment): number {
  const size = pack(FragmentSchema, fragment).length;
  return size + (size < 128 ? 2 : 3);
}

/** The client's parcels, which the server takes in order. */
export class ParcelSender {
  /** Oldest first. */
  private readonly parcels: Outgoing[] = [];
  private bytesAdded = 0;
  private flying = 0;
  private turn = 0;
  private turnBytes = 0;

  constructor(private nextId: number) {}

  get isIdle(): boolean {
    return !this.parcels.length;
  }

  /** Whether the first parcel that was added has arrived. */
  get isFirstDelivered(): boolean {
    return this.parcels.at(0)?.bytesBefore !== 0;
  }

  /** The server still holds the whole parcels that follow an unfinished one. */
  get hasRoom(): boolean {
    const oldest = this.parcels.at(0);
    return (
      !oldest ||
      ((this.nextId - oldest.id) >>> 0 < WINDOW &&
        this.bytesAdded - oldest.bytesBefore < MAX_REQUESTS_SIZE)
    );
  }

  get hasFragment(): boolean {
    return this.flying < MAX_FRAGMENTS_IN_FLIGHT && this.parcels.some((each) => each.unsent.length);
  }

  add(data: Uint8Array): void {
    const [id, size] = [this.nextId, data.length];
    const unsent = [create(FragmentSchema, { parcel: id, parcelSize: size, data })];
    this.parcels.push({ id, size, bytesBefore: this.bytesAdded, unsent, undelivered: size });
    this.nextId = (id + 1) >>> 0;
    this.bytesAdded += size;
  }

  /** A fragment that costs at most `room`. Pass it to `settle` once its fate is known. */
  next(room: number): Fragment | undefined {
    if (this.flying === MAX_FRAGMENTS_IN_FLIGHT) return undefined;
    for (let i = 0; i < this.parcels.length; i++) {
      const index = (this.turn + i) % this.parcels.length;
      const fragment = cut(this.parcels[index].unsent, room);
      if (!fragment) continue;
      this.flying++;
      this.turnBytes += fragment.data.length;
      if (room >= TURN_SIZE || this.turnBytes >= TURN_SIZE) {
        [this.turn, this.turnBytes] = [index + 1, 0];
      }
      return fragment;
    }
    return undefined;
  }

  settle(fragment: Fragment, isDelivered: boolean): void {
    const index = this.parcels.findIndex((each) => each.id === fragment.parcel);
    const owner = this.parcels[index];
    this.flying--;
    if (!isDelivered) {
      owner.unsent.push(fragment);
    } else if (!(owner.undelivered -= fragment.data.length)) {
      this.parcels.splice(index, 1);
      if (this.turn > index) this.turn--;
      if (this.isIdle) this.turn = this.turnBytes = 0;
    }
  }
}

function cut(unsent: Fragment[], room: number): Fragment | undefined {
  const next = unsent.at(-1);
  if (!next || (next.data.length < room && costOf(next) <= room)) return unsent.pop();
  const size = Math.floor((room - MAX_FRAGMENT_OVERHEAD) / UNIT) * UNIT;
  if (size <= 0) return undefined;
  const rest = { ...next, offset: next.offset + size, data: next.data.subarray(size) };
  unsent[unsent.length - 1] = rest;
  return { ...next, data: next.data.subarray(0, size) };
}
