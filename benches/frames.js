// The governor on real frames: Chromium's software renderer, with a load that steps up and down.
//   node benches/frames.js [--only TEXT] [--seconds 2,14,7] [--trace FILE.json]

import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";

import { VISIBLE_SHARE } from "../tests/support/frame-rig.js";
import { openThreePage } from "../tests/support/three-page.js";
import { chartRow, savePlot } from "./lib/plot.js";
import { excerpt, isQuick, percent, region, verdict } from "./lib/report.js";
import { mean } from "./lib/stats.js";

/** A rate that a software renderer can reach: four refreshes of a 60 Hz display. */
const TARGET_FPS = 15;
const BUDGET_MS = 1000 / TARGET_FPS;
const LATE_MS = 1.05 * BUDGET_MS;
const CASES = [
  { title: "wgpu on WebGPU, geometry", scene: "wgpu", backend: "webgpu", light: 0 },
  { title: "three.js, fill rate", scene: "fill", light: 1 },
  { title: "three.js, geometry", scene: "geometry", light: 1 },
  { title: "three.js, fill rate, no GPU clock", scene: "fill", light: 1, timestamps: false },
];

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    seconds: { type: "string", default: isQuick ? "1,3,1" : "2,14,7" },
    quick: { type: "boolean" },
    trace: { type: "string" },
  },
});
const seconds = flags.seconds.split(",").map(Number);
const [stepMs, liftMs] = [seconds[0] * 1000, (seconds[0] + seconds[1]) * 1000];

const between = (frames, fromMs, toMs) =>
  frames.filter(({ atMs }) => atMs >= fromMs && atMs < toMs);
const meanOf = (frames, key) => mean(frames.flatMap((frame) => frame[key] ?? []));

/** From the step to the start of the first two seconds in which each half second is in budget. */
function settledAfterMs(frames) {
  const isInBudget = (fromMs) =>
    meanOf(between(frames, fromMs, fromMs + 500), "intervalMs") <= LATE_MS;
  for (let atMs = stepMs; atMs + 2000 <= liftMs; atMs += 100) {
    if ([0, 500, 1000, 1500].every((offsetMs) => isInBudget(atMs + offsetMs))) return atMs - stepMs;
  }
  return NaN;
}

function changesPerMinute(frames) {
  const hasChanged = ({ knobs }, index) =>
    Object.keys(knobs).some(
      (name) => Math.abs(knobs[name] - frames[index].knobs[name]) >= VISIBLE_SHARE,
    );
  return (60_000 * frames.slice(1).filter(hasChanged).length) / ((liftMs - stepMs) / 2);
}

function row({ title, heavyMs, frames }) {
  const held = between(frames, (stepMs + liftMs) / 2, liftMs);
  const [settledMs, heldMs] = [settledAfterMs(frames), meanOf(held, "intervalMs")];
  const knob = (name) =>
    name in frames[0].knobs ? mean(held.map(({ knobs }) => knobs[name])).toFixed(2) : "";
  return {
    Scene: title,
    Ungoverned: `${heavyMs.toFixed(0)} ms`,
    "In budget after": Number.isNaN(settledMs) ? "never" : `${(settledMs / 1000).toFixed(1)} s`,
    [`Held at; at most ${LATE_MS.toFixed(0)} ms`]: `${heldMs.toFixed(1)} ms, ${verdict(heldMs <= LATE_MS)}`,
    Late: percent(mean(held.map(({ intervalMs }) => Number(intervalMs > LATE_MS)))),
    "Visible changes a minute": changesPerMinute(held).toFixed(0),
    Triangles: knob("triangles"),
    "Pixel ratio": knob("pixelRatio"),
    "Lowest knob at the end": Math.min(...Object.values(frames.at(-1).knobs)).toFixed(2),
  };
}

function charts({ title, frames }) {
  const endS = seconds[0] + seconds[1] + seconds[2];
  const label = `Seconds; heavy from ${stepMs / 1000} to ${liftMs / 1000}`;
  const x = { label, ticks: [0, stepMs / 1000, liftMs / 1000, endS] };
  const halfSeconds = Array.from({ length: endS * 2 }, (_, index) => index / 2);
  const smoothed = (key) =>
    halfSeconds
      .map((s) => [s + 0.25, meanOf(between(frames, s * 1000, s * 1000 + 500), key)])
      .filter(([, ms]) => !Number.isNaN(ms));
  const times = [
    { name: "frame time", points: smoothed("intervalMs") },
    { name: "budget", points: [0, endS].map((s) => [s, BUDGET_MS]) },
    { name: "work time", points: smoothed("workMs") },
  ].filter(({ points }) => points.length > 0);
  const knobs = Object.keys(frames[0].knobs).map((name) => ({
    name,
    points: frames.map(({ atMs, knobs }) => [atMs / 1000, knobs[name]]),
  }));
  return [
    { title, x, y: { label: "ms, half-second means" }, series: times },
    { title: "Its knobs", x, y: { label: "Share of full" }, series: knobs },
  ];
}

const folders = { benches: import.meta.dirname };
const { page, url, problems, close } = await openThreePage({ folders, webgpu: true });
try {
  const runs = [];
  for (const { title, ...options } of CASES.filter(({ title }) => title.includes(flags.only))) {
    await page.goto(url);
    const run = async (settings) => (await import("/benches/lib/frames-page.js")).run(settings);
    const result = await page.evaluate(run, { ...options, targetFps: TARGET_FPS, seconds });
    runs.push({ title, ...result });
  }
  if (problems.length > 0) throw new Error(problems.join("\n"));
  if (flags.trace) writeFileSync(flags.trace, JSON.stringify(runs));
  const pairs = runs.map(charts);
  const blocks = [0, 1].map((index) => chartRow(...pairs.map((pair) => pair[index])));
  await savePlot(page, { name: "frames", blocks, columns: runs.length });
  region(
    "frames",
    excerpt(runs.map(row), { without: ["Triangles", "Pixel ratio", "Lowest knob at the end"] }),
  );
} finally {
  await close();
}
