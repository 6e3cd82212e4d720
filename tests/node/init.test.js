import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { World, init } from "hexnap";

import { refuses } from "../support/refuses.js";

test("init must come first, may be retried after a failure, and loads once", async () => {
  const grid = { width: 4, height: 4, blocked: new Uint8Array(16) };
  const build = () => World.fromGrid(grid, { visionRadius: 4 });
  refuses(build, "not-initialised", /await init\(\)/);
  await assert.rejects(init({ wasn: 1 }), { code: "invalid-argument" });
  await assert.rejects(init({ wasm: "no-such-file.wasm" }), { code: "load-failed" });
  await assert.rejects(init({ wasm: Uint8Array.of(1, 2, 3) }), { code: "load-failed" });

  const bytes = readFileSync(new URL("../../pkg/dist/wasm/core_bg.wasm", import.meta.url));
  await Promise.all([init({ wasm: new WebAssembly.Module(bytes) }), init()]);
  const world = build();
  await init();
  assert.ok(world.areaCount > 0);
});
