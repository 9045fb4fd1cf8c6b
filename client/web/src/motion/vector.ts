/** Metres, with Y up. */
export interface Vector {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** Radians. A yaw of 0 faces +Z, and a quarter turn faces +X. */
export interface Direction {
  readonly roll: number;
  readonly pitch: number;
  readonly yaw: number;
}

export const MAX_COORDINATE = 1e7;
export const MAX_SPEED = 1e5;
export const ZERO: Vector = Object.freeze({ x: 0, y: 0, z: 0 });
export const UNTURNED: Direction = Object.freeze({ roll: 0, pitch: 0, yaw: 0 });

export const vector = (x: number, y: number, z: number): Vector => ({ x, y, z });
export const add = (a: Vector, b: Vector): Vector => vector(a.x + b.x, a.y + b.y, a.z + b.z);
export const subtract = (a: Vector, b: Vector): Vector => vector(a.x - b.x, a.y - b.y, a.z - b.z);
export const scale = (a: Vector, by: number): Vector => vector(a.x * by, a.y * by, a.z * by);
export const dot = (a: Vector, b: Vector): number => a.x * b.x + a.y * b.y + a.z * b.z;
export const length = (a: Vector): number => Math.sqrt(dot(a, a));
export const flat = (a: Vector): Vector => vector(a.x, 0, a.z);
export const isZero = (a: Vector): boolean => a.x === 0 && a.y === 0 && a.z === 0;

export function along(start: Vector, way: Vector, amount: number): Vector {
  return vector(start.x + way.x * amount, start.y + way.y * amount, start.z + way.z * amount);
}

export function cross(a: Vector, b: Vector): Vector {
  return vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

export function mapVector(a: Vector, change: (component: number) => number): Vector {
  return vector(change(a.x), change(a.y), change(a.z));
}

/** False for NaN too. */
export function isWithin(a: Vector, limit: number): boolean {
  return Math.abs(a.x) <= limit && Math.abs(a.y) <= limit && Math.abs(a.z) <= limit;
}

export function clamp(value: number, limit: number): number {
  return Math.max(-limit, Math.min(limit, value));
}

export function clamped(a: Vector, limit: number): Vector {
  return mapVector(a, (component) => clamp(component, limit));
}

export function wrapAngle(angle: number): number {
  const turn = 2 * Math.PI;
  return Math.abs(angle) <= Math.PI ? angle : angle - turn * Math.round(angle / turn);
}

/** The server keeps angles in single precision. */
export function direction(roll: number, pitch: number, yaw: number): Direction {
  return { roll: Math.fround(roll), pitch: Math.fround(pitch), yaw: Math.fround(yaw) };
}

export function turned(from: Direction, rates: Direction, amount: number): Direction {
  return direction(
    wrapAngle(from.roll + rates.roll * amount),
    wrapAngle(from.pitch + rates.pitch * amount),
    wrapAngle(from.yaw + rates.yaw * amount),
  );
}

/** Where a turned thing's X, Y and Z axes point in the world. */
export type Axes = readonly [Vector, Vector, Vector];

/** Rolls about Z, then pitches about X, then yaws about Y. */
export function axesOf({ roll, pitch, yaw }: Direction): Axes {
  const [sr, sp, sy] = [roll, pitch, yaw].map(Math.sin);
  const [cr, cp, cy] = [roll, pitch, yaw].map(Math.cos);
  return [
    vector(sr * sp * sy + cr * cy, sr * cp, sr * sp * cy - cr * sy),
    vector(cr * sp * sy - sr * cy, cr * cp, cr * sp * cy + sr * sy),
    vector(cp * sy, -sp, cp * cy),
  ];
}

export function toWorld([x, y, z]: Axes, a: Vector): Vector {
  return along(along(scale(x, a.x), y, a.y), z, a.z);
}

export function toLocal([x, y, z]: Axes, a: Vector): Vector {
  return vector(dot(x, a), dot(y, a), dot(z, a));
}
