// The lesson's level, and what the library picks from it.

import { StreamPlanner, knapsack } from "hexnap";

import type { Point } from "../../shared/geometry.js";

const BYTES_PER_MB = 1_000_000;

export const FIELD = { width: 110, height: 100 };
export const VISION_RADIUS = 58;
export const BUDGET_MB = { min: 2, max: 16, step: 1 };

export const IMPORTANCE = {
  fighting: { boss: 10, enemy: 7, ammo: 4, medkit: 3, chest: 2, house: 1, tree: 1 },
  exploring: { boss: 1, enemy: 2, ammo: 1, medkit: 2, chest: 9, house: 8, tree: 3 },
};
export type Activity = keyof typeof IMPORTANCE;

export interface Thing extends Point {
  kind: keyof (typeof IMPORTANCE)[Activity];
  megabytes: number;
}

export interface Level {
  player: Point;
  things: Thing[];
  activity: Activity;
  budgetMb: number;
}

export function startingLevel(): Level {
  return {
    player: { x: 55, y: 50 },
    things: [
      { kind: "house", megabytes: 5, x: 30, y: 46 },
      { kind: "tree", megabytes: 2, x: 78, y: 44 },
      { kind: "tree", megabytes: 2, x: 61, y: 76 },
      { kind: "chest", megabytes: 3, x: 52, y: 14 },
      { kind: "medkit", megabytes: 1, x: 36, y: 86 },
      { kind: "boss", megabytes: 7, x: 90, y: 74 },
      { kind: "enemy", megabytes: 4, x: 86, y: 15 },
      { kind: "enemy", megabytes: 4, x: 24, y: 14 },
      { kind: "ammo", megabytes: 2, x: 16, y: 74 },
    ],
    activity: "fighting",
    budgetMb: 10,
  };
}

export const importanceOf = (thing: Thing, { activity }: Level): number =>
  IMPORTANCE[activity][thing.kind];

export const totalImportance = (things: Thing[], level: Level): number =>
  things.reduce((sum, thing) => sum + importanceOf(thing, level), 0);

export const totalMb = (things: Thing[]): number =>
  things.reduce((sum, thing) => sum + thing.megabytes, 0);

export function packBest(things: Thing[], level: Level): Thing[] {
  const { selected } = knapsack({
    values: things.map((thing) => importanceOf(thing, level)),
    sizes: things.map((thing) => thing.megabytes),
    capacity: level.budgetMb,
  });
  return Array.from(selected, (index) => things[index]);
}

export interface Picks {
  inView: Thing[];
  nearest: Thing[];
  best: Thing[];
}

export function pick(level: Level): Picks {
  const { things, player, activity } = level;
  const planner = new StreamPlanner({
    objects: things.map(({ kind, megabytes, x, y }, id) => {
      return { id, kind, bytes: megabytes * BYTES_PER_MB, x, y };
    }),
    importance: IMPORTANCE,
    totalBytes: level.budgetMb * BYTES_PER_MB,
    visionRadius: VISION_RADIUS,
    policy: "distance",
  });
  try {
    const nearest = planner.plan({ ...player, activity }).map(({ id }) => things[id]);
    const inView = things.filter((_, id) => planner.status(id) !== "unseen");
    return { inView, nearest, best: packBest(inView, level) };
  } finally {
    planner.free();
  }
}
