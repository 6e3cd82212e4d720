// The ajME paper's three behaviours, and the Governor beside its two controllers.
// All but the overhead run on simulated devices in virtual time, so they are the same everywhere.

import { Governor, init, Manager } from "hexnap";
import { Device, init as initSim } from "hexnap/sim";

import { browserFaults, TARGET_FPS } from "../tests/support/browser-faults.js";
import { BUDGET_MS, FrameRig, slowDevice, withKnobs } from "../tests/support/frame-rig.js";

await Promise.all([init(), initSim()]);

const LATE_MS = 17.5;

/** One of the paper's controllers on levels 0 to 20, fed the mean frame rate twice a second. */
function paperController(strategy, desired) {
  let [level, frames, sinceMs, nowMs] = [20, 0, 0, 0];
  const read = () => {
    const rate = nowMs > sinceMs && frames > 1 ? (1000 * frames) / (nowMs - sinceMs) : undefined;
    [frames, sinceMs] = [0, nowMs];
    return rate;
  };
  const knobs = [];
  const write = (value) => {
    level = value;
    for (const { step = 0.05, write } of knobs) write(Math.round(level / 20 / step) * step);
  };
  const manager = new Manager({ intervalMs: 500 });
  manager.addSensor("fps", { read, desired });
  manager.addEffector("lod", { range: [0, 20], step: 1, write });
  manager.addStrategy("controller", { sensor: "fps", effector: "lod", ...strategy });
  return {
    frame(frameMs) {
      [frames, nowMs] = [frames + 1, frameMs];
      manager.tick(nowMs);
    },
    // The paper has one level, so every knob follows it.
    addKnob: (_, knob) => knobs.push(knob),
    get quality() {
      return level / 20;
    },
    free: () => manager.free(),
  };
}

function play(controller, device, seconds, workKnown) {
  let [frames, late, quality] = [0, 0, 0];
  for (let elapsedMs = 0; frames === 0 || elapsedMs < 1000 * seconds; frames++) {
    quality += controller.quality;
    const { nowMs, intervalMs, workMs } = device.frame(controller.quality);
    controller.frame(nowMs, workKnown ? { workMs } : undefined);
    elapsedMs += intervalMs;
    late += intervalMs > LATE_MS;
  }
  return { late: late / frames, quality: quality / frames };
}

console.log("Level at each iteration (121 fps at level 20, band 200 to 220 fps, vsync off)");
for (const [name, strategy] of [
  ["fixed step", { type: "fixed-step" }],
  ["gain 0.1", { type: "pid", kp: 0.1 }],
  ["gain 0.3", { type: "pid", kp: 0.3 }],
]) {
  const device = new Device({ fixedMs: 2.08, detailMs: 6.18, exponent: 1.5, refreshHz: Infinity });
  const controller = paperController(strategy, [200, 220]);
  play(controller, device, 0.25);
  const levels = Array.from({ length: 12 }, () => {
    const level = String(Math.round(20 * controller.quality)).padStart(2);
    play(controller, device, 0.5);
    return level;
  });
  console.log(`  ${name.padEnd(10)}  ${levels.join(" ")}`);
}

/** 80 devices that need two to three frames' time at full quality. */
const slowDevices = [Infinity, 60, 90, 120, 144].flatMap((refreshHz, display) =>
  Array.from({ length: 16 }, (_, index) => {
    const fixedMs = (index * 5) % 7;
    const detailMs = BUDGET_MS * (2 + ((index * 7) % 16) / 15) - fixedMs;
    const shape = { queued: index % 2 === 1, exponent: 1 + ((index >> 1) % 2) };
    return { refreshHz, fixedMs, detailMs, ...shape, seed: 1000 + 16 * display + index };
  }),
);

const overload = (afterSeconds, workKnown) => (controller, device) => {
  play(controller, device, afterSeconds, workKnown);
  const { late, quality } = play(controller, device, 20, workKnown);
  return { "late %": 100 * late, "% of best": (100 * quality) / device.bestQuality(BUDGET_MS) };
};

