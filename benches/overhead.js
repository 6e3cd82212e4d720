// What a manager and the governor cost a game in Chromium, in its thread and in a Worker.

import { join } from "node:path";

import { root } from "../scripts/lib/shell.js";
import { openThreePage } from "../tests/support/three-page.js";
import { aside, excerpt, isQuick, region, verdict } from "./lib/report.js";
import { median } from "../tests/support/timing.js";

const PAPER_FPS = 121;
const FRAME_US = 1e6 / 60;
const [RATE_ROUNDS, RATE_FRAMES, COST_ROUNDS, COST_FRAMES] = isQuick
  ? [2, 2, 2, 3]
  : [41, 8, 9, 30];

const folders = { benches: join(root, "benches"), pkg: join(root, "pkg") };
const { page, close } = await openThreePage({ folders });
const run = async ([name, args]) => (await import("/benches/lib/overhead-page.js"))[name](...args);
const call = (name, ...args) => page.evaluate(run, [name, args]);

/** Measures each in turn, starting one further along in each round. Gives results by round. */
async function interleave(names, rounds, measure) {
  const results = Array.from({ length: rounds }, () => ({}));
  for (const [round, result] of results.entries()) {
    for (const index of names.keys()) {
      const name = names[(index + round) % names.length];
      result[name] = await measure(name);
    }
  }
  return results;
}

/** The median, and its 95% interval by the sign test. */
function summarise(values, digits) {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = Math.max(0, Math.floor(values.length / 2 - 0.98 * Math.sqrt(values.length)));
  const [low, high] = [sorted[rank], sorted.at(-1 - rank)].map((value) => value.toFixed(digits));
  return `${median(values).toFixed(digits)} (${low} to ${high})`;
}

try {
  const names = await call("start");
  await call("calibrate", 1000 / PAPER_FPS);
  const rates = await interleave(names, RATE_ROUNDS, (name) =>
    call("framesPerSecond", name, RATE_FRAMES),
  );

  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Performance.enable");
  const cpuUs = async () => {
    const { metrics } = await devTools.send("Performance.getMetrics");
    return 1e6 * metrics.find(({ name }) => name === "ThreadTime").value;
  };
  const costs = await interleave(names, COST_ROUNDS, async (name) => {
    const beforeUs = await cpuUs();
    await call("refresh", name, COST_FRAMES);
    return ((await cpuUs()) - beforeUs) / COST_FRAMES;
  });
  if (!(await call("areAlive"))) throw new Error("a Worker died, so its figures mean nothing");

  const rowOf = (name) => {
    const lost = rates.map((rate) => 100 * (1 - rate[name] / rate.none));
    const addedUs = costs.map((cost) => cost[name] - cost.none);
    const framePercent = (100 * median(addedUs)) / FRAME_US;
    return {
      Controller: name,
      "Frame rate lost, %": summarise(lost, 1),
      "CPU a frame, µs": summarise(addedUs, 0),
      "Of a 60 fps frame; under 1%": `${framePercent.toFixed(2)}%, ${verdict(framePercent < 1)}`,
    };
  };
  region(
    "overhead",
    excerpt(names.filter((name) => name !== "none").map(rowOf), {
      rows: /Governor|500 ms, in-thread/,
      without: ["CPU a frame, µs"],
    }),
  );
  aside(
    `The governors have three knobs. There were ${RATE_ROUNDS} rounds of ${RATE_FRAMES} frames, and
    ${COST_ROUNDS} of ${COST_FRAMES}. The unmanaged game ran at
    ${median(rates.map((rate) => rate.none)).toFixed(1)} fps.`,
  );
} finally {
  await close();
}
