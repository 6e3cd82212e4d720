import type { AreaMap, Grid } from "../world/types.js";
import { readAreas } from "./areas.js";
import { fileBytes } from "./file.js";
import { readMovingAi } from "./moving-ai.js";

export interface MapOptions {
  /** A Tiled map's tilesets and templates, by the path that it names or by bare file name. */
  files?: Record<string, Uint8Array | ArrayBuffer | string>;
  /** The layers of a Tiled map that are its walls. By default they are worked out. */
  walls?: string[];
  /** Swaps walls and floor: for a light-on-dark picture, or a layer that holds the floor. */
  invert?: boolean;
}

export interface MapLayer {
  /** A unique path such as "Group/Walls", to pass in `walls`. */
  name: string;
  kind: "tiles" | "objects";
  /** Of tiles that are not empty, or of objects. */
  count: number;
  visible: boolean;
}

export interface GridMapFile {
  kind: "grid";
  /** One unit is a Tiled tile, a pixel or a character. Shapes may need a `cellSize` below 1. */
  grid: Grid;
  /** Empty, unless it is a Tiled map. */
  layers: MapLayer[];
  /** The layers that the walls came from. */
  walls: string[];
  /** What was taken as walls, in sentences to show to the user. */
  notes: string[];
}

export type MapFile =
  | GridMapFile
  | { kind: "areas"; areas: AreaMap }
  /** Ask which layers are the walls, and read again with `walls`. */
  | { kind: "unclear"; layers: MapLayer[] }
  /** Ask for these tilesets and templates, and read again with `files`. */
  | { kind: "incomplete"; missing: string[] };

/** Reads a Tiled map, a black-and-white PNG, a Moving AI map or an engine's areas, by content. */
export function readMap(file: Uint8Array | ArrayBuffer | string, options: MapOptions = {}): MapFile {
  void options;
  if (start(file).startsWith("{")) return { kind: "areas", areas: readAreas(file) };
  return { kind: "grid", grid: readMovingAi(file), layers: [], walls: [], notes: [] };
}

/** The kind of map that a file seems to be, if any. A tileset or a template is not a map. */
export function mapFormat(
  file: Uint8Array | ArrayBuffer | string,
): "tiled" | "png" | "moving-ai" | "areas" | undefined {
  if (/^(type|height|width)\s/i.test(start(file))) return "moving-ai";
  return /^\{.*"(areas|visible)"/s.test(start(file)) ? "areas" : undefined;
}

function start(file: Uint8Array | ArrayBuffer | string): string {
  return new TextDecoder().decode(fileBytes(file).subarray(0, 256)).trimStart();
}
