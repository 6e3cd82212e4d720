import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";

import { WASM_TARGET } from "./prerequisites.js";
import { fail, output, root, run, runTool } from "./shell.js";

export const WASM_FOLDER = join(root, "pkg", "src", "wasm");

/**
 * One build of the crate for each entry point. wasm-opt takes minutes on the WebGL2 renderer,
 * which few visitors load, so that one goes without.
 * @type {Record<string, { features: string, optimise: boolean }>}
 */
export const ENTRIES = {
  core: { features: "wasm-core", optimise: true },
  sim: { features: "wasm,sim", optimise: false },
  import: { features: "wasm,import", optimise: false },
  webgpu: { features: "wasm,render", optimise: true },
  webgl: { features: "wasm,webgl", optimise: false },
};

const SETTINGS = ["Cargo.toml", "Cargo.lock", ".cargo/config.toml", "scripts/lib/wasm.js"];

/**
 * Builds one entry point's wasm and glue, unless nothing that went into it has changed. Cargo
 * cannot tell, because every feature set writes the same file.
 * @param {string} name
 */
export function buildWasm(name) {
  const { features, optimise } = ENTRIES[name] ?? fail(`no wasm entry is called ${name}`);
  const stampPath = join(WASM_FOLDER, `${name}.stamp`);
  if (existsSync(stampPath)) {
    const stamp = JSON.parse(readFileSync(stampPath, "utf8"));
    if (stamp.digest === digest(stamp.inputs)) return;
  }
  console.error(`hexnap: building the ${name} wasm`);
  rmSync(stampPath, { force: true });
  mkdirSync(WASM_FOLDER, { recursive: true });

  const cargo = `rustc --lib --crate-type cdylib --profile wasm --target ${WASM_TARGET}`;
  run("cargo", [...cargo.split(" "), "--no-default-features", "--features", features]);
  const built = join(targetFolder(), WASM_TARGET, "wasm", "hexnap");
  run("cargo", ["run", "--quiet", "-p", "hexnap-glue", "--", `${built}.wasm`, name, WASM_FOLDER]);
  if (optimise) {
    const file = join(WASM_FOLDER, `${name}_bg.wasm`);
    runTool("binaryen/bin/wasm-opt", ["-O2", file, "-o", file]);
  }
  const inputs = [...SETTINGS, ...sourcesListedIn(`${built}.d`)];
  writeFileSync(stampPath, JSON.stringify({ inputs, digest: digest(inputs) }));
}

/** @returns {string} */
export function targetFolder() {
  const metadata = output("cargo", ["metadata", "--no-deps", "--format-version", "1"]);
  return JSON.parse(metadata ?? fail("cargo metadata failed")).target_directory;
}

/** @param {string} path A makefile rule from Cargo: the target, then every source. */
function sourcesListedIn(path) {
  const words = readFileSync(path, "utf8")
    .trim()
    .split(/(?<!\\) /);
  const sources = words.slice(1).map((word) => word.replaceAll("\\ ", " "));
  return sources.map((source) => (isAbsolute(source) ? relative(root, source) : source));
}

/** @param {string[]} inputs */
function digest(inputs) {
  const hash = createHash("sha256");
  for (const input of inputs) {
    const path = join(root, input);
    hash.update(existsSync(path) ? readFileSync(path) : "missing");
  }
  return hash.digest("hex");
}
