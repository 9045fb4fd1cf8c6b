/** Drawing entities, and finding the one under the pointer. */
import { areaOf, Flag, placeOf, Progress, type Frame, type Mark } from "./frame.js";
import { colourOf, type State } from "./state.js";

type Pen = CanvasRenderingContext2D;

const TURN = 2 * Math.PI;
const WARM = "#ffc65c";
/** With more entities than these, they lose their labels, and then all detail. */
const MOST_LABELLED = 150;
const MOST_DETAILED = 1200;
/** A think's arc is whole this many seconds before it. */
const THINK_SECONDS = 5;
const PICK_PIXELS = 10;

function visibleMarks(state: State): Mark[] {
  return [...(state.frame?.marks.values() ?? [])].filter(
    (mark) => !state.hiddenTypes.has(mark.type),
  );
}

function pixelOf({ camera }: State, mark: Mark): [number, number] {
  const [x, z] = placeOf(mark);
  return [camera.left(x), camera.top(z)];
}

function opacityOf(mark: Mark, frame: Frame): number {
  if (frame.client)
    return [0.16, 0.75][mark.progress] ?? (mark.progress < Progress.Active ? 0.5 : 1);
  return mark.flags & (Flag.Awake | Flag.Player | Flag.Ghost) ? 1 : 0.55;
}

export function label(pen: Pen, text: string, left: number, top: number, colour: string): void {
  pen.save();
  Object.assign(pen, {
    lineWidth: 3,
    lineJoin: "round",
    strokeStyle: "#0c121b",
    fillStyle: colour,
  });
  pen.strokeText(text, left, top);
  pen.fillText(text, left, top);
  pen.restore();
}

function ring(pen: Pen, left: number, top: number, radius: number, colour: string, part = 1): void {
  pen.strokeStyle = colour;
  pen.beginPath();
  pen.arc(left, top, radius, -TURN / 4, TURN * (part - 1 / 4));
  pen.stroke();
}

function drawBox(pen: Pen, { camera }: State, mark: Mark, isDetailed: boolean): void {
  const [lowX, lowZ, highX, highZ] = areaOf(mark);
  if ((highX - lowX + highZ - lowZ) * camera.scale < 12) return;
  // Dashes along a side far beyond the screen would take long.
  const [left, right] = [lowX, highX].map((x) =>
    Math.min(Math.max(camera.left(x), -9), camera.width + 9),
  );
  const [top, bottom] = [highZ, lowZ].map((z) =>
    Math.min(Math.max(camera.top(z), -9), camera.height + 9),
  );
  pen.setLineDash(mark.flags & Flag.Trigger && isDetailed ? [4, 3] : []);
  pen.strokeRect(left, top, right - left, bottom - top);
  pen.setLineDash([]);
  if (mark.flags & Flag.Solid && isDetailed) {
    pen.globalAlpha *= 0.15;
    pen.fillRect(left, top, right - left, bottom - top);
    pen.globalAlpha /= 0.15;
  }
}

function drawDot(
  pen: Pen,
  mark: Mark,
  left: number,
  top: number,
  size: number,
  isHollow: boolean,
): void {
  pen.beginPath();
  if (mark.flags & Flag.Player) {
    for (const [angle, reach] of [
      [0, 8],
      [2.5, 7],
      [Math.PI, 2.5],
      [-2.5, 7],
    ]) {
      pen.lineTo(
        left + Math.sin(mark.yaw + angle) * reach,
        top - Math.cos(mark.yaw + angle) * reach,
      );
    }
    pen.closePath();
  } else if (mark.flags & Flag.Ghost) {
    [
      [0, -1],
      [1, 0],
      [0, 1],
      [-1, 0],
    ].forEach(([x, y]) => pen.lineTo(left + x * (size + 1), top + y * (size + 1)));
    pen.closePath();
  } else {
    pen.arc(left, top, size, 0, TURN);
  }
  if (isHollow) pen.stroke();
  else pen.fill();
}

function nameOf(state: State, mark: Mark): string {
  const player =
    mark.flags & Flag.Player && state.overview?.players.find(([, id]) => id === mark.id);
  return player ? player[0].slice(0, 24) : `${state.overview?.types[mark.type] ?? ""} ${mark.id}`;
}

function thinkText(state: State, mark: Mark): string {
  const isShown = state.shows.thinks && !Number.isNaN(mark.think);
  return !isShown ? "" : mark.think < 1000 ? `${mark.think.toFixed(1)} s` : "later";
}

