import { type Grid, World } from "hexnap";
import type { Manifest } from "hexnap/loader";
import { generateScenery } from "hexnap/sim";

import type { BakeReply, BakeRequest } from "./bake.worker.js";
import { type Catalogue, catalogueOf } from "./download/catalogue.js";

/** Told the share done, from 0 to 1. */
export type Progress = (share: number) => void;

export interface Point {
  x: number;
  y: number;
}

export interface Zone extends Point {
  kind: "safe" | "hostile";
  radius: number;
  visionRadius: number;
}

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

/** A map up to this many cells across plays at the sizes below; a larger one scales them up. */
const PLAIN_SIDE = 100;
const VISION_RADIUS = { safe: 6, plain: 11, hostile: 16 };
const ZONE_RADIUS = 9;
const TILE_RADIUS = 1;
const MAX_SPEED = 6;
const OBJECT_COUNT = 84;

export async function buildLevel(
  name: string,
  grid: Grid,
  seed: number,
  manifest: Promise<Manifest>,
  onProgress?: Progress,
): Promise<Level> {
  if (!grid.blocked.includes(0))
    throw new Error("the map has no open cell for players to stand on");
  const scale = Math.max(1, Math.sqrt(grid.width * grid.height) / PLAIN_SIDE);
  const visionRadius = VISION_RADIUS.plain * scale;
  const tileRadius = TILE_RADIUS * scale;
  const zones = placeZones(grid, scale);
  const scenery = generateScenery(grid, { count: OBJECT_COUNT, seed });
  const baked = await bake(
    [
      grid,
      {
        visionRadius,
        tileRadius,
        zones: zones.map(({ x, y, radius, visionRadius }) => ({ x, y, radius, visionRadius })),
      },
    ],
    onProgress,
  );
  const catalogue = catalogueOf(await manifest, scenery);
  const world = World.fromBytes(baked);
  return {
    name,
    grid,
    world,
    baked,
    tileCenters: world.areaCenters(),
    tileRadius,
    zones,
    catalogue,
    visionRadius,
    maxSpeed: MAX_SPEED * scale,
  };
}

/** False outside the map. */
export function isOpen({ width, height, blocked }: Grid, x: number, y: number): boolean {
  const inside = x >= 0 && y >= 0 && x < width && y < height;
  return inside && !blocked[Math.floor(y) * width + Math.floor(x)];
}

export const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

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

function nearestOpenCell({ width, blocked }: Grid, target: Point): Point {
  let best = target;
  let least = Infinity;
  blocked.forEach((wall, cell) => {
    const x = (cell % width) + 0.5;
    const y = Math.floor(cell / width) + 0.5;
    const squared = (x - target.x) ** 2 + (y - target.y) ** 2;
    if (!wall && squared < least) [best, least] = [{ x, y }, squared];
  });
  return best;
}

function bake(request: BakeRequest, onProgress?: Progress): Promise<Uint8Array> {
  const worker = new Worker(new URL("./bake.worker.ts", import.meta.url), { type: "module" });
  return new Promise<Uint8Array>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<BakeReply>) => {
      if ("share" in data) onProgress?.(data.share);
      else if ("bytes" in data) resolve(data.bytes);
      else reject(new Error(data.problem));
    };
    worker.onerror = () => reject(new Error("the worker that builds maps could not run"));
    worker.postMessage(request);
  }).finally(() => worker.terminate());
}
