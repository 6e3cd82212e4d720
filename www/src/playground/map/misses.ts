// Finds out why a player slept with somebody in sight.

import type { Explanation } from "hexnap";

import { distance3d } from "../../shared/geometry.js";
import { capitalised } from "../../shared/words.js";
import { type Game, LINKS } from "./game.js";
import { RULES } from "./policies.js";

const MISSED = LINKS.indexOf("missed");

/** A run of ticks that one player slept through with somebody in sight. */
export interface Miss {
  id: number;
  firstTick: number;
  /** How long it had lasted by the tick that was asked about. */
  lengthMs: number;
  /** One sentence. */
  cause: string;
}

/** The latest miss of any player up to a tick, among the ticks that are kept. */
export function latestMiss(game: Game, tick: number, side: number): Miss | undefined {
  for (let at = tick; at >= game.firstTick; at--) {
    const { counts, links } = game.at(at).sides[side];
    if (counts[MISSED] > 0) return missAt(game, at, side, links.indexOf(MISSED));
  }
  return undefined;
}

/** The miss that a player is in at a tick. */
export function missAt(game: Game, tick: number, side: number, id: number): Miss {
  const wasBefore = (at: number, ...links: string[]): boolean =>
    at > game.firstTick && links.includes(game.linkAt(at - 1, side, id));
  let firstTick = tick;
  while (wasBefore(firstTick, "missed")) firstTick--;
  let sleepTick = firstTick;
  while (wasBefore(sleepTick, "quiet", "missed")) sleepTick--;

  const unexcusedBy = (at: number): number => game.at(at).sides[side].score.unexcusedMisses;
  const isExcused =
    firstTick > game.firstTick && unexcusedBy(firstTick) === unexcusedBy(firstTick - 1);
  const rule = grantBefore(game, sleepTick, side, id)?.rule;
  const surprise = game.doorOpenedAt(firstTick)
    ? "A door opened unannounced"
    : jumpNear(game, id, sleepTick, firstTick);
  const cause = isExcused
    ? `${surprise}, which no rule can foresee.`
    : ((rule && RULES[rule].miss) ?? "The server had guessed that nobody would come so soon.");
  return { id, firstTick, lengthMs: (tick + 1 - firstTick) * game.tickMs, cause };
}

/** The decision that began a sleep. With a round trip, it was made a few ticks sooner. */
function grantBefore(game: Game, tick: number, side: number, id: number): Explanation | undefined {
  for (let at = tick - 1; at >= game.firstTick; at--) {
    const decision = game.explain(at, side, id);
    if (!decision || decision.sleepMs > 0) return decision;
  }
  return undefined;
}

/** Names the nearest player that jumped between two ticks, and says how. */
function jumpNear(game: Game, id: number, fromTick: number, toTick: number): string {
  let nearest = { gap: Infinity, words: "Somebody jumped or a door opened" };
  for (let tick = fromTick; tick <= toTick; tick++) {
    for (let other = 0; other < game.players; other++) {
      if (other === id || !game.jumpedAt(tick, other)) continue;
      const gap = distance3d(game.pose(id, toTick), game.pose(other, toTick));
      if (gap < nearest.gap) nearest = { gap, words: jumpInWords(game, tick, other) };
    }
  }
  return nearest.words;
}

function jumpInWords(game: Game, tick: number, id: number): string {
  if (game.wasMovedAt(tick, id)) return `You moved ${game.nameOf(id)}`;
  return `${capitalised(game.nameOf(id))} ${game.isRecording ? "jumped" : "respawned"}`;
}
