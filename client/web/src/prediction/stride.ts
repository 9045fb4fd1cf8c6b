/** One stride's worth of motion, before anything is in its way. */
import { add, along, dot, isZero, length, scale, subtract, type Vector } from "../motion/vector.js";

/** Metres a second squared. */
const WALK_ACCELERATION = 60;
const WALK_FRICTION = 40;
const AIR_ACCELERATION = 10;
const WATER_ACCELERATION = 20;
/** Metres a second. */
const SINKING_SPEED = 1.5;
const RISING_SPEED = 3.5;
/** Swimming is this much of the wished speed. */
export const SWIMMING_SHARE = 0.7;

export interface Stride {
  readonly way: Vector;
  /** At its end. */
  readonly velocity: Vector;
}

/** Accelerates evenly until it has the target velocity. */
function approach(velocity: Vector, target: Vector, rate: number, seconds: number): Stride {
  const change = subtract(target, velocity);
  const needed = length(change) / rate;
  if (needed <= seconds)
    return { way: along(scale(target, seconds), change, -needed / 2), velocity: target };
  const end = along(velocity, change, seconds / needed);
  return { way: scale(add(velocity, end), seconds / 2), velocity: end };
}

export function run(velocity: Vector, wish: Vector, seconds: number): Stride {
  const isSlowing = dot(velocity, velocity) > 1.01 * dot(wish, wish);
  return approach(velocity, wish, isSlowing ? WALK_FRICTION : WALK_ACCELERATION, seconds);
}

/** Steering only ever adds speed towards the wish, so that it does not spoil a throw. */
export function fall(velocity: Vector, wish: Vector, gravity: number, seconds: number): Stride {
  const speed = length(wish);
  const lacking = speed > 0 ? speed - dot(velocity, wish) / speed : 0;
  const steered =
    lacking > 0
      ? approach(velocity, along(velocity, wish, lacking / speed), AIR_ACCELERATION, seconds)
      : { way: scale(velocity, seconds), velocity };
  return {
    way: { ...steered.way, y: steered.way.y - (gravity * seconds * seconds) / 2 },
    velocity: { ...steered.velocity, y: steered.velocity.y - gravity * seconds },
  };
}

export function swim(
  velocity: Vector,
  wish: Vector,
  rises: boolean,
  gravity: number,
  seconds: number,
): Stride {
  let target = scale(wish, SWIMMING_SHARE);
  if (rises) target = { ...target, y: RISING_SPEED };
  else if (isZero(target) && gravity > 0) target = { ...target, y: -SINKING_SPEED };
  return approach(velocity, target, WATER_ACCELERATION, seconds);
}
