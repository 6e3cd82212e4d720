import { RawTrace } from "../wasm/import.js";
import { fileBytes } from "./file.js";

/** A recorded match. Arrays run tick after tick, with the players in the order of `names`. */
export interface Trace {
  tickMs: number;
  names: string[];
  /** x, y and z of each sample. */
  positions: Float32Array;
  /** Radians from +x toward +y. */
  heading?: Float32Array;
  /** The engine's own area; -1 if unknown. */
  area?: Int32Array;
  /** 1 on the first sample after a respawn or teleport. Left out if there is none. */
  jumped?: Uint8Array;
}

/**
 * Reads a CSV file, gzipped or not, with the columns `t_ms`, `id`, `x` and `y`, and perhaps `z`,
 * `heading`, `area` and `jump`. `docs/files.md` has the details.
 */
export function readTrace(file: Uint8Array | ArrayBuffer | string): Trace {
  const raw = new RawTrace(fileBytes(file));
  try {
    const [heading, area, jumped] = [raw.heading(), raw.area(), raw.jumped()];
    return {
      tickMs: raw.tick_ms(),
      names: raw.names(),
      positions: raw.positions(),
      ...(heading && { heading }),
      ...(area && { area }),
      ...(jumped && { jumped }),
    };
  } finally {
    raw.free();
  }
}
