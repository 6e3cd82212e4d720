import { chmodSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";

import { root, runTool } from "./shell.js";
import { ENTRIES, WASM_FOLDER, buildWasm } from "./wasm.js";

/**
 * Writes the npm package to `pkg/dist`.
 * @param {string[]} [entries] The wasm builds to bring up to date.
 */
export function buildPackage(entries = Object.keys(ENTRIES)) {
  for (const name of entries) buildWasm(name);
  const dist = join(root, "pkg", "dist");
  rmSync(dist, { recursive: true, force: true });
  runTool("typescript/bin/tsc", ["-p", "pkg"]);
  chmodSync(join(dist, "cli", "main.js"), 0o755);
  cpSync(WASM_FOLDER, join(dist, "wasm"), {
    recursive: true,
    filter: (path) => !/\.(stamp|d\.ts)$/.test(path),
  });
}

/** Writes the demo to `www/dist`. */
export function buildDemo() {
  runTool("vite/bin/vite.js", ["build", "www", "--logLevel", "warn"]);
}
