// One match under every policy.

import { basename } from "node:path";

import { invalid } from "../../runtime/check.js";
import { readTrace } from "../../import/index.js";
import { type RadioModel, modelledEnergyMj } from "../../index.js";
import { type Outcome, type SimulationReport, simulate } from "../../sim/index.js";
import { readInput } from "../files.js";
import { refuseFlags } from "../flags.js";
import { withProgress } from "../progress.js";
import { type BuiltLevel, type Placement, placeBots, placeTrace } from "./level.js";
import { type MapSettings, dungeonMap, readMap } from "./maps.js";
import {
  BOT_SPEED,
  type BotSettings,
  botSettings,
  checkBotsCanWalk,
  type Limits,
  limitsFrom,
} from "./settings.js";
import { type Options, POLICIES, RADIOS } from "./usage.js";

export interface PlayedMatch {
  settings: {
    map: MapSettings;
    trace?: string;
    bots?: BotSettings;
    /** On a 3D level only. */
    placement?: Placement;
    speedFrom: "flag" | "trace" | "default";
    limits: Limits;
    radios: Record<string, RadioModel>;
  };
  /** The players' names. */
  names: readonly string[];
  result: SimulationReport;
}

export function playMatch(options: Options, level?: BuiltLevel): PlayedMatch {
  const { map: mapPath, trace: tracePath, speed, players: [players, ...more] = [8] } = options;
  if (more.length > 0) throw invalid("--players takes a list only with --paper");
  if (tracePath !== undefined) {
    refuseFlags(options, ["players", "movement", "seconds", "seed"], "to a recorded match");
    if (mapPath === undefined) {
      throw invalid(
        "--trace needs the map that it was played on: hexnap simulate MAP --trace FILE",
      );
    }
  }
  const radios = readRadios(options.radio ?? [...RADIOS]);
  const recorded = tracePath === undefined ? undefined : readInput("trace", tracePath, readTrace);
  const limits = limitsFrom(options, recorded?.tickMs);
  const bots = botSettings(options);
  const map =
    level ??
    (mapPath === undefined ? dungeonMap(bots.seed, options) : readMap(mapPath, options, recorded));
  if (!recorded && !level) checkBotsCanWalk(map);
  const placed =
    level && (recorded ? placeTrace(level, recorded, options) : placeBots(level, options));
  const { placement, trace = recorded } = placed ?? {};
  const botSpeed = placed?.botSpeed ?? BOT_SPEED * (map.settings.tileLength ?? 1);

  const result = withProgress("Playing the match", (onProgress) =>
    simulate({
      world: map.world,
      ...(trace ? { trace } : { bots: { ...bots, players, eyeHeight: placement?.eyeHeight } }),
      scheduler: { ...limits, maxSpeed: speed ?? (trace ? undefined : botSpeed) },
      policies: [...new Set(options.policies ?? POLICIES)],
      radios,
      onProgress,
    }),
  );
  const speedFrom = speed !== undefined ? "flag" : trace ? "trace" : "default";
  const source = tracePath === undefined ? { bots } : { trace: basename(tracePath) };
  return {
    settings: { map: map.settings, ...source, placement, speedFrom, limits, radios },
    names: trace?.names ?? Array.from({ length: players }, (_, index) => `bot ${index}`),
    result,
  };
}

/** A file's model is labelled with the file's name, so it cannot hide a built-in one. */
function readRadios(given: string[]): Record<string, RadioModel> {
  const unique = [...new Set(given)];
  const entries = unique.map((each): [string, RadioModel] => {
    const builtIn = RADIOS.find((name) => name === each);
    if (builtIn) return [builtIn, builtIn];
    const isAmbiguous = unique.some(
      (other) => other !== each && basename(other) === basename(each),
    );
    return [isAmbiguous ? each : basename(each), readInput("radio model", each, decodeRadio)];
  });
  return Object.fromEntries(entries);
}

function decodeRadio(bytes: Buffer): RadioModel {
  const model = JSON.parse(new TextDecoder().decode(bytes)) as RadioModel;
  // Trying the model checks it now, while an error can still name its file.
  modelledEnergyMj(model, { sentMs: [], receivedMs: [], durationMs: 0 });
  return model;
}

/** Every result has always-on and the oracle, and the policies that were asked for. */
export function outcomeOf({ outcomes }: SimulationReport, name: string): Outcome {
  return outcomes[outcomes.findIndex((outcome) => outcome.name === name)];
}

/** Timelines are for drawing, and would swamp the JSON. */
export function withoutTimelines(result: SimulationReport): object {
  const outcomes = result.outcomes.map((outcome) => ({ ...outcome, timelines: undefined }));
  return { ...result, outcomes };
}
