/**
 * A player that is driven by inputs: it makes them on the client's clock, runs them at once, and
 * runs them again from each state that the server sends.
 */
import { AT_ORIGIN, type Motion } from "../motion/motion.js";
import {
  add,
  along,
  length,
  scale,
  subtract,
  vector,
  ZERO,
  type Vector,
} from "../motion/vector.js";
import { isAfter } from "../wire/bytes.js";
import { angleToSteps, changedFields, directionOf, INPUT_SECONDS } from "../wire/inputs.js";
import { MAX_BATCH_INPUTS, momentOf, NO_INPUT, writeInputs, type Input } from "../wire/inputs.js";
import { SECOND } from "../wire/protocol.js";
import type { Steered, Vicinity, WalkState } from "../wire/walk.js";
import type { Collision } from "./collision.js";
import { carry, Forecast } from "./forecast.js";

const INPUT_TIME = INPUT_SECONDS * SECOND;
const MAX_UNSETTLED = 128;
/** After a longer pause the server has stood the player still, so that time is not made up. */
const LONGEST_CATCH_UP = SECOND / 2;
/** Seconds in which what is left of an error shrinks to 1/e. */
const SMOOTHING_SECONDS = 0.1;
/** Metres. A larger error is shown at once, and a smaller one is not a miss. */
const SNAP_DISTANCE = 8;
const VISIBLE_ERROR = 0.01;

/** What the rest of the client knows at the time of a call. */
export interface Outlook {
  readonly now: number;
  readonly tickSeconds: number;
  readonly shownTick: number;
  readonly space: number;
  /** False while it lacks the level that the space has. */
  readonly knowsLevel: boolean;
  readonly collision?: Collision;
  readonly playerShown: Vector;
  shown(id: number): Motion | undefined;
}

export class Predictor {
  isDriving = false;
  /** Of the packet that brought the newest state. */
  sequence = 0;
  readonly counts = { predictions: 0, mispredictions: 0, worstPredictionError: 0 };

  private wanted = NO_INPUT;
  private hasNews = false;
  private hasUnsent = false;
  private nextAt = 0;
  /** Those that the server has not finished with. The last has the number `newest`. */
  private unsettled: Input[] = [];
  private newest = 0;
  private newestShown = 0;
  private vicinity?: Vicinity;
  private teleports = 0;

  /** Undefined while it is not predicting. */
  private forecast?: Forecast;
  /** Of the newest input, and of the one before: not all is shown yet. */
  private ways = [ZERO, ZERO];
  /** From the forecast's ground to where that is drawn. */
  private lag = ZERO;
  /** What is left of earlier errors. */
  private smoothing = ZERO;
  private smoothedAt = 0;

  get isOnGround(): boolean {
    return this.forecast?.walker.ground !== undefined;
  }

  /** After the newest input, with no smoothing. */
  get latest(): Motion | undefined {
    if (!this.forecast) return undefined;
    const { position, velocity } = this.forecast.walker;
    return {
      ...AT_ORIGIN,
      position,
      velocity,
      direction: directionOf(this.wanted),
      teleports: this.teleports,
    };
  }

  /** An input is made as its time begins, so its move is shown over the time that follows. */
  get shown(): Motion | undefined {
    const { latest } = this;
    const ahead = (this.nextAt - this.smoothedAt) / INPUT_TIME;
    let offset = along(add(this.lag, this.smoothing), this.ways[0], -Math.min(ahead, 1));
    offset = along(offset, this.ways[1], -Math.max(ahead - 1, 0));
    return latest && { ...latest, position: add(latest.position, offset) };
  }

  drive(wanted: Input, teleports: number, now: number): void {
    if (!this.isDriving) {
      this.isDriving = true;
      this.nextAt = this.smoothedAt = now;
      this.teleports = teleports;
    }
    this.hasNews ||= wanted.jumps || changedFields(this.wanted, wanted) !== 0;
    this.wanted = { ...wanted, jumps: wanted.jumps || this.wanted.jumps };
  }

  /** The server numbers its packets and vicinities anew. */
  startEpoch(): void {
    this.sequence = 0;
    this.vicinity = undefined;
  }

  stop(): void {
    this.isDriving = this.hasUnsent = this.hasNews = false;
    this.wanted = { ...this.wanted, jumps: false };
    this.unsettled = [];
    this.forecast = undefined;
  }

  /** A motion has told of a teleport. Unless a state has too, it predicts no more until one does. */
  noticeTeleport(teleports: number): void {
    if (teleports !== this.teleports) this.forecast = undefined;
  }

  /** Makes the inputs that are due. */
  update(outlook: Outlook): void {
    this.checkLevel(outlook);
    const elapsed = (outlook.now - this.smoothedAt) / SECOND;
    this.smoothedAt = outlook.now;
    this.smoothing = scale(this.smoothing, Math.exp(-elapsed / SMOOTHING_SECONDS));
    this.nextAt = Math.max(this.nextAt, outlook.now - LONGEST_CATCH_UP);
    while (this.nextAt < outlook.now) this.makeInput(outlook);
    if (this.forecast) this.target(this.forecast, outlook);
  }

  /** Makes the next input early if it has news, so that a call can follow it. Returns its number. */
  commit(outlook: Outlook): number {
    this.checkLevel(outlook);
    if (this.hasNews && this.nextAt <= this.smoothedAt + INPUT_TIME) this.makeInput(outlook);
    return this.newest;
  }

