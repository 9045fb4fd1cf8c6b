/** Applying an Update, in the steps of docs/replication.md. */
import { UpdateSchema, type Update } from "../generated/world_pb.js";
import type { EntityType } from "../schema/definitions.js";
import { ParcelReceiver } from "../transport/parcels.js";
import { Reader, unlessMalformed } from "../wire/bytes.js";
import { unpack } from "../wire/protocol.js";
import { readMotionRecord, readRecord, RecordKind, type WireRecord } from "../wire/record.js";
import { readTable } from "../wire/table.js";
import { decodeCalls, takeCalls, type Call } from "./calls.js";
import { announceChanges, applyChanges, checksumOf, decodeChanges } from "./changes.js";
import type { AppliedChange, Change } from "./changes.js";
import type { Driver } from "./driver.js";
import { doubtAll, forgetDoubtful } from "./epochs.js";
import { Markers } from "./markers.js";
import { takePose } from "./poses.js";
import { arrive, depart, forget } from "./presence.js";
import { Entry, Replica } from "./replica.js";
import type { State } from "./state.js";
import { endTemporaries, Temporaries } from "./temporaries.js";

/** A record, with the packet that it counts as part of. */
interface Incoming {
  readonly record: WireRecord;
  readonly sequence: number;
  readonly tick: number;
  readonly bytes: number;
}

interface Decoded {
  readonly changes: Change[];
  readonly calls: Call[];
}

const bringsIntoView = ({ kind }: WireRecord): boolean =>
  kind === RecordKind.Enter || kind === RecordKind.Return;
const takesOutOfView = ({ kind }: WireRecord): boolean => kind >= RecordKind.Leave;

function decode(type: EntityType, record: WireRecord): Decoded | undefined {
  return unlessMalformed(() => ({
    changes: decodeChanges(type, record),
    calls: decodeCalls(type, record.calls),
  }));
}

export class Updates {
  private readonly aliases = new Map<number, { id: number; sequence: number }>();
  private markers = new Markers();
  private parcels = new ParcelReceiver();
  private readonly temporaries: Temporaries;
  /** 0 until the server names one; and the packet that started it. */
  private epoch = 0;
  private epochSequence = 0;

  constructor(
    private readonly state: State,
    private readonly driver: Driver,
  ) {
    this.temporaries = new Temporaries(state);
  }

  /** False if its packet should not be acknowledged. */
  apply(payload: Uint8Array, sequence: number, tickRate: number): boolean {
    const { state } = this;
    const update = unpack(UpdateSchema, payload);
    if (update && !this.admits(update.epoch, sequence)) return false;
    if (update) {
      this.markers.expire(sequence);
      const isFirst = !state.clock.samples;
      state.clock.observe(update.tick, tickRate, state.now);
      if (isFirst) state.host.emit("connected", { tick: update.tick });
    }
    const isSound =
      !!update &&
      this.applyRecords(update, sequence) &&
      this.applyFragments(update, sequence) &&
      this.driver.take(update.walk, sequence, update.tick);
    if (!isSound) this.countBadRecord();
    else if (update.sweeps) forgetDoubtful(state, state.replicas.values());
    return isSound;
  }

  /** Forgets all that is numbered by packet or by alias. The entities stay, for the next epoch. */
  forgetStream(): void {
    const { player, refreshes, loadingNews } = this.state;
    this.aliases.clear();
    this.temporaries.forgetNumbers();
    [this.markers, this.parcels] = [new Markers(), new ParcelReceiver()];
    refreshes.length = loadingNews.length = 0;
    player.sequence = player.spaceSequence = this.epoch = this.epochSequence = 0;
  }

  /** May start an epoch. False if the packet is from an earlier one. */
  private admits(epoch: number, sequence: number): boolean {
    if (epoch && epoch === this.epoch) return true;
    if (sequence < this.epochSequence) return false;
    if (epoch) {
      this.forgetStream();
      [this.epoch, this.epochSequence] = [epoch, sequence];
      doubtAll(this.state);
    }
    return true;
  }

  private countBadRecord(): void {
    const count = ++this.state.counts.badRecords;
    if (!(count & (count - 1))) {
      this.state.report(`the server sent a malformed record (${count} so far)`);
    }
  }

