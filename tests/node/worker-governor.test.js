// The governor behind a port in virtual time. The in-thread `Governor` is the reference.

import assert from "node:assert/strict";
import { test } from "node:test";

import { followPowerHints, Governor, init } from "hexnap";
import { Device, init as initSim } from "hexnap/sim";
import { WorkerGovernor } from "hexnap/worker";

import {
  laggedChannel,
  laggedGovernor,
  play,
  scenes,
  slowDevices,
} from "../support/lagged-port.js";

await Promise.all([init(), initSim()]);

const write = () => {};

for (const [name, scene] of Object.entries(scenes)) {
  test(`with decisions late: ${name}`, async () => {
    for (const [index, options] of slowDevices.entries()) {
      if (index % 9 !== 0) continue;
      const rig = await laggedGovernor(1 + (index % 2));
      const { late = 0, quality } = scene.run(rig, new Device(options));
      const meets = late <= (scene.late ?? 0) && quality >= scene.quality;
      assert.ok(meets, `device ${index}: ${late} late, quality ${quality}`);
      rig.governor.free();
    }
  });
}

test("with decisions late, the right knob is lowered and the others restored", async () => {
  const bounds = {
    triangles: ({ triangles }) => 3 + 35 * triangles,
    pixels: ({ pixels }) => 3 + 35 * pixels ** 2,
    scripts: () => 25,
  };
  for (const [bound, workMs] of Object.entries(bounds)) {
    for (const [workKnown, lateFrames] of [
      [true, 3],
      [false, 1],
      [false, 3],
    ]) {
      const { governor, channel } = await laggedGovernor(lateFrames);
      const [values, means, device] = [{}, {}, new Device()];
      for (const name of ["triangles", "pixels", "shadows"]) {
        governor.addKnob(name, { range: [0.1, 1], write: (value) => (values[name] = value) });
      }
      for (let index = -900; index < 900; index++) {
        device.set({ fixedMs: workMs(values) });
        const frame = device.frame(0);
        governor.frame(frame.nowMs, workKnown ? frame : undefined);
        channel.step();
        for (const name in values) means[name] = index < 0 ? 0 : means[name] + values[name] / 900;
      }
      for (const [name, mean] of Object.entries(means)) {
        const isRight = name === bound ? mean > 0.25 && mean < 0.63 : mean > 0.9;
        assert.ok(isRight, `bound by ${bound}, ${lateFrames} late: ${name} is at ${mean}`);
      }
      governor.free();
    }
  }
});

test("saver mode paces as Governor does, with no reply", async () => {
  const { governor, channel } = await laggedGovernor(1);
  const reference = new Governor({ targetFps: 60 });
  channel.isHung = true;
  let [nowMs, skipped] = [0, 0];
  for (const fps of [30, 24, undefined, 45, 1]) {
    governor.saverFps = reference.saverFps = fps;
    for (let index = 0; index < 3000; index++) {
      nowMs += 1000 / [60, 75, 144][Math.floor(index / 1000)] + 2 * Math.sin(index ** 2);
      if (index % 97 === 0) nowMs += index % 50;
      const draws = reference.shouldDraw(nowMs);
      assert.equal(governor.shouldDraw(nowMs), draws);
      skipped += !draws;
    }
  }
  assert.ok(skipped > 3000);
  governor.free();
});

test("saver mode, the profile and removal reach the Worker", async () => {
  const qualityAs = async (options, change) => {
    const [rig, device] = [await laggedGovernor(1, options), new Device({ detailMs: 40 })];
    change?.(rig.governor);
    return play(rig, device, 10, true).quality;
  };
  const smooth = await qualityAs({ profile: "smooth" });
  assert.ok(smooth < (await qualityAs({})));
  assert.equal(await qualityAs({}, (governor) => (governor.profile = "smooth")), smooth);

  const [rig, device] = [await laggedGovernor(2), new Device({ detailMs: 40 })];
  const { governor } = rig;
  const written = [];
  governor.addKnob("lod", { range: [0, 10], step: 1, write: (value) => written.push(value) });
  play(rig, device, 3, true);
  const value = written.at(-1);
  assert.deepEqual(governor.knobs, [{ name: "lod", value, range: [0, 10], level: value / 10 }]);
  assert.ok(value < 5);
  governor.removeKnob("lod");
  governor.addKnob("lod", { range: [100, 200], write });
  governor.saverFps = 30;
  device.set({ load: 0.01 });
  play(rig, device, 10, true);
  assert.ok(governor.quality < 0.5 && governor.knobs[0].value < 150);
  assert.equal(written.at(-1), value);
  followPowerHints(governor)();
  governor.saverFps = undefined;
  play(rig, device, 10, true);
  assert.equal(governor.knobs[0].value, 200);
});

test("a write that throws is reported, and tried again", async () => {
  const [rig, device] = [await laggedGovernor(1), new Device({ detailMs: 40 })];
  let fails = false;
  rig.governor.addKnob("a", { range: [0, 1], write: () => assert.ok(!fails) });
  rig.governor.addKnob("b", { range: [0, 1], write });
  fails = true;
  assert.throws(() => play(rig, device, 1), { code: "callback-failed" });
  const [a, b] = rig.governor.knobs;
  assert.ok(a.value === 1 && b.value < 1);
  fails = false;
  play(rig, device, 0.001);
  assert.equal(rig.governor.knobs[0].value, b.value);
});

