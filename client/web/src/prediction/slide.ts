/** The surfaces that a move has met, and what they leave of a vector. */
import { along, cross, dot, scale, ZERO, type Vector } from "../motion/vector.js";

const MAX_PLANES = 6;
const ROUNDING = 1e-10;

export class Slide {
  private readonly normals: Vector[] = [];

  /** False if it has too many. */
  add(normal: Vector): boolean {
    if (this.normals.length === MAX_PLANES) return false;
    this.normals.push(normal);
    return true;
  }

  private allows(way: Vector): boolean {
    return this.normals.every((normal) => dot(way, normal) >= -ROUNDING);
  }

  clip(way: Vector): Vector {
    if (this.allows(way)) return way;
    for (const normal of this.normals) {
      const into = dot(way, normal);
      const beside = along(way, normal, -into);
      if (into < 0 && this.allows(beside)) return beside;
    }
    let best = ZERO;
    for (const [i, a] of this.normals.entries()) {
      for (const b of this.normals.slice(0, i)) {
        const crease = cross(a, b);
        const square = dot(crease, crease);
        const within = square > ROUNDING ? scale(crease, dot(crease, way) / square) : ZERO;
        if (this.allows(within) && dot(within, within) > dot(best, best)) best = within;
      }
    }
    return best;
  }
}