  private applyFragments(update: Update, sequence: number): boolean {
    const isSound = update.fragments.every((fragment) => this.parcels.accept(fragment));
    for (const parcel of this.parcels.takeWhole()) {
      const inner = unpack(UpdateSchema, parcel);
      if (!inner || !this.applyRecords(inner, sequence)) this.countBadRecord();
    }
    return isSound;
  }

  /** False if their framing is broken, since the rest of them are then lost. */
  private applyRecords(update: Update, sequence: number): boolean {
    const { state } = this;
    const tick = state.clock.unwrap(update.tick);
    const applyEach = (field: Uint8Array, read: typeof readRecord): boolean => {
      for (const reader = new Reader(field); reader.left && !state.isHalted;) {
        const start = reader.at;
        const record = unlessMalformed(() => read(reader, update));
        if (!record) return false;
        state.counts.recordBytes += reader.at - start;
        this.applyRecord({ record, sequence, tick, bytes: reader.at - start });
      }
      return true;
    };
    const rows = update.table.length ? unlessMalformed(() => readTable(update.table)) : [];
    state.counts.recordBytes += update.table.length;
    for (const record of rows ?? []) {
      if (!state.isHalted) this.applyRecord({ record, sequence, tick, bytes: 0 });
    }
    return (
      !!rows && applyEach(update.records, readRecord) && applyEach(update.motions, readMotionRecord)
    );
  }

  /** The id that the record is about, or 0 if it should be ignored. */
  private subjectOf({ record, sequence }: Incoming): number {
    if (takesOutOfView(record)) return record.id;
    const bound = this.aliases.get(record.alias);
    const isCurrent = !bound || sequence >= bound.sequence;
    if (!bringsIntoView(record)) return bound && isCurrent ? bound.id : 0;
    if (isCurrent) this.aliases.set(record.alias, { id: record.id, sequence });
    return record.id;
  }

  private applyRecord(incoming: Incoming): void {
    const { record, sequence } = incoming;
    if (record.kind === RecordKind.Temporary) {
      this.applyTemporary(incoming);
      return;
    }
    const id = this.subjectOf(incoming);
    const former = this.state.playerReplica;
    if (record.kind === RecordKind.Enter && record.owner && former && former.id !== id) {
      forgetDoubtful(this.state, [former]);
    }
    const replica = this.state.replicas.get(id);
    if (record.kind === RecordKind.Enter && replica?.type.index !== record.wireType) {
      this.applyToNew(replica, incoming);
    } else if (replica) {
      this.applyToHeld(replica, incoming);
    } else if (takesOutOfView(record)) {
      this.markers.add(id, record.kind === RecordKind.Leave ? "left" : "forgotten", sequence);
    } else if (record.kind === RecordKind.Return && sequence >= this.markers.get(id).forgotten) {
      this.askForWhole(id);
    }
  }

  private applyTemporary({ record, sequence, tick, bytes }: Incoming): void {
    const isSound = unlessMalformed(() => {
      this.temporaries.take(record, sequence, tick, bytes);
      return true;
    });
    if (!isSound) this.countBadRecord();
  }

  /** An enter for an id that the client does not hold, or holds as another type. */
  private applyToNew(namesake: Replica | undefined, incoming: Incoming): void {
    const { state } = this;
    const { record, sequence, tick } = incoming;
    const marker = this.markers.get(record.id);
    if (sequence < (namesake?.presenceSequence ?? marker.forgotten)) return;
    const type = state.host.types.at(record.wireType);
    const decoded = type && !type.isClientOnly && !state.isFull && decode(type, record);
    if (!decoded) {
      this.countBadRecord();
      return;
    }
    if (namesake) forget(state, namesake, true, tick);
    const replica = state.add(new Replica(record.id, type));
    replica.forgotten = namesake ? sequence : marker.forgotten;
    replica.presenceSequence = marker.left;
    this.applyDecoded(replica, decoded, incoming);
  }

  private applyToHeld(replica: Replica, incoming: Incoming): void {
    if (incoming.sequence < replica.forgotten) return;
    const decoded = decode(replica.type, incoming.record);
    if (decoded) {
      this.applyDecoded(replica, decoded, incoming);
    } else {
      this.diverge(replica, incoming.record);
      this.countBadRecord();
    }
  }

