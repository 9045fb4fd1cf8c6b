/** Turns the keyboard and the pointer into inputs and calls. */
import type { Client, EntityOf } from "../../src/index.js";
import type { Camera, Point } from "./camera.js";

const SPEED = 9;
/** The server decides. This only says when to offer. */
const DOOR_REACH = 3;
const SHOT_MILLISECONDS = 250;
const POINTING_METRES = 2;
const WAYS: Partial<Record<string, Point>> = {
  KeyW: [0, 1],
  KeyA: [-1, 0],
  KeyS: [0, -1],
  KeyD: [1, 0],
  ArrowUp: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, -1],
  ArrowRight: [1, 0],
};

function nearest(
  entities: EntityOf[],
  reach: number,
  distanceTo: (each: EntityOf) => number,
): EntityOf | undefined {
  const found = entities.map((entity) => ({ entity, distance: distanceTo(entity) }));
  return found
    .filter(({ distance }) => distance <= reach)
    .sort((a, b) => a.distance - b.distance)[0]?.entity;
}

export class Controls {
  private readonly held = new Set<string>();
  private pointer?: Point;
  /** A mouse shoots where it is pressed, and a finger walks there. */
  private press?: "shoot" | "walk";
  private yaw = 0;
  private shotAt = -Infinity;

  constructor(
    private readonly client: Client,
    canvas: HTMLCanvasElement,
    private readonly camera: Camera,
  ) {
    // Steering on each event as well as each frame keeps a slow frame from delaying an input.
    const listen = <K extends keyof WindowEventMap>(
      target: EventTarget,
      kind: K,
      listener: (event: WindowEventMap[K]) => unknown,
    ): void =>
      target.addEventListener(kind, (event) => {
        listener(event as WindowEventMap[K]);
        this.steer();
      });
    listen(window, "keydown", (event) => this.onKey(event));
    listen(window, "keyup", ({ code }) => this.held.delete(code));
    listen(window, "blur", () => this.held.clear());
    listen(canvas, "pointermove", (event) => (this.pointer = [event.offsetX, event.offsetY]));
    listen(canvas, "pointerleave", () => (this.pointer = this.press = undefined));
    listen(canvas, "pointerup", () => (this.press = undefined));
    listen(canvas, "pointerdown", (event) => {
      this.pointer = [event.offsetX, event.offsetY];
      this.press = event.pointerType === "touch" ? "walk" : "shoot";
      if (this.press === "walk") this.doorInReach()?.cell.open?.();
    });
  }

  private onKey(event: KeyboardEvent): void {
    const isForSlider = event.target instanceof HTMLInputElement && event.code.startsWith("Arrow");
    if (isForSlider || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.code === "KeyE" && !event.repeat) this.doorInReach()?.cell.open?.();
    if (event.code === "Space" || WAYS[event.code]) {
      this.held.add(event.code);
      event.preventDefault();
    }
  }

  steer(): void {
    const { client } = this;
    const { player } = client;
    if (!player) return;
    const { position } = player.pose;
    const target = this.pointer && this.camera.unproject(this.pointer, position.y + 1);
    const aim: Point | undefined = target && [target.x - position.x, target.z - position.z];
    let [x, z] = this.press === "walk" && aim ? aim : [0, 0];
    for (const code of this.held) [x, z] = [x + (WAYS[code]?.[0] ?? 0), z + (WAYS[code]?.[1] ?? 0)];
    const share = x || z ? SPEED / Math.hypot(x, z) : 0;
    if (aim || share) this.yaw = Math.atan2(...(aim ?? ([x, z] as Point)));
    const wishVelocity = { x: x * share, y: 0, z: z * share };
    client.drive({ wishVelocity, yaw: this.yaw, jump: this.held.has("Space") });
    if (this.press === "shoot" && performance.now() >= this.shotAt + SHOT_MILLISECONDS) {
      this.shotAt = performance.now();
      player.cell.fire?.();
    }
  }

  doorInReach(): EntityOf | undefined {
    const from = this.client.player?.pose.position;
    const doors = this.client.entities().filter((each) => each.properties.isOpen === 0);
    return (
      from &&
      nearest(doors, DOOR_REACH, ({ pose: { position } }) =>
        Math.hypot(position.x - from.x, position.z - from.z),
      )
    );
  }

  pointedAt(): EntityOf | undefined {
    const { client, camera, pointer } = this;
    if (!pointer) return undefined;
    const entities = [...client.entities(), ...client.entities("cached")];
    return nearest(entities, POINTING_METRES * camera.pixelsPerMetre, ({ pose: { position } }) => {
      const [left, top] = camera.project({ ...position, y: position.y + 2 });
      return Math.hypot(left - pointer[0], top - pointer[1]);
    });
  }
}
