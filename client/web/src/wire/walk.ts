/** The "Walk" section of docs/replication.md. */
import { isWithin, MAX_COORDINATE, vector, ZERO, type Vector } from "../motion/vector.js";
import { expect, INT32_MAX, Reader } from "./bytes.js";

const MAX_OBSTACLES = 8;
const IS_STEERED = 1 << 2;
const HAS_DIRECTION = 1 << 3;
const HAS_VICINITY = 1 << 4;

export interface Box {
  readonly mins: Vector;
  readonly maxs: Vector;
}

/** Angles are roll, pitch and yaw. */
export interface Obstacle {
  readonly id: number;
  readonly contents: number;
  /** One of the level's models by its index, or a box. */
  readonly shape: number | Box;
  readonly position: Vector;
  readonly velocity: Vector;
  readonly launch: Vector;
  readonly secondsLeft: number;
  readonly angles: Vector;
  readonly spin: Vector;
}

export interface Build {
  readonly box: Box;
  readonly mask: number;
  readonly avoidsLedges: boolean;
  readonly gravity: number;
  readonly topSpeed: number;
  readonly jumpSpeed: number;
}

export interface Vicinity {
  readonly number: number;
  readonly tick: number;
  readonly build: Build;
  readonly obstacles: readonly Obstacle[];
}

export interface Steered {
  readonly space: number;
  readonly position: Vector;
  readonly velocity: Vector;
}

export interface WalkState {
  readonly teleports: number;
  readonly lastInput: number;
  readonly angles?: Vector;
  readonly steered?: Steered;
  readonly vicinity?: Vicinity;
}

function readTriple(reader: Reader): Vector {
  const sizes = reader.byte();
  const [x, y, z] = [0, 2, 4].map((shift) => {
    const form = (sizes >> shift) & 3;
    expect(form < 3);
    return form && reader.float(4 * form);
  });
  const triple = vector(x, y, z);
  expect(isWithin(triple, Number.MAX_VALUE));
  return triple;
}

function readBox(reader: Reader): Box {
  return { mins: readTriple(reader), maxs: readTriple(reader) };
}

function readObstacle(reader: Reader): Obstacle {
  const id = reader.varint(INT32_MAX);
  const nature = reader.varint();
  const model = reader.varint(INT32_MAX);
  const [position, velocity, { x: seconds }] = [0, 1, 2].map(() => readTriple(reader));
  return {
    id,
    contents: nature >>> 1,
    position,
    velocity: nature & 1 ? ZERO : velocity,
    launch: nature & 1 ? velocity : ZERO,
    secondsLeft: seconds > 0 ? seconds : Infinity,
    shape: model ? model - 1 : readBox(reader),
    angles: model ? readTriple(reader) : ZERO,
    spin: model ? readTriple(reader) : ZERO,
  };
}

function readVicinity(reader: Reader): Vicinity {
  const number = reader.varint();
  const tick = reader.varint();
  const box = readBox(reader);
  const habits = reader.varint();
  const { x: gravity, y: topSpeed, z: jumpSpeed } = readTriple(reader);
  const obstacles: Obstacle[] = [];
  while (reader.left && obstacles.length < MAX_OBSTACLES) obstacles.push(readObstacle(reader));
  const avoidsLedges = (habits & 1) !== 0;
  const build = { box, mask: habits >>> 1, avoidsLedges, gravity, topSpeed, jumpSpeed };
  return { number, tick, build, obstacles };
}

function readSteered(reader: Reader): Steered {
  const state = {
    space: reader.varint(),
    position: readTriple(reader),
    velocity: readTriple(reader),
  };
  expect(isWithin(state.position, MAX_COORDINATE));
  return state;
}

export function readWalkState(bytes: Uint8Array): WalkState {
  const reader = new Reader(bytes);
  const flags = reader.byte();
  const state = {
    teleports: flags & 3,
    lastInput: reader.varint(),
    angles: flags & HAS_DIRECTION ? readTriple(reader) : undefined,
    steered: flags & IS_STEERED ? readSteered(reader) : undefined,
    vicinity: flags & HAS_VICINITY ? readVicinity(reader) : undefined,
  };
  expect(!reader.left);
  return state;
}
