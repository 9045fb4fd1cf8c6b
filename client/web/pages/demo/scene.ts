/** Draws what the client holds, and nothing that it does not. */
import type { Client, EntityOf, Level, Vector } from "../../src/index.js";
import { ZERO } from "../../src/motion/vector.js";
import { DEPTH, type Camera } from "./camera.js";
import { Effects } from "./effects.js";
import { Labels } from "./labels.js";
import { NIGHT, RING } from "./palette.js";
import { describe } from "./panel.js";
import { drawSolids, solidsOf, type PlacedSolid, type Solid } from "./solids.js";
import { drawSprite } from "./sprites.js";

/** The town's plan, as in entities/common/town.py. */
const BLOCK = 40;
const EDGE = 200;
const PAVEMENT = 3.5;
const CACHED_OPACITY = 0.27;
const MOVER_NAMES: Partial<Record<string, string>> = { Plat: "lift", Door: "gate" };

/** The index of the level's model that it shows, if it is a brush entity. */
function modelOf({ properties: { model } }: EntityOf): number | undefined {
  return typeof model === "string" && /^\*\d+$/.test(model) ? Number(model.slice(1)) : undefined;
}

const opacityOf = (entity: EntityOf): number => (entity.list === "cached" ? CACHED_OPACITY : 1);

export class Scene {
  private readonly pen: CanvasRenderingContext2D;
  private readonly models: Solid[][];
  private readonly labels: Labels;
  private readonly effects: Effects;

  constructor(
    private readonly client: Client,
    private readonly canvas: HTMLCanvasElement,
    private readonly camera: Camera,
    level: Level | null,
  ) {
    this.pen = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
    this.models = level?.models.map(solidsOf) ?? [];
    this.labels = new Labels(this.pen);
    this.effects = new Effects(client, this.pen, camera, this.labels);
  }

  draw(doorInReach: EntityOf | undefined): void {
    const { client, camera, canvas, pen } = this;
    const [width, height] = [camera.width, camera.height].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    const entities = [...client.entities("cached"), ...client.entities()].filter(
      (each) => !each.isTemporary,
    );
    this.drawGround(NIGHT, "#111b24");
    this.drawRing();
    this.drawLevel(entities);
    this.drawSprites(entities.filter((each) => modelOf(each) === undefined));
    this.drawLabels(doorInReach);
  }

  /** The more important come first. */
  private drawLabels(doorInReach: EntityOf | undefined): void {
    const { client, camera } = this;
    const metre = camera.pixelsPerMetre;
    const radius = client.whereabouts?.radius ?? 0;
    this.labels.clear();
    if (doorInReach) this.write("E  open", "#ffd166", doorInReach.pose.position, -6.2 * metre);
    if (client.player) this.write("you", RING, client.player.pose.position, -3.7 * metre);
    this.write(
      `your area of interest: ${radius} m`,
      RING,
      camera.focus,
      -radius * metre * DEPTH - 14,
    );
    for (const entity of client.entities()) this.nameMover(entity);
    this.effects.draw();
    for (const { properties, pose } of client
      .entities()
      .filter((each) => each.isA("Player") && !each.isPlayer)) {
      this.write(describe(properties.name), "#b9a2f0", pose.position, -3 * metre);
    }
  }

  private write(text: string, colour: string, position: Vector, pixelsDown: number): void {
    const [x, y] = this.camera.project(position);
    this.labels.write(text, colour, x, y + pixelsDown);
  }

  private drawGround(street: string, grass: string): void {
    const { pen, camera } = this;
    const size = (BLOCK - 2 * PAVEMENT) * camera.pixelsPerMetre;
    pen.fillStyle = street;
    pen.fillRect(0, 0, camera.width, camera.height);
    pen.fillStyle = grass;
    for (let x = -EDGE; x < EDGE; x += BLOCK) {
      for (let z = -EDGE; z < EDGE; z += BLOCK) {
        const corner = camera.project({ x: x + PAVEMENT, y: 0, z: z + BLOCK - PAVEMENT });
        const [left, top] = corner;
        if (left > camera.width || top > camera.height || left < -size || top < -size) continue;
        pen.beginPath();
        pen.roundRect(...corner, size, size * DEPTH, 1.5 * camera.pixelsPerMetre);
        pen.fill();
      }
    }
  }

  private drawRing(): void {
    const { pen, camera } = this;
    const metres = this.client.whereabouts?.radius ?? 0;
    const radius = metres * camera.pixelsPerMetre;
    const ring = new Path2D();
    ring.ellipse(...camera.project(camera.focus), radius, radius * DEPTH, 0, 0, 2 * Math.PI);
    pen.save();
    pen.clip(ring);
    this.drawGround("#2f3d4f", "#22423f");
    pen.restore();
    for (const [width, alpha] of [
      [14, "14"],
      [7, "26"],
      [2, "ff"],
    ] as const) {
      pen.lineWidth = width;
      pen.strokeStyle = RING + alpha;
      pen.stroke(ring);
    }
  }

  private drawLevel(entities: EntityOf[]): void {
    const place = (solids: Solid[] = [], mover?: EntityOf): PlacedSolid[] =>
      solids.map((solid) => ({
        solid,
        origin: mover?.pose.position ?? ZERO,
        isMover: !!mover,
        opacity: mover ? opacityOf(mover) : 1,
      }));
    const movers = entities.flatMap((each) => place(this.models[modelOf(each) ?? -1], each));
    drawSolids(this.pen, this.camera, [...place(this.models[0]), ...movers]);
  }

  private drawSprites(entities: EntityOf[]): void {
    const { pen, camera } = this;
    const placed = entities
      .map((entity) => ({ entity, position: entity.pose.position }))
      .filter(({ position }) => camera.sees(position))
      .sort(
        (a, b) =>
          Number(a.entity.isPlayer) - Number(b.entity.isPlayer) || b.position.z - a.position.z,
      );
    for (const { entity, position } of placed) {
      pen.save();
      pen.globalAlpha = opacityOf(entity);
      pen.translate(...camera.project(position));
      pen.scale(camera.pixelsPerMetre, camera.pixelsPerMetre);
      drawSprite(pen, entity);
      pen.restore();
    }
  }

  private nameMover(entity: EntityOf): void {
    const bounds = this.models[modelOf(entity) ?? -1]?.at(0)?.brush.bounds;
    const name = MOVER_NAMES[entity.type];
    if (!bounds || !name) return;
    const { x, z } = entity.pose.position;
    this.write(name, "#ffb27a", { x: x + (bounds[0] + bounds[3]) / 2, y: 0, z: z + bounds[2] }, 14);
  }
}
