// The governor and the manager in real threads, and on real ports.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { MessageChannel, Worker } from "node:worker_threads";

import { serveGovernor, serveManager, WorkerGovernor, WorkerManager } from "hexnap/worker";

import { root } from "../../scripts/lib/shell.js";

const PATIENCE = { timeout: 60_000 };
const clock = { nowMs: 0 };

function gameWorker(t) {
  const worker = new Worker(new URL("../support/managed.worker.js", import.meta.url));
  t.after(() => worker.terminate());
  return worker;
}

function channel(t) {
  const ports = new MessageChannel();
  t.after(() => ports.port1.close());
  return ports;
}

async function until(isDone, frame = () => {}) {
  const startMs = performance.now();
  while (!isDone()) {
    assert.ok(performance.now() - startMs < PATIENCE.timeout, `never true: ${isDone}`);
    frame();
    await sleep(1);
  }
}

function slowFrame(governor) {
  const workMs = 40 * governor.quality;
  governor.frame((clock.nowMs += Math.max(workMs, 1000 / 60)), { workMs });
}

/** The paper's game: 130 fps at level 20, and 10 more for each level less. */
async function managedGame(port, options) {
  const game = { errors: [], changes: [] };
  game.manager = await WorkerManager.start({
    port,
    sensors: { fps: { read: () => 330 - 10 * game.lod, desired: [200, 220] } },
    effectors: {
      lod: { range: [0, 20], step: 1, write: (lod) => (game.lod = lod) },
      shadows: { range: [0, 1], write: (shadows) => (game.shadows = shadows) },
    },
    onError: (error) => game.errors.push(error),
    timeoutMs: 50_000,
    ...options,
  });
  game.tick = () => game.changes.push(...game.manager.tick((clock.nowMs += 16)));
  return game;
}

test("the package's Worker governs a thread with no wasm, and lets the process end", () => {
  const input = `
    import { WorkerGovernor } from "hexnap/worker";
    WebAssembly.instantiate = () => { throw new Error("the game's thread loaded wasm"); };
    const governor = await WorkerGovernor.start({ targetFps: 60, timeoutMs: 50000 });
    for (let nowMs = 0; governor.isAlive && governor.quality === 1; nowMs += 40) {
      governor.frame(nowMs, { workMs: 40 });
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
    console.log(governor.isAlive, governor.reason);`;
  const options = { cwd: root, input, ...PATIENCE };
  const output = execFileSync(process.execPath, ["--input-type=module"], options);
  assert.equal(String(output), "true overload\n");
});

for (const [death, kill, reason] of [
  ["is terminated", (worker) => worker.terminate(), /has ended/],
  ["throws", (worker) => worker.postMessage("throw"), /out of luck/],
  ["hangs", (worker) => worker.postMessage("hang"), /did not answer/],
]) {
  test(`when the Worker ${death}, the game keeps its settings`, PATIENCE, async (t) => {
    const port = gameWorker(t);
    const game = await managedGame(port);
    const errors = [];
    const timeoutMs = death === "hangs" ? 3000 : 50_000;
    const onError = (error) => errors.push(error);
    const governor = await WorkerGovernor.start({ targetFps: 60, port, timeoutMs, onError });
    await until(
      () => governor.quality < 1 && game.lod === 12,
      () => (slowFrame(governor), game.tick()),
    );

    kill(port);
    await until(
      () => errors.length > 0,
      () => slowFrame(governor),
    );
    const { quality } = governor;
    game.manager.setDesired("fps", [100, 140]);
    for (let frame = 0; frame < 500; frame++) {
      governor.frame((clock.nowMs += 90), { workMs: 90 });
      game.tick();
    }
    assert.deepEqual([governor.isAlive, governor.quality, game.lod], [false, quality, 12]);
    assert.ok(quality < 1);
    assert.deepEqual([errors.length, errors[0].code], [1, "worker-failed"]);
    assert.match(errors[0].message, reason);
    game.manager.free();
    assert.equal(port.listenerCount("message"), 0);
  });
}

