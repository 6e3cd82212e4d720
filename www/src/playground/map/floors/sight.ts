// What a player can see of each floor: the places where another player's eye would be in view.

import type { World } from "hexnap";

import type { Place } from "../../../shared/geometry.js";
import { type Floors, middleOf } from "./floors.js";

export const [HIDDEN, IN_PVS, IN_SIGHT] = [0, 1, 2];

export interface FloorSight {
  /** For each cell, one of the three values above. */
  cells: Uint8Array;
  /** The share of the floor's places that are in plain sight. */
  share: number;
}

/** Finds each place's area once. The result looks from any eye, with the doors as they then are. */
export function lookout(world: World, floors: Floors): (eye: Required<Place>) => FloorSight[] {
  const { lattice, list } = floors;
  const placesByFloor = list.map(({ heights }) =>
    [...heights.keys()]
      .filter((cell) => Number.isFinite(heights[cell]))
      .map((cell) => {
        const { x, y } = middleOf(lattice, cell);
        return { cell, x, y, z: heights[cell], area: world.areaAt(x, y, heights[cell]) };
      }),
  );
  const radius = world.visionRadius;

  return (eye) => {
    const own = world.areaAt(eye.x, eye.y, eye.z);
    // `visibleFrom` would work out every area of the level, and few of them hold a place.
    const verdicts = new Map<number, boolean>();
    return placesByFloor.map((places) => {
      const cells = new Uint8Array(lattice.columns * lattice.rows);
      let seen = 0;
      for (const { cell, x, y, z, area } of places) {
        if (!verdicts.has(area)) verdicts.set(area, world.canSee(own, area));
        if (!verdicts.get(area)) continue;
        const isNear = Math.hypot(x - eye.x, y - eye.y, z - eye.z) <= radius;
        const isSeen = isNear && world.lineIsClear(eye.x, eye.y, eye.z, x, y, z);
        cells[cell] = isSeen ? IN_SIGHT : IN_PVS;
        if (isSeen) seen++;
      }
      return { cells, share: seen / places.length };
    });
  };
}
