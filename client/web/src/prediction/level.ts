/** A level's solids, as `cellwright generate ts` writes them. */

/** Least X, Y and Z, then greatest, in metres. */
export type Bounds = readonly [number, number, number, number, number, number];

/** A convex solid. The inside of a plane [x, y, z, d] is where the dot product is at most d. */
export interface Brush {
  readonly contents: number;
  readonly bounds: Bounds;
  readonly planes: readonly (readonly [number, number, number, number])[];
}

export interface Level {
  readonly digest: string;
  readonly unitsPerMetre: number;
  /** The first is the world. The others belong to entities, and are relative to their origins. */
  readonly models: readonly (readonly Brush[])[];
}

export const Contents = {
  Solid: 1,
  Liquid: 2 | 4 | 8,
  Actor: 64 | 128,
  All: 255,
} as const;
