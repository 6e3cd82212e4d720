import assert from "node:assert/strict";
import { test } from "node:test";

import { init, Manager } from "hexnap";

import { refuses } from "../support/refuses.js";

await init();

const stepper = { type: "fixed-step", sensor: "fps", effector: "lod" };

/** A game whose `read` and `write` a test may replace. */
function managedGame(options) {
  const game = { fps: 100, read: () => game.fps, write: (lod) => (game.lod = lod) };
  const manager = new Manager(options);
  manager.addSensor("fps", { read: () => game.read(), desired: [200, 220] });
  manager.addEffector("lod", { range: [0, 20], step: 1, write: (lod) => game.write(lod) });
  return { game, manager };
}

test("a tick reads, plans, writes and reports", () => {
  const { game, manager } = managedGame();
  assert.equal(game.lod, 20);
  manager.addStrategy("steps", stepper);
  assert.deepEqual(manager.tick(5), [{ effector: "lod", from: 20, to: 19, strategy: "steps" }]);
  assert.equal(game.lod, 19);
  assert.deepEqual(manager.knowledge, {
    stepMs: 0,
    readings: { fps: 100 },
    symptoms: { fps: "low" },
    desired: { fps: [200, 220] },
    effectors: { lod: 19 },
    history: [{ timeMs: 5, readings: { fps: 100 }, effectors: { lod: 20 } }],
  });
  manager.setDesired("fps", [50, 60]);
  assert.equal(manager.tick(6)[0].to, 20);
  manager.removeStrategy("steps");
  manager.setValue("lod", 3);
  assert.deepEqual(manager.tick(7), []);
  assert.equal(manager.knowledge.effectors.lod, 3);
});

test("sensors are read once an interval, and no reading is no symptom", () => {
  const { game, manager } = managedGame({ intervalMs: 100, historyLength: 3 });
  manager.addStrategy("steps", stepper);
  let reads = 0;
  game.read = () => void reads++;
  for (let now = 0; now < 1000; now += 10) assert.deepEqual(manager.tick(now), []);
  assert.equal(reads, 10);
  assert.deepEqual(manager.knowledge.symptoms, {});
  assert.deepEqual(
    manager.knowledge.history.map((record) => record.timeMs),
    [700, 800, 900],
  );
});

test("a rule acts on its symptom when its condition holds, and priority settles a clash", () => {
  const { game, manager } = managedGame();
  manager.addStrategy("steps", stepper);
  manager.addStrategy("panic", {
    type: "rule",
    priority: 1,
    on: { sensor: "fps", symptom: "low" },
    when: ({ readings }) => readings.fps < 30,
    action: ({ effectors }) => ({ lod: effectors.lod / 4 }),
  });
  assert.equal(manager.tick(0)[0].strategy, "steps");
  game.fps = 20;
  assert.deepEqual(manager.tick(1), [{ effector: "lod", from: 19, to: 5, strategy: "panic" }]);
});

test("a custom strategy keeps its own state, and its values are clamped", () => {
  const { game, manager } = managedGame();
  manager.addStrategy("mine", {
    type: "custom",
    wanted: [undefined, -7],
    plan() {
      const lod = this.wanted.shift();
      return lod && { lod };
    },
  });
  assert.deepEqual(manager.tick(0), []);
  manager.tick(1);
  assert.equal(game.lod, 0);
});

test("history holds what existed at the time, under any name", () => {
  const { manager } = managedGame();
  manager.tick(0);
  manager.addSensor("__proto__", { read: () => 7, desired: [-Infinity, 5] });
  manager.tick(1);
  const { history, symptoms } = manager.knowledge;
  assert.deepEqual(
    history.map(({ readings }) => Object.keys(readings)),
    [["fps"], ["fps", "__proto__"]],
  );
  assert.deepEqual(Object.values(symptoms), ["low", "high"]);
});

const boom = () => {
  throw new Error("boom");
};

test("a failing sensor or strategy is reported, and the rest of the tick runs", () => {
  const sensors = [boom, () => NaN, () => Infinity, () => "60", () => null];
  const plans = [boom, () => ({ lod: NaN }), () => ({ lid: 1 }), () => 3, async () => ({})];
  const additions = [
    ...sensors.map((read) => (manager) => manager.addSensor("bad", { read, desired: [0, 1] })),
    ...plans.map((plan) => (manager) => manager.addStrategy("bad", { type: "custom", plan })),
  ];
  for (const add of additions) {
    const { game, manager } = managedGame();
    add(manager);
    manager.addStrategy("steps", stepper);
    refuses(() => manager.tick(0), "callback-failed", /"bad" failed/);
    refuses(() => manager.tick(1), "callback-failed", /"bad" failed/);
    assert.equal(game.lod, 18);
  }
});

