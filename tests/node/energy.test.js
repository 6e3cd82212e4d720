import assert from "node:assert/strict";
import { test } from "node:test";

import {
  init,
  modelledEnergyMj,
  radioFigures,
  Scheduler,
  shortestUsefulSleepMs,
  World,
} from "hexnap";

import { seeded } from "../support/random.js";
import { refuses } from "../support/refuses.js";

const NAMES = ["paper-card", "wifi", "lte", "5g"];
const SILENCE = { sentMs: [], receivedMs: [], durationMs: 1000 };
const OWN = { sendMw: 900, receiveMw: 500, awakeMw: 100, packetMs: 2, stages: [] };

refuses(() => modelledEnergyMj("wifi", SILENCE), "not-initialised", /init/);
await init();

const near = (actual, expected, within = 1e-9 * expected) =>
  assert.ok(Math.abs(actual - expected) <= within, `${actual} is not ${expected}`);
const every = (stepMs, durationMs) =>
  Array.from({ length: durationMs / stepMs }, (_, index) => (index + 1) * stepMs);

/** The share of awake-idle energy that one gap saves, with packets that cost nothing. */
function savedBy(name, gapMs) {
  const model = { ...radioFigures(name), packetMs: 0 };
  const energyMj = modelledEnergyMj(model, { ...SILENCE, sentMs: [gapMs], durationMs: gapMs });
  return 1 - energyMj / ((model.awakeMw * gapMs) / 1000);
}

/** Walks a radio through time, a millisecond at a step. */
function stepped(model, { sentMs, receivedMs, durationMs }) {
  const packets = [
    ...sentMs.map((timeMs) => ({ timeMs, powerMw: model.sendMw })),
    ...receivedMs.map((timeMs) => ({ timeMs, powerMw: model.receiveMw })),
  ].sort((a, b) => a.timeMs - b.timeMs);
  let [microjoules, lastMs, stage] = [0, 0, undefined];
  for (let nowMs = 0; nowMs <= durationMs; nowMs++) {
    while (packets[0]?.timeMs === nowMs) {
      microjoules += (packets.shift().powerMw - model.awakeMw) * model.packetMs;
      microjoules += (stage?.wakeMj ?? 0) * 1000;
      [lastMs, stage] = [nowMs, undefined];
    }
    const gapMs = (packets[0]?.timeMs ?? durationMs) - lastMs;
    const isReached = ({ afterMs, minGapMs = 0 }) => nowMs - lastMs >= afterMs && gapMs > minGapMs;
    stage = model.stages.findLast(isReached);
    if (nowMs < durationMs) microjoules += stage?.powerMw ?? model.awakeMw;
  }
  return microjoules / 1000;
}

test("energy matches figures worked by hand", () => {
  // Awake for 300 ms, dozing for 700, and a millisecond each of sending and receiving.
  const wifi = { sentMs: [0], receivedMs: Float64Array.of(100), durationMs: 1000 };
  near(modelledEnergyMj("wifi", wifi), 42.3 + 8.4 + 1.598 + 0.222);
  // Awake for 100 ms, 10 s of tail, 9.9 s idle, and a promotion.
  const lte = { sentMs: [20_000], receivedMs: [], durationMs: 20_000 };
  near(modelledEnergyMj("lte", lte), 120 + 10_910 + 118.8 + 314.6);
  // Awake through a gap of 100 ms, and off for all of one of 900.
  near(modelledEnergyMj("paper-card", { ...SILENCE, sentMs: [100] }), 82 + 90 + 0.32);
});

test("a 1 s gap saves 73% on Wi-Fi, 8% on LTE and 75% on 5G; a 100 ms gap nothing", () => {
  for (const [name, share] of Object.entries({
    "paper-card": 0.88,
    wifi: 0.73,
    lte: 0.08,
    "5g": 0.75,
  })) {
    near(savedBy(name, 1000), share, 0.005);
  }
  for (const name of NAMES) near(savedBy(name, 100), 0, 1e-12);
});

