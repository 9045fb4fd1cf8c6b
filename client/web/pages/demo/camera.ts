/** Looks north and down at the player, from far enough to see beyond its ring. */
import type { Client, Vector } from "../../src/index.js";

/** How much of a metre northwards, and of a metre upwards, shows on the screen. */
export const DEPTH = 0.8;
export const RISE = 0.6;
/** The ring's radius, as a share of the view's shorter side. */
const RING_SHARE = 0.48;

export type Point = readonly [number, number];

export class Camera {
  width = 1;
  height = 1;
  pixelsPerMetre = 1;
  focus: Vector = { x: 0, y: 0, z: 0 };
  private zoom = 1;

  constructor(private readonly canvas: HTMLCanvasElement) {
    canvas.addEventListener(
      "wheel",
      ({ deltaY }) => (this.zoom = Math.min(4, Math.max(0.4, this.zoom * Math.exp(-deltaY / 800)))),
      { passive: true },
    );
  }

  follow({ player, whereabouts }: Client): void {
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const ring = RING_SHARE * this.zoom * Math.min(this.width, this.height);
    this.pixelsPerMetre = ring / Math.max(whereabouts?.radius ?? 40, 1);
    if (player) this.focus = { ...player.pose.position, y: 0 };
  }

  project({ x, y, z }: Vector): Point {
    return [
      this.width / 2 + (x - this.focus.x) * this.pixelsPerMetre,
      this.height / 2 - ((z - this.focus.z) * DEPTH + y * RISE) * this.pixelsPerMetre,
    ];
  }

  /** The point at height `y` that is drawn there. */
  unproject([left, top]: Point, y = 0): Vector {
    const x = this.focus.x + (left - this.width / 2) / this.pixelsPerMetre;
    const z = this.focus.z + ((this.height / 2 - top) / this.pixelsPerMetre - y * RISE) / DEPTH;
    return { x, y, z };
  }

  sees(position: Vector): boolean {
    const [left, top] = this.project(position);
    const margin = 8 * this.pixelsPerMetre;
    return (
      left > -margin && top > -margin && left < this.width + margin && top < this.height + margin
    );
  }
}
