// The solver beside a plain JavaScript greedy, and on the published instances.

import { readdirSync, readFileSync } from "node:fs";

import { init, knapsack } from "hexnap";
import loadHighs from "highs";

import { dataPath, needsData } from "../tests/support/data.js";
import { seeded } from "../tests/support/random.js";
import {
  atMost,
  duration,
  excerpt,
  isQuick,
  region,
  rounded,
  skipWithout,
  target,
  targets,
  whole,
} from "./lib/report.js";
import { medianMs, timeMs } from "../tests/support/timing.js";

skipWithout(needsData);

const HIGHS_LIMIT_SECONDS = isQuick ? 0.1 : 2;
const SEEDS = isQuick ? [1] : [1, 2, 3, 4, 5];

/** One run of HiGHS, asked for a proof. Writing its input is not timed; reading it is. */
async function highs({ values, sizes, capacity }) {
  const solver = await loadHighs();
  const names = values.map((_, index) => `x${index}`);
  const sum = (factors) => factors.map((factor, index) => `${factor} ${names[index]}`).join("\n+ ");
  const model = `Maximize\n${sum(values)}\nSubject To\n${sum(sizes)} <= ${capacity}\nBinary\n${names.join("\n")}\nEnd`;
  let solution;
  const ms = timeMs(() => {
    solution = solver.solve(model, { time_limit: HIGHS_LIMIT_SECONDS, mip_rel_gap: 0 });
  });
  const total = (factors) =>
    factors.reduce(
      (all, factor, index) => all + (solution.Columns[names[index]].Primal > 0.5 ? factor : 0),
      0,
    );
  // Its tolerances can let an answer through that is over the capacity.
  const fits = total(sizes) <= capacity;
  return { ms, value: fits ? total(values) : 0, optimal: fits && solution.Status === "Optimal" };
}

function greedy({ values, sizes, capacity }) {
  const order = values.map((_, index) => index);
  order.sort((a, b) => values[b] / sizes[b] - values[a] / sizes[a]);
  let [value, room] = [0, capacity];
  for (const index of order) {
    if (sizes[index] > room) continue;
    room -= sizes[index];
    value += values[index];
  }
  return value;
}

/** Sizes log-uniform from 10 kB to 5 MB, and room for 30% of them. */
function assets(count, valueOf, seed) {
  const random = seeded(seed);
  const sizes = Array.from({ length: count }, () => Math.round(1e4 * 500 ** random()));
  const capacity = Math.floor(0.3 * sizes.reduce((sum, size) => sum + size));
  return { values: sizes.map((size) => valueOf(size, random)), sizes, capacity };
}

const shortfall = (value, best) => Math.max(0, 1 - value / best);
const smallPercent = (share) => `${rounded(100 * share, 2)}%`;
const worst = (results, read) => Math.max(0, ...results.map(read));
const provedCount = (results) => results.filter(({ optimal }) => optimal).length;
const solve = (problem) => ({
  ...knapsack(problem),
  ms: medianMs(() => knapsack(problem), { runs: 5, warmUps: 1 }),
});

await init();
const uncorrelated = (_, random) => random();
const FAMILIES = [
  [10_000, "Random", uncorrelated],
  [1000, "Size", (size) => size],
  [1000, "Size + 100 kB", (size) => size + 1e5],
  [1000, "Size, within 1%", (size, random) => size * (0.99 + 0.02 * random())],
  [1000, "Square root of size", Math.sqrt],
  [1000, "Size + 100 kB, within 1 kB", (size, random) => size + 1e5 + 1e3 * random()],
];
// The engine compiles hot wasm again in the background; let that finish.
const warmUp = assets(10_000, uncorrelated, 0);
for (let run = 0; run < 200; run++) knapsack(warmUp);
const yardsticksMs = SEEDS.map((seed) => {
  const problem = assets(10_000, uncorrelated, seed);
  return medianMs(() => greedy(problem));
});

const families = [];
for (const [items, name, valueOf] of FAMILIES) {
  const problems = SEEDS.map((seed) => assets(items, valueOf, seed));
  const runs = problems.map(solve);
  const ratio = worst(runs, ({ ms }, seed) => ms / yardsticksMs[seed]);
  const gap = worst(runs, ({ value, bound }) => shortfall(value, bound));
  families.push({ items, name, runs, ratio, gap });
}

const instancesIn = (set) =>
  readdirSync(dataPath("knapsack", set)).map((file) => {
    const instance = JSON.parse(readFileSync(dataPath("knapsack", set, file), "utf8"));
    return { ...instance, sizes: instance.weights };
  });

async function publishedRow(name, set, solver) {
  const results = [];
  for (const instance of instancesIn(set)) {
    const result = await solver(instance);
    // The one optimum that is not whole is published to four decimal places.
    const isOptimum = Math.abs(result.value - instance.optimum) < 1e-4;
    results.push({ ...result, gap: isOptimum ? 0 : shortfall(result.value, instance.optimum) });
  }
  return {
    Instances: name,
    Proved: `${provedCount(results)} of ${results.length}`,
    "Short of the published optimum by at most": smallPercent(worst(results, ({ gap }) => gap)),
    Slowest: duration(worst(results, ({ ms }) => ms)),
  };
}

const [random, ...correlated] = families;
region(
  "knapsack",
  excerpt(
    families.map((family) => ({
      Items: whole(family.items),
      Values: family.name,
      Time: duration(worst(family.runs, ({ ms }) => ms)),
      Ratio: rounded(family.ratio, 2),
      Proved: `${provedCount(family.runs)} of ${SEEDS.length}`,
    })),
    { rows: /Random|root|1 kB/, without: ["Ratio"] },
  ),
  excerpt(
    [
      await publishedRow("Pisinger", "pisinger", solve),
      await publishedRow("Ortega", "low-dimensional", solve),
      await publishedRow("Jooken", "jooken", solve),
      await publishedRow("Jooken, by HiGHS", "jooken", highs),
    ],
    { rows: /Pisinger|Jooken/ },
  ),
  targets([
    target(
      "10,000 random values proved, at a ratio of at most 0.5",
      rounded(random.ratio, 2),
      random.ratio <= 0.5 && provedCount(random.runs) === SEEDS.length,
    ),
    atMost(
      "1,000 values that follow size, short of the bound, %",
      100 * worst(correlated, ({ gap }) => gap),
      0.1,
    ),
    atMost(
      "Their ratio",
      worst(correlated, ({ ratio }) => ratio),
      20,
    ),
  ]),
);