test("built-in and random models agree with a millisecond stepper", () => {
  const random = seeded(5);
  const whole = (below) => Math.floor(random() * below);
  const rising = (count, below) =>
    Array.from({ length: count }, () => whole(below)).sort((a, b) => a - b);
  const stageAt = (afterMs) => ({
    afterMs,
    powerMw: whole(100),
    wakeMj: whole(2) ? whole(9) : undefined,
    minGapMs: whole(2) ? whole(2000) : undefined,
  });
  for (let round = 0; round < 60; round++) {
    const name = NAMES[round % 6];
    const figures = name ? radioFigures(name) : { ...OWN, stages: rising(3, 900).map(stageAt) };
    const times = () => rising(whole(2 ** whole(8)), 30_000);
    const packets = { sentMs: times(), receivedMs: times(), durationMs: 30_000 };
    near(modelledEnergyMj(name ?? figures, packets), stepped(figures, packets));
  }
});

test("a quiet downlink saves little under 20 Hz input, and each ping pays for a tail", () => {
  const wifi = (sentMs, receivedMs) =>
    modelledEnergyMj("wifi", { sentMs, receivedMs, durationMs: 30_000 });
  const [ticks, pings] = [every(50, 30_000), every(3000, 30_000)];
  near(wifi(ticks, []), 30 * 141 + 600 * 1.598);
  assert.ok(wifi(ticks, []) > 0.97 * wifi(ticks, ticks));
  // The last ping's tail falls after the end.
  near(wifi([], pings) - wifi([], []), 9 * 0.2 * (141 - 12) + 10 * 0.222);
  // Pings keep LTE from ever reaching idle.
  const lte = (receivedMs) =>
    modelledEnergyMj("lte", { sentMs: [], receivedMs, durationMs: 30_000 });
  assert.ok(lte(pings) > 30 * 1091 && lte([]) < 12 * 1091);
});

test("the shortest useful sleep is the first to save 5%, and a scheduler takes it", () => {
  const sleeps = NAMES.map((name) => shortestUsefulSleepMs(name));
  assert.deepEqual(sleeps, [100, 200, 200, 200]);
  for (const name of NAMES) {
    const sleepMs = shortestUsefulSleepMs(name, 10);
    assert.ok(savedBy(name, sleepMs + 10) > 0.05 && savedBy(name, sleepMs) <= 0.05, name);
  }
  assert.equal(shortestUsefulSleepMs(OWN), Infinity);
  const map = { width: 9, height: 9, blocked: new Uint8Array(81) };
  const world = World.fromGrid(map, { visionRadius: 3 });
  const scheduler = new Scheduler(world, { maxSpeed: 1, minSleepMs: sleeps[1] });
  scheduler.add(1);
  scheduler.update(1, { x: 4, y: 4 }, 0);
  assert.ok(scheduler.tick(0).durationMs[0] >= 200);
});

test("a built-in's figures are a copy", () => {
  radioFigures("wifi").stages[0].afterMs = 1;
  const stages = [{ afterMs: 200, powerMw: 12, wakeMj: 0, minGapMs: 0 }];
  const wifi = { sendMw: 1739, receiveMw: 363, awakeMw: 141, packetMs: 1, stages };
  assert.deepEqual(radioFigures("wifi"), wifi);
});

test("bad models and times are refused by name", () => {
  const stage = { afterMs: 100, powerMw: 1 };
  for (const [model, message] of [
    ["6g", /paper-card, wifi, lte, 5g/],
    [undefined, /a name or an object/],
    [{ ...OWN, sendMW: 1 }, /sendMW/],
    [{ ...OWN, awakeMw: NaN }, /awakeMw/],
    [{ ...OWN, stages: [{ afterMs: 1 }] }, /stages\[0\]: powerMw/],
    [{ ...OWN, stages: [stage, { ...stage, afterMs: 50 }] }, /rising/],
  ]) {
    refuses(() => modelledEnergyMj(model, SILENCE), "invalid-argument", message);
    refuses(() => shortestUsefulSleepMs(model), "invalid-argument", message);
  }
  for (const sentMs of [[2, 1], [-1], [1001], [NaN], ["1"], {}, undefined]) {
    refuses(() => modelledEnergyMj("lte", { ...SILENCE, sentMs }), "invalid-argument", /sentMs/);
  }
  refuses(() => shortestUsefulSleepMs("lte", 0), "invalid-argument", /tickMs/);
  refuses(() => radioFigures(OWN), "invalid-argument", /string/);
  const endless = { ...SILENCE, receivedMs: { length: 2 ** 32 } };
  refuses(() => modelledEnergyMj("lte", endless), "limit-exceeded", /receivedMs/);
  const deep = { ...OWN, stages: Array(17).fill(stage) };
  refuses(() => modelledEnergyMj(deep, SILENCE), "limit-exceeded", /16/);
});
