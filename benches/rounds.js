// What one of the planner's rounds costs: as the level grows, and at its worst.

import { init, StreamPlanner } from "hexnap";

import { seeded } from "../tests/support/random.js";
import { duration, excerpt, isQuick, region, rounded, verdict, whole } from "./lib/report.js";
import { median, timeMs } from "../tests/support/timing.js";
import { LEVELS, VISION, bytesOf } from "../tests/support/tours.js";

await init();

const STEPS = 200;
const [WARM_WALKS, WALKS, SEEDS] = isQuick ? [0, 1, 1] : [2, 7, 10];
/** Ten times the objects count as costing about the same up to this ratio. */
const ABOUT_THE_SAME = 1.5;

/** Each walk is along a row of its own, on a fresh planner. */
function usualRound(name, count) {
  const level = LEVELS[name](Math.sqrt(count) * 4, count, 1);
  const options = { ...level, totalBytes: 0.1 * bytesOf(level), visionRadius: VISION };
  const walks = Array.from({ length: WARM_WALKS + WALKS }, (_, row) => {
    let planner;
    const setUpMs = timeMs(() => (planner = new StreamPlanner(options)));
    const y = (2 * row + 1) * VISION;
    const walkMs = timeMs(() => {
      for (let step = 0; step < STEPS; step++) planner.plan({ x: 2 * step, y, activity: "one" });
    });
    planner.free();
    return { setUpMs, roundMs: walkMs / STEPS };
  }).slice(WARM_WALKS);
  const medianOf = (key) => median(walks.map((walk) => walk[key]));
  return { setUpMs: medianOf("setUpMs"), roundMs: medianOf("roundMs") };
}

/** A first round with a whole level in view, built to exhaust the work limit. */
function worstRoundMs({ levelCount, needCount }, count, seed) {
  const [random, weights] = [seeded(seed), {}];
  const file = (id, coarserCount) => {
    const bytes = Math.round(1e4 * 500 ** random());
    weights[id] = bytes + 1e5;
    const levels = Array.from({ length: coarserCount }, (_, at) => {
      const share = (at + 1) / (coarserCount + 1);
      return { bytes: Math.round(bytes * share), quality: share };
    });
    return { id, kind: String(id), bytes, levels, x: 0, y: 0 };
  };
  const objects = Array.from({ length: count }, (_, id) => ({
    ...file(id, levelCount - 1),
    needs: Array.from({ length: needCount }, () => 1e6 + Math.floor(100 * random())),
  }));
  const shared = Array.from({ length: 100 }, (_, at) => file(1e6 + at, 16));
  const totalBytes = Math.floor(0.3 * bytesOf({ objects }));
  const options = { objects, shared, importance: { one: weights }, totalBytes, visionRadius: 1 };
  const once = () => {
    const planner = new StreamPlanner(options);
    const ms = timeMs(() => planner.plan({ x: 0, y: 0, activity: "one" }));
    planner.free();
    return ms;
  };
  // The slowest seed is wanted, and not the slowest pause of the collector.
  return Math.min(once(), once());
}

// The engine compiles hot wasm again in the background; let that finish.
usualRound("scattered", 10_000);
region(
  "rounds",
  excerpt(
    ["scattered", "shared"].map((name) => {
      const [small, large] = [10_000, 100_000].map((count) => usualRound(name, count));
      const ratio = large.roundMs / small.roundMs;
      return {
        [`Level; medians of ${WALKS} walks`]: name[0].toUpperCase() + name.slice(1),
        "10,000 objects": duration(small.roundMs),
        "100,000 objects": duration(large.roundMs),
        [`Ratio; at most ${ABOUT_THE_SAME}`]: `${rounded(ratio, 2)}, ${verdict(ratio <= ABOUT_THE_SAME)}`,
        "Setting up each": `${duration(small.setUpMs)}, ${duration(large.setUpMs)}`,
      };
    }),
    { without: ["Setting up each"] },
  ),
);

const HARD_CASES = {
  "One level each": { levelCount: 1, needCount: 0 },
  "17 levels each": { levelCount: 17, needCount: 0 },
  "17 levels, and 8 of 100 shared files with 17 levels": { levelCount: 17, needCount: 8 },
};
region(
  "rounds/worst",
  excerpt(
    Object.entries(HARD_CASES).map(([name, shape]) => {
      const cells = [100, 1000, 5000].map((count) => {
        const timesMs = Array.from({ length: SEEDS }, (_, seed) =>
          worstRoundMs(shape, count, seed),
        );
        return [`${whole(count)} in view`, duration(Math.max(...timesMs))];
      });
      return { Objects: name, ...Object.fromEntries(cells) };
    }),
    { rows: /One|shared/, without: ["1,000 in view"] },
  ),
);
