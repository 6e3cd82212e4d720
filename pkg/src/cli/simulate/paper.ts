// The experiments of section 3 of Bhojan, Akhihebbal, Chan and Balan,
// "ARIVU: Making Networked Mobile Games Green".

import type { Policy } from "../../index.js";
import { type Outcome, simulate } from "../../sim/index.js";
import { refuseFlags } from "../flags.js";
import { withProgress } from "../progress.js";
import { type BuiltMap, type MapSettings, dungeonMap, openMap, readMap } from "./maps.js";
import { BOT_SPEED, type BotSettings, type Limits } from "./settings.js";
import { botSettings, checkBotsCanWalk, limitsFrom } from "./settings.js";
import type { Options } from "./usage.js";

const RADIO = "paper-card";
const PLAYER_COUNTS = [2, 4, 8, 16, 32];
export const PAPER_POLICIES: Policy[] = ["paper-fps", "paper-mmorpg"];
/** In multiples of the top speed. Two players running at each other close at 2. */
const SPEED_FACTORS = [0.5, 1, 2, 4];

/** One schedule in one match. */
export interface Trial {
  players: number;
  policy: string;
  /** Of the modelled energy. */
  saving: number;
  missedShare: number;
  macroShare: number;
  microShare: number;
}

export interface MapTrials {
  map: MapSettings;
  byPlayers: Trial[];
  /** Only the dual ring uses an estimate, so these are all `paper-mmorpg`. */
  bySpeedEstimate: (Trial & { speedEstimate: number })[];
}

export interface Experiments {
  settings: {
    bots: BotSettings;
    players: number[];
    maxSpeed: number;
    limits: Limits;
    radio: string;
  };
  maps: MapTrials[];
}

export function runPaperExperiments(options: Options): Experiments {
  const fixed = "to --paper, which plays bots under the paper's policies and radio";
  refuseFlags(options, ["trace", "policies", "radio", "miss-budget", "max-delay"], fixed);
  const settings = {
    bots: botSettings(options),
    players: [...new Set(options.players ?? PLAYER_COUNTS)].sort((a, b) => a - b),
    maxSpeed: options.speed ?? BOT_SPEED,
    limits: limitsFrom(options),
    radio: RADIO,
  };
  const maps =
    options.map === undefined
      ? [dungeonMap(settings.bots.seed, options), openMap(options)]
      : [readMap(options.map, options)];
  maps.forEach(checkBotsCanWalk);
  return {
    settings,
    maps: maps.map((map, index) =>
      withProgress(`Experiments on map ${index + 1} of ${maps.length}`, (report) =>
        trialsOn(map, settings, report),
      ),
    ),
  };
}

function trialsOn(
  { world, settings: map }: BuiltMap,
  { bots, players: counts, maxSpeed, limits }: Experiments["settings"],
  report: (share: number) => void,
): MapTrials {
  // A match costs about in proportion to its players.
  const total = counts.reduce((sum, count) => sum + count) * (1 + SPEED_FACTORS.length);
  let done = 0;
  const play = (players: number, policies: Policy[], speedEstimate?: number): Trial[] => {
    const { outcomes } = simulate({
      world,
      bots: { ...bots, players },
      scheduler: { ...limits, maxSpeed, paper: { speedEstimate } },
      policies,
      radios: { [RADIO]: RADIO },
      onProgress: (share) => report((done + share * players) / total),
    });
    done += players;
    return outcomes.slice(1).map((outcome) => trial(players, outcome));
  };
  return {
    map,
    byPlayers: counts.flatMap((players) => play(players, [...PAPER_POLICIES, "guaranteed"])),
    bySpeedEstimate: counts.flatMap((players) =>
      SPEED_FACTORS.map((factor) => {
        const speedEstimate = factor * maxSpeed;
        return { ...play(players, ["paper-mmorpg"], speedEstimate)[0], speedEstimate };
      }),
    ),
  };
}

function trial(players: number, { name, energy, score, macroShare, microShare }: Outcome): Trial {
  const [{ saving }, { missedShare }] = [energy[RADIO], score];
  return { players, policy: name, saving, missedShare, macroShare, microShare };
}
