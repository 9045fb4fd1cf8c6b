/** The player and what is near it, run forward from one state that the server sent. */
import {
  add,
  along,
  axesOf,
  clamped,
  direction,
  flat,
  isZero,
  length,
  mapVector,
} from "../motion/vector.js";
import {
  MAX_SPEED,
  scale,
  subtract,
  toLocal,
  toWorld,
  vector,
  wrapAngle,
  ZERO,
} from "../motion/vector.js";
import type { Axes, Vector } from "../motion/vector.js";
import { INPUT_SECONDS, STEPS_PER_SPEED, type Input } from "../wire/inputs.js";
import type { Build, Obstacle, Steered, Vicinity } from "../wire/walk.js";
import { planesOf, Trace } from "./clip.js";
import { WORLD, type Collision } from "./collision.js";
import { Contents } from "./level.js";
import { Walker, type Surroundings } from "./walker.js";

const POINT = { mins: ZERO, maxs: ZERO };

type Stance = Pick<Obstacle, "position" | "angles">;

const axesOfAngles = ({ x, y, z }: Vector): Axes => axesOf(direction(x, y, z));
const isSolid = (obstacle: Obstacle): boolean => isZero(obstacle.launch);

/** Where a point goes that keeps its place on an obstacle. */
export function carry(from: Stance, to: Stance, point: Vector): Vector {
  if (isZero(subtract(from.angles, to.angles)))
    return add(point, subtract(to.position, from.position));
  const local = toLocal(axesOfAngles(from.angles), subtract(point, from.position));
  return add(to.position, toWorld(axesOfAngles(to.angles), local));
}

function advanced(obstacle: Obstacle, seconds: number): Obstacle {
  const { position, velocity, secondsLeft, angles, spin } = obstacle;
  const hasStopped = secondsLeft - seconds < 1e-9;
  return {
    ...obstacle,
    position: along(position, velocity, Math.min(seconds, secondsLeft)),
    angles: mapVector(along(angles, spin, seconds), wrapAngle),
    velocity: hasStopped ? ZERO : velocity,
    secondsLeft: hasStopped ? Infinity : secondsLeft - seconds,
  };
}

export class Forecast implements Surroundings {
  readonly walker: Walker;
  obstacles: Obstacle[];
  private readonly build: Build;
  private intoTick = 0;

  constructor(
    readonly collision: Collision | undefined,
    vicinity: Vicinity,
    readonly start: Steered,
    tick: number,
    private readonly tickSeconds: number,
  ) {
    const age = ((tick - vicinity.tick) >>> 0) * tickSeconds;
    this.build = vicinity.build;
    this.obstacles = vicinity.obstacles.map((obstacle) => advanced(obstacle, age));
    this.walker = new Walker(start.position, start.velocity, this.build, this);
  }

  private clipObstacle(trace: Trace, { id, shape, position, angles, contents }: Obstacle): void {
    if (typeof shape === "number") {
      const axes = isZero(angles) ? undefined : axesOfAngles(angles);
      this.collision?.trace(trace, { model: shape, origin: position, axes, contents, entity: id });
    } else {
      const box = { mins: add(shape.mins, position), maxs: add(shape.maxs, position) };
      trace.clip(planesOf(box), ZERO, contents, id);
    }
  }

  clip(trace: Trace, obstacles = this.obstacles): Trace {
    this.collision?.trace(trace, WORLD);
    for (const obstacle of obstacles) if (isSolid(obstacle)) this.clipObstacle(trace, obstacle);
    return trace;
  }

  hasLiquidAt(point: Vector): boolean {
    const models = this.obstacles.filter(({ shape }) => typeof shape === "number");
    const trace = this.clip(new Trace(point, point, POINT, Contents.Liquid, false), models);
    return (trace.startContents & Contents.Liquid) !== 0;
  }

  private isInside(obstacle: Obstacle, mask: number): boolean {
    const { position } = this.walker;
    const trace = new Trace(position, position, this.build.box, mask, false);
    this.clipObstacle(trace, obstacle);
    return trace.hasHit;
  }

  private walk(input: Input): void {
    const { walker } = this;
    const { topSpeed, jumpSpeed } = this.build;
    let wish = scale(input, 1 / STEPS_PER_SPEED);
    if (topSpeed > 0 && length(wish) > topSpeed) wish = scale(wish, topSpeed / length(wish));
    const most = Math.max(length(flat(walker.velocity)), topSpeed);
    walker.walk(wish, input.jumps ? jumpSpeed : 0, INPUT_SECONDS);

    // Steering sideways in the air adds speed, which a client could pile up jump after jump.
    const after = clamped(walker.velocity, MAX_SPEED);
    const speed = length(flat(after));
    const share = topSpeed > 0 && speed > most && !isZero(wish) ? most / speed : 1;
    walker.velocity = mapVector(vector(after.x * share, after.y, after.z * share), Math.fround);
  }

  private launch(): void {
    const launchers = this.obstacles.filter(
      (each) => !isSolid(each) && this.isInside(each, Contents.All),
    );
    const oldest = launchers.sort((a, b) => a.id - b.id).at(0);
    if (oldest) this.walker.velocity = oldest.launch;
  }

  /** As on the server, movers take a whole tick's step after that tick's inputs. */
  private moveObstacles(): void {
    const { walker } = this;
    this.obstacles = this.obstacles.map((before) => {
      if (isZero(before.velocity) && isZero(before.spin)) return before;
      const after = advanced(before, this.tickSeconds);
      if (walker.ground === before.id || this.isInside(after, this.build.mask)) {
        walker.position = carry(before, after, walker.position);
      }
      return after;
    });
  }

  /** Runs one input, and returns the way that the player went by itself. */
  step(input: Input): Vector {
    const before = this.walker.position;
    this.walk(input);
    this.launch();
    const way = subtract(this.walker.position, before);
    this.intoTick += INPUT_SECONDS;
    for (; this.intoTick > this.tickSeconds - 1e-9; this.intoTick -= this.tickSeconds) {
      this.moveObstacles();
    }
    return way;
  }
}
