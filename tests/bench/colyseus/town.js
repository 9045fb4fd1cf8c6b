// The town workload's movement and views. The walkers take the same steps as in ../walkers.c.

export const ENTITIES = 10000;
export const PLAYERS = 1000; // the first entities
const EDGE = 1772 / 2;
const STEP = 0.5;
const STROLL = 100;
const RADIUS = 100;
const MARGIN = 5;

/** SplitMix64, as in common/core/random.c. */
class Random {
  #state = 1n;

  between(low, high) {
    this.#state = BigInt.asUintN(64, this.#state + 0x9e3779b97f4a7c15n);
    let bits = this.#state;
    bits = BigInt.asUintN(64, (bits ^ (bits >> 30n)) * 0xbf58476d1ce4e5b9n);
    bits = BigInt.asUintN(64, (bits ^ (bits >> 27n)) * 0x94d049bb133111ebn);
    bits ^= bits >> 31n;
    return low + (high - low) * (Number(bits >> 11n) / 2 ** 53);
  }
}

export class Town {
  #random = new Random();
  walkers = [];
  /** For each player, the numbers of the walkers that it sees. */
  views = Array.from({ length: PLAYERS }, () => new Set());

  constructor() {
    for (let i = 0; i < ENTITIES; i++) {
      const x = this.#random.between(-EDGE, EDGE);
      const z = this.#random.between(-EDGE, EDGE);
      this.walkers.push({ x, z, yaw: 0, targetX: x, targetZ: z });
      this.#chooseTarget(this.walkers[i]);
    }
  }

  #chooseTarget(walker) {
    const near = (from) =>
      Math.max(-EDGE, Math.min(EDGE, from + this.#random.between(-STROLL, STROLL)));
    walker.targetX = near(walker.x);
    walker.targetZ = near(walker.z);
    walker.yaw = Math.atan2(walker.targetX - walker.x, walker.targetZ - walker.z);
  }

  step() {
    for (const walker of this.walkers) {
      const dx = walker.targetX - walker.x;
      const dz = walker.targetZ - walker.z;
      const distance = Math.sqrt(dx * dx + dz * dz);
      if (distance <= STEP) {
        walker.x = walker.targetX;
        walker.z = walker.targetZ;
        this.#chooseTarget(walker);
      } else {
        walker.x += dx * (STEP / distance);
        walker.z += dz * (STEP / distance);
      }
    }
  }

  /** Brings the views up to date by brute force, and returns [player, walker] pairs. */
  updateViews() {
    const xs = Float64Array.from(this.walkers, (walker) => walker.x);
    const zs = Float64Array.from(this.walkers, (walker) => walker.z);
    const entered = [];
    const left = [];
    this.views.forEach((view, player) => {
      const x = xs[player];
      const z = zs[player];
      const isWithin = (other, radius) =>
        (xs[other] - x) * (xs[other] - x) + (zs[other] - z) * (zs[other] - z) <= radius * radius;
      for (const other of view) {
        if (!isWithin(other, RADIUS + MARGIN)) {
          view.delete(other);
          left.push([player, other]);
        }
      }
      for (let other = 0; other < ENTITIES; other++) {
        if (isWithin(other, RADIUS) && other !== player && !view.has(other)) {
          view.add(other);
          entered.push([player, other]);
        }
      }
    });
    return { entered, left };
  }
}
