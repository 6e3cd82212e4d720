// The setting that the lessons on sleep share: two players, A and B, on a field measured in metres.

import { type Explanation, Scheduler, type SchedulerOptions, World } from "hexnap";

import type { Point, Size } from "../shared/geometry.js";
import type { Figure } from "./kit/figure.js";
import type { Handle } from "./kit/handle.js";
import { duration } from "./kit/prose.js";

export const ARIVU = "the ARIVU paper (Bhojan and others)";

export const FIELD: Size = { width: 40, height: 22 };
export const TICK_MS = 50;
/** Metres a second. */
export const TOP_SPEED = 10;
export const COLORS = { A: "accent", B: "hostile" };
export const IDS = { A: 1, B: 2 };

export type Name = keyof typeof IDS;

export interface Player extends Point {
  heading?: number;
  /** Metres a second; standing by default. */
  velocity?: Point;
}

/** A field with no walls. */
export function openField(visionRadius: number): World {
  const blocked = new Uint8Array(FIELD.width * FIELD.height);
  return World.fromGrid({ ...FIELD, blocked }, { visionRadius, tileRadius: 2 });
}

/** What a new scheduler decides for A, once it has watched both players for a tick. */
export function decide(
  world: World,
  options: Omit<SchedulerOptions, "maxSpeed">,
  players: Record<Name, Player>,
): Explanation {
  const limits = { maxSpeed: TOP_SPEED, tickMs: TICK_MS, roundTripMs: 0 };
  const scheduler = new Scheduler(world, { ...options, ...limits });
  try {
    for (const name of ["A", "B"] as const) {
      const { x, y, heading, velocity = { x: 0, y: 0 } } = players[name];
      const before = { x: x - (velocity.x * TICK_MS) / 1000, y: y - (velocity.y * TICK_MS) / 1000 };
      scheduler.add(IDS[name]);
      scheduler.update(IDS[name], { ...before, heading }, 0);
      scheduler.update(IDS[name], { x, y, heading }, TICK_MS);
    }
    scheduler.tick(TICK_MS);
    return scheduler.explain(IDS.A);
  } finally {
    scheduler.free();
  }
}

/** Lets the learner move `player`. `allow` gives the nearest place where it may stand. */
export function playerHandle(
  figure: Figure,
  name: Name,
  player: Point,
  allow = (to: Point): Point => to,
): Handle {
  return figure.handle({
    label: `Player ${name}`,
    text: name,
    color: COLORS[name],
    at: () => player,
    move: (to) => Object.assign(player, allow(to)),
  });
}

/** A granted sleep as a readout's text and colour. */
export const sleepInWords = (sleepMs: number): [text: string, color: string] =>
  sleepMs > 0 ? [duration(sleepMs), "accent"] : ["none", "ink"];
