import { basename } from "node:path";

import { invalid } from "../../check.js";
import { readAreas, readMovingAi } from "../../import/index.js";
import { type AreaMap, type Grid, World } from "../../index.js";
import { generateDungeon } from "../../sim/index.js";
import { readInput } from "../files.js";
import { refuseFlags } from "../flags.js";
import { withProgress } from "../progress.js";
import { counted, quantity } from "../report/format.js";
import type { Options } from "./usage.js";

const BAKED_MAGIC = "HXNW";
const DUNGEON_SIDE = 128;
const FIELD_SIDE = 256;

export interface MapSettings {
  name: string;
  /** Its kind and size, in words. */
  description: string;
  visionRadius: number;
  tileRadius?: number;
  eyeHeight?: [number, number];
}

export interface BuiltMap {
  settings: MapSettings;
  world: Uint8Array;
}

export function dungeonMap(seed: number, options: Options): BuiltMap {
  const grid = generateDungeon({ width: DUNGEON_SIDE, height: DUNGEON_SIDE, seed });
  return gridMap("generated dungeon", grid, options);
}

export function openMap(options: Options): BuiltMap {
  const blocked = new Uint8Array(FIELD_SIDE * FIELD_SIDE);
  return gridMap("open field", { width: FIELD_SIDE, height: FIELD_SIDE, blocked }, options);
}

/** Goes by the contents, so the file may have any name. */
export function readMap(path: string, options: Options): BuiltMap {
  const source = readInput("map", path, (bytes): World | AreaMap | Grid => {
    const start = bytes.toString("utf8", 0, 256).trimStart();
    if (start.startsWith(BAKED_MAGIC)) return World.fromBytes(bytes);
    if (start.startsWith("{")) return readAreas(bytes);
    if (/^(type|height|width)\s/i.test(start)) return readMovingAi(bytes);
    throw invalid(
      "it is not a Moving AI .map, an .areas.json or a baked world (a trace goes after --trace)",
    );
  });
  const name = basename(path);
  if (source instanceof World) {
    refuseFlags(
      options,
      ["vision", "tile-radius", "eye-height"],
      "to a world that is already baked",
    );
    return finish(source, { name, description: `baked, ${counted(source.areaCount, "area")}` });
  }
  return "areas" in source ? areaMap(name, source, options) : gridMap(name, source, options);
}

function gridMap(name: string, grid: Grid, options: Options): BuiltMap {
  refuseFlags(options, ["eye-height"], "to a grid, which is flat");
  const { vision: visionRadius = 30, "tile-radius": tileRadius = 1 } = options;
  const world = withProgress("Building the map", (onProgress) =>
    World.fromGrid(grid, { visionRadius, tileRadius, onProgress }),
  );
  const description = `${quantity(grid.width)} x ${quantity(grid.height)} cells`;
  return finish(world, { name, description });
}

function areaMap(name: string, map: AreaMap, options: Options): BuiltMap {
  refuseFlags(options, ["tile-radius"], "to an engine's areas, which have no tiles");
  const { vision: visionRadius, "eye-height": eyeHeight = [-16, 26] } = options;
  const world = World.fromAreas(map, { visionRadius, eyeHeight });
  return finish(world, { name, description: counted(map.areas.length, "area"), eyeHeight });
}

function finish(world: World, known: Omit<MapSettings, "visionRadius">): BuiltMap {
  const { visionRadius, tileRadius } = world;
  const built = { settings: { ...known, visionRadius, tileRadius }, world: world.toBytes() };
  world.free();
  return built;
}

export function describeMap(map: MapSettings): string {
  const { name, description, visionRadius, tileRadius, eyeHeight } = map;
  const parts = [
    `${name} (${description})`,
    `vision ${visionRadius === Infinity ? "unlimited" : quantity(visionRadius)}`,
  ];
  if (tileRadius !== undefined) parts.push(`tile radius ${quantity(tileRadius)}`);
  if (eyeHeight) parts.push(`eye height ${eyeHeight.join(" to ")}`);
  return parts.join(", ");
}
