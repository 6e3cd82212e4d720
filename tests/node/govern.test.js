import assert from "node:assert/strict";
import { test } from "node:test";

import { followPowerHints, Governor, init, Manager } from "hexnap";
import { Device, init as initSim } from "hexnap/sim";

import { refuses } from "../support/refuses.js";

await Promise.all([init(), initSim()]);

/** The level and frame rate of each second on the paper's machine, from the full model on. */
function paperRun(strategy) {
  const device = new Device({ fixedMs: 2.08, detailMs: 6.18, exponent: 1.5, refreshHz: Infinity });
  const run = { levels: [], rates: [] };
  let level;
  const manager = new Manager();
  manager.addSensor("fps", { read: () => run.rates.at(-1), desired: [200, 220] });
  manager.addEffector("lod", { range: [0, 20], step: 1, write: (value) => (level = value) });
  manager.addStrategy("controller", { sensor: "fps", effector: "lod", ...strategy });
  for (let second = 0; second < 12; second++) {
    let totalMs = 0;
    for (let frame = 0; frame < 100; frame++) totalMs += device.frame(level / 20).intervalMs;
    run.levels.push(level);
    run.rates.push(100_000 / totalMs);
    manager.tick(1000 * second);
  }
  return run;
}

const inBand = (rate) => rate >= 200 && rate <= 220;

test("the paper's fixed-step controller takes slow steady steps", () => {
  const { levels, rates } = paperRun({ type: "fixed-step" });
  assert.deepEqual(levels, [20, 19, 18, 17, 16, 15, 14, 13, 12, 12, 12, 12]);
  assert.equal(rates.findIndex(inBand), 8);
});

test("a gain of 0.1 settles in one step", () => {
  const { levels, rates } = paperRun({ type: "pid", kp: 0.1 });
  assert.equal(new Set(levels.slice(1)).size, 1);
  assert.ok(!inBand(rates[0]) && rates.slice(1).every(inBand), `${rates}`);
});

test("a gain of 0.3 swings between the extremes", () => {
  const { levels } = paperRun({ type: "pid", kp: 0.3 });
  assert.deepEqual(levels, Array(6).fill([20, 0]).flat());
});

/** Draws frames for a time, and returns the share that were late. */
function play(governor, device, seconds, { workKnown = false } = {}) {
  let [frames, late] = [0, 0];
  for (let elapsedMs = 0; elapsedMs < 1000 * seconds; frames++) {
    const { nowMs, intervalMs, workMs } = device.frame(governor.quality);
    governor.frame(nowMs, workKnown ? { workMs } : undefined);
    elapsedMs += intervalMs;
    late += intervalMs > 17.5;
  }
  return late / frames;
}

test("the governor meets a load, and gives quality back when it lifts", () => {
  for (const workKnown of [true, false]) {
    const [governor, device] = [new Governor({ targetFps: 60 }), new Device({ detailMs: 40 })];
    assert.deepEqual([governor.quality, governor.reason], [1, "start"]);
    play(governor, device, workKnown ? 1.5 : 5, { workKnown });
    assert.ok(play(governor, device, 10, { workKnown }) < 0.01);
    assert.ok(governor.quality > 0.8 * device.bestQuality(1000 / 60));
    device.set({ load: 0.1 });
    play(governor, device, 15, { workKnown });
    assert.deepEqual([governor.quality, governor.reason], [1, workKnown ? "headroom" : "probe"]);
  }
});

test("a cap is reported while it lasts", () => {
  const [governor, device] = [new Governor({ targetFps: 60 }), new Device({ capFps: 30 })];
  play(governor, device, 3);
  assert.deepEqual([governor.quality, governor.reason, governor.capFps], [1, "capped", 30]);
  device.set({ capFps: Infinity });
  play(governor, device, 1);
  assert.deepEqual([governor.quality, governor.capFps], [1, undefined]);
});