  /** Steps 2 to 7. */
  private applyDecoded(entity: Replica, { changes, calls }: Decoded, incoming: Incoming): void {
    const { state } = this;
    const { record, sequence, tick, bytes } = incoming;
    const setsPresence = sequence >= entity.presenceSequence;
    const oldSpace = state.player.space;
    const wasPlayer = entity.id === state.player.id;

    const applied = this.takeValues(entity, changes, incoming);
    takePose(state, entity, record, sequence, tick);
    const isNewLevel = this.takeWhereabouts(incoming, oldSpace);
    const { id: playerId, space } = state.player;
    const hasNewPart =
      entity.id === playerId && entity.list !== "cached" && (!wasPlayer || !oldSpace !== !space);
    if (entity.list === "active" && !(hasNewPart && space))
      announceChanges(state, entity, applied, tick);
    if (hasNewPart) {
      this.enterAgain(entity, incoming);
    } else if (entity.list === "active" && space !== oldSpace) {
      state.host.emit("space", { entity, tick, oldSpace });
    }
    if (setsPresence && bringsIntoView(record)) {
      entity.presenceSequence = sequence;
      if (entity.list === "cached") {
        arrive(state, entity, new Entry(bytes, record.kind === RecordKind.Return), tick);
      }
    }
    if (isNewLevel) state.host.emit("level", { level: state.whereabouts?.level, tick });
    takeCalls(state, entity, calls, tick);
    if (setsPresence && takesOutOfView(record)) {
      entity.presenceSequence = sequence;
      depart(state, entity, bytes, tick);
      if (record.kind !== RecordKind.Leave) {
        this.markers.add(entity.id, "forgotten", sequence);
        forget(state, entity, record.kind === RecordKind.Destroy, tick);
      }
    }
  }

  /** For a held entity that becomes the player, or a player that gains or loses its cell part. */
  private enterAgain(entity: Replica, { bytes, tick }: Incoming): void {
    const entry = entity.entry ?? new Entry(bytes, false);
    this.state.predictor?.stop();
    depart(this.state, entity, 0, tick);
    arrive(this.state, entity, entry, tick);
  }

  private takeValues(replica: Replica, changes: Change[], incoming: Incoming): AppliedChange[] {
    const { record, sequence } = incoming;
    if (sequence < replica.valuesSequence) return [];
    const isWhole = record.kind === RecordKind.Enter;
    let applied: AppliedChange[] | undefined = [];
    if (record.version !== undefined || isWhole) {
      applied = applyChanges(replica, changes, record.version);
      replica.valuesSequence = sequence;
      replica.isDiverged &&= !isWhole;
      replica.isDoubtful &&= !isWhole;
    }
    let isRight = applied !== undefined && !replica.isDiverged;
    if (isRight && record.checksum) {
      isRight = checksumOf(replica, record.checksum.checked) === record.checksum.sum;
      if (!isRight) this.state.counts.checksumFailures++;
    }
    if (!isRight) this.diverge(replica, record);
    return applied ?? [];
  }

  /** Ends what belonged to the old space, and returns whether the level is new. */
  private takeWhereabouts({ record, sequence }: Incoming, oldSpace: number): boolean {
    const { state } = this;
    if (!record.owner || sequence !== state.player.sequence) return false;
    if (state.player.space !== oldSpace) {
      state.player.spaceSequence = sequence;
      if (oldSpace) endTemporaries(state, Infinity);
    }
    const before = JSON.stringify(state.whereabouts?.level);
    state.whereabouts = record.owner.whereabouts ?? state.whereabouts;
    return JSON.stringify(state.whereabouts?.level) !== before;
  }

  /** The server answers only for an entity in view, so a cached one asks when it returns. */
  private diverge(replica: Replica, record: WireRecord): void {
    if (record.kind === RecordKind.Return || (replica.list !== "cached" && !replica.isDiverged)) {
      this.askForWhole(replica.id);
    }
    replica.isDiverged = true;
  }

  private askForWhole(id: number): void {
    this.state.counts.refreshes++;
    this.state.refreshes.push(id);
  }
}
