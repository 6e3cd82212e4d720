// Checks the walls and doors of a map, and copies them into the wasm.

import { checkArray, checkData } from "../../runtime/check.js";
import { bindingsFor } from "../../runtime/wasm.js";
import type { RawParts } from "../../wasm/core.js";
import type { Level, Triangles, Walls } from "./types.js";

interface Part {
  name: string;
  coordinates: Float32Array;
  indices?: Uint32Array | Uint16Array;
}

function doorParts<Door extends { name: string }>(
  doors: Door[] = [],
  part: (prefix: string, door: Door) => Omit<Part, "name">,
): Part[] {
  return Array.from(doors, (door, index) => {
    checkData(`doors[${index}]`, door, { name: "string" });
    return { name: door.name, ...part(`doors[${index}].`, door) };
  });
}

function trianglePart(prefix: string, { positions, indices }: Triangles): Omit<Part, "name"> {
  checkArray(`${prefix}positions`, positions, Float32Array);
  if (indices !== undefined) checkArray(`${prefix}indices`, indices, Uint32Array, Uint16Array);
  return { coordinates: positions, indices };
}

function segmentPart(prefix: string, { segments }: { segments: Float32Array }): Omit<Part, "name"> {
  return { coordinates: checkArray(`${prefix}segments`, segments, Float32Array) };
}

/** The walls, and then each door. */
export function levelParts(level: Level): Part[] {
  checkData("level", level, { positions: "any", doors: "array?" });
  const parts = [
    { name: "the level", ...trianglePart("", level) },
    ...doorParts(level.doors, trianglePart),
  ];
  const total = (count: (part: Part) => number): number =>
    parts.reduce((sum, part) => sum + count(part), 0);
  bindingsFor().RawParts.check_size(
    total((part) => part.coordinates.length),
    total((part) => part.indices?.length ?? 0),
  );
  return parts;
}

/** The walls, and then each door. */
export function wallParts(walls: Walls): Part[] {
  checkData("walls", walls, {
    width: "number",
    height: "number",
    segments: "any",
    doors: "array?",
  });
  return [{ name: "segments", ...segmentPart("", walls) }, ...doorParts(walls.doors, segmentPart)];
}

/** The wasm call that takes the result frees it. */
export function copyParts(parts: Part[]): RawParts {
  const raw = new (bindingsFor().RawParts)();
  // The glue copies with `set`, which widens 16-bit indices.
  for (const part of parts) {
    raw.add(part.name, part.coordinates, part.indices as Uint32Array | undefined);
  }
  return raw;
}
