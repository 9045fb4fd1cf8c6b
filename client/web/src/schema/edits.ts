/** The "Edits" section of docs/value-encoding.md. */
import { expect, INT32_MAX, type Reader } from "../wire/bytes.js";
import { isPython, itemType, MAX_DEPTH, type DataType } from "./data_type.js";
import { dataOf, decodeItems, type Container, type Data, type Value } from "./values.js";

export interface Edit {
  readonly path: readonly number[];
  readonly isSlice: boolean;
  readonly start: number;
  readonly removed: number;
  readonly items: readonly Value[];
}

/** What an edit changed. */
export interface EditDescription {
  /** Indices, field names and keys, down to the item or to the container of a slice. */
  readonly path: readonly Data[];
  /** The item before, or a slice's items before. Undefined for a new key. */
  readonly old: Data | undefined;
  /** Where a slice's new items are. */
  readonly slice?: { readonly start: number; readonly end: number };
}

function isContainerType(type: DataType): boolean {
  return isPython(type) || type.element !== undefined || type.kind === "FIXED_DICT";
}

export function decodeEdit(type: DataType, reader: Reader): Edit {
  const head = reader.varint(2 * MAX_DEPTH - 1);
  const path = Array.from({ length: head >> 1 }, () => reader.varint(INT32_MAX));
  const isSlice = (head & 1) === 1;
  const start = reader.varint(INT32_MAX);
  const removed = isSlice ? reader.varint(INT32_MAX) : 1;
  const count = isSlice ? reader.varint(INT32_MAX) : 1;
  const container = path.reduce(itemType, type);
  expect(isContainerType(container));
  return {
    path,
    isSlice,
    start,
    removed,
    items: decodeItems(container, reader, path.length, start, count),
  };
}

function fits({ isSlice, start, removed, items }: Edit, target: Container): boolean {
  if (target.shape === "tuple" || start + removed > target.items.length) return false;
  if (target.shape === "dict" && isSlice) return ((start | removed | items.length) & 1) === 0;
  if (target.shape === "record") return !isSlice;
  return !target.type.size || removed === items.length;
}

/** The value after the edit, or undefined if that does not fit. */
export function edited(value: Value | undefined, edit: Edit, depth = 0): Container | undefined {
  if (!value || value.shape === "leaf") return undefined;
  const { shape, type, items } = value;
  const replacing = (start: number, removed: number, added: readonly Value[]): Container => ({
    shape,
    type,
    items: items.slice(0, start).concat(added, items.slice(start + removed)),
  });
  if (depth === edit.path.length) {
    return fits(edit, value) ? replacing(edit.start, edit.removed, edit.items) : undefined;
  }
  const inner = edited(items.at(edit.path[depth]), edit, depth + 1);
  return inner && replacing(edit.path[depth], 1, [inner]);
}

function stepInto({ shape, type, items }: Container, index: number): Data {
  if (shape === "record") return type.fields[index].name;
  return shape === "dict" ? dataOf(items[index - (index % 2)]) : index;
}

/** For an edit that fits `before`. Adding or removing one entry of a dict is not a slice. */
export function describeEdit(before: Value, edit: Edit): EditDescription {
  let target = before as Container;
  const path: Data[] = [];
  for (const index of edit.path) {
    path.push(stepInto(target, index));
    target = target.items[index] as Container;
  }
  const { start, removed, items } = edit;
  const replaced = target.items.slice(start, start + removed);
  const width = target.shape === "dict" ? 2 : 1;
  if (edit.isSlice && !(width === 2 && removed + items.length === 2)) {
    const old = dataOf({ shape: target.shape, type: target.type, items: replaced });
    return { path, old, slice: { start: start / width, end: (start + items.length) / width } };
  }
  path.push(removed ? stepInto(target, start) : dataOf(items[0]));
  return { path, old: removed ? dataOf(replaced[removed - 1]) : undefined };
}
