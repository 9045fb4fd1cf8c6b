/** The corners of a brush's faces, from its planes. */
import { along, cross, dot, length, scale, subtract, vector } from "../src/motion/vector.js";
import type { Brush, Vector } from "../src/index.js";

/** The part of a polygon that is behind a plane. */
function cut(corners: Vector[], normal: Vector, distance: number): Vector[] {
  return corners.flatMap((from, index) => {
    const to = corners[(index + 1) % corners.length];
    const [a, b] = [from, to].map((corner) => dot(normal, corner) - distance - 1e-6);
    const crossing = a * b < 0 ? [along(from, subtract(to, from), a / (a - b))] : [];
    return a <= 0 ? [from, ...crossing] : crossing;
  });
}

export function faceOn(normal: Vector, distance: number, brush: Pick<Brush, "planes">): Vector[] {
  const side = cross(normal, Math.abs(normal.y) < 0.9 ? vector(0, 1, 0) : vector(1, 0, 0));
  const u = scale(side, 1e5 / length(side));
  const v = cross(normal, u);
  const square = [u, v, scale(u, -1), scale(v, -1)].map((way) => along(way, normal, distance));
  return brush.planes.reduce((corners, [x, y, z, d]) => cut(corners, vector(x, y, z), d), square);
}
