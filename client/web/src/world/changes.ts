/** A record's values: decoded first, then applied all together, and only then announced. */
import type { EntityType } from "../schema/definitions.js";
import { decodeEdit, describeEdit, edited, type Edit } from "../schema/edits.js";
import { dataOf, decodeValue, encodeValue, isSameValue, type Value } from "../schema/values.js";
import { expect, INT32_MAX, isAfter, Reader, Writer } from "../wire/bytes.js";
import { RecordKind, type WireRecord } from "../wire/record.js";
import type { Replica } from "./replica.js";
import type { State } from "./state.js";

const FNV_OFFSET = 2166136261;
const FNV_PRIME = 16777619;

export type Change = { slot: number; value: Value } | { slot: number; edit: Edit; version: number };

export interface AppliedChange {
  readonly slot: number;
  readonly before: Value;
  readonly edit?: Edit;
}

export function decodeChanges(type: EntityType, record: WireRecord): Change[] {
  const isWhole = record.kind === RecordKind.Enter || record.kind === RecordKind.Temporary;
  const changes: Change[] = [];
  // Values keep their bytes, so those are copied out of the packet.
  for (const reader = new Reader(record.changes.slice()); reader.left;) {
    const head = reader.varint();
    const slot = head >>> 1;
    expect(slot < type.sentCount && !(isWhole && head & 1));
    const valueType = type.properties[slot].type;
    if (head & 1) {
      const version = (record.version ?? 0) - reader.varint(INT32_MAX);
      changes.push({ slot, version, edit: decodeEdit(valueType, reader) });
    } else {
      changes.push({ slot, value: decodeValue(valueType, reader) });
    }
  }
  if (isWhole) {
    const given = new Set(changes.map((change) => change.slot));
    type.properties.forEach(({ defaultValue }, slot) => {
      if (!given.has(slot)) changes.push({ slot, value: defaultValue });
    });
  }
  return changes;
}

/** Applies all of them; or none, and returns undefined, if an edit does not fit. */
export function applyChanges(
  replica: Replica,
  changes: Change[],
  version: number | undefined,
): AppliedChange[] | undefined {
  const values = [...replica.values];
  const applied: AppliedChange[] = [];
  for (const change of changes) {
    const { slot } = change;
    const before = values[slot];
    if ("value" in change) {
      if (isSameValue(change.value, before)) continue;
      values[slot] = change.value;
      applied.push({ slot, before });
    } else if (replica.version === undefined || isAfter(change.version, replica.version)) {
      const after = edited(before, change.edit);
      if (!after) return undefined;
      values[slot] = after;
      applied.push({ slot, before, edit: change.edit });
    }
  }
  replica.values = values;
  replica.version = version;
  return applied;
}

export function announceChanges(
  state: State,
  entity: Replica,
  changes: AppliedChange[],
  tick: number,
): void {
  for (const { slot, before, edit } of changes) {
    state.host.emit("set", {
      entity,
      tick,
      name: entity.type.properties[slot].name,
      value: dataOf(entity.values[slot]),
      old: dataOf(before),
      edit: edit && describeEdit(before, edit),
    });
  }
}

export function checksumOf(replica: Replica, checked: Uint8Array): number {
  const mix = (hash: number, byte: number): number => Math.imul(hash ^ byte, FNV_PRIME);
  let sum = 0;
  replica.values.forEach((value, slot) => {
    if ((checked.at(slot >> 3) ?? 0) & (1 << (slot & 7))) {
      sum += encodeValue(value, new Writer()).finish().reduce(mix, mix(FNV_OFFSET, slot));
    }
  });
  return sum >>> 0;
}
