/** Walking, falling and swimming. It must agree with common/physics/walk.c, step for step. */
import {
  add,
  along,
  clamped,
  dot,
  flat,
  isWithin,
  isZero,
  length,
  MAX_COORDINATE,
} from "../motion/vector.js";
import { scale, subtract, vector, ZERO, type Vector } from "../motion/vector.js";
import type { Box, Build } from "../wire/walk.js";
import { halfOf, SKIN, Trace } from "./clip.js";
import { Contents } from "./level.js";
import { findRoom } from "./room.js";
import { Slide } from "./slide.js";
import { fall, run, swim, SWIMMING_SHARE, type Stride } from "./stride.js";

/** A surface whose normal has a smaller Y is too steep to stand on. */
const LEAST_FLOOR_NORMAL = 0.7;
const GROUND_REACH = 0.02;
const STEP_REACH = 0.5625 + 4 * SKIN;
const LEAST_PROGRESS = 1e-4;
const LONGEST_STRIDE = 0.5;
const MOST_STRIDES = 32;
const MOST_BUMPS = 10;
/** Feet, waist and eyes, as shares of its height. */
const DEPTHS = [0.02, 0.45, 0.82];
const WAIST_DEEP = 2;
const UP = vector(0, 1, 0);

export interface Surroundings {
  /** Clips the trace against everything, and returns it. */
  clip(trace: Trace): Trace;
  hasLiquidAt(point: Vector): boolean;
}

const isFloor = (trace: Trace): boolean => trace.hasHit && trace.normal.y >= LEAST_FLOOR_NORMAL;

export class Walker {
  /** What it stands on: an entity, 0 for the level, or undefined in the air. */
  ground?: number;
  waterLevel = 0;

  constructor(
    public position: Vector,
    public velocity: Vector,
    private readonly build: Build,
    private readonly around: Surroundings,
  ) {
    const below = this.sweepUp(position, -GROUND_REACH);
    if (this.restsOn(below)) this.ground = below.entity;
    this.findWater();
  }

  private sweep(start: Vector, way: Vector, box = this.build.box): Trace {
    return this.around.clip(new Trace(start, add(start, way), box, this.build.mask, true));
  }

  private sweepUp(start: Vector, rise: number, box?: Box): Trace {
    return this.sweep(start, vector(0, rise, 0), box);
  }

  /** Steep faces hold it too if it cannot slide down them, as at the bottom of a V. */
  private isHeldBy(below: Trace): boolean {
    if (isFloor(below)) return true;
    const slide = new Slide();
    let trace = below;
    while (trace.hasHit && slide.add(trace.normal)) {
      const way = slide.clip(vector(0, -1, 0));
      if (-way.y < 1 - LEAST_FLOOR_NORMAL * LEAST_FLOOR_NORMAL - 0.01) return true;
      trace = this.sweep(trace.position, scale(way, 4 * SKIN));
    }
    return trace.hasHit;
  }

  private restsOn(below: Trace): boolean {
    return this.velocity.y <= 0 && this.build.gravity >= 0 && this.isHeldBy(below);
  }

  private standOn(floor: Trace): void {
    this.position = floor.position;
    this.velocity = flat(this.velocity);
    this.ground = floor.entity;
  }

  private findGround(below = this.sweepUp(this.position, -GROUND_REACH)): void {
    if (this.restsOn(below)) this.standOn(below);
    else this.ground = undefined;
  }

  private findWater(): void {
    const { mins, maxs } = this.build.box;
    const dry = DEPTHS.findIndex(
      (depth) =>
        !this.around.hasLiquidAt(along(this.position, UP, mins.y + depth * (maxs.y - mins.y))),
    );
    this.waterLevel = dry < 0 ? DEPTHS.length : dry;
  }

  /** False if it is trapped. */
  private findFeet(): boolean {
    const below = this.sweepUp(this.position, -GROUND_REACH);
    const mask = this.build.mask & ~Contents.Actor;
    if (!(below.startContents & mask)) {
      this.findGround(below);
      return true;
    }
    const probe = (box: Box, start: Vector, end: Vector): Trace =>
      this.around.clip(new Trace(start, end, box, mask, false));
    const room = findRoom(probe, this.build.box, this.position);
    if (room) {
      this.position = room;
      this.findGround();
    }
    return room !== undefined;
  }

  /** Tries going over what is in the way. Returns the fraction of `way` that it gained. */
  private stepUp(way: Vector): number {
    const raised = this.sweepUp(this.position, STEP_REACH).position;
    const ahead = this.sweep(raised, way);
    if (ahead.fraction * length(way) < LEAST_PROGRESS) return 0;
    const below = this.sweepUp(ahead.position, this.position.y - raised.y);
    if (below.hasHit && !isFloor(below)) return 0;
    this.position = below.position;
    return ahead.fraction;
  }

