import { cpSync } from "node:fs";
import { join } from "node:path";

import { ENTRIES } from "./entries.js";
import { fail, output, root, run } from "./shell.js";
import { isCurrent } from "./stamp.js";

export const WASM_FOLDER = join(root, "pkg", "src", "wasm");

/**
 * Brings entry points' wasm and glue up to date. The last builds are kept in Cargo's folder, so
 * checkouts that share that folder, as a git install can, do not link the same sources again.
 * @param {string[]} [names]
 */
export function buildWasm(names = Object.keys(ENTRIES)) {
  for (const name of names) {
    if (!Object.hasOwn(ENTRIES, name)) fail(`no wasm entry is called ${name}`);
  }
  const stale = names.filter((name) => !isCurrent(name, WASM_FOLDER));
  if (stale.length === 0) return;
  const kept = join(targetFolder(), "entries");
  const unbuilt = stale.filter((name) => !isCurrent(name, join(kept, name)));
  if (unbuilt.length > 0) {
    const script = join(root, "scripts", "compile.js");
    run(process.execPath, [script, targetFolder(), ...unbuilt], { toStderr: true });
  }
  for (const name of stale) cpSync(join(kept, name), WASM_FOLDER, { recursive: true });
}

/** @returns {string} */
export function targetFolder() {
  const metadata = output("cargo", ["metadata", "--no-deps", "--format-version", "1"]);
  return JSON.parse(metadata ?? fail("cargo metadata failed")).target_directory;
}
