// The paper's experiment, for the four policies on four recorded cellular links.
// Besides its table and plot it writes `out/network.html`, with charts for every budget.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { init } from "hexnap";
import { init as initSim } from "hexnap/sim";

import { htmlPage } from "../pkg/dist/cli/report/page.js";
import { root } from "../scripts/lib/shell.js";
import { launchBrowser } from "../tests/support/browser.js";
import { dataPath, needsData } from "../tests/support/data.js";
import { makeMission } from "../workloads/mission/level.js";
import { ROUND_TRIP_MS, play } from "../workloads/mission/play.js";
import { requiredWait, startUp } from "../workloads/mission/required.js";
import { readRates } from "../tests/support/rates.js";
import { chartRow, savePlot } from "./lib/plot.js";
import {
  aside,
  atMost,
  excerpt,
  isQuick,
  percent,
  region,
  size,
  skipWithout,
  span,
  targets,
} from "./lib/report.js";
import { mean, sum } from "./lib/stats.js";
import { POLICIES } from "../tests/support/tours.js";

const TRACES = {
  "Norway 3G": "norway-3g-2010-09-21-1001.csv",
  "T-Mobile UMTS": "tmobile-umts-driving.csv",
  "T-Mobile LTE": "tmobile-lte-driving.csv",
  "Belgium 4G": "belgium-4g-train.csv",
};
const CREDIT =
  "Traces: Norway, by Riiser, Vigmostad, Griwodz and Halvorsen; T-Mobile, by Winstein, Sivaraman " +
  "and Balakrishnan, from Mahimahi; Belgium, by van der Hooft and others at Ghent University.";
const SETUPS = {
  "30%": { budget: 0.3 },
  "30%, needs `required`": { budget: 0.3, marksNeeds: true },
  None: { budget: Infinity },
};
const SEEDS = isQuick ? 1 : 8;

const meanWaitSeconds = ({ visits }) => mean(visits.map(({ waitMs }) => waitMs)) / 1000;

/** Each policy's runs, one for each mission. Each mission starts at its own place in the trace. */
async function runAll(missions, rates, setup) {
  const results = [];
  for (const policy of POLICIES) {
    const runs = [];
    for (const [index, mission] of missions.entries()) {
      const start = Math.floor((index * rates.length) / missions.length);
      const kbitPerSecond = [...rates.slice(start), ...rates.slice(0, start)];
      runs.push(await play(mission, { ...setup, policy, kbitPerSecond }));
    }
    results.push({ policy, runs });
  }
  return results;
}

function cell({ runs }) {
  const visits = runs.flatMap((run) => run.visits);
  const missed = visits.filter(({ isHit }) => !isHit).length;
  const never = visits.filter(({ isNever }) => isNever).length;
  return `${mean(runs.map(meanWaitSeconds)).toFixed(1)} s, ${missed}, ${never}`;
}

/** How `optimal`, which is the first policy, fares beside the rest at one budget. */
function comparison(byTrace) {
  const present = ({ runs }) => mean(runs.map((run) => run.presentShare));
  const shares = (pick) => span(byTrace.map(pick), (share) => percent(share, 0));
  const lostSeeds = byTrace.map(
    ({ results: [ours, ...rivals] }) =>
      ours.runs.filter((run, seed) =>
        rivals.some(({ runs }) => meanWaitSeconds(runs[seed]) < meanWaitSeconds(run)),
      ).length,
  );
  return `the share of the importance in view that has come is
    ${shares(({ results }) => present(results[0]))} with \`optimal\`, and
    ${shares(({ results }) => Math.max(...results.slice(1).map(present)))} with the best of the others.
    Link by link, another policy waits less on ${lostSeeds.join(", ")} of the ${SEEDS} seeds.`;
}

/** A run that has ended stays at its total. */
function bytesChart({ trace, results }) {
  const series = results.map(({ policy, runs }) => {
    const length = Math.max(...runs.map((run) => run.bytesBySecond.length));
    const at = (second) => runs.map((run) => run.bytesBySecond[second] ?? run.deliveredBytes);
    const points = Array.from({ length }, (_, second) => [second, mean(at(second)) / 1e6]);
    return { name: policy, points };
  });
  const axes = { x: { label: "Seconds" }, y: { label: "MB received" } };
  return { title: `${trace}: bytes over time`, ...axes, series };
}

function hitChart({ trace, results }) {
  const series = results.map(({ policy, runs }) => ({
    name: policy,
    points: runs[0].visits.map((_, index) => {
      const waitedMs = (run) => sum(run.visits.slice(0, index + 1).map(({ waitMs }) => waitMs));
      return [index + 1, mean(runs.map(waitedMs)) / 1000];
    }),
  }));
  const x = { label: "Target", ticks: [0, 2, 4, 6, 8, 10, 12] };
  const y = { label: "Seconds waited so far" };
  return { title: `${trace}: waiting at targets`, x, y, series };
}

