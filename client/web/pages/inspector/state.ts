/** What the parts of the page share. */
import { Camera } from "./camera.js";
import type { Frame } from "./frame.js";
import type { Outline } from "./ground.js";

export interface Overview {
  readonly types: readonly string[];
  readonly spaces: readonly [id: number, level: string | null][];
  readonly players: readonly [name: string, id: number][];
  readonly entityCount: number;
  readonly ghostCount: number;
  readonly playerCount: number;
  /** This member of a cluster, or 0. */
  readonly cell: number;
  readonly tickRate: number;
  readonly ticks: number;
  readonly busySeconds: number;
}

export interface Summary {
  readonly id: number;
  readonly type: string;
  readonly name: string;
  readonly space: number;
  readonly x: number;
  readonly z: number;
  readonly isGhost: boolean;
  readonly isAwake: boolean;
  readonly hasClient: boolean;
}

export type Tab = "entity" | "bandwidth" | "cpu";

/** An id of 0 is nobody. It sends "change" when the user has chosen something else. */
export class State extends EventTarget {
  readonly camera = new Camera();
  readonly shows = { level: true, boxes: true, thinks: true, shapes: true };
  readonly hiddenTypes = new Set<number>();
  space = 1;
  chosen = 0;
  hovered = 0;
  followed = 0;
  client = 0;
  tab: Tab = "entity";
  /** The camera is to show all of the space, as soon as that is known. */
  mustFit = true;

  overview?: Overview;
  frame?: Frame;
  level: Outline[] = [];

  change(changes: Partial<State> = {}): void {
    Object.assign(this, changes);
    this.dispatchEvent(new Event("change"));
  }

  goTo({ id, space, x, z }: Summary): void {
    Object.assign(this.camera, { x, z, scale: Math.max(this.camera.scale, 8) });
    const client = space === this.space ? this.client : 0;
    this.change({ space, client, chosen: id, followed: id, tab: "entity", mustFit: false });
  }
}

/** The golden angle keeps the hues of neighbours apart. */
export const colourOf = (index: number): string => `hsl(${(index * 137.5 + 40) % 360} 72% 66%)`;
