// The four policies on seeded tours against hindsight, and the cost of a round.
// Run `npm run build`, then `node benches/stream.js`.

import { fileURLToPath } from "node:url";

import { init, knapsack, StreamPlanner } from "hexnap";
import { generateScenery, init as initSim } from "hexnap/sim";

import { seeded } from "../tests/support/random.js";
import { medianMs } from "./lib/timing.js";

export const POLICIES = ["optimal", "paper", "threshold", "distance"];
const VISION = 12;

/** Levels on an open square. */
export const LEVELS = {
  clustered(side, count, seed) {
    const grid = { width: side, height: side, blocked: new Uint8Array(side * side) };
    return generateScenery(grid, { count, seed });
  },
  /** Even scatter, random weights, and sizes log-uniform from 10 kB to 5 MB. */
  scattered: (side, count, seed) => scatter(side, count, seed, 1e4, 500),
  /** The same, with sizes from 100 to 400 kB. */
  alike: (side, count, seed) => scatter(side, count, seed, 1e5, 4),
};

function scatter(side, count, seed, leastBytes, spread) {
  const random = seeded(seed);
  const kinds = [..."abcdefgh"];
  const weights = () => Object.fromEntries(kinds.map((kind) => [kind, random() ** 2]));
  const objects = Array.from({ length: count }, (_, id) => ({
    id,
    kind: kinds[Math.floor(random() * kinds.length)],
    bytes: Math.round(leastBytes * spread ** random()),
    x: random() * side,
    y: random() * side,
  }));
  return { objects, importance: { one: weights(), two: weights(), three: weights() } };
}

/** Sweeps a share of the square in rows. A changing activity lasts 40 steps on average. */
function sweep(side, activities, { share, changing, seed }) {
  const random = seeded(seed + 1000);
  const views = [];
  let activity = activities[seed % activities.length];
  for (let row = 0; (row + 0.5) * 20 < side * share; row++) {
    for (let along = 0; along <= side; along += 3) {
      if (changing && random() < 1 / 40) {
        const others = activities.filter((other) => other !== activity);
        activity = others[Math.floor(random() * others.length)];
      }
      views.push({ x: row % 2 ? side - along : along, y: (row + 0.5) * 20, activity });
    }
  }
  return views;
}

/** A bound on any planner that knew the tour: each object at its best while it was in view. */
function hindsight({ objects, importance }, views, capacity) {
  const values = objects.map(({ kind, x, y }) =>
    views.reduce((best, view) => {
      const isInView = (view.x - x) ** 2 + (view.y - y) ** 2 <= VISION ** 2;
      return isInView ? Math.max(best, importance[view.activity][kind]) : best;
    }, 0),
  );
  return knapsack({ values, sizes: objects.map((object) => object.bytes), capacity }).bound;
}

/** Each policy's share of hindsight on one tour, and that of the threshold that suits it best. */
export function playTour(makeLevel, tour) {
  const level = makeLevel(200, tour.count ?? 1500, tour.seed);
  const views = sweep(200, Object.keys(level.importance), tour);
  const totalBytes = tour.budget * level.objects.reduce((sum, object) => sum + object.bytes, 0);
  const best = hindsight(level, views, totalBytes);
  const play = (policy, threshold) => {
    const options = { ...level, totalBytes, visionRadius: VISION, policy, threshold };
    const planner = new StreamPlanner(options);
    let gained = 0;
    for (const view of views) {
      const weights = level.importance[view.activity];
      for (const { id } of planner.plan(view)) gained += weights[level.objects[id].kind];
    }
    planner.free();
    return gained / best;
  };
  const thresholds = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
  return {
    ...Object.fromEntries(POLICIES.map((policy) => [policy, play(policy)])),
    "best threshold": Math.max(...thresholds.map((threshold) => play("threshold", threshold))),
  };
}

export const TOURS = {
  "one activity": { share: 1, changing: false },
  changing: { share: 1, changing: true },
  "half the level": { share: 0.5, changing: false },
  "half, changing": { share: 0.5, changing: true },
};

function reportTours() {
  const percent = (share) => (100 * share).toFixed(1);
  const rows = {};
  for (const [levelName, makeLevel] of Object.entries(LEVELS)) {
    for (const [tourName, tour] of Object.entries(TOURS)) {
      for (const budget of [0.1, 0.3]) {
        const play = (_, seed) => playTour(makeLevel, { ...tour, budget, seed });
        const runs = Array.from({ length: 12 }, play);
        const mean = (policy) => runs.reduce((sum, run) => sum + run[policy], 0) / runs.length;
        const isAhead = (run) => POLICIES.every((policy) => run.optimal >= run[policy]);
        rows[`${levelName}, ${tourName}, ${100 * budget}%`] = {
          ...Object.fromEntries(Object.keys(runs[0]).map((key) => [key, percent(mean(key))])),
          "optimal's worst": percent(Math.min(...runs.map((run) => run.optimal))),
          "ahead, of 12": runs.filter(isAhead).length,
        };
      }
    }
  }
  console.table(rows);
}

/** Both levels are equally dense, and each timed run walks a row that it has not seen. */
function reportRounds() {
  const rows = [10_000, 100_000].map((count) => {
    const side = Math.sqrt(count) * 4;
    const level = LEVELS.scattered(side, count, 1);
    const options = { ...level, totalBytes: count * 8e4, visionRadius: VISION };
    const planner = new StreamPlanner(options);
    let y = -VISION;
    const rowMs = medianMs(() => {
      y += 2 * VISION;
      for (let x = 0; x < 400; x += 2) planner.plan({ x, y, activity: "one" });
    });
    planner.free();
    const setUpMs = medianMs(() => new StreamPlanner(options).free());
    return { count, "round, µs": (5 * rowMs).toFixed(1), "set-up, ms": setUpMs.toFixed(1) };
  });
  console.table(rows);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await Promise.all([init(), initSim()]);
  reportTours();
  reportRounds();
}
