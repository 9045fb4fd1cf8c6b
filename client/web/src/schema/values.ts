/**
 * Values as the server sent them. JavaScript cannot tell 1 from 1.0 or a list from a tuple, and a
 * checksum can, so a leaf keeps its bytes. No value ever changes: an edit makes a new one.
 */
import { expect, INT32_MAX, sameBytes, textOf, type Reader, type Writer } from "../wire/bytes.js";
import { isPython, itemType, MAX_DEPTH, Tag, TAG_OF_KIND, type DataType } from "./data_type.js";

/** A value as a game sees it. */
export type Data =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | readonly Data[]
  | ReadonlyMap<Data, Data>
  | { readonly [field: string]: Data };

interface Leaf {
  readonly shape: "leaf";
  readonly data: Data;
  readonly source: Uint8Array;
  readonly start: number;
  readonly end: number;
}

export interface Container {
  readonly shape: "list" | "tuple" | "dict" | "record";
  readonly type: DataType;
  /** A dict's are key, value, key, value. */
  readonly items: readonly Value[];
  /** Made when it is first asked for. */
  data?: Data;
}

export type Value = Leaf | Container;

const TAG_OF_SHAPE = { list: Tag.List, tuple: Tag.Tuple, dict: Tag.Dict, record: Tag.Dict };

function narrowed(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

function readInteger({ kind, size }: DataType, reader: Reader): Data {
  const isSigned = kind === "INT";
  if (size === 1) return isSigned ? (reader.byte() << 24) >> 24 : reader.byte();
  if (size === 8) return isSigned ? reader.bigSigned() : reader.bigVarint();
  return isSigned ? reader.signed(256 ** size - 1) : reader.varint(256 ** size - 1);
}

function readVector(size: number, reader: Reader): Data {
  return Object.freeze(Array.from({ length: size }, () => reader.float(4)));
}

function readTagged(tag: number, reader: Reader): Data {
  switch (tag) {
    case Tag.None:
      return null;
    case Tag.False:
    case Tag.True:
      return tag === Tag.True;
    case Tag.Int:
      return narrowed(reader.bigSigned());
    case Tag.Uint:
      return narrowed(reader.bigVarint());
    case Tag.Float:
      return reader.float(8);
    case Tag.Text:
      return reader.text();
    case Tag.Bytes:
      return reader.sized().slice();
    case Tag.Vector2:
    case Tag.Vector3:
    case Tag.Vector4:
      return readVector(tag - Tag.Vector2 + 2, reader);
    case Tag.Entity:
      return reader.varint(INT32_MAX);
    default:
      expect(tag >= Tag.SmallInt);
      return tag - Tag.SmallInt;
  }
}

function readScalar(type: DataType, reader: Reader): Data {
  switch (type.kind) {
    case "INT":
    case "UINT":
      return readInteger(type, reader);
    case "FLOAT":
      return reader.float(type.size);
    case "UNICODE":
      return reader.text();
    case "STRING": {
      const bytes = reader.sized();
      return textOf(bytes) ?? bytes.slice();
    }
    case "VECTOR":
      return readVector(type.size, reader);
    case "MAILBOX":
      return reader.varint(INT32_MAX) || null;
    default:
      return reader.sized().slice();
  }
}

/** Items `first` onwards of a container that is `depth` deep. */
export function decodeItems(
  type: DataType,
  reader: Reader,
  depth: number,
  first: number,
  count: number,
): Value[] {
  expect(depth < MAX_DEPTH && count <= reader.left);
  const items: Value[] = [];
  while (items.length < count) {
    items.push(decodeValue(itemType(type, first + items.length), reader, depth + 1));
  }
  return items;
}

function decodeContainer(
  type: DataType,
  reader: Reader,
  depth: number,
  shape: Container["shape"],
): Container {
  const count =
    type.fields.length || type.size || reader.varint(shape === "record" ? 0 : INT32_MAX);
  const items = decodeItems(type, reader, depth, 0, shape === "dict" ? 2 * count : count);
  return { shape, type, items };
}

export function decodeValue(type: DataType, reader: Reader, depth = 0): Value {
  const start = reader.at;
  let data: Data;
  if (type.allowsNone && !reader.varint(1)) {
    data = null;
  } else if (isPython(type)) {
    const tag = reader.byte();
    expect(tag === (TAG_OF_KIND[type.kind] ?? tag));
    if (tag === Tag.List) return decodeContainer(type, reader, depth, "list");
    if (tag === Tag.Tuple) return decodeContainer(type, reader, depth, "tuple");
    if (tag === Tag.Dict) return decodeContainer(type, reader, depth, "dict");
    data = readTagged(tag, reader);
  } else if (type.element) {
    return decodeContainer(type, reader, depth, type.kind === "ARRAY" ? "list" : "tuple");
  } else if (type.kind === "FIXED_DICT") {
    return decodeContainer(type, reader, depth, "record");
  } else {
    data = readScalar(type, reader);
  }
  return { shape: "leaf", data, source: reader.source, start, end: reader.at };
}

const bytesOf = (leaf: Leaf): Uint8Array => leaf.source.subarray(leaf.start, leaf.end);

export function encodeValue(value: Value, out: Writer): Writer {
  if (value.shape === "leaf") return out.bytes(bytesOf(value));
  const { shape, type, items } = value;
  if (isPython(type)) out.byte(TAG_OF_SHAPE[shape]);
  else if (type.allowsNone) out.byte(1);
  if (!type.size && !type.fields.length) out.varint(items.length / (shape === "dict" ? 2 : 1));
  for (const item of items) encodeValue(item, out);
  return out;
}

export function isSameValue(a: Value, b: Value): boolean {
  if (a.shape === "leaf") return b.shape === "leaf" && sameBytes(bytesOf(a), bytesOf(b));
  return (
    b.shape === a.shape &&
    a.items.length === b.items.length &&
    a.items.every((item, index) => isSameValue(item, b.items[index]))
  );
}

function buildData({ shape, type, items }: Container): Data {
  const parts = items.map(dataOf);
  if (shape === "record") {
    return Object.freeze(Object.fromEntries(type.fields.map(({ name }, i) => [name, parts[i]])));
  }
  if (shape !== "dict") return Object.freeze(parts);
  const entries = new Map<Data, Data>();
  for (let i = 0; i < parts.length; i += 2) entries.set(parts[i], parts[i + 1]);
  return entries;
}

export function dataOf(value: Value): Data {
  return value.shape === "leaf" ? value.data : (value.data ??= buildData(value));
}
