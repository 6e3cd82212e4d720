import { checkOptions, describe, invalid } from "../runtime/check.js";
import { HexnapError } from "../runtime/errors.js";
import { read_catalogue } from "../wasm/import.js";
import { fileBytes } from "./file.js";

/** One placed object. It has an `asset`, or else both `bytes` and a `kind`. */
export interface CatalogueObject {
  id: number;
  /** A path with forward slashes. */
  asset?: string;
  bytes?: number;
  kind?: string;
  x: number;
  y: number;
  z?: number;
  scale?: number;
  /** The turn about the up axis, in radians. */
  rotation?: number;
  required: boolean;
}

/**
 * Reads a level's objects from a table or JSON, gzipped or not, in the file's order. `up` names the
 * column that holds the height, which by default is z.
 */
export function readCatalogue(
  file: Uint8Array | ArrayBuffer | string,
  options: { up?: "y" | "z" } = {},
): CatalogueObject[] {
  checkOptions("readCatalogue", options, { up: "string?" });
  const { up = "z" } = options;
  if (up !== "y" && up !== "z") {
    throw invalid(`readCatalogue: up must be "y" or "z", got ${describe(up)}`);
  }
  const objects = read_catalogue(fileBytes(file)) as CatalogueObject[];
  const varies = (axis: "y" | "z"): boolean => objects.some((it) => it[axis] !== objects[0][axis]);
  // An export from an engine whose y is up would put the level on one line.
  if (up === "z" && varies("z") && !varies("y")) {
    const fix = 'if y is up, swap their names or set the option up to "y"; otherwise remove z';
    throw new HexnapError("bad-data", `y is the same for every object, and z is not; ${fix}`);
  }
  return objects;
}