/** The mean wait of `optimal` over the least of the rivals', on the link where that is worst. */
function worstRatio(byTrace, rivals) {
  const waitOf = ({ runs }) => mean(runs.map(meanWaitSeconds));
  const ratios = byTrace.map(({ results: [ours, ...others] }) => {
    const best = Math.min(...others.filter((it) => rivals.includes(it.policy)).map(waitOf));
    return waitOf(ours) === 0 ? 0 : waitOf(ours) / best;
  });
  return Math.max(...ratios);
}

/** The targets for required files, on steady links at each trace's mean rate. */
async function requiredTargets(byTrace) {
  const [roundTrips, forfeits, excesses] = [[], [], []];
  for (const [index, { rates }] of byTrace.entries()) {
    const line = { kbitPerSecond: [mean(rates)], roundTripMs: ROUND_TRIP_MS };
    for (const bytes of [10_000, 300_000]) {
      for (const stepMs of [500, 1300, 4100]) {
        const { waitMs, forfeitedBytes } = await requiredWait(line, { bytes, stepMs });
        roundTrips.push((waitMs - (8 * bytes) / mean(rates)) / ROUND_TRIP_MS);
        forfeits.push(forfeitedBytes);
      }
    }
    const { bytes, requiredBytes } = await startUp(line, { seed: index + 1 });
    excesses.push(bytes / requiredBytes);
  }
  const wait = "Round trips that a required file waits on a full link, past its time on the wire";
  return {
    rows: [
      atMost(wait, Math.max(...roundTrips), 2),
      atMost("Bytes until playable, over the required first levels", Math.max(...excesses), 1.15),
    ],
    forfeits,
  };
}

skipWithout(needsData);
await Promise.all([init(), initSim()]);

const missions = Array.from({ length: SEEDS }, (_, index) => makeMission(index + 1));
const experiments = [];
for (const [budget, setup] of Object.entries(SETUPS)) {
  const byTrace = [];
  for (const [trace, file] of Object.entries(TRACES)) {
    const rates = readRates(readFileSync(dataPath("network", file), "utf8"));
    byTrace.push({ trace, rates, results: await runAll(missions, rates, setup) });
  }
  const charts = [bytesChart, hitChart].map((chart) => chartRow(...byTrace.map(chart)));
  experiments.push({ budget, byTrace, charts });
}

const blocks = experiments.flatMap(({ budget, charts }) => [
  { heading: `Budget: ${budget.replaceAll("`", "")}` },
  ...charts,
]);
const style = `main { max-width: 1400px; }
@media (max-width: 1280px) and (min-width: 700px) { .charts { grid-template-columns: 1fr 1fr; } }`;
const title = "Streaming a level over cellular links";
mkdirSync(join(root, "out"), { recursive: true });
writeFileSync(
  join(root, "out/network.html"),
  htmlPage({ title, blocks: [...blocks, { text: CREDIT, tone: "note" }], style }),
);

const [first] = experiments;
const browser = await launchBrowser({ webgpu: false });
try {
  const plot = { name: "network", blocks: first.charts, columns: first.byTrace.length };
  await savePlot(await browser.newPage(), plot);
} finally {
  await browser.close();
}

const unlimited = experiments.at(-1);
const required = await requiredTargets(first.byTrace);
const goals = missions.flatMap((mission) => mission.targets);
const megabits = first.byTrace.map(({ rates }) => (mean(rates) / 1000).toFixed(1));
aside(
  `On average the links carry ${megabits.join(", ")} Mbit/s, a level is
  ${(mean(missions.map(({ levelBytes }) => levelBytes)) / 1e6).toFixed(0)} MB, and a target needs
  ${mean(goals.map(({ needs }) => needs.length)).toFixed(1)} objects.
  At ${first.budget}, ${comparison(first.byTrace)}`,
);
aside(`The requests that gave way to a required file forfeited ${span(required.forfeits, size)}.`);
region(
  "network",
  excerpt(
    experiments.flatMap(({ budget, byTrace }) =>
      byTrace.map(({ trace, results }, index) => ({
        Budget: index === 0 ? budget : "",
        Link: trace,
        ...Object.fromEntries(results.map((result) => [`\`${result.policy}\``, cell(result)])),
      })),
    ),
    { rows: /Norway|Belgium/ },
  ),
  targets([
    atMost(
      "Wait over `distance`'s, with no budget on the two slow links",
      worstRatio(unlimited.byTrace.slice(0, 2), ["distance"]),
      0.8,
    ),
    atMost("Wait over the best other policy's, at 30%", worstRatio(first.byTrace, POLICIES), 1),
    ...required.rows,
  ]),
);
