import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { init, knapsack } from "hexnap";

import { seeded } from "../support/random.js";
import { dataPath, needsData } from "../support/data.js";
import { refuses } from "../support/refuses.js";

await init();

const problem = { values: [60, 100, 120], sizes: [10e9, 20e9, 30e9], capacity: 50e9 };
const answer = { selected: Uint32Array.of(1, 2), value: 220, bound: 220, optimal: true };

test("beats greedy on sizes in gigabytes, from any kind of list", () => {
  for (const List of [Array, Float64Array, Uint8Array]) {
    assert.deepEqual(knapsack({ ...problem, values: List.from(problem.values) }), answer);
  }
  assert.equal(knapsack({ values: [], sizes: [], capacity: 0 }).optimal, true);
});

test("out of work, it claims no proof and keeps a true bound", () => {
  const { value, bound, optimal } = knapsack(problem, { workLimit: 0 });
  assert.deepEqual([value, bound, optimal], [160, 240, false]);
  assert.deepEqual(knapsack(problem, { workLimit: Infinity }), answer);
});

test("1,000 items whose value follows their size come within 0.1%", () => {
  const random = seeded(1);
  const sizes = Array.from({ length: 1000 }, () => 1e4 * 500 ** random());
  const capacity = 0.3 * sizes.reduce((sum, size) => sum + size);
  // No answer holds more items than the smallest ones that fit.
  let room = capacity;
  const mostItems = sizes.toSorted((a, b) => a - b).filter((size) => (room -= size) >= 0).length;
  const { value } = knapsack({ values: sizes.map((size) => size + 1e5), sizes, capacity });
  assert.ok(value >= 0.999 * (capacity + 1e5 * mostItems));
});

test("the wasm proves the published optima", needsData, () => {
  for (const set of ["pisinger", "low-dimensional"]) {
    for (const file of readdirSync(dataPath("knapsack", set))) {
      const instance = JSON.parse(readFileSync(dataPath("knapsack", set, file), "utf8"));
      const { value, optimal } = knapsack({ ...instance, sizes: instance.weights });
      assert.ok(optimal && Math.abs(value - instance.optimum) < 5e-5, file);
    }
  }
});

test("bad input is refused by name", () => {
  const cases = [
    [{ values: [1] }, /one length, got 1 and 3/],
    [{ values: [1, NaN, 1] }, /values\[1\]/],
    [{ values: [1, "2", 1] }, /values\[1\] must be a number/],
    [{ values: [1, 1, -1] }, /values\[2\]/],
    [{ sizes: [Infinity, 1, 1] }, /sizes\[0\]/],
    [{ sizes: new Set([1]) }, /sizes must be of type list/],
    [{ capacity: -1 }, /capacity/],
    [{ capacity: NaN }, /capacity/],
    [{ capacity: undefined }, /capacity is required/],
  ];
  for (const [change, message] of cases) {
    refuses(() => knapsack({ ...problem, ...change }), "invalid-argument", message);
  }
  refuses(() => knapsack(problem, { worklimit: 1 }), "invalid-argument", /unknown option/);
  refuses(() => knapsack(problem, { workLimit: NaN }), "invalid-argument", /workLimit/);
  refuses(() => knapsack({ ...problem, values: { length: 1e9 } }), "limit-exceeded", /items/);
  assert.deepEqual(knapsack(problem), answer);
});
