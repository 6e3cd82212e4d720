import { type Grid, World } from "hexnap";
import type { Manifest } from "hexnap/loader";

import type { Job } from "../page/job.js";
import { askWorker } from "../page/worker.js";
import type { Point, Scenario, Zone } from "../scenario/scenario.js";
import type { BakeRequest } from "./bake.worker.js";
import { type Catalogue, catalogueOf } from "./download/catalogue.js";

export type { Point };

/** A map and all that stays fixed while it is played. Lengths are in cells. */
export interface Level {
  name: string;
  grid: Grid;
  world: World;
  baked: Uint8Array;
  /** x, y and z of each hex tile. */
  tileCenters: Float32Array;
  tileRadius: number;
  zones: Zone[];
  catalogue: Catalogue;
  visionRadius: number;
  maxSpeed: number;
}

export async function buildLevel(
  scenario: Scenario,
  manifest: Promise<Manifest>,
  job?: Job,
): Promise<Level> {
  const { name, map, visionRadius, tileRadius, zones, maxSpeed } = scenario;
  if (!("grid" in map)) throw new Error("the playground cannot show an engine's areas yet");
  const { grid } = map;
  const circles = zones.map(({ x, y, radius, visionRadius }) => ({ x, y, radius, visionRadius }));
  const baked = await askWorker<BakeRequest, Uint8Array>(
    new Worker(new URL("./bake.worker.ts", import.meta.url), { type: "module" }),
    [grid, { visionRadius, tileRadius, zones: circles }],
    job,
  );
  const catalogue = catalogueOf(await manifest, scenario);
  const world = World.fromBytes(baked);
  const tileCenters = world.areaCenters();
  return {
    name,
    grid,
    world,
    baked,
    tileCenters,
    tileRadius,
    zones,
    catalogue,
    visionRadius,
    maxSpeed,
  };
}

/** False outside the map. */
export function isOpen({ width, height, blocked }: Grid, x: number, y: number): boolean {
  const inside = x >= 0 && y >= 0 && x < width && y < height;
  return inside && !blocked[Math.floor(y) * width + Math.floor(x)];
}

export const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