  /** A batch, unless the last one said it all. */
  takeBatch(): Uint8Array | undefined {
    if (!this.hasUnsent || !this.unsettled.length) return undefined;
    this.hasUnsent = false;
    return writeInputs({
      newest: this.newest,
      shown: this.newestShown,
      vicinity: this.vicinity?.number ?? 0,
      teleports: this.teleports,
      inputs: this.unsettled.slice(-MAX_BATCH_INPUTS),
    });
  }

  /** False for a state that no honest server sends. */
  take(outlook: Outlook, state: WalkState, sequence: number, tick: number): boolean {
    if (isAfter(state.lastInput, this.newest)) return false;
    const finished = this.unsettled.length - ((this.newest - state.lastInput) >>> 0);
    if (sequence < this.sequence || finished < 0) return true;
    this.sequence = sequence;
    this.unsettled.splice(0, finished);
    this.vicinity = state.vicinity ?? this.vicinity;
    const hasTeleported = state.teleports !== this.teleports;
    this.teleports = state.teleports;
    if (hasTeleported && state.angles) this.face(state.angles);
    this.checkLevel(outlook);

    const old = this.forecast;
    const forecast = (this.forecast = state.steered && this.replay(outlook, state.steered, tick));
    if (forecast && old && !hasTeleported) {
      const before = this.target(old, outlook);
      const error = subtract(this.target(forecast, outlook), before);
      this.count(length(error));
      this.hideJump(error);
    } else if (forecast) {
      this.lag = this.smoothing = ZERO;
      this.ways = [ZERO, ZERO];
      const target = this.target(forecast, outlook);
      if (!hasTeleported) this.hideJump(subtract(target, outlook.playerShown));
    }
    return true;
  }

  private count(error: number): void {
    const { counts } = this;
    counts.predictions++;
    if (error > VISIBLE_ERROR) counts.mispredictions++;
    counts.worstPredictionError = Math.max(counts.worstPredictionError, error);
  }

  /** Undefined if it cannot predict. */
  private replay(outlook: Outlook, start: Steered, tick: number): Forecast | undefined {
    const { vicinity } = this;
    const modelCount = outlook.collision?.models.length ?? 0;
    const lacksModel = vicinity?.obstacles.some(
      ({ shape }) => typeof shape === "number" && shape >= modelCount,
    );
    if (
      !this.isDriving ||
      !vicinity ||
      lacksModel ||
      !outlook.knowsLevel ||
      start.space !== outlook.space
    ) {
      return undefined;
    }
    const forecast = new Forecast(outlook.collision, vicinity, start, tick, outlook.tickSeconds);
    for (const input of this.unsettled) forecast.step(input);
    return forecast;
  }

  /** A teleport turns the player, and inputs that were made before it must not turn it back. */
  private face(angles: Vector): void {
    const [pitch, yaw] = [angles.y, angles.z].map((angle) => angleToSteps(Math.fround(angle)));
    this.unsettled = this.unsettled.map((input) => ({ ...input, pitch, yaw }));
    this.wanted = { ...this.wanted, pitch, yaw };
  }

  private checkLevel({ knowsLevel, space, collision }: Outlook): void {
    if (
      !knowsLevel ||
      space !== this.forecast?.start.space ||
      collision !== this.forecast.collision
    ) {
      this.forecast = undefined;
    }
  }

  /**
   * A mover is drawn in the past and forecast in the future, so a player on it is drawn by its
   * place on the mover. In the air, the player keeps the lag that it left with.
   */
  private target({ walker, obstacles }: Forecast, outlook: Outlook): Vector {
    const ground = obstacles.find(({ id }) => id === walker.ground);
    const drawn = ground && outlook.shown(ground.id);
    if (ground && drawn) {
      const { roll, pitch, yaw } = drawn.direction;
      const angles = typeof ground.shape === "number" ? vector(roll, pitch, yaw) : ground.angles;
      this.lag = subtract(
        carry(ground, { position: drawn.position, angles }, walker.position),
        walker.position,
      );
    } else if (walker.ground !== undefined || walker.waterLevel) {
      this.lag = ZERO;
    }
    return add(walker.position, this.lag);
  }

  private hideJump(jump: Vector): void {
    this.smoothing = subtract(this.smoothing, jump);
    if (length(this.smoothing) > SNAP_DISTANCE) this.smoothing = ZERO;
  }

  /** With too many unsettled, the player waits for the server. */
  private makeInput(outlook: Outlook): void {
    const { forecast } = this;
    this.nextAt += INPUT_TIME;
    this.hasUnsent = true;
    this.ways = [ZERO, this.ways[0]];
    if (this.unsettled.length === MAX_UNSETTLED) return;
    this.unsettled.push(this.wanted);
    this.newest = (this.newest + 1) >>> 0;
    this.newestShown = momentOf(outlook.shownTick);
    if (forecast) {
      const before = this.target(forecast, outlook);
      this.ways[0] = forecast.step(this.wanted);
      this.hideJump(subtract(this.target(forecast, outlook), add(before, this.ways[0])));
    }
    this.hasNews = false;
    this.wanted = { ...this.wanted, jumps: false };
  }
}
