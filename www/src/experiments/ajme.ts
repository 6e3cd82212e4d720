// ajME's controllers and our Governor, each on its own copy of one simulated device.

import { Governor, Manager, type Strategy } from "hexnap";
import { Device, type DeviceOptions } from "hexnap/sim";

import type { LineChart } from "../shared/chart.js";
import { type Sample, summarize } from "./ajme-summary.js";
import { type Experiment, mean } from "./findings.js";

const TOP_LEVEL = 20;
const INTERVAL_MS = 500;
const ITERATIONS = 28;
const LOAD_CHANGE_AT = ITERATIONS / 2;

const DISPLAYS: Record<string, Display> = {
  // Fitted to the paper's account: 121 fps at level 20, and the band eight levels lower.
  paper: {
    about: "vsync off",
    device: { fixedMs: 2.08, detailMs: 6.18, exponent: 1.5, refreshHz: Infinity },
    band: [200, 220],
    targetFps: 200,
  },
  // The band starts just under 60, or a vsynced rate could never be in it.
  phone: {
    about: "a 60 Hz display",
    device: { fixedMs: 4, detailMs: 24, exponent: 1.5, refreshHz: 60 },
    band: [59, 65],
    targetFps: 60,
  },
};

interface Display {
  about: string;
  device: DeviceOptions;
  band: [number, number];
  targetFps: number;
}

interface Controller {
  /** 0 to 1. */
  readonly quality: number;
  frame?(nowMs: number): void;
  /** Told the mean frame rate since the call before. */
  iterate?(fps: number): void;
  free(): void;
}

export const ajme: Experiment = (choices, onProgress) => {
  const display = DISPLAYS[choices.display];
  const [low, high, load] = [choices.low, choices.high, choices.load].map(Number);
  const loop = { sensor: "fps", effector: "level" };
  const controllers: [string, () => Controller][] = [
    ["Fixed step", () => managed({ type: "fixed-step", ...loop }, display)],
    [`Gain A (${low})`, () => managed({ type: "pid", kp: low, ...loop }, display)],
    [`Gain B (${high})`, () => managed({ type: "pid", kp: high, ...loop }, display)],
    ["Governor (ours)", () => new Governor({ targetFps: display.targetFps })],
  ];
  const runs = controllers.map(([name, make], index) => {
    onProgress(index / controllers.length);
    return { name, samples: play(make(), display, load) };
  });

  const seconds = runs[0].samples.map((_, at) => (at * INTERVAL_MS) / 1000);
  const changeSeconds = seconds[LOAD_CHANGE_AT];
  const change = load === 1 ? "" : `; detail costs ${load}× from ${changeSeconds} s`;
  const chart = (title: string, y: LineChart["y"], measure: keyof Sample): LineChart => ({
    title,
    x: { label: `Seconds${change}`, ticks: [0, changeSeconds, 2 * changeSeconds] },
    y,
    series: runs.map(({ name, samples }) => ({
      name,
      points: samples.map((sample, at) => [seconds[at], sample[measure]]),
    })),
  });
  const [from, to] = display.band;
  return {
    summary: summarize(runs, {
      leastFps: from,
      sampleSeconds: INTERVAL_MS / 1000,
      changeAt: load === 1 ? undefined : LOAD_CHANGE_AT,
      hasVsync: Number.isFinite(display.device.refreshHz),
    }),
    caption: `ajME, on hexnap's simulated device: ${display.about}, ${from} to ${to} fps${change}.`,
    charts: [
      chart("Level of detail", { label: "Level", ticks: [0, 5, 10, 15, TOP_LEVEL] }, "level"),
      {
        ...chart("Frame rate", { label: "Frames a second" }, "fps"),
        band: { name: `Wanted: ${from} to ${to}`, from, to },
      },
    ],
    rows: [
      ["display", "later_load", "controller", "second", "level", "fps"],
      ...runs.flatMap(({ name, samples }) =>
        samples.map(({ level, fps }, at) => [display.about, load, name, seconds[at], level, fps]),
      ),
    ],
  };
};

/** The paper's loop: twice a second, it reads the mean frame rate and sets a whole level. */
function managed(strategy: Strategy, { band }: Display): Controller {
  const manager = new Manager();
  let [level, rate, nowMs] = [TOP_LEVEL, 0, 0];
  manager.addSensor("fps", { read: () => rate, desired: band });
  manager.addEffector("level", { range: [0, TOP_LEVEL], step: 1, write: (to) => (level = to) });
  manager.addStrategy(strategy.type, strategy);
  return {
    get quality() {
      return level / TOP_LEVEL;
    },
    iterate(fps) {
      rate = fps;
      manager.tick((nowMs += INTERVAL_MS));
    },
    free: () => manager.free(),
  };
}

function play(controller: Controller, display: Display, laterLoad: number): Sample[] {
  const device = new Device(display.device);
  const samples = Array.from({ length: ITERATIONS + 1 }, (_, iteration) => {
    if (iteration === LOAD_CHANGE_AT) device.set({ load: laterLoad });
    const levels: number[] = [];
    let elapsedMs = 0;
    while (elapsedMs < INTERVAL_MS) {
      levels.push(TOP_LEVEL * controller.quality);
      const { nowMs, intervalMs } = device.frame(controller.quality);
      controller.frame?.(nowMs);
      elapsedMs += intervalMs;
    }
    const fps = (1000 * levels.length) / elapsedMs;
    controller.iterate?.(fps);
    return { level: mean(levels), fps };
  });
  controller.free();
  device.free();
  return samples;
}
