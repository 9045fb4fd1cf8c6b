/** The "Inputs" section of docs/replication.md. */
import { direction, wrapAngle, type Direction, type Vector } from "../motion/vector.js";
import { Writer } from "./bytes.js";
import { STEPS_PER_TURN } from "./motion.js";

export const INPUT_SECONDS = 1 / 50;
export const MAX_BATCH_INPUTS = 48;
export const STEPS_PER_SPEED = 128;
const MAX_WISH_SPEED = 255;
const MOMENT_COUNT = 1 << 20;
const MAX_REPEATS = 3;
const FIELDS = ["x", "y", "z", "yaw", "pitch"] as const;

/** In the wire's units, by which both sides move. */
export type Input = Readonly<Record<(typeof FIELDS)[number], number> & { jumps: boolean }>;

export const NO_INPUT: Input = { x: 0, y: 0, z: 0, yaw: 0, pitch: 0, jumps: false };

const toInt16 = (value: number): number => (value << 16) >> 16;
const rounded = (value: number): number => Math.sign(value) * Math.round(Math.abs(value));

export function angleToSteps(angle: number): number {
  return toInt16(rounded(wrapAngle(angle) * (STEPS_PER_TURN / (2 * Math.PI))));
}

export function inputOf(wish: Vector, yaw: number, pitch: number, jumps: boolean): Input {
  const speed = Math.hypot(wish.x, wish.y, wish.z);
  const scale = STEPS_PER_SPEED * Math.min(1, MAX_WISH_SPEED / speed);
  const [x, y, z] = [wish.x, wish.y, wish.z].map((part) => toInt16(rounded(part * scale)));
  return { x, y, z, yaw: angleToSteps(yaw), pitch: angleToSteps(pitch), jumps };
}

export function directionOf(input: Input): Direction {
  const radians = (2 * Math.PI) / STEPS_PER_TURN;
  return direction(0, input.pitch * radians, input.yaw * radians);
}

/** A bit for each field that differs. */
export function changedFields(from: Input, to: Input): number {
  return FIELDS.reduce((bits, name, i) => (from[name] === to[name] ? bits : bits | (1 << i)), 0);
}

export function momentOf(tick: number): number {
  return 1 + (rounded(tick * 64) & (MOMENT_COUNT - 1));
}

export interface InputBatch {
  newest: number;
  shown: number;
  vicinity: number;
  teleports: number;
  inputs: readonly Input[];
}

export function writeInputs({
  newest,
  shown,
  vicinity,
  teleports,
  inputs,
}: InputBatch): Uint8Array {
  const out = new Writer()
    .varint(newest)
    .varint(shown)
    .varint(vicinity * 4 + teleports);
  let last = NO_INPUT;
  for (let at = 0; at < inputs.length;) {
    const input = inputs[at++];
    const isCopy = (next?: Input): boolean =>
      next?.jumps === input.jumps && !changedFields(input, next);
    let repeats = 0;
    for (; repeats < MAX_REPEATS && isCopy(inputs.at(at)); at++) repeats++;
    out.byte(changedFields(last, input) | (input.jumps ? 1 << 5 : 0) | (repeats << 6));
    for (const name of FIELDS) {
      if (input[name] !== last[name]) out.signed(toInt16(input[name] - last[name]));
    }
    last = input;
  }
  return out.finish();
}
