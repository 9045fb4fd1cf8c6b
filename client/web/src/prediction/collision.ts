/** Sweeps against a level's models. */
import {
  add,
  along,
  mapVector,
  subtract,
  toLocal,
  toWorld,
  vector,
  ZERO,
} from "../motion/vector.js";
import type { Axes, Vector } from "../motion/vector.js";
import type { Box } from "../wire/walk.js";
import {
  centreOf,
  halfOf,
  planesOf,
  reachAlong,
  SKIN,
  TOUCH,
  type Plane,
  type Trace,
} from "./clip.js";
import type { Brush, Level } from "./level.js";

const LEAF_SIZE = 4;
const AXES = ["x", "y", "z"] as const;

interface Solid extends Box {
  readonly planes: readonly Plane[];
  readonly contents: number;
}

interface Branch extends Box {
  readonly children: readonly (Branch | Solid)[];
}

/** Where a model is. `contents` replaces that of its brushes, unless it is 0. */
export interface Placement {
  readonly model: number;
  readonly origin: Vector;
  readonly axes?: Axes;
  readonly contents: number;
  readonly entity: number;
}

export const WORLD: Placement = { model: 0, origin: ZERO, contents: 0, entity: 0 };

function solidOf({ bounds, planes, contents }: Brush): Solid {
  return {
    mins: vector(bounds[0], bounds[1], bounds[2]),
    maxs: vector(bounds[3], bounds[4], bounds[5]),
    planes: planes.map(([x, y, z, distance]) => ({ normal: vector(x, y, z), distance })),
    contents,
  };
}

/** Halves the solids along their longest axis, again and again. */
function treeOf(solids: Solid[]): Branch {
  const mins = { x: Infinity, y: Infinity, z: Infinity };
  const maxs = { x: -Infinity, y: -Infinity, z: -Infinity };
  for (const solid of solids) {
    for (const axis of AXES) {
      mins[axis] = Math.min(mins[axis], solid.mins[axis]);
      maxs[axis] = Math.max(maxs[axis], solid.maxs[axis]);
    }
  }
  if (solids.length <= LEAF_SIZE) return { mins, maxs, children: solids };
  const size = subtract(maxs, mins);
  const axis = AXES.reduce((a, b) => (size[b] > size[a] ? b : a));
  solids.sort((a, b) => a.mins[axis] + a.maxs[axis] - b.mins[axis] - b.maxs[axis]);
  const middle = solids.length >> 1;
  return { mins, maxs, children: [treeOf(solids.slice(0, middle)), treeOf(solids.slice(middle))] };
}

/** Its own bevels have turned with it, so it needs upright ones again. */
function turnedPlanes(solid: Solid, axes: Axes): Plane[] {
  const centre = toWorld(axes, centreOf(solid));
  const [x, y, z] = AXES.map((axis) =>
    reachAlong(halfOf(solid), vector(axes[0][axis], axes[1][axis], axes[2][axis])),
  );
  const reach = mapVector(vector(x, y, z), (size) => size + TOUCH / 4);
  return [
    ...solid.planes.map(({ normal, distance }) => ({ normal: toWorld(axes, normal), distance })),
    ...planesOf({ mins: subtract(centre, reach), maxs: add(centre, reach) }),
  ];
}

export class Collision {
  readonly models: readonly Branch[];

  constructor(level: Level) {
    this.models = level.models.map((brushes) => treeOf(brushes.map(solidOf)));
  }

  trace(trace: Trace, { model, origin, axes, contents, entity }: Placement): void {
    let middle = along(subtract(trace.centre, origin), trace.way, 0.5);
    let reach = along(trace.half, mapVector(trace.way, Math.abs), 0.5);
    if (axes) {
      middle = toLocal(axes, middle);
      reach = vector(
        reachAlong(reach, axes[0]),
        reachAlong(reach, axes[1]),
        reachAlong(reach, axes[2]),
      );
    }
    const visit = (node: Branch | Solid): void => {
      for (const axis of AXES) {
        const margin = reach[axis] + 2 * SKIN;
        if (middle[axis] + margin < node.mins[axis] || middle[axis] - margin > node.maxs[axis])
          return;
      }
      if ("children" in node) node.children.forEach(visit);
      else
        trace.clip(
          axes ? turnedPlanes(node, axes) : node.planes,
          origin,
          contents || node.contents,
          entity,
        );
    };
    visit(this.models[model]);
  }
}
