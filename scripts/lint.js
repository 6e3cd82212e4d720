// Formatting, lints and types, for Rust and TypeScript.

import { buildPackage } from "./lib/build.js";
import { WASM_TARGET, prepareToolchain } from "./lib/prerequisites.js";
import { run, runTool } from "./lib/shell.js";

prepareToolchain();
run("cargo", ["fmt", "--all", "--check"]);
const denyWarnings = ["--", "-D", "warnings"];
run("cargo", [
  "clippy",
  "--workspace",
  "--all-targets",
  "--features",
  "sim,import",
  ...denyWarnings,
]);
run("cargo", ["clippy", "--target", WASM_TARGET, "--all-features", ...denyWarnings]);

// The demo's types come from the package, whose build runs strict tsc on its own source.
buildPackage();
for (const project of ["www", "scripts"]) runTool("typescript/bin/tsc", ["-p", project]);
runTool("eslint/bin/eslint.js", [".", "--max-warnings", "0"]);
runTool("prettier/bin/prettier.cjs", ["--check", "--log-level", "warn", "."]);
