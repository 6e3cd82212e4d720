// The parts of a scenario that follow from a 3D level.

import { generateBuilding, generateScenery } from "hexnap/sim";

import type { Place } from "../../shared/geometry.js";
import { mirroredLevel } from "../map/floors/axes.js";
import type { Level3d, Scenario } from "./scenario.js";

type Furnished = Pick<Scenario, "map" | "doors" | "objects" | "importance">;

/** Opens every door, and puts an object at each spot. */
export function furnishedLevel(level: Level3d, spots: Place[]): Furnished {
  const field = { width: 64, height: 64, blocked: new Uint8Array(64 * 64) };
  const { objects, importance } = generateScenery(field, { count: spots.length, seed: 1 });
  return {
    map: { level },
    doors: level.doors.map(({ name }) => ({ name, isOpen: true })),
    objects: objects.map(({ id, kind }, at) => ({ id, kind, ...spots[at] })),
    importance,
  };
}

/** The generated building, with an object in every other room. */
export function furnishedBuilding(seed: number): Furnished {
  const building = generateBuilding({ seed });
  const level = { ...mirroredLevel(building, "y"), smallestGap: 0.25, eyeHeight: 1.6 };
  // Objects stand off the rooms' middles, through which bots walk.
  const spots = building.spawns
    .filter((_, room) => room % 2 === 0)
    .map(([x, z, y]) => ({ x: x + 1.5, y: y + 1, z }));
  return furnishedLevel(level, spots);
}
