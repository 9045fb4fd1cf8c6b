/** The server has lost track of what this client knows, and tells it everything again. */
import { forget } from "./presence.js";
import type { Replica } from "./replica.js";
import type { State } from "./state.js";

/** In order of id, so that every kind of client tells its listeners the same. */
export function forgetDoubtful(state: State, replicas: Iterable<Replica>): void {
  const doubtful = [...replicas].filter((replica) => replica.isDoubtful);
  for (const replica of doubtful.sort((a, b) => a.id - b.id)) {
    if (!state.isHalted) forget(state, replica, false, state.clock.newestTick);
  }
}

export function doubtAll(state: State): void {
  state.predictor?.startEpoch();
  for (const replica of state.replicas.values()) {
    replica.isDoubtful = replica.id > 0;
    replica.forgotten = replica.motionSequence = 0;
    replica.presenceSequence = replica.valuesSequence = 0;
    replica.version = replica.lastCall = undefined;
    replica.isDiverged = false;
  }
  forgetDoubtful(state, state.lists.cached);
}
