import { basename } from "node:path";

import type { Trace } from "../../import/index.js";
import { type AreaMap, type Grid, World } from "../../index.js";
import { generateDungeon } from "../../sim/index.js";
import { readInput } from "../files.js";
import { refuseFlags } from "../flags.js";
import { withProgress } from "../progress.js";
import { counted, quantity } from "../report/format.js";
import { EDITOR_FLAGS, readMapFile } from "./map-file.js";
import type { Options } from "./usage.js";

const BAKED_MAGIC = "HXNW";
const DUNGEON_SIDE = 128;
const FIELD_SIDE = 256;
const FILE_FLAGS = [...EDITOR_FLAGS, "invert"] as const;

export interface MapSettings {
  name: string;
  /** The map's kind and size, in words. */
  description: string;
  visionRadius: number;
  tileRadius?: number;
  eyeHeight?: [number, number];
  /** The length of a tile, if the map is measured in pixels. Default lengths grow by it. */
  tileLength?: number;
  /** What was taken as walls, where the file leaves room for doubt. */
  notes?: string[];
}

export interface BuiltMap {
  settings: MapSettings;
  world: Uint8Array;
}

export function dungeonMap(seed: number, options: Options): BuiltMap {
  refuseFlags(options, [...FILE_FLAGS], "without a map");
  const grid = generateDungeon({ width: DUNGEON_SIDE, height: DUNGEON_SIDE, seed });
  return gridMap("generated dungeon", grid, options);
}

export function openMap(options: Options): BuiltMap {
  const blocked = new Uint8Array(FIELD_SIDE * FIELD_SIDE);
  return gridMap("open field", { width: FIELD_SIDE, height: FIELD_SIDE, blocked }, options);
}

/** Reads a map by its contents, so the file may have any name. */
export function readMap(path: string, options: Options, trace?: Trace): BuiltMap {
  const source = readInput("map", path, (bytes) =>
    bytes.toString("latin1", 0, BAKED_MAGIC.length) === BAKED_MAGIC
      ? World.fromBytes(bytes)
      : readMapFile(path, bytes, options, trace),
  );
  const name = basename(path);
  if (source instanceof World) {
    refuseFlags(
      options,
      ["vision", "tile-radius", "eye-height", ...FILE_FLAGS],
      "to a world that is already baked",
    );
    if (source.tileRadius !== undefined) {
      refuseFlags(options, ["solid-walls"], "to a world of tiles");
    }
    return finish(source, { name, description: `baked, ${counted(source.areaCount, "area")}` });
  }
  if ("areas" in source) return areaMap(name, source.areas, options);
  const { grid, origin, notes } = source.map;
  const built = gridMap(name, grid, options, { origin, tileLength: source.tileLength });
  if (notes.length > 0) built.settings.notes = notes;
  return built;
}

function gridMap(
  name: string,
  grid: Grid,
  options: Options,
  { origin, tileLength }: { origin?: [number, number]; tileLength?: number } = {},
): BuiltMap {
  refuseFlags(options, ["eye-height"], "to a grid, which is flat");
  refuseFlags(options, ["solid-walls"], "to a grid, whose walls only stop sight");
  const unit = tileLength ?? 1;
  const { vision: visionRadius = 30 * unit, "tile-radius": tileRadius = unit } = options;
  const world = withProgress("Building the map", (onProgress) =>
    World.fromGrid(grid, { origin, visionRadius, tileRadius, onProgress }),
  );
  const { width, height, cellSize = 1 } = grid;
  const inUnits = cellSize === 1 ? "" : `, ${quantity(1 / cellSize)} to a unit`;
  const scale = tileLength ? ` of ${counted(cellSize, "pixel")}` : inUnits;
  const description = `${quantity(width)} x ${quantity(height)} cells${scale}`;
  return finish(world, { name, description, tileLength });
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
  const { name, description, visionRadius, tileRadius, eyeHeight, notes = [] } = map;
  const parts = [
    `${name} (${description})`,
    `vision ${visionRadius === Infinity ? "unlimited" : quantity(visionRadius)}`,
  ];
  if (tileRadius !== undefined) parts.push(`tile radius ${quantity(tileRadius)}`);
  if (eyeHeight) parts.push(`eye height ${eyeHeight.join(" to ")}`);
  return [parts.join(", "), notes.join(" ")].filter(Boolean).join(". ");
}