/** A label that would lie on another is left out. The first have the right of way. */
function drawLabels(pen: Pen, state: State, frame: Frame, marks: Mark[]): void {
  const singled = [state.hovered, state.chosen].flatMap((id) => frame.marks.get(id) ?? []);
  const players = marks.filter((mark) => mark.flags & Flag.Player).slice(0, MOST_LABELLED);
  const { scale } = state.camera;
  const others = marks.length <= MOST_LABELLED && scale >= 3 ? marks : [];
  const taken: [number, number, number][] = [];
  for (const mark of new Set([...singled, ...(scale >= 1 ? players : []), ...others])) {
    const isSingled = singled.includes(mark);
    const isNamed = isSingled || mark.flags & Flag.Player || scale >= 12;
    const text = [isNamed ? nameOf(state, mark) : "", thinkText(state, mark)]
      .filter(Boolean)
      .join(" · ");
    if (!text || (frame.client && !mark.progress && !isSingled)) continue;
    const [x, y] = pixelOf(state, mark);
    const right = x + 13 + pen.measureText(text).width;
    if (taken.some(([a, b, top]) => x < b && a < right && Math.abs(top - y) < 13)) continue;
    taken.push([x, right, y]);
    label(pen, text, x + 13, y + 4, isSingled ? "#fff" : "#aab7c9");
  }
}

export function drawMarks(pen: Pen, state: State, frame: Frame): void {
  const marks = visibleMarks(state).sort(
    (a, b) => (a.flags & Flag.Player) - (b.flags & Flag.Player) || a.type - b.type,
  );
  const isDetailed = marks.length <= MOST_DETAILED;
  const size = Math.min(Math.max(state.camera.scale * 0.45, 2.5), 4);
  let type = -1;
  for (const mark of marks) {
    if (mark.type !== type) pen.fillStyle = pen.strokeStyle = colourOf((type = mark.type));
    pen.globalAlpha = opacityOf(mark, frame);
    if (state.shows.boxes && mark.flags & Flag.Box) drawBox(pen, state, mark, isDetailed);
    const [left, top] = pixelOf(state, mark);
    const isHollow = frame.client ? mark.progress === Progress.Cached : !!(mark.flags & Flag.Ghost);
    if (isDetailed || mark.flags & Flag.Player) drawDot(pen, mark, left, top, size, isHollow);
    else if (isHollow) pen.strokeRect(Math.round(left) - 1.5, Math.round(top) - 1.5, 3, 3);
    else pen.fillRect(Math.round(left) - 1, Math.round(top) - 1, 3, 3);
  }
  for (const mark of isDetailed ? marks : []) {
    pen.globalAlpha = opacityOf(mark, frame) * 0.8;
    if (mark.progress > Progress.Cached && mark.progress < Progress.Active) {
      pen.globalAlpha = 1;
      ring(pen, ...pixelOf(state, mark), size + 1, WARM);
    } else if (state.shows.thinks && state.camera.scale >= 1.5 && mark.think >= 0) {
      ring(
        pen,
        ...pixelOf(state, mark),
        size + 3,
        "#dfe8f5",
        Math.min(mark.think / THINK_SECONDS + 0.04, 1),
      );
    }
  }
  pen.globalAlpha = 1;
  for (const id of [state.hovered, state.chosen]) {
    const mark = frame.marks.get(id);
    pen.lineWidth = id === state.chosen ? 2 : 1;
    if (mark) ring(pen, ...pixelOf(state, mark), 11, "#fff");
  }
  pen.lineWidth = 1;
  drawLabels(pen, state, frame, marks);
}

/** The id of the nearest dot, or else of the smallest box around the pixel, or else 0. */
export function pick(state: State, left: number, top: number): number {
  const { camera } = state;
  let [best, least] = [0, Infinity];
  for (const mark of visibleMarks(state)) {
    const [x, y] = pixelOf(state, mark);
    const [lowX, lowZ, highX, highZ] = areaOf(mark);
    const [a, b, c, d] = [
      camera.left(lowX),
      camera.top(highZ),
      camera.left(highX),
      camera.top(lowZ),
    ];
    const size = (c - a) * (d - b);
    const isInBox =
      state.shows.boxes &&
      left >= a &&
      left <= c &&
      top >= b &&
      top <= d &&
      size < camera.width * camera.height;
    const distance = Math.hypot(x - left, y - top);
    const score = distance <= PICK_PIXELS ? distance : isInBox ? PICK_PIXELS + size : Infinity;
    if (score < least) [best, least] = [mark.id, score];
  }
  return best;
}
