import { loader } from "./load.js";
import type { InitOptions } from "./loader.js";

/** Loads the wasm once. Needs no argument in Node, a browser, a worker or a bundler. */
export function init(options?: InitOptions): Promise<void> {
  return loader.load(options);
}

export { HexnapError } from "./errors.js";
export type { InitOptions };
export * from "./govern/index.js";
export * from "./mesh/index.js";
export * from "./radio/index.js";
export * from "./stream/index.js";
export * from "./world/index.js";