test("a Worker's strategies move the game's effectors, and only once", PATIENCE, async (t) => {
  const game = await managedGame(gameWorker(t));
  assert.deepEqual([game.lod, game.shadows], [20, 1]);
  await until(() => game.shadows === 0, game.tick);
  assert.deepEqual(game.changes, [
    { effector: "lod", from: 20, to: 12, strategy: "pid" },
    { effector: "shadows", from: 1, to: 0, strategy: "shadows" },
  ]);

  game.manager.setDesired("fps", [150, 170]);
  await until(() => game.lod === 17, game.tick);
  game.manager.setValue("lod", (game.lod = 3));
  await until(() => game.lod !== 3, game.tick);
  assert.deepEqual(game.changes.findLast(({ effector }) => effector === "lod").from, 3);
  assert.deepEqual(game.errors, []);

  const { manager } = game;
  assert.throws(() => manager.tick(0), { code: "time-went-backwards" });
  assert.throws(() => manager.setValue("lod", 21), { code: "invalid-argument" });
  assert.throws(() => manager.setValue("nod", 1), { code: "unknown-id" });
  assert.throws(() => manager.setDesired("fps", [2, 1]), { code: "invalid-argument" });
  manager.free();
  assert.throws(game.tick, { code: "freed" });
});

test("a strategy or a write that fails is passed over", PATIENCE, async (t) => {
  const { port1, port2 } = channel(t);
  serveManager(port2, (manager) => {
    manager.addStrategy("bad", { type: "custom", plan: () => assert.fail("no plan") });
    manager.addStrategy("good", { type: "fixed-step", sensor: "fps", effector: "lod" });
  });
  const written = [];
  const write = (value) => assert.notEqual(written.push(value), 3);
  const game = await managedGame(port1, {
    intervalMs: 100,
    sensors: { fps: { read: () => 0, desired: [1, 2] } },
    effectors: { lod: { range: [0, 9], step: 1, initial: 3.2, write } },
  });
  const startMs = clock.nowMs;
  const finish = () => until(() => written.at(-1) === 0, game.tick);
  await assert.rejects(finish, { code: "callback-failed", message: /effector "lod"/ });
  await finish();
  assert.deepEqual(written, [3, 2, 1, 1, 0]);
  assert.ok(clock.nowMs - startMs > 300 && game.manager.isAlive);
  assert.match(game.errors[0].message, /strategy "bad" failed: no plan/);
  game.manager.free();
});

test("a set-up that fails is reported, and bad options are refused", PATIENCE, async (t) => {
  const { port1, port2 } = channel(t);
  serveManager(port2, (manager) => manager.setDesired("typo", [0, 1]));
  const game = await managedGame(port1);
  game.tick();
  assert.deepEqual([game.manager.isAlive, game.lod], [false, 20]);
  assert.match(game.errors[0].message, /no sensor "typo"/);

  for (const bad of [
    { port: undefined },
    { intervalMs: -1 },
    { historyLength: 0 },
    { sensors: { fps: { read: () => 1, desired: [NaN, 1] } } },
    { effectors: { lod: { range: [0, 1], initial: 2, write() {} } } },
  ]) {
    await assert.rejects(managedGame(port1, bad), { code: "invalid-argument" });
  }
  assert.throws(() => serveManager(port2), { code: "invalid-argument" });
  assert.throws(() => serveGovernor({}), { code: "invalid-argument" });
});

test("governors share a port, and hear that it is no longer served", PATIENCE, async (t) => {
  const { port1: port, port2 } = channel(t);
  const stop = serveGovernor(port2);
  const start = (targetFps) => WorkerGovernor.start({ targetFps, port, onError() {} });
  const [hasty, calm] = await Promise.all([start(60), start(10)]);
  await until(
    () => hasty.quality < 1,
    () => [hasty, calm].forEach(slowFrame),
  );
  assert.equal(calm.quality, 1);
  stop();
  await until(() => !hasty.isAlive && !calm.isAlive);
});
