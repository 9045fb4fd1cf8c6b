/** One entity's recent motions, and where they put it at any moment. */
import { advanced, AT_ORIGIN, type Motion } from "./motion.js";

const MAX_POINTS = 64;

export interface TrackPoint {
  readonly tick: number;
  readonly motion: Motion;
}

/** The two motions may be relative to different vehicles. */
export interface Sample {
  from: Motion;
  to?: Motion;
  fraction: number;
}

export class Track {
  /** Oldest first. */
  points: TrackPoint[] = [];

  get newest(): TrackPoint {
    return this.points.at(-1) ?? { tick: 0, motion: AT_ORIGIN };
  }

  reset(point: TrackPoint): void {
    this.points = [point];
  }

  /** Adds the newest motion, and forgets those that no tick from `shownTick` on needs. */
  append(point: TrackPoint, shownTick: number): void {
    const { points } = this;
    while (points.length && this.newest.tick >= point.tick) points.pop();
    let stale = points.length === MAX_POINTS ? 1 : 0;
    while (stale + 1 < points.length && points[stale + 1].tick <= shownTick) stale++;
    points.splice(0, stale);
    points.push(point);
  }

  /** Adds a motion that was overtaken, if it falls between two others. */
  insert(point: TrackPoint): void {
    const { points } = this;
    const index = points.findIndex((each) => each.tick >= point.tick);
    if (index > 0 && points[index].tick > point.tick && points.length < MAX_POINTS) {
      points.splice(index, 0, point);
    }
  }

  /** A motion holds until one tick before the next, and then blends into it. */
  at(tick: number, tickSeconds: number): Sample {
    const { points } = this;
    if (!points.length) return { from: AT_ORIGIN, fraction: 0 };
    let index = points.length - 1;
    while (index && points[index].tick > tick) index--;
    const current = points[index];
    const next = points.at(index + 1);
    const reach = (until: number): Motion =>
      advanced(current.motion, Math.max(0, until - current.tick) * tickSeconds);
    if (next && tick > next.tick - 1 && next.motion.teleports === current.motion.teleports) {
      return { from: reach(next.tick - 1), to: next.motion, fraction: tick - (next.tick - 1) };
    }
    return { from: reach(tick), fraction: 0 };
  }
}
