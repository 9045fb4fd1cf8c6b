/** Getting a box out of a solid. */
import { along, vector, type Vector } from "../motion/vector.js";
import type { Box } from "../wire/walk.js";
import { centreOf, SKIN, type Trace } from "./clip.js";

const LONGEST_NUDGE = 0.6;
const MOST_NUDGES = 4;
const NEAREST_TRY = 1 / 16;
/** Each is wider by the root of 2, so the last is 8 m away. */
const RINGS = 15;
const DEEPEST_FLOOR = 64;
const SIDES = [
  [0, 0],
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
  [1, 1],
  [1, -1],
  [-1, 1],
  [-1, -1],
];
const WAYS = [1, 0, -1].flatMap((y) => SIDES.map(([x, z]) => vector(x, y, z)));

/** Sweeps against all but actors. */
type Probe = (box: Box, start: Vector, end: Vector) => Trace;

/** A free place near `from`, if there is one. */
export function findRoom(probe: Probe, box: Box, from: Vector): Vector | undefined {
  const point = { mins: centreOf(box), maxs: centreOf(box) };
  // A place behind a wall or under a floor may be free too, but is outside the level.
  const isInSight = (to: Vector): boolean => !probe(point, from, to).hasHit;
  const hasFloor = (to: Vector): boolean =>
    to.y >= from.y && probe(box, to, { ...to, y: to.y - DEEPEST_FLOOR }).hasHit;

  const nudge = (): Vector | undefined => {
    for (let i = 0, place = from; i <= MOST_NUDGES; i++) {
      const trace = probe(box, place, place);
      if (!trace.hasHit) return place.y >= from.y || isInSight(place) ? place : undefined;
      if (trace.depth > LONGEST_NUDGE) break;
      place = along(place, trace.normal, trace.depth + SKIN);
    }
    return undefined;
  };
  const search = (isReachable: (place: Vector) => boolean): Vector | undefined => {
    for (let ring = 0; ring < RINGS; ring++) {
      for (const way of WAYS) {
        const place = along(from, way, NEAREST_TRY * Math.sqrt(2 ** ring));
        if (!probe(box, place, place).hasHit && isReachable(place)) return place;
      }
    }
    return undefined;
  };
  return nudge() ?? search(isInSight) ?? search(hasFloor);
}
