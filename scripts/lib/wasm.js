import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
 * Brings one entry point's wasm and glue up to date. The last build is kept in Cargo's folder, so
 * checkouts that share that folder, as a git install can, do not link the same sources again.
 * @param {string} name
 */
export function buildWasm(name) {
  if (!Object.hasOwn(ENTRIES, name)) fail(`no wasm entry is called ${name}`);
  if (isCurrent(name, WASM_FOLDER)) return;
  const kept = join(targetFolder(), "entries", name);
  if (!isCurrent(name, kept)) compile(name, kept);
  cpSync(kept, WASM_FOLDER, { recursive: true });
}

/**
 * Whether nothing that went into a build has changed. Cargo cannot tell, because every feature set
 * writes the same file.
 * @param {string} name
 * @param {string} folder
 */
function isCurrent(name, folder) {
  const path = join(folder, `${name}.stamp`);
  if (!existsSync(path)) return false;
  const stamp = JSON.parse(readFileSync(path, "utf8"));
  return stamp.digest === digest(stamp.inputs);
}

/**
 * @param {string} name
 * @param {string} folder
 */
function compile(name, folder) {
  console.error(`hexnap: building the ${name} wasm`);
  const { features, optimise } = ENTRIES[name];
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });

  const cargo = `rustc --lib --crate-type cdylib --profile wasm --target ${WASM_TARGET}`;
  run("cargo", [...cargo.split(" "), "--no-default-features", "--features", features]);
  const built = join(targetFolder(), WASM_TARGET, "wasm", "hexnap");
  run("cargo", ["run", "--quiet", "-p", "hexnap-glue", "--", `${built}.wasm`, name, folder]);
  if (optimise) {
    const file = join(folder, `${name}_bg.wasm`);
    // By default every function with one caller is inlined, and V8 runs the huge results slower.
    const inlining = ["--one-caller-inline-max-function-size", "40"];
    runTool("binaryen/bin/wasm-opt", ["-O2", ...inlining, file, "-o", file]);
  }
  const inputs = [...SETTINGS, ...sourcesListedIn(`${built}.d`)];
  writeFileSync(join(folder, `${name}.stamp`), JSON.stringify({ inputs, digest: digest(inputs) }));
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
