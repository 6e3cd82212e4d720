import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { Scheduler, World, init, knapsack } from "hexnap";

import { ENTRIES } from "../../scripts/lib/entries.js";

await init();

const wasmOf = (name) =>
  readFileSync(new URL(`../../pkg/dist/wasm/${name}_bg.wasm`, import.meta.url));

// Compilers differ by a percent or two. A float put in a message without `Shown` adds 8 kB.
const MOST_CORE_BYTES = 160_000;

test("the core wasm stays small", () => {
  const bytes = gzipSync(wasmOf("core"), { level: 9 }).length;
  assert.ok(bytes <= MOST_CORE_BYTES, `${bytes} bytes gzipped`);
});

test("no wasm of ours holds a path of the machine that built it", () => {
  // wgpu's own log lines name their files.
  for (const name of Object.keys(ENTRIES).filter((name) => name !== "webgl")) {
    assert.equal(/\S*\w\.rs\0/.exec(wasmOf(name).toString("latin1"))?.[0], undefined, name);
  }
});

test("a message shows a number as JavaScript does", () => {
  for (const capacity of [-0.1, -1e-9, -1e300, -Infinity]) {
    const solve = () => knapsack({ values: [], sizes: [], capacity });
    assert.throws(solve, { message: `capacity must be 0 or more, got ${capacity}` });
  }
});

test("a misspelt policy or rule is refused with the choices", () => {
  const grid = { width: 4, height: 4, blocked: new Uint8Array(16) };
  const world = World.fromGrid(grid, { visionRadius: 2 });
  for (const [options, message] of [
    [{ policy: "fps" }, /^policy .*guaranteed, balanced, paper-fps, paper-mmorpg, got "fps"/],
    [{ paper: { macro: "ring" } }, /^macro .*single-ring, dual-ring, got "ring"/],
    [{ paper: { micro: "sight" } }, /^micro .*visibility, orientation, got "sight"/],
  ]) {
    const make = () => new Scheduler(world, { maxSpeed: 1, ...options });
    assert.throws(make, { code: "invalid-argument", message });
  }
});