test("of two knobs, only the one that buys time stays lowered", () => {
  const [governor, device, game] = [new Governor({ targetFps: 60 }), new Device(), {}];
  governor.addKnob("triangles", { range: [2000, 70_000], write: (n) => (game.triangles = n) });
  governor.addKnob("pixelRatio", { range: [0.5, 2], step: 0.25, write: (r) => (game.ratio = r) });
  assert.deepEqual(game, { triangles: 70_000, ratio: 2 });
  for (let frame = 0; frame < 400; frame++) {
    device.set({ fixedMs: 1 + 9 * game.ratio ** 2 });
    const { nowMs, workMs } = device.frame(0);
    governor.frame(nowMs, { workMs });
  }
  assert.deepEqual(game, { triangles: 70_000, ratio: 1.25 });
});

test("a knob that throws is written again, and one may free the governor", () => {
  const governor = new Governor({ targetFps: 60 });
  let write = () => {};
  governor.addKnob("shadows", { range: [0, 1], write: (value) => write(value) });
  write = () => assert.fail("lost context");
  let nowMs = 0;
  const frame = () => governor.frame((nowMs += 40), { workMs: 40 });
  refuses(() => Array.from({ length: 20 }, frame), "callback-failed", /"shadows" failed: lost/);
  write = () => governor.free();
  frame();
  refuses(frame, "freed", /Governor/);
  governor.free();
});

test("knobs are listed as written, and one that is removed is left alone", () => {
  const governor = new Governor({ targetFps: 60 });
  const game = {};
  for (const name of ["a", "b", "c"]) {
    const write = (value) => {
      game[name] = value;
      if (name === "a" && value < 6) governor.removeKnob("a");
    };
    governor.addKnob(name, { range: [2, 6], write });
  }
  governor.removeKnob("b");
  for (let frame = 0; frame < 16; frame++) governor.frame(40 * frame, { workMs: 40 });
  assert.ok(game.c < game.a && game.a < 6 && game.b === 6, JSON.stringify(game));
  const level = (game.c - 2) / 4;
  assert.deepEqual(governor.knobs, [{ name: "c", value: game.c, range: [2, 6], level }]);
  refuses(() => governor.removeKnob("a"), "unknown-id", /no knob "a"/);
});

test("each profile holds more detail than the one before", () => {
  for (const workKnown of [true, false]) {
    const totals = ["smooth", "balanced", "detail"].map((profile) => {
      let total = 0;
      for (let detailMs = 30; detailMs < 50; detailMs++) {
        const [governor, device] = [
          new Governor({ targetFps: 60, profile }),
          new Device({ detailMs }),
        ];
        for (let second = 0; second < 20; second++) {
          play(governor, device, 1, { workKnown });
          total += governor.quality;
        }
      }
      return total;
    });
    assert.ok(totals[0] < 0.95 * totals[1] && totals[1] < totals[2], `${totals}`);
  }
});

test("a profile that is set in play takes effect, and so does setting it back", () => {
  for (const workKnown of [true, false]) {
    const [governor, device] = [new Governor({ targetFps: 60 }), new Device({ detailMs: 40 })];
    assert.deepEqual([governor.profile, governor.targetFps], ["balanced", 60]);
    const [before, smooth, after] = ["balanced", "smooth", "balanced"].map((profile) => {
      governor.profile = profile;
      play(governor, device, 4, { workKnown });
      return governor.quality;
    });
    assert.ok(smooth < 0.9 * Math.min(before, after), `${[before, smooth, after]}`);
  }
});

/** Stands in for the browser's `navigator` during one test. */
function fakeNavigator(t, value) {
  const real = Object.getOwnPropertyDescriptor(globalThis, "navigator");
  Object.defineProperty(globalThis, "navigator", { value, configurable: true });
  t.after(() => {
    delete globalThis.navigator;
    if (real) Object.defineProperty(globalThis, "navigator", real);
  });
}

const settled = () => new Promise((resolve) => setTimeout(resolve));

