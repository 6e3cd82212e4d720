// What a scenario holds until the viewer chooses otherwise.

import type { Grid } from "hexnap";
import { generateDungeon, generateScenery } from "hexnap/sim";

import type { Point } from "../../shared/geometry.js";
import type { Scenario, Zone } from "./scenario.js";

/** A grid up to this many cells across plays at the sizes below; a larger one scales them up. */
const PLAIN_SIDE = 100;
const VISION_RADIUS = { safe: 6, plain: 11, hostile: 16 };
const ZONE_RADIUS = 9;
const TILE_RADIUS = 1;
const MAX_SPEED = 6;
const OBJECT_COUNT = 84;
/** A runner's speed in the units of the Quake engines. */
const ENGINE_SPEED = 320;

/** With these seeds, the first view shows look-ahead rings and a miss. */
const DUNGEONS = {
  wide: { width: 72, height: 44, seed: 45 },
  narrow: { width: 52, height: 38, seed: 40 },
};

/** What the page opens on, in the shape of its canvas. */
export function firstScenario(shape: keyof typeof DUNGEONS): Scenario {
  const dungeon = DUNGEONS[shape];
  return scenarioOn("Generated dungeon", { grid: generateDungeon(dungeon) }, dungeon.seed);
}

/** Radii, a speed, zones, objects and bots that suit the map. Needs `hexnap/sim` to be ready. */
export function scenarioOn(name: string, map: Scenario["map"], seed = 1): Scenario {
  return {
    name,
    map,
    ...("grid" in map ? furnish(map.grid, seed) : unfurnished()),
    players: { bots: { count: 6, movement: "walkers", seed, starts: [] } },
    policies: ["rings-pvs"],
    battery: 1,
    selected: 0,
    activity: "fighting",
    budgetShare: 0.15,
    linkBytesPerSecond: 16_000,
    planner: "optimal",
  };
}

/** How far a player sees in a new zone, where it sees `visionRadius` outside. */
export function visionIn(kind: Zone["kind"], visionRadius: number): number {
  return (VISION_RADIUS[kind] * visionRadius) / VISION_RADIUS.plain;
}

/** The lengths that suit bots on a grid. Cutting its tiles finer must not shorten their sight. */
export function lengthsOn(
  grid: Grid,
  cellsPerUnit = 1,
): Pick<Scenario, "visionRadius" | "tileRadius" | "maxSpeed"> {
  const scale = Math.max(scaleOf(grid), cellsPerUnit);
  return {
    visionRadius: VISION_RADIUS.plain * scale,
    tileRadius: TILE_RADIUS * scale,
    maxSpeed: MAX_SPEED * scale,
  };
}

const scaleOf = ({ width, height }: Grid): number =>
  Math.max(1, Math.sqrt(width * height) / PLAIN_SIDE);

type Furniture = Pick<
  Scenario,
  "visionRadius" | "tileRadius" | "maxSpeed" | "zones" | "objects" | "importance"
>;

function furnish(grid: Grid, seed: number): Furniture {
  if (!grid.blocked.includes(0)) {
    throw new Error("the map has no open cell for players to stand on");
  }
  const { objects, importance } = generateScenery(grid, { count: OBJECT_COUNT, seed });
  return {
    ...lengthsOn(grid),
    zones: placeZones(grid, scaleOf(grid)),
    objects: objects.map(({ id, kind, x, y }) => ({ id, kind, x, y })),
    importance,
  };
}

/** Only a grid is furnished here. On other maps, walls are the only limit to sight. */
function unfurnished(): Furniture {
  const cell = { width: 1, height: 1, blocked: new Uint8Array(1) };
  return {
    visionRadius: Infinity,
    tileRadius: TILE_RADIUS,
    maxSpeed: ENGINE_SPEED,
    zones: [],
    objects: [],
    importance: generateScenery(cell, { count: 0 }).importance,
  };
}

/** One zone toward each of two opposite corners, on open floor. */
function placeZones(grid: Grid, scale: number): Zone[] {
  const radius = Math.min(ZONE_RADIUS * scale, Math.min(grid.width, grid.height) / 4);
  const zone = (kind: Zone["kind"], across: number, down: number): Zone => ({
    ...nearestOpenCell(grid, { x: grid.width * across, y: grid.height * down }),
    kind,
    radius,
    visionRadius: VISION_RADIUS[kind] * scale,
  });
  return [zone("safe", 0.18, 0.7), zone("hostile", 0.8, 0.32)];
}

/** The middle of the open cell nearest to `target`, or `target` itself if every cell is a wall. */
function nearestOpenCell({ width, blocked }: Grid, target: Point): Point {
  let best = { x: target.x, y: target.y };
  let least = Infinity;
  blocked.forEach((wall, cell) => {
    const x = (cell % width) + 0.5;
    const y = Math.floor(cell / width) + 0.5;
    const squared = (x - target.x) ** 2 + (y - target.y) ** 2;
    if (!wall && squared < least) [best, least] = [{ x, y }, squared];
  });
  return best;
}
