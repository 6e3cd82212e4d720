import { simWasm } from "../runtime/sim-wasm.js";
import type { InitOptions } from "../runtime/wasm.js";

/** Loads this entry point's own wasm once. */
export function init(options?: InitOptions): Promise<void> {
  return simWasm.init(options);
}

export { HexnapError } from "../runtime/errors.js";
export type { InitOptions };
export * from "./building.js";
export * from "./device.js";
export * from "./dungeon.js";
export * from "./experiments.js";
export * from "./fit-trace.js";
export * from "./floors.js";
export * from "./match.js";
export * from "./scenery.js";
export * from "./shapes.js";
export * from "./simulate.js";
