// What the loader gains from knowing the walls, and what walking distances cost.

import { World, init } from "hexnap";
import { init as initSim } from "hexnap/sim";

import { needsData } from "../tests/support/data.js";
import { buildingTour, mazeTour, meanWait } from "../tests/support/indoor-tours.js";
import { median, timeMs } from "../tests/support/timing.js";
import { eyesIn, readLevel, readMatch } from "./lib/levels.js";
import { duration, excerpt, isQuick, region, skipWithout } from "./lib/report.js";
import { mean } from "./lib/stats.js";

skipWithout(needsData);
await Promise.all([init(), initSim()]);

const SEEDS = isQuick ? 1 : 6;
const LINKS_KBIT = [600, 1500];

async function waitRow(title, tours, kbitPerSecond) {
  const wait = async (optionsOf) => {
    const waits = [];
    for (const tour of tours) {
      waits.push(await meanWait(tour, { kbitPerSecond, ...optionsOf(tour) }));
    }
    return `${mean(waits).toFixed(2)} s`;
  };
  return {
    Level: title,
    "kbit/s": kbitPerSecond,
    "`distance`": await wait(() => ({ policy: "distance" })),
    "No world": await wait(() => ({})),
    "With `world`": await wait(({ world }) => ({ world })),
  };
}

async function recordedTour(name) {
  const positions = Float32Array.from((await readLevel(name)).flatMap((it) => it.toArray()));
  const toPoint = ({ x, y, z }) => [x, y, z];
  const frames = readMatch(`${name}.bots04`).frames.filter((_, at) => at % 5 === 0 && at < 1000);
  return {
    world: World.fromTriangles({ positions }, { smallestGap: 16 }),
    path: frames.map(([player]) => toPoint(player)),
    points: eyesIn(`${name}.bots04`, 150).map(toPoint),
  };
}

/** The worst case: something hidden that cannot be reached, on ground with no end in reach. */
function openGround() {
  const quad = (a, b, c, d) => [a, b, c, a, c, d].flat();
  const floor = quad([-99, 0, -99], [99, 0, -99], [99, 0, 99], [-99, 0, 99]);
  const wall = quad([9, 0, -99], [9, 0, 99], [9, 3, 99], [9, 3, -99]);
  const positions = Float32Array.of(...floor, ...wall);
  return {
    world: World.fromTriangles({ positions }, { smallestGap: 0.25 }),
    path: Array.from({ length: 20 }, (_, step) => [0, 1.6, step]),
    points: Array.from({ length: 150 }, (_, at) => [12, 0, at / 5]),
  };
}

function costRow(title, { world, path, points }, radius) {
  const [fresh, targets] = [world.clone(), Float32Array.from(points.flat())];
  const ask = (from) => timeMs(() => fresh.walkingDistances(from, targets, radius));
  return {
    Level: title,
    "First call": duration(ask(path[0])),
    "On the move": duration(median(path.map(ask))),
    Standing: duration(median(path.map(() => ask(path[0])))),
  };
}

const [waits, costs] = [[], []];
for (const [title, makeTour] of Object.entries({ Maze: mazeTour, Building: buildingTour })) {
  const tours = Array.from({ length: SEEDS }, (_, index) => makeTour(index + 1));
  for (const kbitPerSecond of LINKS_KBIT) waits.push(await waitRow(title, tours, kbitPerSecond));
  costs.push(costRow(title, tours[0], 64));
}
for (const name of ["oa_dm1", "czest3ctf"]) {
  costs.push(costRow(`\`${name}\``, await recordedTour(name), 4000));
}
costs.push(costRow("Open ground, cut in two", openGround(), 160));
region("walks", excerpt(waits, { rows: / 600 / }), excerpt(costs, { rows: /czest3ctf|Open/ }));
