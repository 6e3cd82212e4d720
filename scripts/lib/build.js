import { chmodSync, cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";

import { pruneDeclarations, writeCommonJs } from "./entry-points.js";
import { root, run, runTool } from "./shell.js";
import { WASM_FOLDER, buildWasm } from "./wasm.js";

/**
 * Writes the npm package to `pkg/dist`.
 * @param {string[]} [entries] The wasm builds to bring up to date; all by default.
 */
export function buildPackage(entries) {
  buildWasm(entries);
  const dist = join(root, "pkg", "dist");
  rmSync(dist, { recursive: true, force: true });
  runTool("typescript/bin/tsc", ["-p", "pkg"]);
  chmodSync(join(dist, "cli", "main.js"), 0o755);
  cpSync(WASM_FOLDER, join(dist, "wasm"), {
    recursive: true,
    filter: (path) => !/\.(stamp|d\.ts)$/.test(path),
  });
  pruneDeclarations(dist);
  writeCommonJs();
  runTool("rolldown/bin/cli.mjs", ["-c", "pkg/global.config.js", "--logLevel", "warn"]);
  rmSync(join(dist, "global.js"));
  runTool("rolldown/bin/cli.mjs", ["-c", "pkg/d3.config.js", "--logLevel", "warn"]);
  linkExample();
}

/** Installs this checkout in the example, which has a `package.json` of its own. */
function linkExample() {
  const link = join(root, "examples", "arena", "node_modules", "hexnap");
  mkdirSync(dirname(link), { recursive: true });
  if (!existsSync(link)) symlinkSync(join("..", "..", ".."), link, "junction");
}

/** Writes the demo to `www/dist`, with the models that it streams and their manifest. */
export function buildDemo() {
  runTool("vite/bin/vite.js", ["build", "www", "--logLevel", "warn"]);
  const models = join(root, "www", "dist", "models");
  run(process.execPath, [join(root, "scripts", "demo", "write-models.js"), models]);
  const manifest = ["manifest", models, "-o", join(models, "manifest.json")];
  run(process.execPath, [join(root, "pkg", "dist", "cli", "main.js"), ...manifest]);
}
