// The game of Hemmati and others. It is the mission that `benches/network.js` plays through the
// real loader, here on a link of one steady speed.

import type { StreamPolicy } from "hexnap";

import { makeMission } from "../../../workloads/mission/level.js";
import { PATIENCE_MS, type Run, play } from "../../../workloads/mission/play.js";
import type { LineChart } from "../shared/chart.js";
import type { Cell } from "../shared/csv.js";
import { counted, percent } from "../shared/words.js";
import { type Experiment, mean } from "./findings.js";

type Series = LineChart["series"];

const NAMES: Record<StreamPolicy, string> = {
  paper: "Each round (paper)",
  distance: "Nearest first",
  threshold: "Threshold",
  optimal: "Whole level (ours)",
};
const SAMPLE_SECONDS = 10;

export const streaming: Experiment = async (choices, onProgress) => {
  const [budget, mbitPerSecond, levels] = [choices.budget, choices.link, choices.levels].map(
    Number,
  );
  const marksNeeds = choices.needs === "required";
  const missions = Array.from({ length: levels }, (_, index) => makeMission(index + 1));
  const results = (Object.keys(NAMES) as StreamPolicy[]).map((policy) => ({
    policy,
    runs: [] as Run[],
  }));
  const kbitPerSecond = [1000 * mbitPerSecond];
  let done = 0;
  for (const { policy, runs } of results) {
    for (const mission of missions) {
      runs.push(await play(mission, { policy, kbitPerSecond, budget, marksNeeds }));
      onProgress(++done / (results.length * levels));
    }
  }

  const allRuns = results.flatMap(({ runs }) => runs);
  const longest = Math.max(...allRuns.map(({ bytesBySecond }) => bytesBySecond.length));
  const seconds = upTo(Math.ceil(longest / SAMPLE_SECONDS)).map((at) => at * SAMPLE_SECONDS);
  const targets = upTo(Math.min(...allRuns.map(({ visits }) => visits.length)));
  const meanOver = (at: number[], measure: (run: Run, x: number) => number): Series =>
    results.map(({ policy, runs }) => ({
      name: NAMES[policy],
      points: at.map((x) => [x, mean(runs.map((run) => measure(run, x)))]),
    }));
  // A run that has ended stays at its total.
  const megabytes = meanOver(
    seconds,
    (run, at) => (run.bytesBySecond[at] ?? run.deliveredBytes) / 1e6,
  );
  const waits = meanOver(targets, ({ visits }, count) =>
    visits.slice(0, count).reduce((sum, { waitMs }) => sum + waitMs / 1000, 0),
  );
  const present = results.map(({ runs }) => mean(runs.map(({ presentShare }) => presentShare)));

  const settings = [budget === Infinity ? "" : budget, mbitPerSecond, choices.needs, levels];
  const row = (index: number, measure: string, at: Cell, value: number): Cell[] => [
    ...settings,
    results[index].policy,
    measure,
    at,
    value,
  ];
  const rowsOf = (measure: string, series: Series): Cell[][] =>
    series.flatMap(({ points }, index) => points.map((point) => row(index, measure, ...point)));
  const outcomes = waits.map(({ name, points }, index) => {
    const [waited, share] = [Math.round(points[points.length - 1][1]), percent(present[index], 0)];
    return `${name} waits ${waited} s in all, and has ${share} of the importance in view.`;
  });
  const noise =
    levels === 1
      ? "One level is noisy: take the mean of more before you rank the planners."
      : `These are means of only ${levels} levels, so a small gap may be chance.`;
  return {
    summary: [...outcomes, noise],
    caption:
      `Object streaming, simulated by hexnap: ${budget === Infinity ? "no" : percent(budget, 0)} ` +
      `budget, ${mbitPerSecond} Mbit/s, needs ${choices.needs}, mean of ` +
      `${counted(levels, "level")}. A missed target counts as ${PATIENCE_MS / 1000} s.`,
    charts: [
      {
        title: "Data over time",
        x: { label: "Seconds of play" },
        y: { label: "Received", unit: " MB" },
        series: megabytes,
      },
      {
        title: "Waiting at the targets",
        x: { label: "Targets visited", ticks: targets.filter((count) => count % 2 === 0) },
        y: { label: "Waited so far", unit: " s" },
        series: waits,
      },
      {
        title: "Importance in view that is downloaded",
        x: { label: "Along the whole walk", unit: "%", ticks: [0, 25, 50, 75, 100] },
        groupsLabel: "Planner",
        groups: Object.values(NAMES),
        series: [{ name: "Downloaded", values: present.map((share) => 100 * share) }],
      },
    ],
    rows: [
      ["budget_share", "link_mbit_s", "needs", "levels", "policy", "measure", "at", "mean"],
      ...rowsOf("megabytes by second", megabytes),
      ...rowsOf("seconds waited by target", waits),
      ...present.map((share, index) => row(index, "share of importance present", "", share)),
    ],
  };
};

const upTo = (last: number): number[] => Array.from({ length: last + 1 }, (_, at) => at);
