// The governor's targets, on the simulator that it shares no code with.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Governor, init } from "hexnap";

import { browserFaults, TARGET_FPS } from "../support/browser-faults.js";
import { countChanges, FrameRig, slowDevice, withKnobs } from "../support/frame-rig.js";

await init();

/** A test that runs `check` on many seeded devices. */
function sweep(name, { count = 40, targetFps = 60, ...changes }, check) {
  test(name, () => {
    for (let seed = 0; seed < count; seed++) {
      const rig = new FrameRig(new Governor({ targetFps }), slowDevice(seed, changes));
      const expect = (good, seen) => assert.ok(good, JSON.stringify({ seen, on: rig.device }));
      check(rig, expect);
      rig.governor.free();
    }
  });
}

function holds(rig, expect, afterSeconds, mostLate, leastOfBest) {
  rig.play(afterSeconds);
  const { late, quality } = rig.play(15);
  const ofBest = quality / rig.best();
  expect(late <= mostLate && ofBest >= leastOfBest, { late, ofBest });
}

function reaches(rig, expect, afterSeconds, leastQuality) {
  rig.play(afterSeconds);
  const { quality } = rig.play(20);
  expect(quality >= leastQuality, { quality });
}

const light = (quality) => 2 + 5 * quality;
const heavy = (quality) => 2 + 26 * quality;

for (const [noise, device] of Object.entries({
  "uniform noise": {},
  "Gaussian noise": { gaussian: true },
  "a large fixed cost": { mostFixedMs: 11 },
})) {
  sweep(
    `with ${noise}, work times settle it in 1.5 s`,
    { ...device, workKnown: true },
    (rig, expect) => holds(rig, expect, 1.5, 0.01, 0.8),
  );
  sweep(
    `with ${noise}, frame times settle it in 5 s`,
    { ...device, workKnown: false },
    (rig, expect) => holds(rig, expect, 5, 0.03, 0.75),
  );
  sweep(
    `with ${noise}, quality returns after the load, and ignores spikes and gaps`,
    device,
    (rig, expect) => {
      rig.play(8 + (rig.device.seed % 11));
      rig.device.costMs = light;
      rig.play(15);
      for (const interrupt of [
        () => rig.frame(85),
        () => (rig.nowMs += 30_000),
        () => rig.frame(85),
      ]) {
        interrupt();
        const { least } = rig.play(5);
        expect(least === 1, { least });
      }
    },
  );
}

sweep(
  "a cap is noticed when it comes and when it goes",
  { hz: 60, costMs: heavy },
  (rig, expect) => {
    rig.play(10);
    rig.device.hz = 30;
    reaches(rig, expect, 10, 0.9);
    expect(Math.abs(rig.governor.capFps - 30) <= 1, rig.governor.capFps);
    rig.play(rig.device.seed);
    rig.device.hz = 60;
    holds(rig, expect, 15, 0.03, 0.75);
    expect(rig.governor.capFps === undefined, rig.governor.capFps);
  },
);

sweep(
  "frames that something else drops cost little, and hide no later load",
  { dropShare: 0.08, costMs: light },
  (rig, expect) => {
    const { quality } = rig.play(60);
    expect(quality > 0.7, { quality });
    Object.assign(rig.device, { dropShare: 0, costMs: heavy });
    holds(rig, expect, 8, 0.03, 0.75);
  },
);

sweep("a load that creeps up is not put up with", {}, (rig, expect) => {
  const { costMs } = rig.device;
  for (let step = 0; step <= 60; step++) {
    rig.device.costMs = (quality) => costMs(quality) * (0.3 + (0.7 * step) / 60);
    rig.play(0.5);
  }
  holds(rig, expect, 3, 0.03, 0.75);
});

sweep(
  "quality climbs from 0 in 15 s at ten frames a second",
  { targetFps: 10, hz: 10, costMs: (quality) => 85 + 600 * quality },
  (rig, expect) => {
    rig.play(20);
    const { quality } = rig.play(10);
    expect(quality < 0.05, { quality });
    rig.device.costMs = light;
    reaches(rig, expect, 15, 1);
  },
);

for (const targetFps of [10, 30]) {
  const costMs = (quality) => 250 / targetFps + 280 * quality;
  const device = { targetFps, costMs, hz: 60, gaussian: true, noise: 0.25, noiseOn: "work" };
  sweep(
    `300 ms frames with heavy jitter are brought to ${targetFps} fps`,
    device,
    (rig, expect) => {
      rig.play(15);
      const { fps, quality } = rig.play(30);
      const ofBest = quality / rig.best(1000 / targetFps);
      expect(fps > 0.9 * targetFps && ofBest > 0.35, { fps, ofBest });
    },
  );
}

for (const stepped of [false, true]) {
  sweep(
    `${stepped ? "stepped" : "continuous"} knobs follow the bottleneck as it moves`,
    { count: 20 },
    (rig, expect) => {
      const playScene = withKnobs(rig, stepped);
      for (const scene of ["fill rate", "geometry", "scripts", "fill rate"]) {
        const { late, lowered, others } = playScene(scene);
        const met = scene === "scripts" || (late <= 0.03 && lowered > 0.25);
        expect(met && others > 0.9, { scene, late, lowered, others });
      }
    },
  );
}

