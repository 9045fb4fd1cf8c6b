/** Where entities are: their motions, the vehicles that carry them, and the player's own moves. */
import { advanced, AT_ORIGIN, blended, carried, halted, type Motion } from "../motion/motion.js";
import {
  axesOf,
  direction,
  subtract,
  toLocal,
  type Direction,
  type Vector,
} from "../motion/vector.js";
import { SECOND } from "../wire/protocol.js";
import type { Owner, WireRecord } from "../wire/record.js";
import type { Replica } from "./replica.js";
import type { State } from "./state.js";

/** It also ends a ring of vehicles. */
const MAX_VEHICLE_DEPTH = 8;

function inWorld(state: State, motion: Motion, tick: number, depth = 0): Motion {
  const vehicle = state.replicas.get(motion.vehicle);
  if (!vehicle || depth === MAX_VEHICLE_DEPTH) return motion;
  return carried(motion, motionAt(state, vehicle, tick, depth + 1));
}

function onGround(state: State, motion: Motion, tick: number): Motion {
  return { ...inWorld(state, motion, tick), vehicle: 0 };
}

function motionAt(state: State, replica: Replica, tick: number, depth = 0): Motion {
  const { player, predictor, clock } = state;
  const newest = replica.track.newest.motion;
  if (replica.list === "cached") return inWorld(state, newest, tick, depth);
  if (replica.temporary) {
    const flight = { ...halted(newest), velocity: newest.velocity };
    return advanced(flight, (state.now - replica.temporary.startedAt) / SECOND);
  }
  if (replica.id === player.id) {
    const own = predictor?.shown ?? player.ownMotion;
    if (own) return inWorld(state, own, tick, depth);
  }
  const { from, to, fraction } = replica.track.at(tick, clock.tickSeconds);
  if (!to) return inWorld(state, from, tick, depth);
  if (from.vehicle === to.vehicle) return inWorld(state, blended(from, to, fraction), tick, depth);
  const start = Math.floor(tick);
  return blended(
    inWorld(state, from, start, depth),
    inWorld(state, to, start + 1, depth),
    fraction,
  );
}

export function shownMotion(state: State, replica: Replica): Motion {
  return motionAt(state, replica, state.clock.shownTick);
}

export function latestMotion(state: State, replica: Replica): Motion {
  const predicted = replica.id === state.player.id ? state.predictor?.latest : undefined;
  return predicted ?? motionAt(state, replica, state.clock.newestTick);
}

/** Puts the player at a point in the world, and returns that as a motion on its vehicle. */
export function place(state: State, player: Replica, position: Vector, facing: Direction): Motion {
  let motion = { ...AT_ORIGIN, position, direction: facing };
  const vehicle = state.replicas.get(player.track.newest.motion.vehicle);
  if (vehicle) {
    const carrier = shownMotion(state, vehicle);
    const { roll, pitch, yaw } = carrier.direction;
    motion = {
      ...motion,
      vehicle: vehicle.id,
      position: toLocal(axesOf(carrier.direction), subtract(position, carrier.position)),
      direction: direction(facing.roll - roll, facing.pitch - pitch, facing.yaw - yaw),
    };
  }
  state.predictor?.stop();
  return (state.player.ownMotion = motion);
}

function setDown(state: State, rider: Replica, vehicle: number, now: number): void {
  const { player, clock } = state;
  if (rider.id === player.id && player.ownMotion?.vehicle === vehicle) {
    player.ownMotion = halted(onGround(state, player.ownMotion, now));
  }
  const last = rider.track.newest;
  rider.track.points = rider.track.points.map(({ tick, motion }) => ({
    tick,
    motion: motion.vehicle === vehicle ? onGround(state, motion, tick) : motion,
  }));
  if (last.motion.vehicle === vehicle) {
    const tick = Math.max(now, last.tick);
    const reached = advanced(last.motion, (tick - last.tick) * clock.tickSeconds);
    rider.track.append({ tick, motion: halted(onGround(state, reached, tick)) }, clock.shownTick);
  }
}

/** Stops an entity that is about to be cached, and sets its riders down. */
export function park(state: State, replica: Replica, now: number): void {
  for (const id of replica.riders) {
    const rider = state.replicas.get(id);
    if (rider) setDown(state, rider, replica.id, now);
  }
  replica.riders.clear();
  const tick = Math.max(now, replica.track.newest.tick);
  const motion = motionAt(state, replica, tick);
  state.replicas.get(motion.vehicle)?.riders.delete(replica.id);
  replica.track.reset({ tick, motion: { ...motion, vehicle: 0 } });
}

/** Returns whether the server has just overruled the client's moves. */
function takeOwner(state: State, id: number, owner: Owner, sequence: number): boolean {
  const { player } = state;
  if (sequence < player.sequence) return false;
  const isSame = player.id === id;
  const isOverruled = isSame && !!player.ownMotion && player.correction !== owner.correction;
  if (!isSame || isOverruled) player.ownMotion = undefined;
  if (isOverruled) state.counts.corrections++;
  Object.assign(player, { id, space: owner.space, correction: owner.correction, sequence });
  return isOverruled;
}

/** Takes the owner and motion sections. */
export function takePose(
  state: State,
  replica: Replica,
  record: WireRecord,
  sequence: number,
  tick: number,
): void {
  const isOverruled = record.owner && takeOwner(state, replica.id, record.owner, sequence);
  let { motion } = record;
  if (!motion) return;
  const { track } = replica;
  const isCached = replica.list === "cached";
  if (motion.vehicle) {
    const vehicle = state.replicas.get(motion.vehicle);
    if (vehicle && vehicle !== replica && vehicle.list !== "cached") vehicle.riders.add(replica.id);
    // An entity that is coming into view needs a place: its vehicle's last one will do.
    else if (vehicle && isCached) motion = halted(onGround(state, motion, tick));
    else return;
  }
  if (sequence < replica.motionSequence) {
    track.insert({ tick, motion });
    return;
  }
  replica.motionSequence = sequence;
  // A player that was shown its overruled past would make its next move from there.
  const hasJumped =
    replica.id === state.player.id && motion.teleports !== track.newest.motion.teleports;
  if (hasJumped) state.predictor?.noticeTeleport(motion.teleports);
  if (isCached || isOverruled || hasJumped) track.reset({ tick, motion });
  else track.append({ tick, motion }, state.clock.shownTick);
}
