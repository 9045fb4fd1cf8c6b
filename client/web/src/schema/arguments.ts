/** Checks and encodes a game's own values against their declared types. */
import { UINT32_MAX, utf8, Writer } from "../wire/bytes.js";
import { ANY_PYTHON, isPython, itemType, MAX_DEPTH, Tag, TAG_OF_KIND } from "./data_type.js";
import type { DataType } from "./data_type.js";
import type { Method } from "./definitions.js";

function refuse(place: string, wanted: string, value: unknown): never {
  const found = typeof value === "number" || typeof value === "bigint" ? value : typeof value;
  throw new TypeError(`${place} must be ${wanted}, not ${value === null ? "null" : found}`);
}

function integerIn(value: unknown, least: bigint, most: bigint, place: string): bigint {
  const isWhole =
    typeof value === "bigint" || typeof value === "boolean" || Number.isInteger(value);
  const integer = isWhole ? BigInt(value as number) : undefined;
  if (integer !== undefined && integer >= least && integer <= most) return integer;
  return refuse(place, `an integer from ${least} to ${most}`, value);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

class Encoder {
  readonly out = new Writer();
  private depth = 0;

  value(type: DataType, value: unknown, place: string): void {
    if (type.allowsNone) this.out.byte(value === null ? 0 : 1);
    if (type.allowsNone && value === null) return;
    if (isPython(type)) this.python(type, value, place, false);
    else if (type.element || type.kind === "VECTOR") this.sequence(type, value, place);
    else if (type.kind === "FIXED_DICT") this.record(type, value, place);
    else this.scalar(type, value, place);
  }

  private inside(place: string, write: () => void): void {
    if (++this.depth > MAX_DEPTH) throw new RangeError(`${place} nests over ${MAX_DEPTH} deep`);
    write();
    this.depth--;
  }

  private float(value: unknown, size: number, place: string): void {
    this.out.float(typeof value === "number" ? value : refuse(place, "a number", value), size);
  }

  private scalar({ kind, size }: DataType, value: unknown, place: string): void {
    if (kind === "INT" || kind === "UINT") {
      const range = 1n << BigInt(8 * size);
      const least = kind === "INT" ? -range / 2n : 0n;
      const integer = integerIn(value, least, least + range - 1n, place);
      if (size === 1) this.out.byte(Number(integer));
      else if (kind === "INT") this.out.signed(integer);
      else this.out.varint(integer);
    } else if (kind === "FLOAT") {
      this.float(value, size, place);
    } else if (kind === "MAILBOX") {
      this.out.varint(integerIn(value ?? 0, 0n, BigInt(UINT32_MAX), place));
    } else if (typeof value === "string" && (kind === "STRING" || kind === "UNICODE")) {
      this.out.sized(utf8(value));
    } else if (value instanceof Uint8Array && kind !== "UNICODE") {
      this.out.sized(value);
    } else {
      refuse(place, kind === "STRING" || kind === "UNICODE" ? "a string" : "a Uint8Array", value);
    }
  }

  private sequence(type: DataType, value: unknown, place: string): void {
    if (!Array.isArray(value) || (type.size && value.length !== type.size)) {
      refuse(place, type.size ? `an array of ${type.size}` : "an array", value);
    }
    if (!type.size) this.out.varint(value.length);
    if (type.kind === "VECTOR") {
      for (const [i, item] of value.entries()) this.float(item, 4, `${place}[${i}]`);
      return;
    }
    this.inside(place, () => {
      for (const [i, item] of value.entries())
        this.value(itemType(type, i), item, `${place}[${i}]`);
    });
  }

  private record({ fields }: DataType, value: unknown, place: string): void {
    if (!isRecord(value)) refuse(place, "an object", value);
    if (!fields.length) this.out.byte(0);
    this.inside(place, () => {
      for (const { name, type } of fields) this.value(type, value[name], `${place}.${name}`);
    });
  }

  private python(type: DataType, value: unknown, place: string, isKey: boolean): void {
    const tag = TAG_OF_KIND[type.kind];
    const isDict = isRecord(value) && !ArrayBuffer.isView(value);
    if (tag && !(tag === Tag.Dict ? isDict : Array.isArray(value))) {
      refuse(place, tag === Tag.Dict ? "a Map or an object" : "an array", value);
    }
    if (Array.isArray(value)) {
      this.out.byte(tag ?? (isKey ? Tag.Tuple : Tag.List)).varint(value.length);
      this.inside(place, () => {
        for (const [i, item] of value.entries())
          this.python(ANY_PYTHON, item, `${place}[${i}]`, isKey);
      });
    } else if (isDict && !isKey) {
      const entries: [unknown, unknown][] =
        value instanceof Map ? [...value] : Object.entries(value);
      this.out.byte(Tag.Dict).varint(entries.length);
      this.inside(place, () => {
        for (const [key, item] of entries) {
          this.python(ANY_PYTHON, key, `a key of ${place}`, true);
          this.python(ANY_PYTHON, item, `${place}[${String(key)}]`, false);
        }
      });
    } else {
      this.pythonScalar(value, place);
    }
  }

  private pythonScalar(value: unknown, place: string): void {
    const { out } = this;
    if (value === null) {
      out.byte(Tag.None);
    } else if (typeof value === "boolean") {
      out.byte(value ? Tag.True : Tag.False);
    } else if (typeof value === "bigint" || Number.isSafeInteger(value)) {
      const integer = integerIn(value, -(1n << 63n), (1n << 64n) - 1n, place);
      if (integer >= 0n && integer < 128n) out.byte(Tag.SmallInt + Number(integer));
      else if (integer >> 63n > 0n) out.byte(Tag.Uint).varint(integer);
      else out.byte(Tag.Int).signed(integer);
    } else if (typeof value === "number") {
      out.byte(Tag.Float).float(value, 8);
    } else if (typeof value === "string") {
      out.byte(Tag.Text).sized(utf8(value));
    } else if (value instanceof Uint8Array) {
      out.byte(Tag.Bytes).sized(value);
    } else if (value instanceof Float32Array && value.length >= 2 && value.length <= 4) {
      out.byte(Tag.Vector2 + value.length - 2);
      for (const component of value) out.float(component, 4);
    } else {
      refuse(place, "plain data", value);
    }
  }
}

/** Throws an error that names the place of a value that does not fit. */
export function encodeArguments(owner: string, method: Method, values: unknown[]): Uint8Array {
  const name = `${owner}.${method.name}`;
  if (values.length !== method.arguments.length) {
    throw new TypeError(`${name} takes ${method.arguments.length} arguments, not ${values.length}`);
  }
  const encoder = new Encoder();
  method.arguments.forEach((type, i) =>
    encoder.value(type, values[i], `${name}: argument ${i + 1}`),
  );
  return encoder.out.finish();
}
