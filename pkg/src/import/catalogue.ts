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
  required: boolean;
}

/** Reads a level's objects from a table or JSON, gzipped or not, in the file's order. */
export function readCatalogue(file: Uint8Array | ArrayBuffer | string): CatalogueObject[] {
  return read_catalogue(fileBytes(file)) as CatalogueObject[];
}
