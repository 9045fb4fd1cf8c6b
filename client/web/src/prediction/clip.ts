/** A box swept against one convex solid, a plane at a time, exactly as the server does it. */
import {
  add,
  along,
  dot,
  mapVector,
  scale,
  subtract,
  vector,
  ZERO,
  type Vector,
} from "../motion/vector.js";
import type { Box } from "../wire/walk.js";

/** A sweep stops this far from a solid. */
export const SKIN = 1 / 1024;
/** A box that overlaps a solid by less than this only touches it. */
export const TOUCH = 1e-6;
/** A move that nears a plane by less than this runs along it. */
const PARALLEL = 1e-8;

export const centreOf = (box: Box): Vector => scale(add(box.mins, box.maxs), 0.5);
export const halfOf = (box: Box): Vector => scale(subtract(box.maxs, box.mins), 0.5);

/** How far a box with these half sizes reaches along a direction. */
export function reachAlong(half: Vector, way: Vector): number {
  return half.x * Math.abs(way.x) + half.y * Math.abs(way.y) + half.z * Math.abs(way.z);
}

export interface Plane {
  readonly normal: Vector;
  readonly distance: number;
}

export function planesOf({ mins, maxs }: Box): Plane[] {
  return [
    { normal: vector(0, 1, 0), distance: maxs.y },
    { normal: vector(1, 0, 0), distance: maxs.x },
    { normal: vector(-1, 0, 0), distance: -mins.x },
    { normal: vector(0, 0, 1), distance: maxs.z },
    { normal: vector(0, 0, -1), distance: -mins.z },
    { normal: vector(0, -1, 0), distance: -mins.y },
  ];
}

/** A sweep, and the nearest of the hits that it has had so far. */
export class Trace {
  hasHit = false;
  fraction = 1;
  position: Vector;
  normal = ZERO;
  depth = 0;
  startContents = 0;
  entity = 0;
  readonly centre: Vector;
  readonly way: Vector;
  readonly half: Vector;

  constructor(
    private readonly start: Vector,
    end: Vector,
    box: Box,
    readonly mask: number,
    private readonly slipsOut: boolean,
  ) {
    this.position = end;
    this.centre = add(start, centreOf(box));
    this.way = subtract(end, start);
    // The box shrinks, rather than the solids, so that a point finds no crack between two.
    this.half = mapVector(halfOf(box), (size) => Math.max(size - TOUCH, 0));
  }

  /** The planes are relative to `origin`. */
  clip(planes: readonly Plane[], origin: Vector, contents: number, entity: number): void {
    if (!(contents & this.mask)) return;
    const centre = subtract(this.centre, origin);
    let [enter, leave, startsOutside] = [-Infinity, 1, false];
    let nearest = { gap: -Infinity, closing: 0 };
    let face = ZERO;
    for (const { normal, distance } of planes) {
      const gap = dot(normal, centre) - distance - reachAlong(this.half, normal);
      const closing = -dot(normal, this.way);
      if (gap > 0) {
        if (gap - closing >= SKIN || (closing <= PARALLEL && gap > closing)) return;
        startsOutside = true;
        if ((gap - SKIN) / closing > enter) [enter, face] = [(gap - SKIN) / closing, normal];
        continue;
      }
      if (gap > closing) leave = Math.min(leave, gap / closing);
      if (!startsOutside && gap > nearest.gap) [nearest, face] = [{ gap, closing }, normal];
    }
    if (startsOutside ? enter > leave : !this.isStoppedInside(nearest, contents)) return;
    const fraction = Math.max(enter, 0);
    const depth = startsOutside ? 0 : -nearest.gap;
    if (this.hasHit && fraction >= this.fraction && depth <= this.depth) return;
    const position = along(this.start, this.way, fraction);
    Object.assign(this, { hasHit: true, fraction, position, normal: face, depth, entity });
  }

  private isStoppedInside(
    { gap, closing }: { gap: number; closing: number },
    contents: number,
  ): boolean {
    if (gap > -TOUCH / 2 && closing < -PARALLEL) return false;
    this.startContents |= contents;
    return !this.slipsOut || closing > PARALLEL;
  }
}
