// Seeded levels and tours through them, scored against hindsight.

import { knapsack, StreamPlanner } from "hexnap";
import { generateScenery } from "hexnap/sim";

import { seeded } from "./random.js";

export const POLICIES = ["optimal", "paper", "threshold", "distance"];
export const VISION = 12;

/** Levels on an open square. */
export const LEVELS = {
  clustered(side, count, seed) {
    const grid = { width: side, height: side, blocked: new Uint8Array(side * side) };
    return generateScenery(grid, { count, seed });
  },
  /** Even scatter, random weights, and sizes log-uniform from 10 kB to 5 MB. */
  scattered: (side, count, seed) => scatter(side, count, seed, 1e4, 500),
  /** The same, with sizes from 100 to 400 kB. */
  alike: (side, count, seed) => scatter(side, count, seed, 1e5, 4),
  /** Scattered, each with four coarser levels. */
  levelled(side, count, seed) {
    const [level, random] = [LEVELS.scattered(side, count, seed), seeded(seed + 2000)];
    for (const object of level.objects) object.levels = coarser(object.bytes, 4, random);
    return level;
  },
  /**
   * Each is placed from a model with levels, a few of them far more often than the rest, and three
   * models have one texture. A third of the objects have a file of their own too.
   */
  shared(side, count, seed) {
    const [level, random] = [LEVELS.scattered(side, count, seed), seeded(seed + 2000)];
    const textureCount = Math.ceil(count / 30);
    level.shared = Array.from({ length: 4 * textureCount }, (_, at) => {
      const bytes = Math.round(1e5 * 50 ** random());
      return { id: count + at, bytes, levels: coarser(bytes, at < textureCount ? 1 : 4, random) };
    });
    for (const object of level.objects) {
      const model = Math.floor(3 * textureCount * random() ** 2);
      object.needs = [count + (model % textureCount), count + textureCount + model];
      object.kind = level.objects[model].kind;
      object.bytes = random() < 1 / 3 ? Math.round(object.bytes / 4) : 0;
    }
    return level;
  },
};

/** Levels that each halve the size or so. Quality is uneven, so some lie under the convex hull. */
function coarser(bytes, count, random) {
  const power = 0.3 + 0.5 * random();
  return Array.from({ length: count }, (_, at) => {
    const share = 16 ** ((at - count) / Math.max(count, 2));
    const jitter = 16 ** (-random() / Math.max(count, 2) / 1.1);
    return { bytes: Math.round(bytes * share), quality: (share * jitter) ** power };
  });
}

const filesOf = ({ objects, shared = [] }) => [...objects, ...shared];
const levelsOf = ({ bytes, levels = [] }) => [...levels, { bytes, quality: 1 }];
export const bytesOf = (level) => filesOf(level).reduce((sum, file) => sum + file.bytes, 0);

function scatter(side, count, seed, leastBytes, spread) {
  const random = seeded(seed);
  const kinds = [..."abcdefgh"];
  const weights = () => Object.fromEntries(kinds.map((kind) => [kind, random() ** 2]));
  const objects = Array.from({ length: count }, (_, id) => ({
    id,
    kind: kinds[Math.floor(random() * kinds.length)],
    bytes: Math.round(leastBytes * spread ** random()),
    x: random() * side,
    y: random() * side,
  }));
  return { objects, importance: { one: weights(), two: weights(), three: weights() } };
}

/** Sweeps a share of the square in rows. A changing activity lasts 40 steps on average. */
function sweep(side, activities, { share, changing, seed }) {
  const random = seeded(seed + 1000);
  const views = [];
  let activity = activities[seed % activities.length];
  for (let row = 0; (row + 0.5) * 20 < side * share; row++) {
    for (let along = 0; along <= side; along += 3) {
      if (changing && random() < 1 / 40) {
        const others = activities.filter((other) => other !== activity);
        activity = others[Math.floor(random() * others.length)];
      }
      views.push({ x: row % 2 ? side - along : along, y: (row + 0.5) * 20, activity });
    }
  }
  return views;
}

