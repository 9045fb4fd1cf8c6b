/** What lies under the entities, and changes only with the camera: the grid and the level. */
import { vector, type Vector } from "../../src/motion/vector.js";
import { Contents } from "../../src/prediction/level.js";
import { faceOn } from "../faces.js";
import { join, meet, type Area, type Camera } from "./camera.js";
import { ask } from "./server.js";

const STYLES = {
  floor: ["#8fa6c80d", "#8fa6c830"],
  liquid: ["#3b8eea30", "#3b8eea70"],
  wall: ["#4a5b7566", "#8fa6c8b0"],
} as const;

/** A brush as it is seen from above. */
export interface Outline {
  readonly kind: keyof typeof STYLES;
  readonly area: Area;
  readonly faces: readonly (readonly { x: number; z: number }[])[];
}

function outlineOf(contents: number, planes: [number, number, number, number][]): Outline[] {
  const isLiquid = contents & Contents.Liquid;
  if (!isLiquid && !(contents & Contents.Solid)) return [];
  const side = (sign: number): Vector[][] =>
    planes
      .filter(([, y]) => y * sign > 1e-3)
      .map(([x, y, z, d]) => faceOn(vector(x, y, z), d, { planes }));
  const faces = side(1).filter((corners) => corners.length > 2);
  if (!faces.length) return [];
  const area = faces
    .flat()
    .map(({ x, z }): Area => [x, z, x, z])
    .reduce(join);
  const heights = [...faces, ...side(-1)].flat().map(({ y }) => y);
  const height = Math.max(...heights) - Math.min(...heights);
  const isWall = height > 1 && height * 2 > Math.min(area[2] - area[0], area[3] - area[1]);
  return [{ kind: isLiquid ? "liquid" : isWall ? "wall" : "floor", area, faces }];
}

/** Gives the level a part at a time. */
export async function* fetchOutlines(space: number): AsyncGenerator<Outline[]> {
  for (let first = 0; ;) {
    const numbers = new Float64Array(await (await ask("brushes", { space, first })).arrayBuffer());
    if (!numbers.length) return;
    const outlines: Outline[] = [];
    for (let at = 0; at < numbers.length; first++) {
      const [contents, length] = [numbers[at++], numbers[at++]];
      const plane = (): [number, number, number, number] => [
        numbers[at++],
        numbers[at++],
        numbers[at++],
        numbers[at++],
      ];
      outlines.push(...outlineOf(contents, Array.from({ length }, plane)));
    }
    yield outlines;
  }
}

/** Metres between the grid's lines: 1, 2 or 5 times a power of ten. */
export function gridStep(camera: Camera): number {
  const least = 60 / camera.scale;
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((each) => each * power >= least) ?? 10);
}

function drawGrid(pen: CanvasRenderingContext2D, camera: Camera): void {
  const [lowX, lowZ, highX, highZ] = camera.area();
  const step = gridStep(camera);
  for (let index = Math.ceil(lowX / step); index * step <= highX; index++) {
    pen.fillStyle = index ? "#151e2b" : "#22304a";
    pen.fillRect(Math.round(camera.left(index * step)), 0, 1, camera.height);
  }
  for (let index = Math.ceil(lowZ / step); index * step <= highZ; index++) {
    pen.fillStyle = index ? "#151e2b" : "#22304a";
    pen.fillRect(0, Math.round(camera.top(index * step)), camera.width, 1);
  }
}

export function drawGround(pen: CanvasRenderingContext2D, camera: Camera, level: Outline[]): void {
  pen.clearRect(0, 0, camera.width, camera.height);
  drawGrid(pen, camera);
  const view = camera.area();
  for (const [kind, [fill, stroke]] of Object.entries(STYLES)) {
    [pen.fillStyle, pen.strokeStyle] = [fill, stroke];
    for (const { area, faces, kind: own } of level) {
      const pixels = (area[2] - area[0] + area[3] - area[1]) * camera.scale;
      if (own !== kind || pixels < 1.5 || !meet(area, view)) continue;
      pen.beginPath();
      for (const corners of faces) {
        pen.moveTo(camera.left(corners[0].x), camera.top(corners[0].z));
        for (const { x, z } of corners) pen.lineTo(camera.left(x), camera.top(z));
        pen.closePath();
      }
      pen.fill();
      pen.stroke();
    }
  }
}
