/** Where an entity is and how it is moving, at one moment. */
import { add, along, axesOf, direction, isZero, scale, subtract, toWorld } from "./vector.js";
import { turned, UNTURNED, wrapAngle, ZERO, type Direction, type Vector } from "./vector.js";

export interface Motion {
  readonly position: Vector;
  readonly velocity: Vector;
  readonly direction: Direction;
  readonly acceleration: Vector;
  readonly spin: Direction;
  /** The entity that the rest is relative to, or 0. */
  readonly vehicle: number;
  /** Counts them, in two bits. */
  readonly teleports: number;
}

const STILL = { velocity: ZERO, acceleration: ZERO, spin: UNTURNED };

export const AT_ORIGIN: Motion = {
  ...STILL,
  position: ZERO,
  direction: UNTURNED,
  vehicle: 0,
  teleports: 0,
};

export function halted(motion: Motion): Motion {
  return { ...motion, ...STILL };
}

export function advanced(motion: Motion, seconds: number): Motion {
  let { velocity } = motion;
  let position = along(motion.position, velocity, seconds);
  if (!isZero(motion.acceleration)) {
    const gained = scale(motion.acceleration, seconds);
    position = along(position, gained, seconds / 2);
    velocity = add(velocity, gained);
  }
  const facing =
    motion.spin === UNTURNED ? motion.direction : turned(motion.direction, motion.spin, seconds);
  return { ...motion, position, velocity, direction: facing };
}

export function blended(from: Motion, to: Motion, fraction: number): Motion {
  const angle = (name: keyof Direction): number =>
    wrapAngle(
      from.direction[name] + wrapAngle(to.direction[name] - from.direction[name]) * fraction,
    );
  return {
    ...from,
    position: along(from.position, subtract(to.position, from.position), fraction),
    velocity: along(from.velocity, subtract(to.velocity, from.velocity), fraction),
    direction: direction(angle("roll"), angle("pitch"), angle("yaw")),
  };
}

/** A rider's motion in the world. */
export function carried(rider: Motion, vehicle: Motion): Motion {
  const axes = axesOf(vehicle.direction);
  return {
    ...halted(rider),
    position: add(vehicle.position, toWorld(axes, rider.position)),
    velocity: add(vehicle.velocity, toWorld(axes, rider.velocity)),
    direction: turned(vehicle.direction, rider.direction, 1),
  };
}
