/** The faces of a level's brushes, and how they are drawn. */
import { Contents, type Brush, type Vector } from "../../src/index.js";
import { add, dot, vector } from "../../src/motion/vector.js";
import { faceOn } from "../faces.js";
import { DEPTH, RISE, type Camera } from "./camera.js";

const TO_CAMERA = vector(0, DEPTH, -RISE);
/** A brush wider than this many metres is the ground. */
const WIDEST = 1000;

export interface Solid {
  readonly brush: Brush;
  /** Those that face the camera. `light` is from 0 to 1. */
  readonly faces: readonly { corners: Vector[]; light: number }[];
}

export function solidsOf(brushes: readonly Brush[]): Solid[] {
  return brushes
    .filter(({ bounds, contents }) => contents & Contents.Solid && bounds[3] - bounds[0] < WIDEST)
    .map((brush) => ({
      brush,
      faces: brush.planes
        .filter(([x, y, z]) => dot(vector(x, y, z), TO_CAMERA) > 0)
        .map(([x, y, z, d]) => ({
          corners: faceOn(vector(x, y, z), d, brush),
          light: Math.max(y, 0),
        })),
    }));
}

export interface PlacedSolid {
  readonly solid: Solid;
  readonly origin: Vector;
  readonly isMover: boolean;
  readonly opacity: number;
}

export function drawSolids(
  pen: CanvasRenderingContext2D,
  camera: Camera,
  solids: PlacedSolid[],
): void {
  // Far before near, and low before high. A mover shows through the wall that it slides in.
  const order = ({ solid: { brush }, origin, isMover }: PlacedSolid): number =>
    (brush.bounds[4] + origin.y) / 1000 - brush.bounds[2] - origin.z + Number(isMover);
  pen.lineWidth = 1;
  pen.strokeStyle = "#0c121b66";
  for (const { solid, origin, isMover, opacity } of solids.sort((a, b) => order(a) - order(b))) {
    pen.globalAlpha = opacity;
    for (const { corners, light } of solid.faces) {
      pen.beginPath();
      for (const corner of corners) pen.lineTo(...camera.project(add(corner, origin)));
      pen.closePath();
      const top = Math.min(solid.brush.bounds[4] * 4, 22);
      pen.fillStyle = isMover
        ? `hsl(24 70% ${38 + 18 * light}%)`
        : `hsl(216 16% ${33 + (8 + top) * light}%)`;
      pen.fill();
      pen.stroke();
    }
  }
  pen.globalAlpha = 1;
}
