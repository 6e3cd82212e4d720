// Formatting, lints and types. `rust` or `web` as an argument checks that half alone.

import { buildPackage } from "./lib/build.js";
import { WASM_TARGET, prepareToolchain } from "./lib/prerequisites.js";
import { fail, run, runTool } from "./lib/shell.js";

function lintRust() {
  run("cargo", ["fmt", "--all", "--check"]);
  const native = ["--workspace", "--all-targets", "--features", "sim,import"];
  const wasm = ["--target", WASM_TARGET, "--all-features"];
  for (const scope of [native, wasm]) run("cargo", ["clippy", ...scope, "--", "-D", "warnings"]);
}

function lintWeb() {
  // Other projects take types from the package, whose build runs strict tsc on its own source.
  buildPackage();
  for (const project of ["www", "scripts", "examples/arena"]) {
    runTool("typescript/bin/tsc", ["-p", project]);
  }
  runTool("eslint/bin/eslint.js", [".", "--max-warnings", "0"]);
  runTool("prettier/bin/prettier.cjs", ["--check", "--log-level", "warn", "."]);
}

const [half] = process.argv.slice(2);
if (half && half !== "rust" && half !== "web") fail(`lint takes "rust" or "web", got "${half}"`);
prepareToolchain();
if (half !== "web") lintRust();
if (half !== "rust") lintWeb();
