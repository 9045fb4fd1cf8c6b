/** What flashes and fades: shots, hits, and the cost of each entity that crosses the ring. */
import type { Client, EntityOf, Vector } from "../../src/index.js";
import { DEPTH, type Camera } from "./camera.js";
import type { Labels } from "./labels.js";
import { ENTERED, RETURNED } from "./palette.js";

const MAX_EFFECTS = 200;
/** All that is in view enters at first, and labels on all of it would hide the town. */
const QUIET_MILLISECONDS = 1500;
const TRACER_METRES = 14;

type Pen = CanvasRenderingContext2D;

export class Effects {
  /** `draw` gets how much of its time has passed, from 0 to 1. */
  private running: { start: number; milliseconds: number; draw: (share: number) => void }[] = [];
  private quietUntil = Infinity;

  constructor(
    client: Client,
    private readonly pen: Pen,
    private readonly camera: Camera,
    private readonly labels: Labels,
  ) {
    client.on("connected", () => (this.quietUntil = performance.now() + QUIET_MILLISECONDS));
    client.on("enter", ({ entity, bytes, isFromCache }) => {
      if (entity.isTemporary) this.burst(entity);
      else if (performance.now() > this.quietUntil) this.cost(entity, bytes, isFromCache);
    });
    client.on("call", ({ entity, name, arguments: [sound] }) => {
      if (name === "onSound" && String(sound).startsWith("weapon/")) this.tracer(entity);
    });
  }

  private add(milliseconds: number, draw: (share: number) => void): void {
    if (this.running.push({ start: performance.now(), milliseconds, draw }) > MAX_EFFECTS)
      this.running.shift();
  }

  private cost(entity: EntityOf, bytes: number, isFromCache: boolean): void {
    this.add(1400, (share) => {
      const [x, y] = this.camera.project(entity.pose.position);
      this.labels.write(`${bytes} B`, isFromCache ? RETURNED : ENTERED, x, y - 24 - 12 * share);
    });
  }

  private burst({ pose, properties, type }: EntityOf): void {
    const { pen, camera } = this;
    const metres = typeof properties.radius === "number" ? properties.radius : 1.4;
    this.add(400, (share) => {
      const radius = (0.3 + 0.7 * share) * metres * camera.pixelsPerMetre;
      pen.fillStyle = properties.isFlesh || type === "Gib" ? "#ff6b61" : "#ffe9a8";
      pen.beginPath();
      pen.ellipse(...camera.project(pose.position), radius, radius * DEPTH, 0, 0, 2 * Math.PI);
      pen.fill();
    });
  }

  private tracer({ pose: { position, yaw } }: EntityOf): void {
    const { pen, camera } = this;
    const at = (metres: number): Vector => ({
      x: position.x + Math.sin(yaw) * metres,
      y: position.y + 1.8,
      z: position.z + Math.cos(yaw) * metres,
    });
    this.add(180, (share) => {
      pen.strokeStyle = "#ffe9a8";
      pen.lineWidth = 2;
      pen.beginPath();
      for (const ahead of [1, 4]) pen.lineTo(...camera.project(at(ahead + TRACER_METRES * share)));
      pen.stroke();
    });
  }

  draw(): void {
    const now = performance.now();
    this.running = this.running.filter(({ start, milliseconds }) => now < start + milliseconds);
    for (const { start, milliseconds, draw } of this.running) {
      const share = (now - start) / milliseconds;
      this.pen.globalAlpha = Math.min(1, 3 * (1 - share));
      draw(share);
    }
    this.pen.globalAlpha = 1;
  }
}
