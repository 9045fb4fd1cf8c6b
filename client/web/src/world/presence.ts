/** How an entity goes from list to list, and the resources that it waits for on the way. */
import { MILLISECOND, SECOND } from "../wire/protocol.js";
import { runCall } from "./calls.js";
import { park } from "./poses.js";
import type { Entry, Replica } from "./replica.js";
import type { State } from "./state.js";

const TEMPORARY_LIFETIME = SECOND;
const LOADING_CHECK_INTERVAL = 100 * MILLISECOND;
const CHECKS_UNTIL_SLOW = 2;

function enterIfReady(state: State, entity: Replica, tick: number): void {
  const { entry, prerequisites } = entity;
  if (!entry || state.host.resources.isPreloading || prerequisites.some((each) => !each.outcome)) {
    return;
  }
  for (const { name, outcome } of prerequisites) {
    if (outcome && "failure" in outcome)
      state.report(`cannot load "${name}": ${outcome.failure}`, entity);
  }
  entity.entry = undefined;
  state.move(entity, "active");
  if (entity.temporary) entity.temporary.endsAt = state.now + TEMPORARY_LIFETIME;
  else state.counts.enters++;
  if (entry.isFromCache) state.counts.cacheHits++;
  if (entry.loadingChecks === CHECKS_UNTIL_SLOW) state.loadingNews.push(-entity.id);
  state.host.emit("enter", { entity, tick, isFromCache: entry.isFromCache, bytes: entry.bytes });
  for (const call of entry.heldCalls) runCall(state, entity, call, tick);
}

/** A cached entity becomes pending, and active too if nothing needs loading. */
export function arrive(state: State, entity: Replica, entry: Entry, tick: number): void {
  const { host } = state;
  entity.entry = entry;
  state.move(entity, "pending");
  host.emit("prepare", { entity, tick });
  entity.prerequisites = Array.from(host.prerequisitesOf(entity), (name) =>
    host.resources.acquire(name),
  );
  enterIfReady(state, entity, tick);
}

/** Any entity becomes cached. */
export function depart(state: State, entity: Replica, bytes: number, tick: number): void {
  if (entity.list === "cached") return;
  if (entity.list === "active") state.host.emit("leave", { entity, tick, bytes });
  park(state, entity, tick);
  state.move(entity, "cached");
  entity.entry = undefined;
  for (const resource of entity.prerequisites.splice(0)) state.host.resources.release(resource);
}

export function forget(state: State, entity: Replica, isDestroyed: boolean, tick: number): void {
  depart(state, entity, 0, tick);
  state.host.emit("forget", { entity, tick, isDestroyed });
  if (entity.id === state.player.id) {
    state.player.id = 0;
    state.player.ownMotion = undefined;
    state.predictor?.stop();
  }
  state.remove(entity);
}

/** Lets in the entities whose resources have loaded, in the order in which they came into view. */
export function followLoads(state: State): void {
  if (state.host.resources.update()) {
    for (const replica of state.lists.pending) {
      if (!state.isHalted) enterIfReady(state, replica, state.clock.newestTick);
    }
  }
  if (state.now < state.nextLoadingCheck) return;
  // The server hears of slow loads, so that it can explain why an entity has not entered.
  state.nextLoadingCheck = state.now + LOADING_CHECK_INTERVAL;
  for (const { id, entry } of state.lists.pending) {
    if (id < 0 || !entry || entry.loadingChecks === CHECKS_UNTIL_SLOW) continue;
    if (++entry.loadingChecks === CHECKS_UNTIL_SLOW) state.loadingNews.push(id);
  }
}

/** Every entity leaves before any is forgotten, and the player last, so that listeners find it. */
export function forgetAll(state: State): void {
  const isPlayer = (replica: Replica): number => Number(replica.id === state.player.id);
  const replicas = [...state.replicas.values()].sort((a, b) => isPlayer(a) - isPlayer(b));
  for (const replica of replicas) depart(state, replica, 0, state.clock.newestTick);
  for (const replica of replicas) forget(state, replica, false, state.clock.newestTick);
}