test("a write that fails is not counted as made", () => {
  const { game, manager } = managedGame();
  manager.addStrategy("steps", stepper);
  game.write = boom;
  refuses(() => manager.tick(0), "callback-failed", /effector "lod" failed: boom/);
  game.write = () => {};
  assert.equal(manager.tick(1)[0].from, 20);
  refuses(() => manager.addEffector("x", { range: [0, 1], write: boom }), "callback-failed", /x/);
  assert.deepEqual(manager.knowledge.effectors, { lod: 19 });
});

/** Runs `act` once, from inside the given kind of callback of a tick. */
function tickCalling(place, act) {
  const { game, manager } = managedGame();
  let pending = true;
  const once = () => {
    if (!pending) return;
    pending = false;
    act(manager);
  };
  manager.addStrategy("mine", {
    type: "custom",
    plan: () => (place === "plan" ? once() : undefined),
  });
  manager.addStrategy("steps", stepper);
  if (place === "read") game.read = () => (once(), game.fps);
  if (place === "write") game.write = once;
  return manager;
}

for (const place of ["read", "plan", "write"]) {
  test(`calling back into the manager from ${place}`, () => {
    const nested = tickCalling(place, (manager) => manager.tick(0));
    refuses(() => nested.tick(0), "callback-failed", /inside a tick/);
    assert.equal(nested.tick(1).length, 1);

    let seen;
    tickCalling(place, (manager) => (seen = manager.knowledge)).tick(0);
    assert.deepEqual(seen.desired, { fps: [200, 220] });

    const freed = tickCalling(place, (manager) => manager.free());
    freed.tick(0);
    refuses(() => freed.tick(1), "freed", /Manager/);
    freed.free();

    const grown = tickCalling(place, (manager) => {
      manager.addSensor("heat", { read: () => 1, desired: [0, 2] });
      manager.removeStrategy("steps");
    });
    if (place === "plan") refuses(() => grown.tick(0), "callback-failed", /after the tick/);
    else grown.tick(0);
    grown.tick(1);
    assert.equal(grown.knowledge.readings.heat, place === "plan" ? undefined : 1);
  });
}

test("bad input is refused and changes nothing", () => {
  const { manager } = managedGame();
  manager.tick(10);
  const before = manager.knowledge;
  const [read, write] = [() => 1, () => assert.fail("a refused effector was written")];
  const pid = { ...stepper, type: "pid", kp: 1 };
  const add = (strategy) => () => manager.addStrategy("s", strategy);
  for (const [call, message] of [
    [() => new Manager({ interval: 5 }), /unknown option "interval"/],
    [() => new Manager({ intervalMs: NaN }), /intervalMs/],
    [() => new Manager({ historyLength: 0 }), /historyLength/],
    [() => manager.tick(Infinity), /nowMs/],
    [() => manager.addSensor("a", { read, desired: [2, 1] }), /low at most high/],
    [() => manager.addSensor("a", { read, desired: [1] }), /two numbers/],
    [() => manager.addSensor(7, { read, desired: [1, 2] }), /name/],
    [() => manager.addEffector("a", { write, range: [0, Infinity] }), /finite/],
    [() => manager.addEffector("a", { write, range: [0, 1], initial: 2 }), /within the range/],
    [() => manager.addEffector("a", { write, range: [0, 1], step: 0 }), /step/],
    [() => manager.setDesired("fps", [NaN, 1]), /desired/],
    [add({ type: "bang-bang" }), /type must be/],
    [add({ ...stepper, step: 0.25 }), /own step of 1/],
    [add({ ...pid, kp: -1 }), /kp/],
    [add({ ...pid, maxRatePerSecond: 0 }), /maxRatePerSecond/],
    [add({ ...pid, gain: 1 }), /unknown option "gain"/],
    [add({ type: "rule", on: { sensor: "fps", symptom: "bad" }, action: read }), /symptom/],
  ]) {
    refuses(call, "invalid-argument", message);
  }
  refuses(() => manager.tick(9), "time-went-backwards", /10 to 9/);
  refuses(() => manager.addEffector("lod", { write, range: [0, 1] }), "duplicate-id", /lod/);
  refuses(add({ ...stepper, sensor: "fsp" }), "unknown-id", /sensor "fsp"/);
  refuses(() => manager.removeStrategy("s"), "unknown-id", /strategy "s"/);
  assert.deepEqual(manager.knowledge, before);
});