  /** Over the ground, all that is not floor is an upright wall, and slopes cost no speed. */
  private moveOverGround({ way: left, velocity }: Stride): void {
    const walls = new Slide();
    let slope = UP;
    for (let bump = 0; bump < MOST_BUMPS; bump++) {
      const way = walls.clip(left);
      if (isWithin(way, 1e-9)) break;
      const trace = this.sweep(
        this.position,
        along(way, UP, Math.max(0, -dot(slope, way) / slope.y)),
      );
      this.position = trace.position;
      if (!trace.hasHit) break;
      left = scale(left, 1 - trace.fraction);
      if (isFloor(trace)) {
        slope = trace.normal;
        continue;
      }
      const gained = this.stepUp(scale(way, 1 - trace.fraction));
      if (gained > 0) {
        [left, slope] = [scale(left, 1 - gained), UP];
        continue;
      }
      // A ceiling that it was rising into, or the slope under it, is the wall.
      const isCeiling = trace.normal.y < 0 && dot(flat(trace.normal), way) >= -1e-9;
      const wall = flat(isCeiling ? slope : trace.normal);
      if (length(wall) < 1e-9 || !walls.add(scale(wall, 1 / length(wall)))) {
        velocity = ZERO;
        break;
      }
    }
    this.velocity = walls.clip(velocity);
  }

  /** Whether the middle of it is over a floor, and not just its edge. */
  private hasFooting(position: Vector): boolean {
    const { box } = this.build;
    const half = flat(halfOf(box));
    const inset = scale(half, 0.75);
    const middle = { mins: add(box.mins, inset), maxs: subtract(box.maxs, inset) };
    return this.sweepUp(position, -STEP_REACH - half.x - half.z, middle).hasHit;
  }

  private walkOnGround(wish: Vector, seconds: number): void {
    const { position, velocity } = this;
    const next = run(velocity, wish, seconds);
    if (isZero(next.way)) {
      this.velocity = next.velocity;
      return;
    }
    this.moveOverGround(next);
    const below = this.sweepUp(this.position, -STEP_REACH);
    const isHeld = this.isHeldBy(below);
    const isWary = this.build.avoidsLedges && length(velocity) <= length(wish) * 1.01;
    if (isWary && (!isHeld || (!this.hasFooting(below.position) && this.hasFooting(position)))) {
      [this.position, this.velocity] = [position, ZERO];
    } else if (isHeld) {
      this.standOn(below);
    } else {
      this.ground = undefined;
    }
  }

  private moveFreely({ way: left, velocity }: Stride): void {
    const slide = new Slide();
    const isFalling = velocity.y <= 0;
    let hasLanded = false;
    for (let bump = 0; bump < MOST_BUMPS; bump++) {
      const trace = this.sweep(this.position, slide.clip(left));
      this.position = trace.position;
      if (!trace.hasHit) break;
      left = scale(left, 1 - trace.fraction);
      const gained = this.waterLevel && !isFloor(trace) ? this.stepUp(flat(left)) : 0;
      if (gained > 0) {
        left = scale(left, 1 - gained);
        continue;
      }
      // Landing on a slope does not turn the fall into a slide.
      if (isFalling && isFloor(trace))
        [left, velocity, hasLanded] = [flat(left), flat(velocity), true];
      if (!slide.add(trace.normal)) {
        velocity = ZERO;
        break;
      }
    }
    velocity = slide.clip(velocity);
    this.velocity = hasLanded || Math.abs(velocity.y) < 1e-9 ? flat(velocity) : velocity;
    this.findGround();
  }

  private takeStride(wish: Vector, jumps: boolean, seconds: number): void {
    const { gravity } = this.build;
    const isSwimming = this.waterLevel >= WAIST_DEEP;
    if (this.ground !== undefined && !(isSwimming && (wish.y > 0 || jumps))) {
      this.walkOnGround(scale(flat(wish), isSwimming ? SWIMMING_SHARE : 1), seconds);
    } else if (isSwimming) {
      this.moveFreely(swim(this.velocity, wish, jumps, gravity, seconds));
    } else if (gravity === 0) {
      this.moveFreely(run(this.velocity, flat(wish), seconds));
    } else {
      this.moveFreely(fall(this.velocity, flat(wish), gravity, seconds));
    }
    this.position = clamped(this.position, MAX_COORDINATE);
    this.findWater();
  }

  walk(wish: Vector, jumpSpeed: number, seconds: number): void {
    const isFree = this.findFeet();
    this.findWater();
    if (!isFree) {
      [this.ground, this.velocity] = [undefined, ZERO];
      return;
    }
    // With its head above water it can leap, which is how it gets onto a bank.
    const canJump =
      this.waterLevel < WAIST_DEEP ? this.ground !== undefined : this.waterLevel === WAIST_DEEP;
    if (jumpSpeed > 0 && canJump) {
      this.velocity = { ...this.velocity, y: Math.max(this.velocity.y, jumpSpeed) };
      this.ground = undefined;
    }
    const speed = Math.max(length(flat(this.velocity)), length(wish));
    const needed = Math.ceil((speed * seconds) / LONGEST_STRIDE - 1e-6);
    const count = Math.min(Math.max(needed, 1), MOST_STRIDES);
    for (let i = 0; i < count; i++) this.takeStride(wish, jumpSpeed > 0, seconds / count);
  }
}
