/** Reading and writing the primitives of docs/value-encoding.md. */

export const UINT32_MAX = 0xffffffff;
export const INT32_MAX = 0x7fffffff;
export const NO_BYTES: Uint8Array = new Uint8Array(0);

/** Bytes that no honest peer sends. */
export class Malformed extends Error {}

export function expect(condition: unknown): asserts condition {
  if (!condition) throw new Malformed();
}

/** What `read` returns, or undefined if it finds malformed bytes. */
export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

/** For 32-bit counters that wrap. */
export function isAfter(a: number, b: number): boolean {
  return ((a - b) | 0) > 0;
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

const encoder = new TextEncoder();
const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function utf8(text: string): Uint8Array {
  return encoder.encode(text);
}

/** Undefined unless the bytes are UTF-8. */
export function textOf(bytes: Uint8Array): string | undefined {
  try {
    return strictDecoder.decode(bytes);
  } catch {
    return undefined;
  }
}

export function printable(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes).replace(/\p{Cc}/gu, "?");
}

const scratch = new DataView(new ArrayBuffer(8));
const scratchBytes = new Uint8Array(scratch.buffer);

/** Every method throws Malformed rather than read past the end. */
export class Reader {
  at = 0;

  constructor(readonly source: Uint8Array) {}

  get left(): number {
    return this.source.length - this.at;
  }

  byte(): number {
    expect(this.at < this.source.length);
    return this.source[this.at++];
  }

  bytes(size: number): Uint8Array {
    expect(size <= this.left);
    return this.source.subarray(this.at, (this.at += size));
  }

  sized(): Uint8Array {
    return this.bytes(this.varint());
  }

  text(): string {
    const text = textOf(this.sized());
    expect(text !== undefined);
    return text;
  }

  fixed(size: number): number {
    let value = 0;
    for (let i = 0; i < size; i++) value += this.byte() * 256 ** i;
    return value;
  }

  varint(most = UINT32_MAX): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      expect(value <= most && scale <= 2 ** 63);
      if (byte < 128) return value;
    }
  }

  signed(most = Number.MAX_SAFE_INTEGER): number {
    const raw = this.varint(most);
    return raw % 2 ? -(raw + 1) / 2 : raw / 2;
  }

  bigVarint(): bigint {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      const byte = this.byte();
      value |= BigInt(byte & 127) << shift;
      expect(shift < 64n && value >> 64n === 0n);
      if (byte < 128) return value;
    }
  }

  bigSigned(): bigint {
    const raw = this.bigVarint();
    return (raw >> 1n) ^ -(raw & 1n);
  }

  float(size: number): number {
    scratchBytes.set(this.bytes(size));
    return size === 4 ? scratch.getFloat32(0, true) : scratch.getFloat64(0, true);
  }
}

export class Writer {
  private buffer = new Uint8Array(64);
  private size = 0;

  private reserve(more: number): void {
    if (this.size + more > this.buffer.length) {
      const larger = new Uint8Array(2 * (this.size + more));
      larger.set(this.buffer);
      this.buffer = larger;
    }
  }

  byte(value: number): this {
    this.reserve(1);
    this.buffer[this.size++] = value;
    return this;
  }

  bytes(bytes: Uint8Array): this {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.size);
    this.size += bytes.length;
    return this;
  }

  sized(bytes: Uint8Array): this {
    return this.varint(bytes.length).bytes(bytes);
  }

  /** The low `size` bytes. */
  fixed(value: number, size: number): this {
    for (let i = 0; i < size; i++) this.byte(Math.floor(value / 256 ** i) % 256);
    return this;
  }

  varint(value: number | bigint): this {
    let rest = BigInt(value);
    for (; rest > 127n; rest >>= 7n) this.byte(Number(rest & 127n) | 128);
    return this.byte(Number(rest));
  }

  signed(value: number | bigint): this {
    const big = BigInt(value);
    return this.varint(big < 0n ? -2n * big - 1n : 2n * big);
  }

  float(value: number, size: number): this {
    if (size === 4) scratch.setFloat32(0, value, true);
    else scratch.setFloat64(0, value, true);
    return this.bytes(scratchBytes.subarray(0, size));
  }

  finish(): Uint8Array {
    return this.buffer.subarray(0, this.size);
  }
}
