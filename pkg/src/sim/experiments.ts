// The experiments of section 3 of Bhojan, Akhihebbal, Chan and Balan,
// "ARIVU: Making Networked Mobile Games Green".

import type { Policy, SchedulerOptions } from "../links/scheduler/types.js";
import { checkData, checkIndex, checkOptions, invalid } from "../runtime/check.js";
import { type BotOptions, type Outcome, simulate } from "./simulate.js";

const RADIO = "paper-card";
const POLICIES: Policy[] = ["paper-fps", "paper-mmorpg", "guaranteed"];
/** In multiples of the top speed. Two players running at each other close at 2. */
const SPEED_FACTORS = [0.5, 1, 2, 4];

export interface ArivuOptions {
  /** `toBytes()` of a world over a grid. */
  world: Uint8Array;
  /** The player counts to try, in the order of the results. */
  players: number[];
  /** The default seed is 1, so that the trials of one player count share their match. */
  bots: Omit<BotOptions, "players">;
  scheduler: Omit<SchedulerOptions, "policy" | "paper">;
  /** Called with the share done, rising to 1. Throw to stop the experiments. */
  onProgress?: (share: number) => void;
}

/** One schedule in one match. */
export interface ArivuTrial {
  players: number;
  policy: Outcome["name"];
  /** The share saved of the energy that the `paper-card` model gives an always-on link. */
  saving: number;
  missedShare: number;
  macroShare: number;
  microShare: number;
}

export interface ArivuTrials {
  /** For each player count: the paper's two policies, `guaranteed` and the oracle. */
  byPlayers: ArivuTrial[];
  /** Only the dual ring uses an estimate, so these are all `paper-mmorpg`. */
  bySpeedEstimate: (ArivuTrial & { speedEstimate: number })[];
}

/** Repeats the ARIVU paper's experiments with bots, in five matches for each player count. */
export function simulateArivu(options: ArivuOptions): ArivuTrials {
  checkOptions("simulateArivu options", options, {
    world: "any",
    players: "array",
    bots: "object",
    scheduler: "object",
    onProgress: "function?",
  });
  const { world, players: counts, bots, scheduler, onProgress } = options;
  checkOptions("bots", bots, { durationMs: "number", movement: "string?", seed: "number?" });
  checkData("scheduler", scheduler, { maxSpeed: "number" });
  if ((scheduler as SchedulerOptions).paper !== undefined) {
    throw invalid("simulateArivu sets scheduler.paper itself; leave it out");
  }
  if (counts.length === 0) throw invalid("players must hold at least one player count");
  for (const count of counts) checkIndex("each of players", count);

  // A match costs about in proportion to its players.
  const total = counts.reduce((sum, count) => sum + count) * (1 + SPEED_FACTORS.length);
  let done = 0;
  const play = (players: number, policies: Policy[], speedEstimate?: number): ArivuTrial[] => {
    const { outcomes } = simulate({
      world,
      bots: { ...bots, seed: bots.seed ?? 1, players },
      scheduler: { ...scheduler, paper: { speedEstimate } },
      policies,
      radios: { [RADIO]: RADIO },
      onProgress: (share) => onProgress?.((done + share * players) / total),
    });
    done += players;
    return outcomes.slice(1).map((outcome) => trial(players, outcome));
  };
  return {
    byPlayers: counts.flatMap((players) => play(players, POLICIES)),
    bySpeedEstimate: counts.flatMap((players) =>
      SPEED_FACTORS.map((factor) => {
        const speedEstimate = factor * scheduler.maxSpeed;
        return { ...play(players, ["paper-mmorpg"], speedEstimate)[0], speedEstimate };
      }),
    ),
  };
}

function trial(players: number, outcome: Outcome): ArivuTrial {
  const { name, energy, score, macroShare, microShare } = outcome;
  const [{ saving }, { missedShare }] = [energy[RADIO], score];
  return { players, policy: name, saving, missedShare, macroShare, microShare };
}
