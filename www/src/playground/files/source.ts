// A map with the files that it names: how it is read, and how a scenario keeps it.

import { type GridMapFile, type MapFile, type MapOptions, readMap } from "hexnap/import";

import type { Given } from "../../shared/files.js";
import type { MapFiles } from "../scenario/scenario.js";
import { closed, count, marginOf } from "./margin.js";
import { findFile } from "./paths.js";

/** A map, the files among which its tilesets may be, and what the viewer said of its walls. */
export interface MapSource extends Pick<MapOptions, "walls" | "invert" | "ignoreMissing"> {
  map: Given;
  others: Given[];
  opensMargin?: boolean;
}

export interface ReadGrid extends GridMapFile {
  /** The size of the margin round the level, whether it is open or closed. */
  marginCells: number;
  mapFiles: MapFiles;
}

export type ReadMap = ReadGrid | Exclude<MapFile, GridMapFile>;

export const bytesOf = async (file: File): Promise<Uint8Array<ArrayBuffer>> =>
  new Uint8Array(await file.arrayBuffer());

export const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/**
 * Reads a map again for as long as it names new files that came with it: a template may name a
 * tileset. `hexnap/import` must be ready.
 */
export async function readSource(source: MapSource): Promise<ReadMap> {
  const { map, others, walls, invert } = source;
  const [bytes, files] = [await bytesOf(map.file), new Map<string, Uint8Array>()];
  const used = new Set([map]);
  const read = (ignoreMissing?: boolean): MapFile =>
    readMap(bytes, { files: Object.fromEntries(files), walls, invert, ignoreMissing });
  let result = read();
  while (result.kind === "incomplete") {
    const known = files.size;
    for (const path of result.missing) {
      const found = findFile(others, path, map);
      if (!found) continue;
      files.set(path, await bytesOf(found.file));
      used.add(found);
    }
    if (files.size === known) break;
    result = read();
  }
  if (result.kind === "incomplete" && source.ignoreMissing) result = read(true);
  if (result.kind !== "grid") return result;
  const mapFiles = await keep([...used], source, result);
  return { ...withMargin(result, source), mapFiles };
}

/** The source that a scenario has kept. What was missing then is missing now. */
export function sourceOf({ files, walls, invert, opensMargin }: MapFiles): MapSource {
  const [map, ...others] = files.map(({ path, bytes }) => ({
    path,
    file: new File([bytes.slice()], path.slice(path.lastIndexOf("/") + 1)),
  }));
  return { map, others, walls, invert, opensMargin, ignoreMissing: true };
}

async function keep(
  used: Given[],
  { walls, invert, opensMargin }: MapSource,
  { tilePixels }: GridMapFile,
): Promise<MapFiles> {
  const files = used.map(async ({ path, file }) => ({ path, bytes: await gzipped(file) }));
  return {
    files: await Promise.all(files),
    walls,
    invert,
    opensMargin,
    tilePixels: tilePixels && { x: tilePixels[0], y: tilePixels[1] },
  };
}

/** A scenario is saved after every edit, so its files are made small once. */
async function gzipped(file: File): Promise<Uint8Array> {
  const bytes = await bytesOf(file);
  if (isGzip(bytes)) return bytes;
  const packed = file.stream().pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(packed).arrayBuffer());
}

function withMargin(map: GridMapFile, { opensMargin }: MapSource): Omit<ReadGrid, "mapFiles"> {
  const { grid, origin, spawns, notes } = map;
  const { cellSize = 1 } = grid;
  const margin = marginOf(
    grid,
    spawns.map(([x, y]) => ({ x: (x - origin[0]) / cellSize, y: (y - origin[1]) / cellSize })),
  );
  const marginCells = margin ? count(margin) : 0;
  if (!margin || opensMargin) return { ...map, marginCells };
  const note = "Bots keep out of the margin round the level; “Change walls…” lets them in.";
  return { ...map, marginCells, grid: closed(grid, margin), notes: [...notes, note] };
}
