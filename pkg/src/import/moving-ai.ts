import { checkArray } from "../check.js";
import { read_moving_ai } from "../wasm/import.js";
import type { Grid } from "../world/types.js";
import { loader } from "./load.js";

/** Reads a Moving AI `.map`. `.`, `G` and `S` are free; `@`, `O`, `T` and `W` are blocked. */
export function readMovingAi(file: Uint8Array | string): Grid {
  checkArray("file", file, Uint8Array, String);
  loader.assertReady();
  const raw = read_moving_ai(typeof file === "string" ? new TextEncoder().encode(file) : file);
  try {
    return { width: raw.width, height: raw.height, blocked: raw.blocked };
  } finally {
    raw.free();
  }
}
