// How quiet each policy keeps the links, as a share of the oracle's, on grids and recorded matches.
// Run `npm run build`, then `node benches/radio.js`.

import { readFileSync } from "node:fs";

import { World, init } from "hexnap";
import { init as initImport, readAreas, readTrace } from "hexnap/import";
import { init as initSim, simulate } from "hexnap/sim";

import { dataPath } from "../tests/support/data.js";
import { EYE_HEIGHT, recordingNames } from "../tests/support/recordings.js";
import { pooled } from "../tests/support/referee.js";
import { readMap } from "./lib/maps.js";

await Promise.all([init(), initImport(), initSim()]);

const GRID_MAPS = ["den312d", "den520d", "brc202d", "Berlin_0_256", "battleground"];
const gridWorlds = GRID_MAPS.map((name) =>
  World.fromGrid(readMap(name), { visionRadius: 30, tileRadius: 1 }).toBytes(),
);
const botMatches = (movement) =>
  gridWorlds.flatMap((world, seed) =>
    [8, 16].map((players) => ({ world, bots: { players, movement, seed, durationMs: 180_000 } })),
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
  walkers: botMatches("walkers"),
  erratic: botMatches("erratic"),
  "OpenArena bots": recordings(/^(oa_dm1|czest3ctf)/),
  people: recordings(/humans/),
};

// With no `maxSpeed`, a recording is played at its true top speed.
const SETTINGS = [
  ["guaranteed", "guaranteed", {}],
  ["guaranteed, solidWalls false", "guaranteed", { solidWalls: false }],
  ["guaranteed, no wake calls", "guaranteed", { wakeLatencyMs: Infinity }],
  ["guaranteed, 100 ms round trip", "guaranteed", { roundTripMs: 100 }],
  ["balanced", "balanced", { maxSpeed: 400 }],
  ["paper-fps", "paper-fps", { maxSpeed: 400 }],
  ["paper-mmorpg", "paper-mmorpg", { maxSpeed: 400 }],
];

function measure(matches, policy, options) {
  const results = matches.map((match) => {
    const scheduler = { ...options, ...(match.bots && { maxSpeed: 6 }) };
    const [, ours, oracle] = simulate({ ...match, scheduler, policies: [policy] }).outcomes;
    return { ours: ours.score, oracle: oracle.score };
  });
  const worst = (key) => Math.max(...results.map(({ ours }) => ours[key]));
  const percent = (share, digits) => Number((100 * share).toFixed(digits));
  return {
    quiet: percent(pooled(results, "quietShare"), 1),
    doze: percent(pooled(results, "dozeShare"), 1),
    worstMissed: percent(worst("missedShare"), 2),
    worstDelayMs: worst("worstDelayMs"),
    unexcused: worst("unexcusedMisses"),
  };
}

for (const [name, matches] of Object.entries(SETS)) {
  console.log(
    `${name}: quiet and doze in % of the oracle's, pooled over ${matches.length} matches`,
  );
  const rows = SETTINGS.map(([label, ...rest]) => [label, measure(matches, ...rest)]);
  console.table(Object.fromEntries(rows));
}
