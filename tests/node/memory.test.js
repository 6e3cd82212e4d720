// What becomes of memory: as the wasm's grows, when `free` is forgotten, and in a long game.

import { collectGarbage, liveObjects, memories } from "../support/wasm-watch.js";

import assert from "node:assert/strict";
import { test } from "node:test";

import * as hexnap from "hexnap";
import * as readers from "hexnap/import";
import { AssetLoader } from "hexnap/loader";
import * as simulator from "hexnap/sim";
import { SceneLod } from "hexnap/three";
import { serveGovernor, serveManager, WorkerGovernor, WorkerManager } from "hexnap/worker";

import { laggedChannel } from "../support/lagged-port.js";
import { LongGame } from "../support/long-game.js";
import { loader, three } from "../support/misuse/assets.js";
import { core } from "../support/misuse/core.js";
import { govern } from "../support/misuse/govern.js";
import { GRID } from "../support/misuse/samples.js";
import { shown, useWell } from "../support/misuse/sweep.js";
import { importers, sim } from "../support/misuse/tools.js";

const exported = { ...hexnap, ...readers, ...simulator, AssetLoader, SceneLod };
const subjects = {
  ...core,
  ...govern,
  ...importers,
  ...sim,
  AssetLoader: loader.AssetLoader,
  SceneLod: three.SceneLod,
};
const use = (name) => useWell({ of: exported[name], ...subjects[name] });
const wasmBytes = () => memories.map(({ buffer }) => buffer.byteLength);

/** Collects until every wasm object that `make` left is reclaimed. Returns how many it left. */
async function reclaimAfter(make) {
  const older = new Set(liveObjects);
  await make();
  const left = () => [...liveObjects].filter((entry) => !older.has(entry));
  const count = left().length;
  for (let rounds = 0; left().length > 0; rounds++) {
    assert.ok(rounds < 200, `never reclaimed: ${left().map(({ name }) => name)}`);
    collectGarbage();
    await new Promise((resolve) => setTimeout(resolve));
  }
  return count;
}

test("an hour of play grows neither the wasm's memory nor the heap", (t) => {
  const game = new LongGame();
  const heapBytes = () => {
    collectGarbage();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  };
  // Another thread frees buffers after a collection, and the next collection waits for it.
  const measure = () => ({
    wasm: wasmBytes(),
    heapBytes: Math.min(...Array.from({ length: 5 }, heapBytes)),
  });
  game.play(15 * 60_000);
  const [before, older] = [measure(), new Set(liveObjects)];
  game.play(60 * 60_000);
  const after = measure();
  t.diagnostic(`${JSON.stringify(game.counts)}, heap ${after.heapBytes - before.heapBytes} bytes`);
  for (const [name, count] of Object.entries(game.counts)) assert.ok(count > 100, name);
  assert.deepEqual(after.wasm, before.wasm);
  // Compiled code is on the heap too. A leak of 60 bytes a tick would be more than this.
  assert.ok(after.heapBytes - before.heapBytes < 1_000_000);
  const newer = [...liveObjects].filter((entry) => !older.has(entry));
  assert.equal(newer.length, 2, "only the latest level's planner and mesh are left");
});

test("everything that is dropped without free() is reclaimed", async () => {
  const names = Object.keys(subjects);
  const count = await reclaimAfter(async () => {
    for (const name of names) await use(name);
  });
  assert.ok(count > 0);
});

test("a Worker frees its side of an object that the game dropped", async () => {
  const { game: port, worker } = laggedChannel();
  const stops = [serveGovernor(worker), serveManager(worker, () => {})];
  const count = await reclaimAfter(async () => {
    await WorkerGovernor.start({ targetFps: 60, port });
    await WorkerManager.start({ sensors: {}, effectors: {}, port });
  });
  assert.ok(count > 0);
  for (const stop of stops) stop();
});

test("what is reclaimed is used again", async () => {
  const wide = { ...GRID, width: 400, height: 400, blocked: new Uint8Array(400 * 400) };
  const world = hexnap.World.fromGrid(wide, { visionRadius: 12, tileRadius: 4 });
  const bytes = world.toBytes();
  const drop = () => void new hexnap.Scheduler(hexnap.World.fromBytes(bytes), { maxSpeed: 6 });
  const dropMany = () => reclaimAfter(() => Array.from({ length: 10 }, drop));
  for (let round = 0; round < 2; round++) await dropMany();
  const before = wasmBytes();
  // Enough to fill the whole memory, were it not used again.
  for (let left = Math.max(...before); left > 0; left -= 10 * bytes.length) await dropMany();
  assert.deepEqual(wasmBytes(), before);
  world.free();
});

test("arrays that were handed out stay as they are when the wasm's memory grows", async () => {
  assert.ok(memories.length >= 3);
  for (const name of Object.keys(subjects)) {
    const results = await use(name);
    const before = shown(results);
    for (const memory of memories) memory.grow(1);
    assert.equal(shown(results), before, name);
  }
});
