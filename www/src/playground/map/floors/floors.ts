// A 3D level as floors that can be drawn from above. It is plain data, as it comes from a worker.
// Every height is that of a standing player's eye.

import type { Place, Point } from "../../../shared/geometry.js";

/** Square cells over the ground, numbered along rows. `x` and `y` are the first cell's corner. */
export interface Lattice extends Point {
  spacing: number;
  columns: number;
  rows: number;
}

export interface Floor {
  /** For each cell; NaN where nobody can stand. */
  heights: Float32Array;
  /** The median of `heights`. */
  usualHeight: number;
  /** The triangles that are stood on, as x and y of each corner, from the lowest height up. */
  ground: { height: number; corners: Float32Array }[];
  /** x0, y0, x1 and y1 of each line where the level meets the height of the eyes. */
  walls: Float32Array;
  /** The same at the height of the hips. Where only these lie, a player sees but cannot pass. */
  barriers: Float32Array;
  /** Where one step leads to another floor. */
  stairs: (Point & { isUp: boolean })[];
}

export interface Floors {
  lattice: Lattice;
  eyeHeight: number;
  /** The heights at which one floor ends and the next begins, from the lowest. */
  cuts: number[];
  list: Floor[];
}

/** A drag that ends this many cells from a place to stand still reaches it. */
const REACH_CELLS = 2;

/** The cell under a point; -1 if there is none. */
export function cellAt(lattice: Lattice, { x, y }: Point): number {
  const column = Math.floor((x - lattice.x) / lattice.spacing);
  const row = Math.floor((y - lattice.y) / lattice.spacing);
  const isInside = column >= 0 && row >= 0 && column < lattice.columns && row < lattice.rows;
  return isInside ? row * lattice.columns + column : -1;
}

export function middleOf({ x, y, spacing, columns }: Lattice, cell: number): Point {
  return {
    x: x + ((cell % columns) + 0.5) * spacing,
    y: y + (Math.floor(cell / columns) + 0.5) * spacing,
  };
}

/** A place with no height is on the lowest floor. */
export function floorOf({ cuts }: Pick<Floors, "cuts">, z = -Infinity): number {
  return cuts.filter((cut) => z >= cut).length;
}

/** The place to stand that is nearest to a point, on the point's own floor and within `reach`. */
export function placeNear(
  floors: Floors,
  at: Place,
  reach = REACH_CELLS,
): Required<Place> | undefined {
  const { lattice } = floors;
  const { heights } = floors.list[floorOf(floors, at.z)];
  let found: Required<Place> | undefined;
  let least = Infinity;
  for (let down = -reach; down <= reach; down++) {
    for (let across = -reach; across <= reach; across++) {
      const point = { x: at.x + across * lattice.spacing, y: at.y + down * lattice.spacing };
      const cell = cellAt(lattice, point);
      if (!Number.isFinite(heights[cell])) continue;
      const middle = middleOf(lattice, cell);
      const gap = Math.hypot(middle.x - at.x, middle.y - at.y);
      if (gap < least) [found, least] = [{ ...middle, z: heights[cell] }, gap];
    }
  }
  return found;
}

/** The nearest place to stand on the floor that is `steps` above a place's own. */
export function placeAbove(floors: Floors, from: Place, steps: number): Place | undefined {
  const floor = floors.list[floorOf(floors, from.z) + steps];
  const { columns, rows } = floors.lattice;
  return floor && placeNear(floors, { ...from, z: floor.usualHeight }, Math.max(columns, rows));
}