const interruptions = (interrupt) => (controller, device) => {
  device.set({ load: 0.06 });
  let quality = 0;
  for (let round = 0; round < 8; round++) {
    quality += play(controller, device, 5).quality / 8;
    interrupt(controller, device);
  }
  return { quality };
};

const scenes = {
  "too slow, work known, after 1.5 s": overload(1.5, true),
  "too slow, frame times only, after 5 s": overload(5, false),
  "30 Hz cap, from 10 s": (controller, device) => {
    device.set({ load: 0.2, capFps: 30 });
    play(controller, device, 10);
    return { quality: play(controller, device, 50).quality };
  },
  "15 s after the load lifts": (controller, device) => {
    play(controller, device, 20);
    device.set({ load: 0.06 });
    play(controller, device, 15);
    return { quality: controller.quality };
  },
  "hidden for 30 s, every 5 s": interruptions((_, device) => device.pause(30_000)),
  "90 ms spike every 5 s": interruptions((_, device) => device.pause(90 - BUDGET_MS)),
};

// The paper's band is a tenth wide. This one starts just under 60, or vsync could never be in it.
const controllers = {
  Governor: () => new Governor({ targetFps: 60 }),
  "fixed step": () => paperController({ type: "fixed-step" }, [59, 65]),
  "gain 0.1": () => paperController({ type: "pid", kp: 0.1 }, [59, 65]),
};

/** Prints the mean (and worst) of each figure that each scene gives on each of the devices. */
function tabulate(title, scenes, columns, devices, makeDevice) {
  const table = {};
  for (const [scene, measure] of Object.entries(scenes)) {
    for (const [name, make] of Object.entries(columns)) {
      const results = devices.map((options) => {
        const controller = make();
        const device = makeDevice(options, controller);
        const result = measure(controller, device);
        [controller, device].forEach((owner) => owner.free?.());
        return result;
      });
      for (const figure of Object.keys(results[0])) {
        const values = results.map((result) => result[figure]);
        const mean = values.reduce((sum, value) => sum + value) / values.length;
        const worst = /late|seconds/.test(figure) ? Math.max(...values) : Math.min(...values);
        const digits = figure.startsWith("% of") ? 0 : 2;
        const row = (table[`${scene}: ${figure}`] ??= {});
        row[name] = `${mean.toFixed(digits)} (${worst.toFixed(digits)})`;
      }
    }
  }
  console.log(`\n${title}: mean (worst) of ${devices.length} devices`);
  console.table(table);
}

const onDevices = (title, scenes, columns) =>
  tabulate(title, scenes, columns, slowDevices, (options) => new Device(options));
const rigDevices = Array.from({ length: 200 }, (_, index) => slowDevice(5000 + index));
const onRigs = (title, scenes, columns) =>
  tabulate(
    title,
    scenes,
    columns,
    rigDevices,
    (device, governor) => new FrameRig(governor, device),
  );

onDevices("Target 60 fps", scenes, controllers);

/** Work swells by up to 12% for a third of a second, every two seconds. */
const busyMoments = (workKnown) => (controller, device) => {
  play(controller, device, 5, workKnown);
  const best = device.bestQuality(BUDGET_MS);
  const figures = { "late %": 0, "% of best": 0 };
  for (let part = 0; part < 120; part++) {
    device.set({ load: part % 6 === 5 ? 1.12 : 1 });
    const { late, quality } = play(controller, device, 1 / 3, workKnown);
    figures["late %"] += (100 * late) / 120;
    figures["% of best"] += (100 * quality) / best / 120;
  }
  return figures;
};

onDevices(
  "Profiles",
  {
    "steady, work known": overload(5, true),
    "steady, frame times only": overload(5, false),
    "busy moments, work known": busyMoments(true),
    "busy moments, frame times only": busyMoments(false),
  },
  Object.fromEntries(
    ["smooth", "balanced", "detail"].map((profile) => [
      profile,
      () => new Governor({ targetFps: 60, profile }),
    ]),
  ),
);

