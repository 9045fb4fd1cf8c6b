/** Keeps the state's frame and level in step with the server, and with where the camera is. */
import { EVERYWHERE, join, type Area } from "./camera.js";
import { showCards } from "./cards.js";
import { areaOf, fetchFrame, type Frame } from "./frame.js";
import { fetchOutlines } from "./ground.js";
import { Poller } from "./server.js";
import type { State } from "./state.js";

const LEAST_MILLISECONDS = 100;
/** Frames come less often if they would take more than this much of the server's time. */
const MOST_LOAD = 0.02;
/** Beyond the screen's edges, so that panning does not uncover emptiness. */
const MARGIN = 0.1;
/** A brush wider than this many metres is the ground, which is no guide to what to show. */
const WIDEST = 1000;

export function pauseAfter(frame: Frame): number {
  return Math.min(Math.max(LEAST_MILLISECONDS, (frame.seconds * 1000) / MOST_LOAD), 1000);
}

async function fit(state: State): Promise<void> {
  const { space } = state;
  const { marks } = await fetchFrame({ space, view: EVERYWHERE });
  if (space !== state.space || !state.mustFit) return;
  const areas = [...[...marks.values()].map(areaOf), ...state.level.map(({ area }) => area)]
    .map((area): Area[] => (area[2] - area[0] < WIDEST && area[3] - area[1] < WIDEST ? [area] : []))
    .flat();
  state.camera.fit(areas.length ? areas.reduce(join) : [-50, -50, 50, 50]);
  state.mustFit = false;
}

/** A client that was just chosen fills the screen with its area of interest. */
function followClient(state: State, frame: Frame): void {
  const { client, request } = frame;
  if (!state.client || request.client !== state.client) return;
  if (!client) return state.change({ client: 0 });
  if (client.id !== state.frame?.client?.id || client.space !== state.space) {
    const reach = client.radius * 1.4;
    state.camera.fit([client.x - reach, client.z - reach, client.x + reach, client.z + reach]);
    state.change({ space: client.space, mustFit: false });
  }
}

export function startFeed(state: State): Poller {
  let levelSpace = 0;

  async function loadLevel(space: number): Promise<void> {
    [state.level, state.frame, levelSpace] = [[], undefined, 0];
    for await (const outlines of fetchOutlines(space)) {
      if (space !== state.space) return;
      state.level = state.level.concat(outlines);
    }
    levelSpace = space;
  }

  const poller: Poller = new Poller(async () => {
    // A server that comes back may have another level.
    if (poller.trouble) levelSpace = 0;
    if (levelSpace !== state.space) await loadLevel(state.space);
    if (state.mustFit) await fit(state);
    const { space, client, camera, shows } = state;
    const chosen = state.chosen || state.followed;
    const request = { space, view: camera.area(MARGIN), chosen, client, shapes: +shows.shapes };
    const frame = await fetchFrame(request, state.frame);
    if (space !== state.space) return 0;
    followClient(state, frame);
    state.frame = frame;
    showCards(state, frame);
    return pauseAfter(frame);
  });
  state.addEventListener("change", () => poller.hurry());
  return poller;
}