/**
 * A bound on any planner that knew the tour: each object at its greatest weight while in view, and
 * every file there in time.
 */
function hindsight(level, views, capacity) {
  const { objects, importance } = level;
  const values = objects.map(() => 0);
  for (const { activity, inView } of views) {
    for (const { id, kind } of inView) {
      values[id] = Math.max(values[id], importance[activity][kind]);
    }
  }
  if (level.shared || objects[0].levels) return dualBound(level, values, capacity);
  return knapsack({ values, sizes: objects.map((object) => object.bytes), capacity }).bound;
}

/**
 * At any price for a byte, the best surplus plus the price of the capacity is a bound. The needs
 * here form a tree (texture, model, object), so that surplus is exact.
 */
function dualBound(level, values, capacity) {
  const nodes = filesOf(level).map((file) => ({
    id: file.id,
    levels: levelsOf(file),
    below: new Set(),
  }));
  const root = { below: new Set() };
  for (const { id, needs = [] } of level.objects) {
    let parent = root;
    for (const file of [...needs, id]) {
      parent.below.add(nodes[file]);
      parent = nodes[file];
    }
  }
  const surplus = (parent, scale, price) => {
    let sum = 0;
    for (const node of parent.below) {
      const earned = (quality) =>
        node.below.size > 0 ? surplus(node, quality, price) : quality * values[node.id];
      sum += Math.max(
        0,
        ...node.levels.map(({ bytes, quality }) => earned(scale * quality) - price * bytes),
      );
    }
    return sum;
  };
  const bound = (power) => surplus(root, 1, 2 ** power) + capacity * 2 ** power;
  let [low, high] = [-40, -8];
  while (high - low > 0.02) {
    const middle = (low + high) / 2;
    if (bound(middle) < bound(middle + 0.005)) high = middle;
    else low = middle;
  }
  return bound(low);
}

/**
 * Each policy's share of hindsight on one tour, and that of the threshold that suits it best. An
 * object earns only while it is in view, for quality that it has not shown before.
 */
export function playTour(makeLevel, tour) {
  const level = makeLevel(200, tour.count ?? 1500, tour.seed);
  const views = sweep(200, Object.keys(level.importance), tour);
  for (const view of views) {
    view.inView = level.objects.filter(
      ({ x, y }) => (view.x - x) ** 2 + (view.y - y) ** 2 <= VISION ** 2,
    );
  }
  const [totalBytes, levels] = [tour.budget * bytesOf(level), filesOf(level).map(levelsOf)];
  const best = hindsight(level, views, totalBytes);
  const play = (policy, threshold) => {
    const options = { ...level, totalBytes, visionRadius: VISION, policy, threshold };
    const planner = new StreamPlanner(options);
    const [held, shown] = [levels.map(() => 0), levels.map(() => 0)];
    let gained = 0;
    for (const view of views) {
      for (const { id, bytes, offset = 0 } of planner.plan(view)) {
        held[id] = levels[id].find((step) => step.bytes === offset + bytes).quality;
      }
      for (const { id, kind, needs = [] } of view.inView) {
        const quality = needs.reduce((product, need) => product * held[need], held[id]);
        gained += level.importance[view.activity][kind] * (quality - shown[id]);
        shown[id] = quality;
      }
    }
    planner.free();
    return gained / best;
  };
  const { thresholds = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9] } = tour;
  return {
    ...Object.fromEntries(POLICIES.map((policy) => [policy, play(policy)])),
    "best threshold": Math.max(...thresholds.map((threshold) => play("threshold", threshold))),
  };
}

export const TOURS = {
  "one activity": { share: 1, changing: false },
  changing: { share: 1, changing: true },
  "half the level": { share: 0.5, changing: false },
  "half, changing": { share: 0.5, changing: true },
};
