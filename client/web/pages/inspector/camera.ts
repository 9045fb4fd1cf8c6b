/** The map looks straight down, with X to the right and Z upwards. */

/** Low X, low Z, high X, high Z. */
export type Area = readonly [number, number, number, number];

const FARTHEST = 1e7;
export const EVERYWHERE: Area = [-FARTHEST, -FARTHEST, FARTHEST, FARTHEST];

const clamp = (value: number, low: number, high: number): number =>
  Math.min(Math.max(value, low), high);

export function meet(a: Area, b: Area): boolean {
  return a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
}

export function join(a: Area, b: Area): Area {
  return [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
}

export class Camera {
  x = 0;
  z = 0;
  /** Pixels in a metre. */
  scale = 8;
  width = 1;
  height = 1;

  left(x: number): number {
    return this.width / 2 + (x - this.x) * this.scale;
  }

  top(z: number): number {
    return this.height / 2 - (z - this.z) * this.scale;
  }

  /** With a margin, as a fraction of the size. */
  area(margin = 0): Area {
    const [x, z] = [this.width, this.height].map((size) => (size * (0.5 + margin)) / this.scale);
    const limit = (value: number): number => clamp(value, -FARTHEST, FARTHEST);
    return [limit(this.x - x), limit(this.z - z), limit(this.x + x), limit(this.z + z)];
  }

  pan(right: number, down: number): void {
    this.x = clamp(this.x + right / this.scale, -FARTHEST, FARTHEST);
    this.z = clamp(this.z - down / this.scale, -FARTHEST, FARTHEST);
  }

  /** What is at that pixel stays there. */
  zoom(factor: number, left = this.width / 2, top = this.height / 2): void {
    this.pan(left - this.width / 2, top - this.height / 2);
    this.scale = clamp(this.scale * factor, 2e-5, 400);
    this.pan(this.width / 2 - left, this.height / 2 - top);
  }

  fit([lowX, lowZ, highX, highZ]: Area): void {
    [this.x, this.z] = [(lowX + highX) / 2, (lowZ + highZ) / 2];
    const [width, depth] = [Math.max(highX - lowX, 20), Math.max(highZ - lowZ, 20)];
    this.scale = 0.84 * Math.min(this.width / width, this.height / depth);
  }
}
