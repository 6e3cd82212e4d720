// Interest sets, quiet and the time of a tick in real 3D levels, with their recorded matches.

import { Scheduler, World, init } from "hexnap";
import { BufferGeometry, DoubleSide, Ray } from "three";
import { MeshBVH, SAH } from "three-mesh-bvh";

import { needsData } from "../tests/support/data.js";
import { findContacts, play, topSpeed } from "../tests/support/referee.js";
import { median, timeMs } from "../tests/support/timing.js";
import { rayTest, readLevel, readMatch } from "./lib/levels.js";
import {
  atLeast,
  atMost,
  duration,
  isQuick,
  percent,
  region,
  rounded,
  skipWithout,
  table,
  target,
  targets,
  whole,
} from "./lib/report.js";
import { sum } from "./lib/stats.js";

skipWithout(needsData);
await init();

const TICK_MS = 50;
const TICKS = isQuick ? 300 : Infinity;
const TIMED_TICKS = isQuick ? 200 : 1200;
/** The speed of a running Quake player, which is what `balanced` asks for. */
const USUAL_SPEED = 400;

async function loadLevel(name, botCounts) {
  const corners = await readLevel(name);
  const geometry = new BufferGeometry().setFromPoints(corners);
  const positions = geometry.attributes.position.array.slice();
  const isClear = rayTest(corners);
  const matches = botCounts.map((bots) => {
    const match = readMatch(`${name}.bots${bots}`);
    const frames = match.frames.slice(0, TICKS);
    const contacts = findContacts(frames, isClear);
    return { ...match, frames, contacts, maxSpeed: topSpeed(match.frames) };
  });
  const world = World.fromTriangles({ positions }, { smallestGap: 16 });
  return { name, world, geometry, matches };
}

function withScheduler(world, options, use) {
  const scheduler = new Scheduler(world, { roundTripMs: 0, ...options });
  const result = use(scheduler);
  scheduler.free();
  return result;
}

/** Counts pairs of living players, who all stay awake. */
function countPairs({ world, matches }, roundTripMs) {
  const total = { pairs: 0, clear: 0, engine: 0, kept: 0, missing: 0 };
  for (const { frames, contacts, maxSpeed, isInEnginePvs } of matches) {
    const options = { maxSpeed, roundTripMs, minSleepMs: 0, maxSleepMs: 0 };
    withScheduler(world, options, (scheduler) => {
      frames[0].forEach((_, id) => scheduler.add(id));
      frames.forEach((frame, tick) => {
        frame.forEach((sample, id) => scheduler.update(id, sample, tick * TICK_MS));
        scheduler.tick(tick * TICK_MS);
        frame.forEach((viewer, id) => {
          const set = scheduler.relevant(id);
          frame.forEach((sample, other) => {
            if (other === id || !viewer.isAlive || !sample.isAlive) return;
            const [isClear, isKept] = [contacts[tick][id].includes(other), set.includes(other)];
            total.pairs++;
            total.clear += isClear;
            total.engine += isInEnginePvs(viewer, sample);
            total.kept += isKept;
            total.missing += isClear && !isKept;
          });
        });
      });
    });
  }
  return total;
}

function playAll(levels, options) {
  const results = levels.flatMap(({ world, matches }) =>
    matches.map(({ frames, contacts, maxSpeed }) =>
      withScheduler(world, { maxSpeed, ...options }, (it) => play(it, frames, contacts, {})),
    ),
  );
  const all = (key) => results.map((result) => result[key]);
  return {
    points: 100 * sum(all("quietShare")),
    unexcused: sum(all("unexcusedMisses")),
    missedShare: Math.max(...all("missedShare")),
    delayMs: Math.max(...all("worstDelayMs")),
  };
}

/** A tick of the largest match with its updates, beside one ray of the peer for each pair. */
function timeTick({ world, geometry, matches }) {
  const { maxSpeed, ...match } = matches.at(-1);
  const frames = match.frames.slice(0, TIMED_TICKS);
  const [bvh, ray] = [new MeshBVH(geometry, { strategy: SAH }), new Ray()];
  const castRays = (frame) => {
    for (let a = 0; a < frame.length; a++) {
      for (let b = 0; b < a; b++) {
        const length = ray.origin.copy(frame[a]).distanceTo(frame[b]);
        ray.direction.subVectors(frame[b], frame[a]).normalize();
        bvh.raycastFirst(ray, DoubleSide, 0, length);
      }
    }
  };
  const ours = (scheduler) =>
    timeMs(() => play(scheduler, frames, match.contacts.slice(0, frames.length), {}));
  const runs = Array.from({ length: 6 }, () => [
    withScheduler(world, { maxSpeed }, ours),
    timeMs(() => frames.forEach(castRays)),
  ]).slice(1);
  return [0, 1].map((side) => median(runs.map((run) => run[side])) / frames.length);
}

const closed = [];
for (const name of ["oa_dm1", "czest3ctf"]) closed.push(await loadLevel(name, ["04", "08", "16"]));
const open = await loadLevel("wrackdm17", ["08"]);

const sets = [...closed, open].map((level) => ({
  name: level.name,
  ...countPairs(level, 0),
  keptAhead: countPairs(level, 100).kept,
}));
const ofEngine = (kept, { pairs, engine }) =>
  `${percent(kept / pairs)}, ${rounded(kept / engine, 2)}`;
const guaranteed = playAll(closed, {});
const balanced = playAll(closed, { policy: "balanced", maxSpeed: USUAL_SPEED });
const [missing, clear] = ["missing", "clear"].map((key) => sum(sets.map((set) => set[key])));
const times = closed.map(timeTick);
const timesOf = (side) => times.map((pair) => duration(pair[side])).join(" and ");

region(
  "level",
  table(
    sets.map((set) => ({
      Level: `\`${set.name}\``,
      "Clear line": percent(set.clear / set.pairs),
      "Engine's PVS": percent(set.engine / set.pairs),
      "Sets, and over the PVS": ofEngine(set.kept, set),
      "At 100 ms": ofEngine(set.keptAhead, set),
    })),
  ),
  `The sets lack ${missing} of ${whole(clear)} clear lines. A tick for 16 takes ${timesOf(0)}, and
  their 120 rays by \`three-mesh-bvh\` ${timesOf(1)}.`,
  targets([
    target(
      "Clear lines missing: at most 1 in 10,000",
      `${missing} of ${whole(clear)}`,
      missing <= clear / 1e4,
    ),
    ...closed.map(({ name }, index) =>
      atMost(
        `Sets over the engine's PVS, \`${name}\``,
        sets[index].kept / sets[index].engine,
        0.65,
      ),
    ),
    atLeast("Points of quiet, `guaranteed`", guaranteed.points, 70),
    atMost("Its unexcused misses", guaranteed.unexcused, 0),
    atLeast("Points of quiet, `balanced`", balanced.points, 150),
    target(
      "Its worst match: at most 1% missed, 300 ms",
      `${percent(balanced.missedShare, 2)}, ${balanced.delayMs} ms`,
      balanced.missedShare <= 0.01 && balanced.delayMs <= 300,
    ),
    ...closed.map((level, index) => {
      const [ours, peer] = times[index];
      return target(
        `A tick for 16 over \`three-mesh-bvh\`'s 120 rays, \`${level.name}\`: at most 5`,
        `${duration(ours)} / ${duration(peer)} = ${rounded(ours / peer, 2)}`,
        ours <= 5 * peer,
      );
    }),
  ]),
);
