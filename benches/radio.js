// How quiet each policy keeps the links, as a share of the oracle's, on grids and recorded matches.

import { readFileSync } from "node:fs";

import { World, init } from "hexnap";
import { init as initImport, readAreas, readTrace } from "hexnap/import";
import { init as initSim, simulate } from "hexnap/sim";

import { dataPath, needsData } from "../tests/support/data.js";
import { EYE_HEIGHT, recordingNames } from "../tests/support/recordings.js";
import { pooled } from "../tests/support/referee.js";
import { readMap } from "./lib/maps.js";
import {
  atMost,
  isQuick,
  percent,
  region,
  skipWithout,
  table,
  target,
  targets,
} from "./lib/report.js";

skipWithout(needsData);
await Promise.all([init(), initImport(), initSim()]);

const GRID_MAPS = ["den312d", "den520d", "brc202d", "Berlin_0_256", "battleground"];
const gridWorlds = GRID_MAPS.map((name) =>
  World.fromGrid(readMap(name), { visionRadius: 30, tileRadius: 1 }).toBytes(),
);
const durationMs = isQuick ? 20_000 : 180_000;
const botMatches = (movement) =>
  gridWorlds.flatMap((world, seed) =>
    [8, 16].map((players) => ({ world, bots: { players, movement, seed, durationMs } })),
  );

function recordings(pattern) {
  const read = (name) => readFileSync(dataPath("traces", name));
  return recordingNames()
    .filter((name) => pattern.test(name))
    .map((name) => {
      const areas = readAreas(read(`${name.split(".")[0]}.areas.json`));
      const world = World.fromAreas(areas, { eyeHeight: EYE_HEIGHT }).toBytes();
      return { world, trace: readTrace(read(`${name}.csv.gz`)) };
    });
}

const SETS = {
  Walkers: botMatches("walkers"),
  Erratic: botMatches("erratic"),
  "OpenArena bots": recordings(/^(oa_dm1|czest3ctf)/),
  People: recordings(/humans/),
};

/** Quiet and doze, for each set. */
const TARGETS = {
  guaranteed: ["80 / 72", "80 / 72", "70 / 55", "50 / 40"],
  balanced: ["96 / 88", "96 / 88", "90 / 78", "90 / 77"],
};
const NO_WAKE_SHARE = 0.85;
/** Unless a row says otherwise. In Quake nobody passes through a wall, except by a marked jump. */
const METHOD = { roundTripMs: 0, solidWalls: true };

/** For each set. With no `maxSpeed`, a recording is played at its true top speed. */
function measure(policy, options) {
  return Object.values(SETS).map((matches) => {
    const results = matches.map((match) => {
      const scheduler = { ...METHOD, ...options, ...(match.bots && { maxSpeed: 6 }) };
      const [, ours, oracle] = simulate({ ...match, scheduler, policies: [policy] }).outcomes;
      return { ours: ours.score, oracle: oracle.score };
    });
    const worst = (key) => Math.max(...results.map(({ ours }) => ours[key]));
    return {
      quiet: 100 * pooled(results, "quietShare"),
      doze: 100 * pooled(results, "dozeShare"),
      missedShare: worst("missedShare"),
      delayMs: worst("worstDelayMs"),
      unexcused: worst("unexcusedMisses"),
    };
  });
}

const row = (label, results, show) => ({
  Policy: label,
  ...Object.fromEntries(Object.keys(SETS).map((name, set) => [name, show(results[set], set)])),
});
const shares = ({ quiet, doze }) => `${quiet.toFixed(1)} / ${doze.toFixed(1)}`;
const worstMatch = ({ missedShare, delayMs }) => `${percent(missedShare, 2)}, ${delayMs} ms`;
const goalOf = (policy, set) => TARGETS[policy][set].split(" / ").map(Number);
/** A target for each set. `judge` gives its goal, its figure and whether it is met. */
const forEachSet = (label, results, judge) =>
  Object.keys(SETS).map((name, set) => {
    const [goal, figure, isMet] = judge(results[set], set);
    return target(`${name}, ${label}: ${goal}`, figure, isMet);
  });
const againstTarget = (policy) => (result, set) => {
  const [quiet, doze] = goalOf(policy, set);
  const isMet = result.quiet >= quiet && result.doze >= doze;
  return [`at least ${TARGETS[policy][set]}`, shares(result), isMet];
};

const safe = [{}, { solidWalls: false }, { wakeLatencyMs: Infinity }, { roundTripMs: 100 }].map(
  (options) => measure("guaranteed", options),
);
const [guaranteed, throughWalls, noWake, delayed] = safe;
const balanced = measure("balanced", { maxSpeed: 400 });
const unexcused = Math.max(...safe.flat().map((result) => result.unexcused));

region(
  "radio",
  table([
    row("`guaranteed`", guaranteed, shares),
    row("without `solidWalls`", throughWalls, shares),
    row("with no wake calls", noWake, shares),
    row("with a 100 ms round trip", delayed, shares),
    row("`balanced`", balanced, shares),
    row("its worst match", balanced, worstMatch),
    ...["paper-fps", "paper-mmorpg"].flatMap((policy) => {
      const results = measure(policy, { maxSpeed: 400 });
      return [row(`\`${policy}\``, results, shares), row("its worst match", results, worstMatch)];
    }),
  ]),
  `The most unexcused misses in any match of \`guaranteed\`: ${unexcused}.`,
  targets([
    ...forEachSet("`guaranteed`", guaranteed, againstTarget("guaranteed")),
    ...forEachSet("quiet with no wake calls", noWake, ({ quiet }, set) => {
      const least = NO_WAKE_SHARE * goalOf("guaranteed", set)[0];
      return [`at least ${least.toFixed(1)}`, quiet.toFixed(1), quiet >= least];
    }),
    ...forEachSet("`balanced`", balanced, againstTarget("balanced")),
    ...forEachSet("the worst match of `balanced`", balanced, (result) => {
      const isMet = result.missedShare <= 0.01 && result.delayMs <= 300;
      return ["at most 1%, 300 ms", worstMatch(result), isMet];
    }),
    atMost("Unexcused misses", unexcused, 0),
  ]),
);
