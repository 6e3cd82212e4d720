// Compiles the named entry points into `entries` in Cargo's folder, for `lib/wasm.js`. Most steps
// keep only one core busy, so each wasm is finished while the next one compiles.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";

import { ENTRIES } from "./lib/entries.js";
import { WASM_TARGET } from "./lib/prerequisites.js";
import { fail, root } from "./lib/shell.js";
import { noteInputs } from "./lib/stamp.js";

// By default every function with one caller is inlined, and V8 runs the huge results slower.
const WASM_OPT = ["-Os", "--one-caller-inline-max-function-size", "12"];

const [targetFolder, ...names] = process.argv.slice(2);
const stopping = new AbortController();

/**
 * @param {string} command
 * @param {string[]} args
 */
async function run(command, args) {
  const child = spawn(command, args, { cwd: root, stdio: "inherit", signal: stopping.signal });
  const [status] = await once(child, "exit").catch((error) => [error.message]);
  if (status === 0) return;
  stopping.abort();
  fail(`${[command, ...args].join(" ")} failed (${status})`);
}

const glueCrate = ["--quiet", "--profile", "glue", "-p", "hexnap-glue"];
const glue = (/** @type {string[]} */ ...args) =>
  run("cargo", ["run", ...glueCrate, "--", ...args]);

/**
 * @param {string} name
 * @returns {Promise<() => Promise<void>>} The steps that are left.
 */
async function link(name) {
  console.error(`hexnap: building the ${name} wasm`);
  const { features, codegen, optimise } = ENTRIES[name];
  const folder = join(targetFolder, "entries", name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });

  await run("cargo", [
    ...`rustc --lib --crate-type cdylib --profile wasm --target ${WASM_TARGET}`.split(" "),
    ...["--no-default-features", "--features", features, "--"],
    // The glue finds unused data by the relocations.
    ...[...codegen, "link-arg=--emit-relocs"].map((option) => `-C${option}`),
  ]);
  const built = join(targetFolder, WASM_TARGET, "wasm", "hexnap");
  const file = join(folder, `${name}_bg.wasm`);
  copyFileSync(`${built}.wasm`, file);
  const stamp = noteInputs(`${built}.d`);

  return async () => {
    await glue("bind", file, name, folder);
    if (optimise) {
      const wasmOpt = join(root, "node_modules", "binaryen", "bin", "wasm-opt");
      await run(process.execPath, [wasmOpt, ...WASM_OPT, file, "-o", file]);
    }
    await glue("pack", file);
    stamp(name, folder);
  };
}

let finishing = run("cargo", ["build", ...glueCrate]);
for (const name of names) finishing = finishing.then(await link(name));
await finishing;