for (const workLag of [0, 5]) {
  sweep(
    `hitches in a row cost no quality, with work ${workLag} frames late`,
    { costMs: light, workLag, count: 16 },
    (rig, expect) => {
      for (let hitches = 2; hitches <= 8; hitches++) {
        rig.play(2);
        for (let frame = 0; frame < hitches; frame++) {
          rig.frame(40 + 45 * ((frame + rig.device.seed) % 3));
        }
      }
      rig.play(1);
      expect(rig.governor.reason === "start", rig.governor.reason);
    },
  );
}

const scripted = { workKnown: true, noiseOn: "work", noise: 0.03, count: 12 };
const scriptsMs = (rig) => 15.8 + rig.device.seed / 12;

sweep(
  "scripts that nearly fill the frame cost no quality, and hide no later load",
  scripted,
  (rig, expect) => {
    rig.device.costMs = () => scriptsMs(rig);
    reaches(rig, expect, 10, 0.95);
    rig.device.costMs = heavy;
    holds(rig, expect, 5, 0.03, 0.75);
  },
);

sweep(
  "beside such scripts, detail is held to what they hide, and returns after a load",
  scripted,
  (rig, expect) => {
    rig.device.costMs = (quality) => Math.max(scriptsMs(rig), 32 * quality);
    rig.play(10);
    const { quality } = rig.play(20);
    expect(quality > 0.42 && quality < 0.56, { quality });
    rig.device.costMs = () => scriptsMs(rig);
    reaches(rig, expect, 50, 0.95);
  },
);

for (const [load, mostChanges, loadAt, device] of [
  ["a steady load", 4, () => 1],
  ["a cap", 4, () => 0.5, { hz: 30 }],
  ["a quick cycle", 30, (nowMs) => (nowMs % 2400 < 1200 ? 1 : 0.3)],
  ["a slow cycle", 30, (nowMs) => (nowMs % 10_000 < 5000 ? 1 : 0.3)],
]) {
  sweep(
    `a stepped knob changes at most ${mostChanges} times a minute under ${load}`,
    { count: 12, ...device },
    (rig, expect) => {
      let level = 1;
      const [{ costMs }, changesPerMinute] = [rig.device, countChanges(rig.governor)];
      rig.governor.addKnob("ratio", {
        range: [0, 1],
        step: 0.2,
        write: (value) => (level = value),
      });
      rig.device.costMs = () => loadAt(rig.nowMs) * costMs(level);
      const { late } = rig.play(130);
      const changes = changesPerMinute();
      expect(changes <= mostChanges && (device || late < 0.03), { changes, late });
      // Work times show at once that the load has gone, and otherwise a trial must.
      rig.device.costMs = () => 3;
      rig.play(rig.device.workKnown && mostChanges === 4 ? 5 : 90);
      expect(level === 1, { level });
    },
  );
}

sweep(
  "a stepped knob is spared the long wait if its load lifts just after it fell",
  { count: 12, workKnown: true },
  (rig, expect) => {
    let [level, fellMs] = [1, -Infinity];
    const { costMs } = rig.device;
    const write = (value) => {
      if (value < level) fellMs = rig.nowMs;
      level = value;
    };
    rig.governor.addKnob("ratio", { range: [0, 1], step: 0.2, write });
    // A load that comes back makes a rise fail, and a second failure brings the long wait.
    for (const load of [1, 0, 1, 0, 1]) {
      rig.device.costMs = () => (load ? costMs(level) : 1);
      rig.play(load ? 2 : 6);
    }
    for (const load of [0, 1]) {
      const startMs = rig.nowMs;
      rig.device.costMs = () => (load ? costMs(level) : 1);
      if (!load) rig.play(60);
      else while (fellMs < startMs || rig.nowMs < fellMs + 250) rig.play(0.02);
    }
    rig.device.costMs = () => 1;
    rig.play(25);
    expect(level === 1, { level });
  },
);

/** The mean of each of a scene's figures over 40 devices. */
function meanFigures(scene) {
  const means = {};
  for (let seed = 0; seed < 40; seed++) {
    const governor = new Governor({ targetFps: TARGET_FPS, drawsOnDemand: false });
    const figures = browserFaults[scene](new FrameRig(governor, slowDevice(seed)));
    for (const [name, value] of Object.entries(figures)) {
      means[name] = (means[name] ?? 0) + value / 40;
    }
    governor.free();
  }
  return means;
}

test("late frames at the floor do not bring back the detail that slowed them", () => {
  assert.equal(meanFigures("late at the floor")["far too late %"], 0);
});

for (const scene of ["queue jitter", "lagging work"]) {
  test(`${scene} does not drive quality down`, () => {
    const means = meanFigures(scene);
    assert.ok(means["% of best"] > 67 && means["% of best, first dip"] > 55, JSON.stringify(means));
  });
}

for (const scene of Object.keys(browserFaults).filter((name) => /^(fill|geometry)/.test(name))) {
  test(`the survey is early, gentle and right: ${scene}`, () => {
    const means = meanFigures(scene);
    const met = means["slow survey seconds"] < 1 && means["idle knob seconds"] < 6.5;
    assert.ok(met, JSON.stringify(means));
  });
}
