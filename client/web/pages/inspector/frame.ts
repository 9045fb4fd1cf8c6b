/** One look at a part of a space. server/admin/inspector.c writes the rows. */
import type { Area } from "./camera.js";
import { ask } from "./server.js";

const ROW_SIZE = 40;

export const Flag = { Player: 1, Ghost: 2, Awake: 4, Box: 8, Trigger: 16, Solid: 32 } as const;
/** What the chosen client has of an entity. Between the last two, it is on its way. */
export const Progress = { None: 0, Cached: 1, Active: 5 } as const;

export interface Mark {
  readonly id: number;
  readonly type: number;
  readonly flags: number;
  readonly progress: number;
  readonly yaw: number;
  /** Seconds until its next think, or NaN. */
  readonly think: number;
  /** From its position. */
  readonly box: Area;
  /** It glides from where it was drawn when this frame came to where it is. */
  readonly from: { x: number; z: number };
  readonly to: { x: number; z: number };
  x: number;
  z: number;
}

export interface Shape {
  readonly kind: "line" | "box" | "circle" | "text";
  readonly numbers: readonly number[];
  readonly text: string;
  readonly colour: string;
}

export interface Watcher {
  readonly id: number;
  readonly name: string;
  readonly space: number;
  readonly x: number;
  readonly z: number;
  readonly radius: number;
  readonly margin: number;
  readonly active: number;
  readonly cached: number;
  readonly waiting: number;
  readonly budget: number;
}

interface Heading {
  readonly time: number;
  readonly population: number;
  readonly isSample: boolean;
  readonly client: Watcher | null;
  readonly regions: readonly (readonly [number, ...Area])[];
  readonly shapes: readonly Shape[];
  readonly hasMoreShapes: boolean;
  /** Of the server's processor, for this frame. */
  readonly seconds: number;
}

export interface Frame extends Heading {
  readonly request: FrameRequest;
  readonly marks: ReadonlyMap<number, Mark>;
  readonly size: number;
  readonly arrivedAt: number;
}

export interface FrameRequest {
  readonly space: number;
  readonly view: Area;
  readonly chosen?: number;
  readonly client?: number;
  readonly shapes?: number;
}

/** Further than this between two frames, an entity has jumped. */
const LONGEST_GLIDE = 20;

export function decodeFrame(bytes: ArrayBuffer, request: FrameRequest, last?: Frame): Frame {
  const data = new DataView(bytes);
  const length = data.getUint32(0, true);
  const heading = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length))) as Heading;
  const [lowX, lowZ, highX, highZ] = request.view;
  const marks = new Map<number, Mark>();
  for (let at = 4 + length; at < bytes.byteLength; at += ROW_SIZE) {
    const number = (index: number): number => data.getFloat32(at + 8 + 4 * index, true);
    const id = data.getUint32(at, true);
    const to = { x: (lowX + highX) / 2 + number(0), z: (lowZ + highZ) / 2 + number(1) };
    const old = last?.marks.get(id);
    const glides = old && Math.abs(old.x - to.x) + Math.abs(old.z - to.z) < LONGEST_GLIDE;
    const from = glides ? { x: old.x, z: old.z } : to;
    marks.set(id, {
      id,
      type: data.getUint16(at + 4, true),
      flags: data.getUint8(at + 6),
      progress: data.getUint8(at + 7),
      yaw: number(2),
      think: number(3),
      box: [number(4), number(5), number(6), number(7)],
      from,
      to,
      x: from.x,
      z: from.z,
    });
  }
  return { ...heading, request, marks, size: bytes.byteLength, arrivedAt: performance.now() };
}

export async function fetchFrame(request: FrameRequest, last?: Frame): Promise<Frame> {
  const response = await ask("frame", { ...request, view: request.view.join() });
  return decodeFrame(await response.arrayBuffer(), request, last);
}

/** `fraction` is from 0 to 1. Returns whether anything is on its way. */
export function glide(frame: Frame, fraction: number): boolean {
  let hasMoved = false;
  for (const mark of frame.marks.values()) {
    const { from, to } = mark;
    const [x, z] = [from.x + (to.x - from.x) * fraction, from.z + (to.z - from.z) * fraction];
    hasMoved ||= x !== mark.x || z !== mark.z;
    mark.x = x;
    mark.z = z;
  }
  return hasMoved;
}

/** Its box, or else its position. */
export function areaOf({ x, z, box }: Mark): Area {
  return [x + box[0], z + box[1], x + box[2], z + box[3]];
}

/** Where its dot goes. A level's brush entity may be far from its origin. */
export function placeOf(mark: Mark): [number, number] {
  const { x, z, box } = mark;
  const isInside = box[0] <= 0 && box[1] <= 0 && box[2] >= 0 && box[3] >= 0;
  return isInside ? [x, z] : [x + (box[0] + box[2]) / 2, z + (box[1] + box[3]) / 2];
}
