// The paper's experiment, for the four policies on four recorded cellular links.
// Run `npm run build`, then `node benches/network.js [SEEDS]`. It writes `out/network.html`.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { init } from "hexnap";
import { init as initSim } from "hexnap/sim";

import { chartRow, lineChart } from "../pkg/dist/cli/report/chart.js";
import { percent } from "../pkg/dist/cli/report/format.js";
import { htmlPage } from "../pkg/dist/cli/report/page.js";
import { terminalText } from "../pkg/dist/cli/report/terminal.js";
import { root } from "../scripts/lib/shell.js";
import { dataPath, needsData } from "../tests/support/data.js";
import { readRates } from "./lib/link.js";
import { GUARD_RADIUS, PATIENCE_MS, ROUND_TRIP_MS, makeMission, play } from "./lib/mission.js";
import { POLICIES } from "./stream.js";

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
  "A budget of 30%": { budget: 0.3 },
  "A budget of 30%, with needs marked required": { budget: 0.3, marksNeeds: true },
  "No budget": { budget: Infinity },
};

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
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

function table(byTrace) {
  const rows = byTrace.flatMap(({ trace, results }) =>
    results.map(({ policy, runs }) => {
      const visits = runs.flatMap((run) => run.visits);
      const waits = runs.map(meanWaitSeconds);
      const isLeast = (wait, seed) => results.every((it) => wait <= meanWaitSeconds(it.runs[seed]));
      return [
        `${trace}, ${policy}`,
        (mean(runs.map((run) => run.receivedBytes)) / 1e6).toFixed(1),
        mean(waits).toFixed(1),
        `${Math.min(...waits).toFixed(1)}-${Math.max(...waits).toFixed(1)}`,
        `${waits.filter(isLeast).length}`,
        `${visits.filter(({ isHit }) => !isHit).length}`,
        `${visits.filter(({ isNever }) => isNever).length}`,
        percent(mean(runs.map((run) => run.presentShare)), 0),
      ];
    }),
  );
  const header = [
    "Link and policy",
    "MB",
    "Wait, s",
    "By seed",
    "Won",
    "Missed",
    "Never",
    "Present",
  ];
  return { table: { header, rows } };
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
  return lineChart({ title: `${trace}: bytes over time`, ...axes, series });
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
  return lineChart({ title: `${trace}: waiting at targets`, x, y, series });
}

const seeds = Number(process.argv[2] ?? 8);
if (!Number.isInteger(seeds) || seeds < 1) throw new Error("SEEDS must be a whole number above 0");
if (needsData.skip) throw new Error(needsData.skip);
await Promise.all([init(), initSim()]);

const missions = Array.from({ length: seeds }, (_, index) => makeMission(index + 1));
const targets = missions.flatMap((mission) => mission.targets);
const neededBytes = ({ targets, objects }) =>
  sum(targets.flatMap(({ needs }) => needs).map((id) => objects[id].bytes));
const megabytes = (measure) => (mean(missions.map(measure)) / 1e6).toFixed(1);
const blocks = [
  {
    text:
      `${seeds} seeded levels of ${megabytes((it) => it.levelBytes)} MB on average, with ` +
      `${targets.length} targets in all. A target needs itself and the enemies within ` +
      `${GUARD_RADIUS} units: ${mean(targets.map(({ needs }) => needs.length)).toFixed(1)} objects ` +
      `each, and ${megabytes(neededBytes)} MB a level. A round trip takes ${ROUND_TRIP_MS} ms.`,
  },
  {
    facts: [
      ["Wait", `The mean at a target. The player gives up after ${PATIENCE_MS / 1000} s`],
      ["Won", "The seeds on which no other policy waited less"],
      ["Missed", "Targets that the player gave up on. Each counts as the full wait"],
      ["Never", "Those of them whose needs had still not come when the mission ended"],
      ["Present", "The share of the importance in view that had come, along the walk"],
    ],
  },
];
for (const [heading, setup] of Object.entries(SETUPS)) {
  const byTrace = [];
  for (const [trace, file] of Object.entries(TRACES)) {
    const rates = readRates(readFileSync(dataPath("network", file), "utf8"));
    byTrace.push({ trace, results: await runAll(missions, rates, setup) });
  }
  const charts = [bytesChart, hitChart].map((chart) => chartRow(...byTrace.map(chart)));
  blocks.push({ heading }, table(byTrace), ...charts);
}
blocks.push({ text: CREDIT, tone: "note" });

const style = `main { max-width: 1400px; }
@media (max-width: 1280px) and (min-width: 700px) { .charts { grid-template-columns: 1fr 1fr; } }`;
const report = { title: "Streaming a level over cellular links", blocks, style };
mkdirSync(join(root, "out"), { recursive: true });
writeFileSync(join(root, "out/network.html"), htmlPage(report));
console.log(`${terminalText(report)}\n\nWrote out/network.html`);
