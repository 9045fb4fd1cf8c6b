/** The pointer, the keys and the switches on the map. */
import { byId } from "./dom.js";
import { pick } from "./marks.js";
import type { State } from "./state.js";

/** A press that moves less far is a click. */
const CLICK_PIXELS = 4;
const KEY_PIXELS = 80;
const KEY_ZOOM = 1.5;

function listenToPointer(state: State, canvas: HTMLElement): void {
  const { camera } = state;
  const pressed = new Map<number, { x: number; y: number }>();
  let travelled = 0;
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    travelled = pressed.size ? Infinity : 0;
    pressed.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
  };
  canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pressed.get(pointerId);
    state.hovered = last ? 0 : pick(state, x, y);
    canvas.style.cursor = last ? "grabbing" : state.hovered ? "pointer" : "grab";
    if (!last) return;
    pressed.set(pointerId, { x, y });
    travelled += Math.hypot(x - last.x, y - last.y);
    const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
    if (other) {
      const spans = [{ x, y }, last].map(
        (each) => Math.hypot(each.x - other.x, each.y - other.y) + 1,
      );
      camera.zoom(spans[0] / spans[1], other.x, other.y);
    } else if (travelled > CLICK_PIXELS) {
      if (state.followed) state.change({ followed: 0 });
      camera.pan(last.x - x, last.y - y);
    }
  };
  canvas.onpointerup = ({ pointerId, offsetX, offsetY }) => {
    if (!pressed.delete(pointerId) || travelled > CLICK_PIXELS) return;
    const chosen = pick(state, offsetX, offsetY);
    state.change({ chosen, tab: chosen ? "entity" : state.tab });
  };
  canvas.onpointercancel = ({ pointerId }) => pressed.delete(pointerId);
  canvas.onpointerleave = () => (state.hovered = 0);
  canvas.onwheel = (event) => {
    event.preventDefault();
    const factor = 2 ** ((-event.deltaY * (event.deltaMode ? 30 : 1)) / 300);
    if (state.followed) camera.zoom(factor);
    else camera.zoom(factor, event.offsetX, event.offsetY);
  };
}

export function listenToControls(state: State): void {
  listenToPointer(state, byId("map"));
  const fit = (): void => state.change({ mustFit: true, followed: 0 });
  const pan = (right: number, down: number) => () => {
    state.followed = 0;
    state.camera.pan(right * KEY_PIXELS, down * KEY_PIXELS);
  };
  const keys: Record<string, (() => void) | undefined> = {
    ArrowLeft: pan(-1, 0),
    ArrowRight: pan(1, 0),
    ArrowUp: pan(0, -1),
    ArrowDown: pan(0, 1),
    "+": () => state.camera.zoom(KEY_ZOOM),
    "=": () => state.camera.zoom(KEY_ZOOM),
    "-": () => state.camera.zoom(1 / KEY_ZOOM),
    "/": () => byId<HTMLInputElement>("search").select(),
    f: fit,
    F: fit,
    Escape: () => state.change({ chosen: 0, followed: 0 }),
  };
  addEventListener("keydown", (event) => {
    const action = keys[event.key];
    const isTyping = event.target instanceof Element && event.target.closest("header");
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  byId("fit").onclick = fit;
  for (const name of Object.keys(state.shows) as (keyof State["shows"])[]) {
    const box = byId<HTMLInputElement>(`shows-${name}`);
    state.shows[name] = box.checked;
    box.onchange = () => {
      state.shows[name] = box.checked;
      state.change();
    };
  }
}
