import { type Grid, World } from "hexnap";
import type { Trace } from "hexnap/import";

import { type Point, clamp } from "../../shared/geometry.js";
import type { Job } from "../../shared/job.js";
import { askWorker } from "../../shared/worker.js";
import type { Scenario } from "../scenario/scenario.js";
import type { BakeRequest } from "./bake.worker.js";
import { Camera } from "./camera.js";
import type { FloorsReply, FloorsRequest } from "./floors/build.worker.js";
import { type Doorway, doorwaysOf } from "./floors/doors.js";
import type { Floors } from "./floors/floors.js";

/** The parts of a scenario that its world is built from. Players count only on a 3D level. */
export type Terrain = Pick<Scenario, "map" | "visionRadius" | "tileRadius" | "zones" | "players">;

/** A terrain with its world, which the holder must free. */
export interface Level extends Terrain {
  world: World;
  baked: Uint8Array;
  /** x, y and z of each hex tile. */
  tileCenters: Float32Array;
  /** Only a 3D level has these two. */
  floors?: Floors;
  doorways?: Map<string, Doorway>;
}

/** A map's rectangle, seen from above. */
export interface Bounds extends Point {
  width: number;
  height: number;
}

/** Eye heights are the command line's default, which suits the Quake engines. */
const EYE_HEIGHT: [number, number] = [-16, 26];

export async function buildLevel(terrain: Terrain, job?: Job): Promise<Level> {
  const { map, visionRadius, tileRadius, zones, players } = terrain;
  const circles = zones.map(({ x, y, radius, visionRadius }) => ({ x, y, radius, visionRadius }));
  const level = (world: World, baked: Uint8Array): Level => {
    const tileCenters = "grid" in map ? world.areaCenters() : new Float32Array();
    return { map, visionRadius, tileRadius, zones, players, world, baked, tileCenters };
  };
  if ("areas" in map) {
    const world = World.fromAreas(map.areas, { visionRadius, eyeHeight: EYE_HEIGHT });
    return level(world, world.toBytes());
  }
  if ("level" in map) {
    const { baked, floors } = await askWorker<FloorsRequest, FloorsReply>(
      new Worker(new URL("./floors/build.worker.ts", import.meta.url), { type: "module" }),
      { level: map.level, visionRadius, trace: levelTraceOf(terrain) },
      job,
    );
    return { ...level(World.fromBytes(baked), baked), floors, doorways: doorwaysOf(map.level) };
  }
  const baked = await askWorker<BakeRequest, Uint8Array>(
    new Worker(new URL("./bake.worker.ts", import.meta.url), { type: "module" }),
    [map.grid, { visionRadius, tileRadius, zones: circles }],
    job,
  );
  return level(World.fromBytes(baked), baked);
}

/** The floors of a 3D level are those that a recording's players visit, if it has one. */
function levelTraceOf({ map, players }: Terrain): Trace | undefined {
  return "level" in map && "trace" in players ? players.trace : undefined;
}

/**
 * Compares terrains by the identity of their parts, since an edit shares the parts that it leaves.
 */
export function sameTerrain(a: Terrain, b: Terrain): boolean {
  const sameRadii = a.visionRadius === b.visionRadius && a.tileRadius === b.tileRadius;
  return sameRadii && a.map === b.map && a.zones === b.zones && levelTraceOf(a) === levelTraceOf(b);
}

/** Whether one map can be drawn in the other's place, under the same camera. */
export function sameExtent(first: Terrain, second: Terrain): boolean {
  const [a, b] = [first.map, second.map];
  if (!("grid" in a && "grid" in b)) return a === b && levelTraceOf(first) === levelTraceOf(second);
  return a.grid.width === b.grid.width && a.grid.height === b.grid.height;
}

/** A camera that shows the whole of a level. */
export const cameraFor = (level: Level): Camera => new Camera(boundsOf(level), level.floors);

function boundsOf({ world, floors }: Level): Bounds {
  if (floors) {
    const { x, y, spacing, columns, rows } = floors.lattice;
    return { x, y, width: columns * spacing, height: rows * spacing };
  }
  const { min, max } = world.bounds;
  return { x: min[0], y: min[1], width: max[0] - min[0] || 1, height: max[1] - min[1] || 1 };
}

export const gridOf = ({ map }: Terrain): Grid | undefined =>
  "grid" in map ? map.grid : undefined;

/** Whether a cell is floor. Cells outside the map are not. */
export function isOpen({ width, height, blocked }: Grid, x: number, y: number): boolean {
  const inside = x >= 0 && y >= 0 && x < width && y < height;
  return inside && !blocked[Math.floor(y) * width + Math.floor(x)];
}

/** The cells of a rectangle that are on the grid, as indices into its `blocked`. */
export function cellsIn(grid: Grid, { x, y, width, height }: Bounds): number[] {
  const cells: number[] = [];
  const [left, right] = [x, x + width].map((edge) => clamp(edge, 0, grid.width));
  for (let row = Math.max(y, 0); row < Math.min(y + height, grid.height); row++) {
    for (let column = left; column < right; column++) cells.push(row * grid.width + column);
  }
  return cells;
}

/** The tile under a place or, of an engine's areas at any height, the smallest; -1 if none. */
export function areaUnder({ map, world }: Level, { x, y }: Point): number {
  if ("grid" in map) return world.areaAt(x, y);
  if ("level" in map) return -1;
  let [found, least] = [-1, Infinity];
  map.areas.areas.forEach(({ min, max }, area) => {
    const size = (max[0] - min[0]) * (max[1] - min[1]);
    const holds = x >= min[0] && x <= max[0] && y >= min[1] && y <= max[1];
    if (holds && size < least) [found, least] = [area, size];
  });
  return found;
}
