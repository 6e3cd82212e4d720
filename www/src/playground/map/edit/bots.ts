// Changes to a scenario's bots. None of them moves the start of a bot that it is not about.

import type { Place } from "../../../shared/geometry.js";
import type { Bots, Scenario } from "../../scenario/scenario.js";
import type { Movement } from "../policies.js";
import { type Start, botsOf, placesAt, startAt, startsOf } from "../starts.js";
import type { State } from "../state.js";
import type { Edit } from "./edits.js";

export const MAX_BOTS = 400;

export function changeBots(scenario: Scenario, changes: Partial<Bots>): Edit {
  const old = botsOf(scenario);
  if (!old) return {};
  const bots = { ...old, ...changes };
  bots.starts = bots.starts.filter(({ player }) => player < bots.count);
  return { players: { bots }, selected: Math.min(scenario.selected, bots.count - 1) };
}

/** Lists every start. Add it to an edit of the floor, where the seed would pick other places. */
export function keepStarts(state: State): Edit {
  const bots = botsOf(state.scenario);
  if (!bots || bots.starts.length === bots.count) return {};
  return changeBots(state.scenario, { starts: allStarts(state) });
}

export function setStart({ scenario }: State, id: number, place: Place): Edit {
  return changeBots(scenario, { starts: overlaid(listedStarts(scenario), [startAt(id, place)]) });
}

/** Bots that are told to stand go to their listed starts. Those without one stop where they are. */
export function setMovement({ scenario, playback, isWaiting }: State, movement: Movement): Edit {
  const { game, time } = playback;
  const stopped = movement === "still" && game && !isWaiting ? placesAt(game, time) : [];
  return changeBots(scenario, { movement, starts: overlaid(stopped, listedStarts(scenario)) });
}

export function addPlayer({ scenario }: State, place: Place): Edit {
  const { count = MAX_BOTS, starts = [] } = botsOf(scenario) ?? {};
  if (count >= MAX_BOTS) return {};
  return changeBots(scenario, { count: count + 1, starts: [...starts, startAt(count, place)] });
}

/** Removes a player, and renumbers those after it. The only player stays, as a match needs one. */
export function removePlayer(state: State, id: number): Edit {
  const { scenario } = state;
  const { count = 0 } = botsOf(scenario) ?? {};
  if (count < 2) return {};
  const renumbered = (player: number): number => (player > id ? player - 1 : player);
  const starts = allStarts(state)
    .filter(({ player }) => player !== id)
    .map((start) => ({ ...start, player: renumbered(start.player) }));
  return {
    ...changeBots(scenario, { count: count - 1, starts }),
    selected: Math.min(renumbered(scenario.selected), count - 2),
  };
}

const listedStarts = (scenario: Scenario): Start[] => botsOf(scenario)?.starts ?? [];

/** The seed's picks are known only once the bots are those of the match on show. */
function allStarts({ scenario, playback }: State): Start[] {
  const isPlayed = playback.scenario.players === scenario.players;
  return isPlayed ? startsOf(playback.level, playback.scenario) : listedStarts(scenario);
}

/** Joins two lists of starts. For a bot in both, the upper one counts. */
function overlaid(lower: Start[], upper: Start[]): Start[] {
  return [...new Map([...lower, ...upper].map((start) => [start.player, start])).values()];
}
