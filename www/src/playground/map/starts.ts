// Where bots begin. A scenario lists the starts that the viewer has set, and its seed picks the rest.

import type { Place } from "../../shared/geometry.js";
import type { Bots, Scenario } from "../scenario/scenario.js";
import { Game, hasMatch } from "./game.js";
import type { Level } from "./level.js";

export type Start = Bots["starts"][number];

const known = new WeakMap<Scenario, Start[]>();

export const botsOf = ({ players }: Scenario): Bots | undefined =>
  "bots" in players ? players.bots : undefined;

/** Rounds a place down to hundredths, which stay in the same cell and keep a link short. */
export function tidy({ x, y, z }: Place): Place {
  // A 3D level has units of any size, and its places lie on a lattice already.
  if (z !== undefined) return { x, y, z };
  // Hundredths are inexact in binary, and must not sink further at each rounding.
  const rounded = (value: number): number => Math.floor(value * 100 + 1e-9) / 100;
  return { x: rounded(x), y: rounded(y) };
}

export const startAt = (player: number, place: Place): Start => ({ player, ...tidy(place) });

/** Every bot's place at a time in ticks, as a start. */
export function placesAt(game: Game, time: number): Start[] {
  return Array.from({ length: game.players }, (_, id) => startAt(id, game.pose(id, time)));
}

/** Every bot's start, in the order of their numbers. `level` is the scenario's own. */
export function startsOf(level: Level, scenario: Scenario): Start[] {
  const bots = botsOf(scenario);
  if (!bots || !hasMatch(scenario)) return bots?.starts ?? [];
  const starts = known.get(scenario) ?? [];
  if (starts.length === 0) {
    if (bots.starts.length < bots.count) starts.push(...seededStarts(level, scenario));
    for (const start of bots.starts) starts[start.player] = start;
    known.set(scenario, starts);
  }
  return starts;
}

function seededStarts(level: Level, scenario: Scenario): Start[] {
  const game = new Game(level, { ...scenario, policies: [scenario.policies[0]] });
  const starts = placesAt(game, 0);
  game.free();
  return starts;
}

/**
 * Where bots go on from after an edit. A bot stays at its place on show unless the edit gave it
 * another start. Bots are known by their starts, since removing one renumbers the others.
 */
export function placesAfterEdit(before: Start[], after: Start[], shown: Start[]): Start[] {
  const stays = (id: number): boolean =>
    id < Math.min(before.length, after.length) && coincide(before[id], after[id]);
  return after.map((start, player) => {
    const isRenumbered = (old: Start): boolean => !stays(old.player) && coincide(old, start);
    const id = stays(player) ? player : before.findIndex(isRenumbered);
    return id < 0 ? start : { ...shown[id], player };
  });
}

export const coincide = (a: Start, b: Start): boolean => a.x === b.x && a.y === b.y && a.z === b.z;
