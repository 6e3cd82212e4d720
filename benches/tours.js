// The four policies on seeded tours, against hindsight.

import { init } from "hexnap";
import { init as initSim } from "hexnap/sim";

import { atLeast, excerpt, isQuick, region, target, targets } from "./lib/report.js";
import { mean } from "./lib/stats.js";
import { LEVELS, POLICIES, TOURS, playTour } from "../tests/support/tours.js";

await Promise.all([init(), initSim()]);

const SEEDS = isQuick ? 1 : 12;
const BUDGETS = [0.1, 0.3];
const COLUMNS = {
  ...Object.fromEntries(POLICIES.map((policy) => [`\`${policy}\``, policy])),
  "Best threshold": "best threshold",
};

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const meanPercent = (runs, policy) => 100 * mean(runs.map((run) => run[policy]));

const cases = Object.entries(LEVELS).flatMap(([level, makeLevel]) =>
  Object.entries(TOURS).map(([tour, options]) => ({
    level,
    tour,
    byBudget: BUDGETS.map((budget) =>
      Array.from({ length: SEEDS }, (_, seed) => playTour(makeLevel, { ...options, budget, seed })),
    ),
  })),
);

// The targets cover every level. The table shows three, among them the one that suits `optimal` least.
const shown = cases.filter(({ level }) => ["clustered", "alike", "shared"].includes(level));
const steady = cases.filter(({ tour }) => tour === "one activity").flatMap((it) => it.byBudget);
const all = cases.flatMap(({ byBudget }) => byBudget);
const led = all.filter((runs) =>
  POLICIES.slice(1).every((rival) => meanPercent(runs, "optimal") > meanPercent(runs, rival)),
);

region(
  "tours",
  excerpt(
    shown.map(({ level, tour, byBudget }, index) => ({
      Level: level === shown[index - 1]?.level ? "" : capitalised(level),
      Tour: capitalised(tour),
      ...Object.fromEntries(
        Object.entries(COLUMNS).map(([heading, policy]) => [
          heading,
          byBudget.map((runs) => meanPercent(runs, policy).toFixed(0)).join(" / "),
        ]),
      ),
    })),
    { rows: /One activity|Half, changing/ },
  ),
  targets([
    atLeast(
      "The worst single tour with one activity",
      100 * Math.min(...steady.flat().map((run) => run.optimal)),
      95,
    ),
    target(
      "`optimal` leads the other three policies in every mean",
      `${led.length} of ${all.length}`,
      led.length === all.length,
    ),
  ]),
);
