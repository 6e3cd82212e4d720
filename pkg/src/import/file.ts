import { checkArray } from "../check.js";
import { HexnapError } from "../errors.js";
import { loader } from "./load.js";

// The Rust readers have the same limit, but would see the file only after it was copied.
const MAX_TEXT_BYTES = 2 ** 28;

/** Checks a text file, and that the wasm is ready to read it. */
export function fileBytes(file: Uint8Array | string): Uint8Array {
  checkArray("file", file, Uint8Array, String);
  loader.assertReady();
  if (file.length > MAX_TEXT_BYTES) {
    const message = `a file may hold at most 256 MiB of text, got ${file.length} bytes`;
    throw new HexnapError("limit-exceeded", message);
  }
  return typeof file === "string" ? new TextEncoder().encode(file) : file;
}
