// The ajME paper's three behaviours, and the Governor beside its two controllers.
// All but the overhead run on simulated devices in virtual time, so they are the same everywhere.

import { Governor, init, Manager } from "hexnap";
import { Device, init as initSim } from "hexnap/sim";

await Promise.all([init(), initSim()]);

const BUDGET_MS = 1000 / 60;
const LATE_MS = 17.5;

/** One of the paper's controllers on levels 0 to 20, fed the mean frame rate twice a second. */
function paperController(strategy, desired) {
  let [level, frames, sinceMs, nowMs] = [20, 0, 0, 0];
  const read = () => {
    const rate = nowMs > sinceMs && frames > 1 ? (1000 * frames) / (nowMs - sinceMs) : undefined;
    [frames, sinceMs] = [0, nowMs];
    return rate;
  };
  const manager = new Manager({ intervalMs: 500 });
  manager.addSensor("fps", { read, desired });
  manager.addEffector("lod", { range: [0, 20], step: 1, write: (value) => (level = value) });
  manager.addStrategy("controller", { sensor: "fps", effector: "lod", ...strategy });
  return {
    frame(frameMs) {
      [frames, nowMs] = [frames + 1, frameMs];
      manager.tick(nowMs);
    },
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

const table = {};
for (const [scene, measure] of Object.entries(scenes)) {
  for (const [name, make] of Object.entries(controllers)) {
    const results = slowDevices.map((options) => {
      const [controller, device] = [make(), new Device(options)];
      const result = measure(controller, device);
      [controller, device].forEach((owner) => owner.free());
      return result;
    });
    for (const figure of Object.keys(results[0])) {
      const values = results.map((result) => result[figure]);
      const mean = values.reduce((sum, value) => sum + value) / values.length;
      const worst = figure === "late %" ? Math.max(...values) : Math.min(...values);
      const digits = figure === "% of best" ? 0 : 2;
      const row = (table[`${scene}: ${figure}`] ??= {});
      row[name] = `${mean.toFixed(digits)} (${worst.toFixed(digits)})`;
    }
  }
}
console.log(`\nMean (worst) of ${slowDevices.length} devices, target 60 fps`);
console.table(table);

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
