import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

import { fail, output, root, run } from "./shell.js";

export const WASM_TARGET = "wasm32-unknown-unknown";

/** Checks Node and Rust, and installs the wasm target and npm packages where they are missing. */
export function prepareToolchain() {
  if (!isAtLeast(process.versions.node, 20, 19)) {
    fail(`Node 20.19 or later is needed, found ${process.versions.node}: see https://nodejs.org`);
  }
  const rust = output("rustc", ["--version"])?.split(" ")[1];
  if (!rust || !output("cargo", ["--version"])) {
    fail("Rust is needed: install it from https://rustup.rs");
  }
  if (!isAtLeast(rust, 1, 95)) {
    fail(`Rust 1.95 or later is needed, found ${rust}: run "rustup update"`);
  }

  if (!hasWasmTarget()) output("rustup", ["target", "add", WASM_TARGET]);
  if (!hasWasmTarget()) {
    fail(
      `Rust's wasm target is needed: run "rustup target add ${WASM_TARGET}", or install conda-forge's rust-std-${WASM_TARGET}`,
    );
  }
  if (!packagesAreInstalled()) {
    run("npm", ["ci", "--ignore-scripts", "--include=dev"], { toStderr: true });
  }
}

/** @returns {string | undefined} `$HEXNAP_CHROMIUM`, or the first browser found. */
export function locateChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = process.env.HEXNAP_CHROMIUM
    ? [process.env.HEXNAP_CHROMIUM]
    : [
        ...names.flatMap((name) => folders.map((folder) => join(folder, name))),
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
      ];
  return candidates.find((path) => existsSync(path));
}

/** @returns {string} The browser for tests. */
export function findChromium() {
  return (
    locateChromium() ??
    fail(
      'the browser tests need Chromium: install it ("apt-get install chromium") or set HEXNAP_CHROMIUM to its path',
    )
  );
}

/**
 * @param {string} version
 * @param {number} major
 * @param {number} minor
 */
function isAtLeast(version, major, minor) {
  const [foundMajor, foundMinor] = version.split(".").map(Number);
  return foundMajor > major || (foundMajor === major && foundMinor >= minor);
}

function hasWasmTarget() {
  const folder = output("rustc", ["--print", "target-libdir", "--target", WASM_TARGET]);
  return folder !== undefined && existsSync(folder);
}

function packagesAreInstalled() {
  /** @param {string[]} path */
  const read = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));
  const locked = read("package-lock.json").packages;
  const { dependencies, devDependencies } = read("package.json");
  return Object.keys({ ...dependencies, ...devDependencies }).every(
    (name) =>
      existsSync(join(root, "node_modules", name, "package.json")) &&
      read("node_modules", name, "package.json").version === locked[`node_modules/${name}`].version,
  );
}
