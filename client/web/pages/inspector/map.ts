/** The map's layers: cells' regions, a client's area of interest, entities and scripts' shapes. */
import { meet, type Area, type Camera } from "./camera.js";
import { whole } from "./dom.js";
import type { Frame, Shape } from "./frame.js";
import { gridStep } from "./ground.js";
import { drawMarks, label } from "./marks.js";
import { colourOf, type State } from "./state.js";

type Pen = CanvasRenderingContext2D;

const ACCENT = "#63d7ee";
const SHAPE_COLOUR = "#ff8ad8";

/** Left, top, width and height, cut off just outside the screen. */
function pixelsOf(camera: Camera, area: Area): [number, number, number, number] {
  const [left, right] = [area[0], area[2]].map((x) =>
    Math.min(Math.max(camera.left(x), -4), camera.width + 4),
  );
  const [top, bottom] = [area[3], area[1]].map((z) =>
    Math.min(Math.max(camera.top(z), -4), camera.height + 4),
  );
  return [left, top, right - left, bottom - top];
}

function drawRegions(pen: Pen, { camera, overview }: State, frame: Frame): void {
  pen.save();
  Object.assign(pen, { textAlign: "center", font: "600 14px system-ui, sans-serif", lineWidth: 2 });
  for (const [cell, ...area] of frame.regions) {
    if (!meet(area, camera.area())) continue;
    const [left, top, width, height] = pixelsOf(camera, area);
    const isOwn = cell === overview?.cell;
    pen.fillStyle = pen.strokeStyle = isOwn ? "#e9eef5" : colourOf(cell);
    pen.globalAlpha = isOwn ? 0.03 : 0.08;
    pen.fillRect(left, top, width, height);
    pen.globalAlpha = isOwn ? 0.9 : 0.5;
    pen.strokeRect(left + 1, top + 1, width - 2, height - 2);
    pen.globalAlpha = 0.9;
    const name = `Cell ${cell}${isOwn ? " (this one)" : ""}`;
    if (width > 60 && height > 30)
      label(
        pen,
        name,
        left + width / 2,
        Math.min(Math.max(top + 22, 72), top + height - 8),
        pen.fillStyle,
      );
  }
  pen.restore();
}

function circle(pen: Pen, camera: Camera, x: number, z: number, radius: number): void {
  pen.beginPath();
  pen.arc(camera.left(x), camera.top(z), radius * camera.scale, 0, 2 * Math.PI);
}

function drawInterest(pen: Pen, { camera }: State, { client, marks }: Frame): void {
  const player = client && marks.get(client.id);
  if (!player) return;
  circle(pen, camera, player.x, player.z, client.radius);
  [pen.fillStyle, pen.strokeStyle] = [`${ACCENT}10`, ACCENT];
  pen.fill();
  pen.stroke();
  circle(pen, camera, player.x, player.z, client.radius + client.margin);
  pen.strokeStyle = `${ACCENT}50`;
  pen.stroke();
}

function drawShape(pen: Pen, camera: Camera, { kind, numbers, text, colour }: Shape): void {
  const [x, z, u, v] = numbers;
  pen.strokeStyle = SHAPE_COLOUR;
  pen.strokeStyle = colour; // which is ignored unless it is one
  if (kind === "text") return label(pen, text, camera.left(x), camera.top(z) - 14, pen.strokeStyle);
  pen.beginPath();
  if (kind === "circle") {
    circle(pen, camera, x, z, u);
  } else if (kind === "box") {
    pen.rect(camera.left(x), camera.top(z), (u - x) * camera.scale, (z - v) * camera.scale);
  } else {
    pen.moveTo(camera.left(x), camera.top(z));
    pen.lineTo(camera.left(u), camera.top(v));
  }
  pen.stroke();
}

function drawScale(pen: Pen, camera: Camera): void {
  const step = gridStep(camera);
  const [right, top, length] = [camera.width - 14, camera.height - 14, step * camera.scale];
  pen.fillStyle = "#9aa8bb";
  pen.fillRect(right - length, top, length, 2);
  pen.textAlign = "right";
  const distance = step >= 1000 ? `${whole(step / 1000)} km` : `${+step.toFixed(2)} m`;
  label(pen, distance, right, top - 6, "#9aa8bb");
  label(pen, `x ${camera.x.toFixed(0)}, z ${camera.z.toFixed(0)}`, right, top - 22, "#9aa8bb");
}

export function drawMap(pen: Pen, state: State): void {
  const { camera, frame } = state;
  pen.clearRect(0, 0, camera.width, camera.height);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textAlign: "left", lineWidth: 1 });
  if (frame) {
    drawInterest(pen, state, frame);
    drawMarks(pen, state, frame);
    drawRegions(pen, state, frame);
    pen.textAlign = "center";
    for (const shape of frame.shapes) drawShape(pen, camera, shape);
  }
  drawScale(pen, camera);
}
