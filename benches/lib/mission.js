// The paper's game: a player walks to one target after another, and cannot hit one until what it
// needs has come. `docs/benchmarks.md` gives the reasons.

import { AssetLoader } from "hexnap/loader";
import { generateScenery } from "hexnap/sim";

import { seeded } from "../../tests/support/random.js";
import { Link, onVirtualTime } from "./link.js";

export const VISION = 30;
export const UNITS_PER_SECOND = 4;
export const GUARD_RADIUS = 5;
export const PATIENCE_MS = 20_000;
export const ROUND_TRIP_MS = 100;
export const FRAME_MS = 200;
/** `generateScenery` sizes assets for a desktop game. */
const SIZE_SCALE = 0.2;

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** A level and its targets, in the order of a walk to the nearest. No policy has a say in it. */
export function makeMission(seed, { side = 200, count = 900, targetCount = 12 } = {}) {
  const grid = { width: side, height: side, blocked: new Uint8Array(side * side) };
  const level = generateScenery(grid, { count, seed });
  const objects = level.objects.map((it) => ({ ...it, bytes: Math.ceil(it.bytes * SIZE_SCALE) }));
  const random = seeded(seed);
  const left = [];
  let weapons = objects.filter(({ kind }) => kind === "weapon");
  while (left.length < targetCount && weapons.length > 0) {
    const target = weapons[Math.floor(random() * weapons.length)];
    weapons = weapons.filter((other) => distance(other, target) > VISION);
    left.push(target);
  }
  const start = { x: 0, y: 0 };
  const targets = [];
  while (left.length > 0) {
    const from = targets.at(-1) ?? start;
    const { id, x, y } = left.sort((a, b) => distance(b, from) - distance(a, from)).pop();
    const guards = objects.filter(
      (it) => it.kind === "enemy" && distance(it, { x, y }) <= GUARD_RADIUS,
    );
    targets.push({ x, y, needs: [id, ...guards.map((guard) => guard.id)] });
  }
  const levelBytes = objects.reduce((sum, { bytes }) => sum + bytes, 0);
  return { seed, objects, importance: level.importance, start, targets, levelBytes };
}

function manifestOf({ objects, targets }, marksNeeds) {
  const needed = new Set(marksNeeds ? targets.flatMap(({ needs }) => needs) : []);
  const hash = "0".repeat(64);
  return {
    format: "hexnap-manifest",
    version: 1,
    assets: objects.map(({ id, kind, bytes }) => ({ path: `${id}`, kind, bytes, hash })),
    objects: objects.map(({ id, x, y }) => ({
      id,
      asset: `${id}`,
      x,
      y,
      required: needed.has(id),
    })),
  };
}

/**
 * Plays a mission through the real loader. `budget` is a share of the level's bytes, and
 * `marksNeeds` makes the targets' needs `required`.
 */
export function play(mission, { policy, kbitPerSecond, budget, marksNeeds = false }) {
  const { objects, importance, levelBytes, seed } = mission;
  const zeros = new Uint8Array(Math.max(...objects.map(({ bytes }) => bytes)));
  const fileAt = (url) => zeros.subarray(0, objects[url.split("/").pop()].bytes);
  const link = new Link({ kbitPerSecond, roundTripMs: ROUND_TRIP_MS, fileAt });
  const totalBytes = Math.floor(budget * levelBytes);
  return onVirtualTime(link, seeded(seed), async () => {
    const loader = await AssetLoader.open(manifestOf(mission, marksNeeds), {
      ...{ importance, policy, totalBytes, visionRadius: VISION },
      // The platform hashes on real time.
      ...{ fetch: link.fetch, baseUrl: "http://level.invalid/", cache: false, verify: false },
    });
    try {
      const outcome = await walk(mission, loader, link);
      return { ...outcome, totalBytes, receivedBytes: loader.receivedBytes };
    } finally {
      loader.free();
    }
  });
}

async function walk({ objects, importance, start, targets }, loader, link) {
  const arrivedMs = new Map();
  loader.on("level", ({ asset, complete }) => complete && arrivedMs.set(Number(asset), link.nowMs));
  // The loader tries again later, and whatever is missing meanwhile shows in the results.
  loader.on("error", () => {});
  const readyMs = ({ needs }) => Math.max(...needs.map((id) => arrivedMs.get(id) ?? Infinity));

  const player = { ...start };
  const bytesBySecond = [];
  const weight = { inView: 0, present: 0 };
  const frame = async (target, isWalking) => {
    const activity = distance(player, target) <= VISION ? "fighting" : "exploring";
    loader.update({ ...player, activity });
    if (link.nowMs % 1000 === 0) bytesBySecond.push(link.deliveredBytes);
    // Only on the way, so that every policy is judged on the same views.
    for (const { id, kind, x, y } of isWalking ? objects : []) {
      if ((x - player.x) ** 2 + (y - player.y) ** 2 > VISION ** 2) continue;
      weight.inView += importance[activity][kind];
      if (arrivedMs.has(id)) weight.present += importance[activity][kind];
    }
    await link.runUntil(link.nowMs + FRAME_MS);
  };

  const visits = [];
  for (const target of targets) {
    const stride = (UNITS_PER_SECOND * FRAME_MS) / 1000;
    for (let left = Math.ceil(distance(player, target) / stride); left > 0; left--) {
      await frame(target, true);
      player.x += (target.x - player.x) / left;
      player.y += (target.y - player.y) / left;
    }
    const reachedMs = link.nowMs;
    while (readyMs(target) > link.nowMs && link.nowMs < reachedMs + PATIENCE_MS) {
      await frame(target, false);
    }
    const isHit = readyMs(target) <= link.nowMs;
    const waitMs = isHit ? Math.max(0, readyMs(target) - reachedMs) : PATIENCE_MS;
    visits.push({ isHit, waitMs, leftMs: link.nowMs });
  }
  return {
    visits: visits.map((visit, at) => ({ ...visit, isNever: readyMs(targets[at]) === Infinity })),
    bytesBySecond,
    deliveredBytes: link.deliveredBytes,
    presentShare: weight.present / weight.inView,
    arrivedMs,
  };
}
