/** The server's time as a client sees it, from the ticks of its packets and when they arrive. */
import { clamp } from "../motion/vector.js";
import { SECOND } from "../wire/protocol.js";

/** Packets that the means reach back over. */
const MEMORY = 32;
/** A clock catches up by running at most this much faster or slower. */
const MAX_SLEW = 0.1;
/** Beyond this many seconds, an error is no longer jitter. */
const LARGE_ERROR = 1;
const MAX_SAMPLE_ERROR = 0.25;
const JITTER_FACTOR = 3;
const MIN_MARGIN = 0.01;
const MAX_MARGIN = 0.5;
const MAX_EXTRAPOLATION = 0.25;
/** Packets that stay very late for this long mean that the server itself has fallen behind. */
const PATIENCE = 3 * SECOND;

function follow(time: number, target: number, elapsed: number): number {
  const error = target - (time + elapsed);
  return Math.abs(error) > LARGE_ERROR
    ? Math.max(time, target)
    : time + elapsed + clamp(error, MAX_SLEW * elapsed);
}

export class ServerClock {
  tickSeconds = 0;
  /** It does not wrap. */
  newestTick = 0;
  /** Seconds. It is smooth, and never runs backwards. */
  time = 0;
  delay = 0;
  samples = 0;
  now = 0;
  private shownTime = 0;
  private offset = 0;
  private jitter = 0;
  private lastOnTime = 0;

  observe(tick: number, tickRate: number, now: number): void {
    if (!this.samples) {
      this.samples = 1;
      this.tickSeconds = 1 / tickRate;
      this.newestTick = tick;
      this.time = tick / tickRate;
      this.delay = this.tickSeconds + MIN_MARGIN;
      this.shownTime = this.time - this.delay;
      this.offset = this.time - now / SECOND;
      this.now = this.lastOnTime = now;
      return;
    }
    this.advance(now);
    const unwrapped = this.unwrap(tick);
    this.newestTick = Math.max(this.newestTick, unwrapped);
    this.estimate(unwrapped * this.tickSeconds - now / SECOND, now);
    // Blending into a motion starts a tick before it, so it must have arrived by then.
    this.delay = this.tickSeconds + Math.min(MAX_MARGIN, MIN_MARGIN + JITTER_FACTOR * this.jitter);
  }

  private estimate(sample: number, now: number): void {
    let error = sample - this.offset;
    if (error < -LARGE_ERROR && now - this.lastOnTime < PATIENCE) return;
    this.lastOnTime = now;
    if (Math.abs(error) > LARGE_ERROR) {
      this.offset = sample;
      return;
    }
    this.samples = Math.min(this.samples + 1, MEMORY);
    error = clamp(error, MAX_SAMPLE_ERROR);
    this.offset += error / this.samples;
    this.jitter += (Math.abs(error) - this.jitter) / this.samples;
  }

  advance(now: number): void {
    if (!this.samples || now <= this.now) return;
    const elapsed = (now - this.now) / SECOND;
    const target = now / SECOND + this.offset;
    this.time = follow(this.time, target, elapsed);
    this.shownTime = follow(this.shownTime, target - this.delay, elapsed);
    this.now = now;
  }

  /** The tick nearest to the newest that ends in these 32 bits. */
  unwrap(tick: number): number {
    return this.newestTick + ((tick - this.newestTick) | 0);
  }

  /** The tick to draw, with its fraction. It stops a little past the newest when packets do. */
  get shownTick(): number {
    if (!this.samples) return 0;
    const reach = Math.max(1, MAX_EXTRAPOLATION / this.tickSeconds);
    return Math.min(this.shownTime / this.tickSeconds, this.newestTick + reach);
  }
}
