import { read_areas } from "../wasm/import.js";
import type { AreaMap, Box, Vec3 } from "../world/types.js";
import { fileBytes } from "./file.js";

type Arrays = [Float32Array, Uint8Array, Float32Array, Float32Array];

/** Reads a `<map>.areas.json` file, gzipped or not, for `World.fromAreas`. */
export function readAreas(file: Uint8Array | ArrayBuffer | string): AreaMap {
  const [areas, visible, spawns, teleports] = read_areas(fileBytes(file)) as Arrays;
  return {
    areas: records(areas, 6, box),
    visible,
    spawns: records(spawns, 3, point),
    teleports: records(teleports, 9, (all, at) => ({ from: box(all, at), to: point(all, at + 6) })),
  };
}

function records<T>(
  all: Float32Array,
  size: number,
  read: (all: Float32Array, at: number) => T,
): T[] {
  return Array.from({ length: all.length / size }, (_, index) => read(all, index * size));
}

function point(all: Float32Array, at: number): Vec3 {
  return [all[at], all[at + 1], all[at + 2]];
}

function box(all: Float32Array, at: number): Box {
  return { min: point(all, at), max: point(all, at + 3) };
}
