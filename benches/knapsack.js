// The solver beside a plain JavaScript greedy, and on the published instances.
// Run `npm run build`, then `node benches/knapsack.js`.

import { readdirSync, readFileSync } from "node:fs";

import { init, knapsack } from "hexnap";
import loadHighs from "highs";

import { dataPath, needsData } from "../tests/support/data.js";
import { seeded } from "../tests/support/random.js";
import { medianMs, timeMs } from "./lib/timing.js";

const HIGHS_LIMIT_SECONDS = 3;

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
  const status = total(sizes) > capacity ? "over capacity" : solution.Status;
  return { value: total(values), columns: { "HiGHS ms": ms.toFixed(0), "HiGHS status": status } };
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

const gap = (value, best) => (1 - value / best).toExponential(1);

await init();
const uncorrelated = (_, random) => random();
const families = {
  "10,000, random values": [10_000, uncorrelated],
  "1,000, value = size": [1000, (size) => size],
  "1,000, value = size + 100 kB": [1000, (size) => size + 1e5],
  "1,000, value = size / 1 MB + 0.1": [1000, (size) => size / 1e6 + 0.1],
  "1,000, value = size within 1%": [1000, (size, random) => size * (0.99 + 0.02 * random())],
  "1,000, value = size + 100 kB within 1 kB": [1000, (size, random) => size + 1e5 + 1e3 * random()],
  "1,000, value = sqrt(size)": [1000, Math.sqrt],
};
// The engine compiles hot wasm again in the background; let that finish.
const warmUp = assets(10_000, uncorrelated, 0);
for (let run = 0; run < 200; run++) knapsack(warmUp);

const rows = {};
for (const [name, [count, valueOf]] of Object.entries(families)) {
  const runs = [1, 2, 3, 4, 5].map((seed) => {
    const [problem, yardstick] = [assets(count, valueOf, seed), assets(10_000, uncorrelated, seed)];
    const ms = medianMs(() => knapsack(problem));
    return { ...knapsack(problem), ms, ratio: ms / medianMs(() => greedy(yardstick)) };
  });
  const peer = await highs(assets(count, valueOf, 1));
  rows[name] = {
    "worst ms": Math.max(...runs.map((run) => run.ms)).toFixed(2),
    "worst time / greedy's on 10,000": Math.max(...runs.map((run) => run.ratio)).toFixed(2),
    "proved of 5": runs.filter((run) => run.optimal).length,
    "worst gap to bound": gap(Math.min(...runs.map((run) => run.value / run.bound)), 1),
    ...peer.columns,
    "HiGHS short of ours by": gap(peer.value, runs[0].value),
  };
}
console.table(rows);

if (needsData.skip) console.log(needsData.skip);
for (const set of needsData.skip ? [] : ["pisinger", "jooken"]) {
  const results = [];
  for (const file of readdirSync(dataPath("knapsack", set))) {
    const instance = JSON.parse(readFileSync(dataPath("knapsack", set, file), "utf8"));
    const problem = { ...instance, sizes: instance.weights };
    const { value, bound, optimal } = knapsack(problem);
    const peer = set === "jooken" ? await highs(problem) : undefined;
    results.push({
      name: instance.name,
      ms: medianMs(() => knapsack(problem)).toFixed(2),
      optimal,
      "short by": gap(value, instance.optimum),
      "bound over by": gap(instance.optimum, bound),
      "greedy short by": gap(greedy(problem), instance.optimum),
      ...(peer && { ...peer.columns, "HiGHS short by": gap(peer.value, instance.optimum) }),
    });
  }
  console.table(results);
}