test("it refuses what Governor refuses, with the same code", async () => {
  const codeOf = async (call) => {
    try {
      await call();
    } catch (error) {
      assert.equal(error.name, "HexnapError");
      return error.code;
    }
  };
  const odd = [NaN, Infinity, -1, 0, 0.0005, 0.5, 1, 1000, 1001, "60", null, undefined, {}];
  const calls = odd.flatMap((value) => [
    (it) => it.frame(value),
    (it) => (it.frame(5), it.frame(value)),
    (it) => it.frame(0, value),
    (it) => it.frame(0, { workMs: value }),
    (it) => (it.shouldDraw(5), it.shouldDraw(value)),
    (it) => (it.saverFps = value),
    (it) => (it.profile = value),
    (it) => it.removeKnob(value),
    (it) => [1, 2].forEach(() => it.addKnob(value, { range: [0, 1], write })),
    (it) => it.addKnob("a", { range: [value, 1], write }),
    (it) => it.addKnob("a", { range: [0, 1], step: value, write }),
    (it) => it.addKnob("a", { range: [0, 1], weight: value, write }),
  ]);
  calls.push((it) => {
    for (let index = 0; index < 257; index++) it.addKnob(`${index}`, { range: [0, 1], write });
  });
  for (const key of ["quality", "reason", "capFps", "saverFps", "knobs", "profile"]) {
    calls.push((it) => (it.free(), it.free(), it[key]));
  }
  for (const [index, call] of calls.entries()) {
    const { governor } = await laggedGovernor(1);
    const expected = await codeOf(() => call(new Governor({ targetFps: 60 })));
    assert.equal(await codeOf(() => call(governor)), expected, `${index}: ${call}`);
    governor.free();
  }
  for (const key of ["targetFps", "drawsOnDemand", "profile", "typo"]) {
    for (const value of odd) {
      const expected = await codeOf(() => new Governor({ targetFps: 60, [key]: value }));
      assert.equal(await codeOf(() => laggedGovernor(1, { [key]: value })), expected);
    }
  }
  for (const bad of [{ port: {} }, { port: null }, { timeoutMs: 0 }, { timeoutMs: Infinity }]) {
    assert.equal(await codeOf(() => laggedGovernor(1, bad)), "invalid-argument");
  }
});

test("malformed messages harm neither end, and values are clamped", async () => {
  const [rig, device] = [await laggedGovernor(1), new Device({ detailMs: 40 })];
  const { governor, channel } = rig;
  governor.addKnob("lod", { range: [2, 10], step: 2, write });
  const { hexnap, session } = channel.sent[0];
  const fields = "version frames name value knob knobs quality reason".split(" ");
  for (const junk of [undefined, null, NaN, -7, "x", [null], [0, -1, 0, 0, NaN, 0, 0], { a: 1 }]) {
    const filled = Object.fromEntries(fields.map((field) => [field, junk]));
    const kinds = ["frames", "add", "remove", "saver", "profile", "settings", "open", "pong", junk];
    for (const message of [junk, ...kinds.map((kind) => ({ hexnap, session, ...filled, kind }))]) {
      channel.game.postMessage(message);
      channel.worker.postMessage(message);
    }
  }
  assert.ok(scenes["too slow, work known"].run(rig, device).late < 0.01);

  channel.isHung = true;
  for (const [sent, quality, value] of [
    [99, 1, 10],
    [-99, 0, 2],
    [4.9, 1, 4],
  ]) {
    const settings = { version: 1, reason: "probe", quality: sent };
    const knobs = [{ id: 0, value: sent }];
    channel.worker.postMessage({ hexnap, session, kind: "settings", ...settings, knobs });
    play(rig, device, 0.1);
    assert.deepEqual([governor.quality, governor.knobs[0].value], [quality, value]);
  }
  assert.ok(governor.isAlive);
  governor.free();
});

test("a hung Worker is sent a bounded number of frames, and one that wakes goes on", async () => {
  const [rig, device] = [await laggedGovernor(1), new Device({ detailMs: 40 })];
  rig.channel.isHung = true;
  rig.channel.sent.length = 0;
  play(rig, device, 600);
  assert.ok(rig.channel.sent.length <= 65);
  rig.channel.isHung = false;
  for (const message of rig.channel.sent.splice(0)) rig.channel.game.postMessage(message);
  assert.ok(scenes["too slow, work known"].run(rig, device).late < 0.01);
  rig.governor.free();
});

test("a port that never answers, or that throws, gives a governor at full quality", async () => {
  for (const port of [laggedChannel().game, { on() {}, postMessage: () => assert.fail("shut") }]) {
    const errors = [];
    const onError = (error) => errors.push(error.code);
    const governor = await WorkerGovernor.start({ targetFps: 60, port, timeoutMs: 20, onError });
    governor.addKnob("lod", { range: [0, 1], write });
    assert.equal(play({ governor }, new Device({ detailMs: 40 }), 5).quality, 1);
    assert.deepEqual([governor.isAlive, errors], [false, ["worker-failed"]]);
  }
});
