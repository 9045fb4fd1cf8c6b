/** The "Record" and "Whereabouts" sections of docs/replication.md. */
import { bytesToHex } from "@noble/hashes/utils";
import type { Motion } from "../motion/motion.js";
import { expect, INT32_MAX, NO_BYTES, printable, Reader } from "./bytes.js";
import { readMotion, type Anchor } from "./motion.js";

export const MAX_ALIAS = (1 << 20) - 1;
const MAX_CENTIMETRES = 1_000_000;
const HAS_OWNER = 1 << 3;
const HAS_MOTION = 1 << 4;
const HAS_VALUES = 1 << 5;
const HAS_CALLS = 1 << 6;
const HAS_CHECKSUM = 1 << 7;

export enum RecordKind {
  Update,
  Enter,
  Return,
  Leave,
  Drop,
  Destroy,
  Temporary,
}

/** What the server says of the player's level. */
export interface LevelIdentity {
  readonly name: string;
  /** Of its files, in hexadecimal. */
  readonly digest: string;
  readonly unitsPerMetre: number;
  /** 1 to 3, for Quake to Quake 3. */
  readonly game: number;
  readonly skill: number;
  readonly isDeathmatch: boolean;
}

export interface Whereabouts {
  readonly radius: number;
  readonly margin: number;
  readonly level?: LevelIdentity;
  readonly spaceData: ReadonlyMap<string, string>;
}

export interface Owner {
  readonly space: number;
  readonly whereabouts?: Whereabouts;
  readonly correction: number;
}

export interface WireRecord {
  kind: RecordKind;
  /** A temporary's number takes its place. */
  id: number;
  alias: number;
  wireType: number;
  owner?: Owner;
  motion?: Motion;
  /** Undefined without a values section. */
  version?: number;
  changes: Uint8Array;
  calls: Uint8Array;
  checksum?: { sum: number; checked: Uint8Array };
}

function readLevel(reader: Reader): LevelIdentity | undefined {
  const name = printable(reader.sized());
  if (!name) return undefined;
  return {
    name,
    digest: bytesToHex(reader.bytes(32)),
    unitsPerMetre: reader.float(8),
    game: reader.varint(3),
    skill: reader.varint(255),
    isDeathmatch: (reader.varint(3) & 1) !== 0,
  };
}

function readSpaceData(reader: Reader): Map<string, string> {
  const data = new Map<string, string>();
  while (reader.left) data.set(reader.text(), reader.text());
  return data;
}

function readWhereabouts(reader: Reader): Whereabouts {
  const whereabouts = {
    radius: reader.varint(MAX_CENTIMETRES) / 100,
    margin: reader.varint(MAX_CENTIMETRES) / 100,
    level: reader.left ? readLevel(reader) : undefined,
    spaceData: readSpaceData(new Reader(reader.left ? reader.sized() : NO_BYTES)),
  };
  expect(!reader.left);
  return whereabouts;
}

function readOwner(reader: Reader): Owner {
  const head = reader.varint();
  return {
    space: head >>> 1,
    whereabouts: head & 1 ? readWhereabouts(new Reader(reader.sized())) : undefined,
    correction: reader.varint(),
  };
}

function readId(reader: Reader, kind: RecordKind): number {
  if (kind === RecordKind.Update) return 0;
  const id = reader.varint();
  expect(kind === RecordKind.Temporary || (id > 0 && id <= INT32_MAX));
  return id;
}

export function readRecord(reader: Reader, anchor: Anchor): WireRecord {
  const flags = reader.byte();
  const kind: RecordKind = flags & 7;
  expect(kind <= RecordKind.Temporary);
  return {
    kind,
    id: readId(reader, kind),
    alias: kind <= RecordKind.Return ? reader.varint(MAX_ALIAS) : 0,
    wireType: kind === RecordKind.Enter || kind === RecordKind.Temporary ? reader.varint() : 0,
    owner: flags & HAS_OWNER ? readOwner(reader) : undefined,
    motion: flags & HAS_MOTION ? readMotion(reader, anchor) : undefined,
    version: flags & HAS_VALUES ? reader.varint() : undefined,
    changes: flags & HAS_VALUES ? reader.sized() : NO_BYTES,
    calls: flags & HAS_CALLS ? reader.sized() : NO_BYTES,
    checksum: flags & HAS_CHECKSUM ? { sum: reader.fixed(4), checked: reader.sized() } : undefined,
  };
}

/** An item of `Update.motions`. */
export function motionRecord(alias: number, motion: Motion): WireRecord {
  const kind = RecordKind.Update;
  return { kind, id: 0, alias, wireType: 0, motion, changes: NO_BYTES, calls: NO_BYTES };
}

export function readMotionRecord(reader: Reader, anchor: Anchor): WireRecord {
  return motionRecord(reader.varint(MAX_ALIAS), readMotion(reader, anchor));
}
