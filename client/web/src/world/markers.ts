/** Which packets took unknown or forgotten entities out of view, for as long as older ones may come. */
import { REPLAY_WINDOW } from "../wire/protocol.js";

interface Marker {
  readonly left: number;
  readonly forgotten: number;
}

export class Markers {
  /** The least recently marked is first. */
  private readonly markers = new Map<number, Marker>();

  get(id: number): Marker {
    return this.markers.get(id) ?? { left: 0, forgotten: 0 };
  }

  add(id: number, what: keyof Marker, sequence: number): void {
    const old = this.get(id);
    this.markers.delete(id);
    this.markers.set(id, { ...old, [what]: Math.max(old[what], sequence) });
  }

  expire(newestSequence: number): void {
    for (const [id, { left, forgotten }] of this.markers) {
      if (newestSequence - Math.max(left, forgotten) <= REPLAY_WINDOW) break;
      this.markers.delete(id);
    }
  }
}
