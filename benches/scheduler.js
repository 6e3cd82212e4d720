// The cost of a tick, beside two ways of finding neighbours alone.

import { Scheduler, World, init } from "hexnap";
import { init as initImport } from "hexnap/import";
import KDBush from "kdbush";

import { needsData } from "../tests/support/data.js";
import { readMap, tiled } from "./lib/maps.js";
import {
  atMost,
  duration,
  excerpt,
  isQuick,
  region,
  rounded,
  skipWithout,
  targets,
} from "./lib/report.js";
import { runners, SPEED, TICK_MS, VISION } from "./lib/runners.js";
import { median, timeMs } from "../tests/support/timing.js";

skipWithout(needsData);
await Promise.all([init(), initImport()]);

/** The warm-up outlasts the longest window. */
const [WARM_TICKS, TICKS] = isQuick ? [1, 3] : [20, 41];

function kdbushNeighbours(xy) {
  const index = new KDBush(xy.length / 2, 16, Float32Array);
  for (let i = 0; i < xy.length; i += 2) index.add(xy[i], xy[i + 1]);
  index.finish();
  let found = 0;
  for (let i = 0; i < xy.length; i += 2) found += index.within(xy[i], xy[i + 1], VISION).length;
  return found;
}

/** A counting sort into cells a radius wide, with every buffer reused. */
function typedGrid(side, count) {
  const columns = Math.ceil(side / VISION) + 2;
  const starts = new Uint32Array(columns * columns + 1);
  const [cells, ids] = [new Uint32Array(count), new Uint32Array(count)];
  const [sorted, found] = [new Float32Array(2 * count), new Uint32Array(count * 2000)];
  return (xy) => {
    starts.fill(0);
    for (let i = 0; i < count; i++) {
      cells[i] = (((xy[2 * i + 1] / VISION) | 0) + 1) * columns + ((xy[2 * i] / VISION) | 0) + 1;
      starts[cells[i]]++;
    }
    for (let cell = 1; cell < starts.length; cell++) starts[cell] += starts[cell - 1];
    for (let i = 0; i < count; i++) {
      const at = --starts[cells[i]];
      ids[at] = i;
      sorted[2 * at] = xy[2 * i];
      sorted[2 * at + 1] = xy[2 * i + 1];
    }
    let total = 0;
    for (let at = 0; at < count; at++) {
      const x = sorted[2 * at];
      const y = sorted[2 * at + 1];
      const home = cells[ids[at]];
      for (let cell = home - columns; cell <= home + columns; cell += columns) {
        for (let other = starts[cell - 1], end = starts[cell + 2]; other < end; other++) {
          const dx = sorted[2 * other] - x;
          const dy = sorted[2 * other + 1] - y;
          if (dx * dx + dy * dy <= VISION * VISION) found[total++] = ids[other];
        }
      }
    }
    return total;
  };
}

/** Every client reports in every tick. */
function measure(name, [grid, world], count, options, square) {
  const { xy, advance } = runners(grid, count, square);
  const ids = Uint32Array.from({ length: count }, (_, id) => id);
  const scheduler = new Scheduler(world, { maxSpeed: SPEED, roundTripMs: 0, ...options });
  ids.forEach((id) => scheduler.add(id));
  const gridNeighbours = typedGrid(grid.width, count);
  let nowMs = 0;
  const jobs = {
    tickMs() {
      scheduler.updateMany(ids, xy, nowMs);
      scheduler.tick(nowMs);
    },
    readMs() {
      let members = 0;
      for (let id = 0; id < count; id++) members += scheduler.relevant(id).length;
      return members;
    },
    kdbushMs: () => kdbushNeighbours(xy),
    gridMs: () => gridNeighbours(xy),
  };
  const times = Array.from({ length: WARM_TICKS + TICKS }, (_, tick) => {
    advance();
    nowMs += TICK_MS;
    // The first case has warmed the peers up.
    const isAlone = tick < WARM_TICKS && rows.length > 0;
    return isAlone ? jobs.tickMs() : Object.values(jobs).map(timeMs);
  }).slice(WARM_TICKS);
  scheduler.free();
  const medians = Object.keys(jobs).map((key, job) => [key, median(times.map((row) => row[job]))]);
  rows.push({ name, ...Object.fromEntries(medians) });
  return rows.at(-1);
}

const rows = [];
const withWorld = (grid) => [grid, World.fromGrid(grid, { visionRadius: VISION, tileRadius: 2 })];
const berlin = withWorld(readMap("Berlin_0_1024"));
const hall = withWorld({ width: 64, height: 64, blocked: new Uint8Array(64 * 64) });
const usual = measure("10,000, `guaranteed`", berlin, 10_000);
measure("10,000, `balanced`", berlin, 10_000, { policy: "balanced" });
measure("10,000, `paper-fps`", berlin, 10_000, { policy: "paper-fps" });
measure("1,000, mostly alone", berlin, 1000);
measure("2,000 in one room", hall, 2000, {}, [20, 20, 16]);
measure("The same, with `maxRelevant: 64`", hall, 2000, { maxRelevant: 64 }, [20, 20, 16]);
const vast = withWorld(tiled(berlin[0], isQuick ? 1 : 3));
const ninefold = measure("90,000 on the map tiled 3 x 3", vast, isQuick ? 10_000 : 90_000);

region(
  "scheduler",
  excerpt(
    rows.map(({ name, tickMs, readMs, kdbushMs, gridMs }) => ({
      Clients: name,
      [`Tick, median of ${TICKS}`]: duration(tickMs),
      "To kdbush": rounded(tickMs / kdbushMs, 2),
      "To a tuned typed-array grid": rounded(tickMs / gridMs, 2),
      "Reading every set, to kdbush": rounded(readMs / kdbushMs, 2),
    })),
    { rows: /guaranteed|alone|room|same|tiled/, without: ["Reading every set, to kdbush"] },
  ),
  targets([
    atMost("A tick for 10,000, to kdbush", usual.tickMs / usual.kdbushMs, 1),
    atMost("Reading their sets, to kdbush", usual.readMs / usual.kdbushMs, 1),
    atMost("A tick for 90,000, to one for 10,000", ninefold.tickMs / usual.tickMs, 11),
  ]),
);
