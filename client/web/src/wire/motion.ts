/** The "Motion" section of docs/replication.md. */
import type { Motion } from "../motion/motion.js";
import { direction, isWithin, isZero, MAX_COORDINATE, MAX_SPEED } from "../motion/vector.js";
import { UNTURNED, vector, ZERO, type Vector } from "../motion/vector.js";
import { expect, INT32_MAX, type Reader } from "./bytes.js";

const RIDING = 3;
const HAS_HEIGHT = 1 << 2;
const HAS_VELOCITY = 1 << 3;
const HAS_YAW = 1 << 4;
const HAS_TILT = 1 << 5;
const STEPS_PER_ANCHOR = 8192;
const MAX_ACCELERATION = 1e5;
const MAX_SPIN = 1e3;

export const STEPS_PER_TURN = 65536;

export interface Anchor {
  readonly anchorX: number;
  readonly anchorZ: number;
}

/** The coordinate nearest to the anchor that ends in the bytes that were sent. */
function readCoordinate(reader: Reader, width: number, anchor: number): number {
  const centre = width === 4 ? 0 : anchor * STEPS_PER_ANCHOR;
  const unused = 32 - 8 * width;
  return (centre + (((reader.fixed(width) - centre) << unused) >> unused)) / 100;
}

function readVelocity(reader: Reader, flags: number): Vector {
  const x = reader.signed() / 256;
  const z = reader.signed() / 256;
  return vector(x, flags & HAS_HEIGHT ? reader.signed() / 256 : 0, z);
}

function readRates(reader: Reader, steps: number, limit: number): Vector {
  const next = (): number => Math.fround(reader.signed()) / steps;
  const rates = vector(next(), next(), next());
  expect(isWithin(rates, limit));
  return rates;
}

function readAngle(reader: Reader): number {
  const steps = reader.fixed(2);
  const signed = steps > STEPS_PER_TURN / 2 ? steps - STEPS_PER_TURN : steps;
  return signed * ((2 * Math.PI) / STEPS_PER_TURN);
}

export function readMotion(reader: Reader, anchor: Anchor): Motion {
  const flags = reader.byte();
  const form = flags & 3;
  const width = Math.min(2 + form, 4);
  const x = readCoordinate(reader, width, anchor.anchorX);
  const z = readCoordinate(reader, width, anchor.anchorZ);
  const vehicle = form === RIDING ? reader.varint(INT32_MAX) : 0;
  const position = vector(x, flags & HAS_HEIGHT ? reader.signed() / 100 : 0, z);
  let velocity = flags & HAS_VELOCITY ? readVelocity(reader, flags) : ZERO;
  let acceleration = ZERO;
  let spin = UNTURNED;
  if (flags & HAS_VELOCITY && isZero(velocity)) {
    const curve = reader.varint(3);
    if (curve & 1) acceleration = readRates(reader, 256, MAX_ACCELERATION);
    if (curve & 2) {
      const rates = readRates(reader, 65536, MAX_SPIN);
      spin = direction(rates.x, rates.y, rates.z);
    }
    velocity = readVelocity(reader, flags);
  }
  const yaw = flags & HAS_YAW ? readAngle(reader) : Math.atan2(velocity.x, velocity.z);
  const pitch = flags & HAS_TILT ? readAngle(reader) : 0;
  const roll = flags & HAS_TILT ? readAngle(reader) : 0;
  expect(isWithin(position, MAX_COORDINATE) && isWithin(velocity, MAX_SPEED));
  const facing = direction(roll, pitch, yaw);
  return {
    position,
    velocity,
    direction: facing,
    acceleration,
    spin,
    vehicle,
    teleports: flags >> 6,
  };
}
