// What a manager and the governor cost a game in Chromium, in its thread and in a Worker.

import { join } from "node:path";

import { root } from "../scripts/lib/shell.js";
import { openThreePage } from "../tests/support/three-page.js";
import { median } from "./lib/timing.js";

const PAPER_FPS = 121;
const FRAME_US = 1e6 / 60;

const folders = { benches: join(root, "benches"), pkg: join(root, "pkg") };
const { page, browser, close } = await openThreePage({ folders });
const run = async ([name, args]) => (await import("/benches/overhead-page.js"))[name](...args);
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
  const rates = await interleave(names, 101, (name) => call("framesPerSecond", name, 10));

  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Performance.enable");
  const cpuUs = async () => {
    const { metrics } = await devTools.send("Performance.getMetrics");
    const read = (wanted) => 1e6 * metrics.find(({ name }) => name === wanted).value;
    return { thread: read("ThreadTime"), process: read("ProcessTime") };
  };
  const frames = 60;
  const costs = await interleave(names, 13, async (name) => {
    const before = await cpuUs();
    await call("refresh", name, frames);
    const after = await cpuUs();
    return { thread: after.thread - before.thread, process: after.process - before.process };
  });
  if (!(await call("areAlive"))) throw new Error("a Worker died, so its figures mean nothing");

  const table = {};
  for (const name of names) {
    const lost = rates.map((rate) => 100 * (1 - rate[name] / rate.none));
    const added = (part) => costs.map((cost) => (cost[name][part] - cost.none[part]) / frames);
    table[name] = {
      fps: median(rates.map((rate) => rate[name])).toFixed(1),
      "fps lost, %": summarise(lost, 1),
      "game's thread, µs": summarise(added("thread"), 0),
      "% of a frame": ((100 * median(added("thread"))) / FRAME_US).toFixed(2),
      // The process's clock ticks every 10 ms, so only a mean says anything.
      "all threads, mean µs": Math.round(added("process").reduce((a, b) => a + b) / costs.length),
    };
  }
  console.log(`Chromium ${browser.version()}: medians, with 95% intervals`);
  console.table(table);
} finally {
  await close();
}