/** Half of the devices have stepped knobs, and about half tell their work. */
const boundBy =
  (...causes) =>
  (_, rig) => {
    const playScene = withKnobs(rig, rig.device.seed % 2 === 0);
    const { late, lowered, others } = causes.map((cause) => playScene(cause)).at(-1);
    return lowered === undefined
      ? { "every knob": others }
      : { "late %": 100 * late, "right knob": lowered, "other knobs": others };
  };

onRigs(
  "Three knobs, after 15 s",
  {
    "fill rate": boundBy("fill rate"),
    geometry: boundBy("geometry"),
    scripts: boundBy("scripts"),
    "fill rate, then geometry": boundBy("fill rate", "geometry"),
    "scripts, then fill rate": boundBy("scripts", "fill rate"),
    "geometry, then scripts": boundBy("geometry", "scripts"),
  },
  controllers,
);

const holding = (changes, afterSeconds, budgetMs) => (_, rig) => {
  Object.assign(rig.device, changes).lateMs = 1.05 * (budgetMs ?? BUDGET_MS);
  rig.play(afterSeconds);
  const { late, quality } = rig.play(20);
  return { "late %": 100 * late, "% of best": (100 * quality) / rig.best(budgetMs) };
};

/** How long a change of cap goes unnoticed, on a device that needs 28 ms at full quality. */
const capChange = (fromHz, toHz) => (governor, rig) => {
  Object.assign(rig.device, { hz: fromHz, costMs: (quality) => 2 + 26 * quality });
  rig.play(10 + (rig.device.seed % 40));
  rig.device.hz = toHz;
  const startMs = rig.nowMs;
  while ((governor.capFps !== undefined) !== (toHz === 30) && rig.nowMs < startMs + 60_000)
    rig.frame();
  return { seconds: (rig.nowMs - startMs) / 1000 };
};

onRigs(
  "The second simulator",
  {
    "work known, after 1.5 s": holding({ workKnown: true }, 1.5),
    "frame times only, after 5 s": holding({ workKnown: false }, 5),
    "Gaussian, work known": holding({ gaussian: true, workKnown: true }, 1.5),
    "Gaussian, frame times only": holding({ gaussian: true, workKnown: false }, 5),
    "8% dropped by something else": (_, rig) => {
      Object.assign(rig.device, { dropShare: 0.08, costMs: (quality) => 2 + 5 * quality });
      return { quality: rig.play(60).quality };
    },
    "a cap arrives": capChange(60, 30),
    "a cap lifts": capChange(30, 60),
  },
  { Governor: controllers.Governor },
);

const software = { hz: 60, gaussian: true, noise: 0.25, noiseOn: "work" };
onRigs(
  "Target 15 fps",
  {
    "20 to 300 ms, 25% jitter, after 15 s": holding(
      { ...software, costMs: (quality) => 20 + 280 * quality },
      15,
      1000 / 15,
    ),
  },
  { Governor: () => new Governor({ targetFps: 15 }) },
);

onRigs(
  `A software renderer, target ${TARGET_FPS} fps`,
  Object.fromEntries(
    Object.entries(browserFaults).map(([name, play]) => [name, (_, rig) => play(rig)]),
  ),
  { Governor: () => new Governor({ targetFps: TARGET_FPS, drawsOnDemand: false }) },
);

const FRAMES = 200_000;
const [governor, device] = [new Governor({ targetFps: 60 }), new Device({ detailMs: 40 })];
const recorded = Array.from({ length: FRAMES }, () => {
  const frame = device.frame(governor.quality);
  governor.frame(frame.nowMs, frame);
  return frame;
});
const timesUs = Array.from({ length: 5 }, () => {
  const replay = new Governor({ targetFps: 60 });
  const start = process.cpuUsage();
  for (const frame of recorded) replay.frame(frame.nowMs, frame);
  const { user, system } = process.cpuUsage(start);
  replay.free();
  return (user + system) / FRAMES;
});
const medianUs = timesUs.sort((a, b) => a - b)[2];
const share = (medianUs / (10 * BUDGET_MS)).toFixed(3);
console.log(`\nGovernor.frame: ${medianUs.toFixed(2)} µs of CPU, ${share}% of a 60 fps frame`);