test("power hints switch saver mode, and leave the game's own choice alone", async (t) => {
  const battery = Object.assign(new EventTarget(), { level: 0.1, charging: false });
  const connection = new EventTarget();
  fakeNavigator(t, { connection, getBattery: async () => battery });
  const governor = new Governor({ targetFps: 60 });
  const after = (source, type, changes) => {
    Object.assign(source, changes).dispatchEvent(new Event(type));
    return governor.saverFps;
  };
  const stop = followPowerHints(governor);
  await settled();
  assert.equal(governor.saverFps, 30);
  assert.equal(after(battery, "chargingchange", { charging: true }), undefined);
  assert.equal(after(connection, "change", { saveData: true }), 30);
  governor.saverFps = undefined;
  assert.equal(after(battery, "levelchange", { level: 0.15 }), undefined);
  after(connection, "change", { saveData: false });
  governor.saverFps = 30;
  after(connection, "change", { saveData: true });
  assert.equal(after(connection, "change", { saveData: false }), 30);
  governor.saverFps = undefined;
  assert.equal(after(connection, "change", { saveData: true }), 30);
  stop();
  assert.equal(after(battery, "chargingchange", { charging: false }), undefined);

  const stopFreed = followPowerHints(governor, { saverFps: 20 });
  assert.equal(governor.saverFps, 20);
  governor.free();
  stopFreed();
});

for (const [what, value] of [
  ["has no navigator", undefined],
  ["offers none", {}],
  ["refuses them", { getBattery: () => Promise.reject(new Error("not allowed")) }],
]) {
  test(`power hints do nothing where the platform ${what}`, async (t) => {
    fakeNavigator(t, value);
    const governor = Object.freeze({ saverFps: undefined });
    const stop = followPowerHints(governor);
    await settled();
    assert.doesNotThrow(stop);
  });
}

test("saver mode draws every other frame, until it is switched off", () => {
  const governor = new Governor({ targetFps: 60 });
  const draws = (from) => [0, 1, 2, 3].map((step) => governor.shouldDraw((from + step) * 16.7));
  governor.saverFps = 30;
  assert.deepEqual([governor.saverFps, ...draws(0)], [30, true, false, true, false]);
  governor.saverFps = undefined;
  assert.deepEqual(draws(4), [true, true, true, true]);
});

test("bad input is refused, and the governor goes on", () => {
  const governor = new Governor({ targetFps: 60 });
  governor.frame(100, { workMs: -0.1, other: "ignored" });
  for (const [call, message] of [
    [() => new Governor({}), /targetFps is required/],
    [() => new Governor({ targetFps: 0 }), /from 1 to 1000/],
    [() => new Governor({ targetFps: 60, fps: 1 }), /unknown option "fps"/],
    [() => new Governor({ targetFps: 60, profile: "fast" }), /smooth, balanced, detail/],
    [() => (governor.profile = undefined), /profile/],
    [() => followPowerHints(governor, { batteryBelow: 20 }), /batteryBelow/],
    [() => followPowerHints(governor, { saverFps: NaN }), /saverFps/],
    [() => followPowerHints(), /governor/],
    [() => governor.frame(NaN), /nowMs/],
    [() => governor.frame(500, { workMs: NaN }), /workMs/],
    [() => governor.frame(500, 3), /sample/],
    [() => governor.addKnob("a", { range: [0, 1], weight: 0, write: assert.fail }), /weight/],
    [() => (governor.saverFps = -1), /saverFps/],
    [() => new Device({ noise: 2 }), /noise/],
    [() => new Device({ vsync: true }), /unknown option "vsync"/],
    [() => new Device().frame(1.5), /quality/],
  ]) {
    refuses(call, "invalid-argument", message);
  }
  refuses(() => governor.frame(99), "time-went-backwards", /100 to 99/);
  governor.frame(116);
  assert.deepEqual([governor.quality, governor.saverFps], [1, undefined]);
});

test("a device repeats its frames for a seed, and a pause moves only its clock", () => {
  const frames = [1, 1, 2].map((seed) => new Device({ seed }).frame(1));
  assert.deepEqual(frames[0], frames[1]);
  assert.notEqual(frames[0].workMs, frames[2].workMs);
  const device = new Device({ refreshHz: 50, noise: 0 });
  device.pause(1000);
  assert.deepEqual(device.frame(0.5), { nowMs: 1020, intervalMs: 20, workMs: 7 });
});
