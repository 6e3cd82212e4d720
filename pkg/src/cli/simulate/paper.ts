// What `--paper` plays: the ARIVU paper's experiments, on two generated maps or the user's own.

import { type ArivuTrials, simulateArivu } from "../../sim/index.js";
import { refuseFlags } from "../flags.js";
import { withProgress } from "../progress.js";
import { type MapSettings, dungeonMap, openMap, readMap } from "./maps.js";
import {
  BOT_SPEED,
  type BotSettings,
  botSettings,
  checkBotsCanWalk,
  type Limits,
  limitsFrom,
} from "./settings.js";
import type { Options } from "./usage.js";

const RADIO = "paper-card";
const PLAYER_COUNTS = [2, 4, 8, 16, 32];

export interface MapTrials extends ArivuTrials {
  map: MapSettings;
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
  const { bots, players, maxSpeed, limits } = settings;
  const scheduler = { ...limits, maxSpeed };
  return {
    settings,
    maps: maps.map(({ world, settings: map }, index) =>
      withProgress(`Experiments on map ${index + 1} of ${maps.length}`, (onProgress) => ({
        map,
        ...simulateArivu({ world, players, bots, scheduler, onProgress }),
      })),
    ),
  };
}
