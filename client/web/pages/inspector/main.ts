/** The inspector. docs/inspector.md describes it. */
import { listenToControls } from "./controls.js";
import { startDetails } from "./details.js";
import { byId, setText } from "./dom.js";
import { pauseAfter, startFeed } from "./feed.js";
import { glide, placeOf } from "./frame.js";
import { drawGround } from "./ground.js";
import { startHeader } from "./header.js";
import { drawMap } from "./map.js";
import { startSearch } from "./search.js";
import { State } from "./state.js";
import { startTables } from "./tables.js";

const state = new State();
const { camera } = state;

/** A canvas that is drawn again only when something that it shows has changed. */
class Layer {
  readonly #canvas: HTMLCanvasElement;
  #drawn: unknown[] = [];

  constructor(id: string) {
    this.#canvas = byId(id);
  }

  update(causes: unknown[], draw: (pen: CanvasRenderingContext2D) => void): void {
    const all = [
      camera.x,
      camera.z,
      camera.scale,
      camera.width,
      camera.height,
      devicePixelRatio,
      ...causes,
    ];
    if (all.every((each, index) => each === this.#drawn[index])) return;
    this.#drawn = all;
    const [width, height] = [camera.width, camera.height].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (this.#canvas.width !== width || this.#canvas.height !== height)
      Object.assign(this.#canvas, { width, height });
    const pen = this.#canvas.getContext("2d");
    pen?.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    if (pen) draw(pen);
  }
}

function measure(): void {
  const { clientWidth, clientHeight } = byId("map");
  [camera.width, camera.height] = [Math.max(clientWidth, 1), Math.max(clientHeight, 1)];
}

measure();
new ResizeObserver(measure).observe(byId("map"));
const feed = startFeed(state);
const [ground, map] = [new Layer("ground"), new Layer("map")];
let movements = 0;

function animate(): void {
  requestAnimationFrame(animate);
  const { frame, level, shows } = state;
  if (frame && glide(frame, Math.min((performance.now() - frame.arrivedAt) / pauseAfter(frame), 1)))
    movements++;
  const followed = frame?.marks.get(state.followed);
  if (followed) [camera.x, camera.z] = placeOf(followed);
  ground.update([level, shows.level], (pen) => drawGround(pen, camera, shows.level ? level : []));
  map.update([frame, movements, state.hovered, state.chosen], (pen) => drawMap(pen, state));
  setText(byId("trouble"), feed.trouble && `${feed.trouble} Trying again…`);
}

startHeader(state);
startSearch(state);
startDetails(state);
startTables(state);
listenToControls(state);
animate();
// For the browser's console, and for tests.
Object.assign(window, { state });
