import type { Trace } from "../import/trace.js";
import {
  type RadioModel,
  type RadioName,
  checkRadioModel,
} from "../links/scheduler/radio-model.js";
import type { Policy, SchedulerOptions } from "../links/scheduler/types.js";
import { callGame } from "../runtime/callbacks.js";
import { checkArray, checkIndex, checkOptions, describe, invalid } from "../runtime/check.js";
import { simWasm } from "../runtime/sim-wasm.js";
import { RawPlayers, RawSimulation } from "../wasm/sim.js";
import type { Movement, Score } from "./match.js";
import { checkTrace, enterTrace, eyeHeightOf, withDefaults } from "./recording.js";

export type { Trace };

export interface BotOptions {
  /** From 1 to 4,096. They move at the scheduler's `maxSpeed`, on a grid or a level's floors. */
  players: number;
  durationMs: number;
  /** Default "walkers". */
  movement?: Movement;
  /** A whole number. The same seed gives the same match; by default, a random one. */
  seed?: number;
  /** Above the floor of a level. By default a person's, in the units that `maxSpeed` suggests. */
  eyeHeight?: number;
}

/** Give either `trace` or `bots`. A match has at most 80 million player-ticks. */
export interface SimulationOptions {
  /** `toBytes()` of a world. */
  world: Uint8Array;
  trace?: Trace;
  bots?: BotOptions;
  /**
   * Shared by every policy. Bots need `maxSpeed`; a trace supplies its top speed and `tickMs`.
   * `roundTripMs` is the delay of every simulated link; 100.
   */
  scheduler?: Partial<Omit<SchedulerOptions, "policy">>;
  /** By default, all four. */
  policies?: Policy[];
  /** A label for each model to apply; by default, the built-in ones under their own names. */
  radios?: Record<string, RadioModel>;
  /** Called with the share done, rising to 1. Throw to stop the simulation. */
  onProgress?: (share: number) => void;
}

/** What one client's radio would use, by a model. */
export interface ModelledEnergy {
  meanPowerMw: number;
  /** As a share of always-on's power. Below 0 where waking costs more than sleeping saves. */
  saving: number;
}

/** How one schedule did. */
export interface Outcome {
  name: "always-on" | Policy | "oracle";
  score: Score;
  /** The packets of one client, in both directions. */
  packetsPerSecond: number;
  /** The modelled energy, under each label of `radios`. */
  energy: Record<string, ModelledEnergy>;
  /** The share of client-ticks skipped under ARIVU's macro rules. */
  macroShare: number;
  /** The share of client-ticks skipped under ARIVU's micro rules. */
  microShare: number;
  /** The first 2,000 runs of the first 16 players. States: 0 awake, 1 quiet, 2 missed. */
  timelines: [lengthTicks: number, state: number][][];
}

/** Plain data, which survives `JSON.stringify`. */
export interface SimulationReport {
  players: number;
  durationMs: number;
  tickMs: number;
  /** The round trip of every simulated link. */
  roundTripMs: number;
  /** The top speed that the policies were given. */
  maxSpeed: number;
  /** Unmarked steps faster than the top speed. */
  speedBreaches: number;
  /** The share of client-ticks with somebody in sight, in which no schedule can be quiet. */
  contactShare: number;
  /** Always-on, each policy, then the oracle. */
  outcomes: Outcome[];
}

type RawReport = Omit<SimulationReport, "outcomes"> & {
  outcomes: (Omit<Outcome, "energy"> & { energy: ModelledEnergy[] })[];
};

const POLICIES: Policy[] = ["guaranteed", "balanced", "paper-fps", "paper-mmorpg"];
const RADIOS: RadioName[] = ["paper-card", "wifi", "lte", "5g"];

/** Plays one match under each policy, beside always-on and the oracle. Energy is modelled. */
export function simulate(options: SimulationOptions): SimulationReport {
  checkOptions("simulate options", options, {
    world: "any",
    trace: "object?",
    bots: "object?",
    scheduler: "object?",
    policies: "array?",
    radios: "object?",
    onProgress: "function?",
  });
  const { world, policies = POLICIES, onProgress } = options;
  checkArray("world", world, Uint8Array);
  const makePlayers = checkPlayers(options);
  const radios = labelledRadios(options.radios);
  const models = radios.map(([label, model]) =>
    checkRadioModel(model, `radios[${describe(label)}]`),
  );

  simWasm.assertReady();
  const [players, scheduler] = makePlayers();
  const raw = new RawSimulation(players, world, scheduler, policies, models);
  try {
    for (let share = 0; share < 1;) {
      share = raw.advance();
      callGame("onProgress", () => onProgress?.(share));
    }
  } catch (error) {
    raw.free();
    throw error;
  }
  // This frees the simulation.
  const report = raw.report() as RawReport;
  const outcomes = report.outcomes.map((outcome) => ({
    ...outcome,
    energy: Object.fromEntries(radios.map(([label], index) => [label, outcome.energy[index]])),
  }));
  return { ...report, outcomes };
}

type MakePlayers = () => [RawPlayers, scheduler: object];

/** Checks the players. They enter the wasm only in the returned call, so a refusal leaks nothing. */
function checkPlayers({ trace, bots, scheduler = {} }: SimulationOptions): MakePlayers {
  if ((scheduler as SchedulerOptions).policy !== undefined) {
    throw invalid("simulate plays several policies; list them in policies, not scheduler.policy");
  }
  if (bots && !trace) return checkBots(bots, scheduler);
  if (!trace || bots) {
    throw invalid(`simulate needs either trace or bots, got ${trace ? "both" : "neither"}`);
  }
  checkTrace(trace);
  return () => {
    const entered = enterTrace(trace, scheduler);
    return [RawPlayers.recorded(entered.recording), entered.scheduler];
  };
}

function checkBots(bots: BotOptions, given: Partial<SchedulerOptions>): MakePlayers {
  checkOptions("bots", bots, {
    players: "number",
    durationMs: "number",
    movement: "string?",
    seed: "number?",
    eyeHeight: "number?",
  });
  const { players, durationMs, movement = "walkers", seed } = bots;
  checkIndex("bots.players", players);
  checkIndex("bots.seed", seed ?? 0);
  const { maxSpeed } = given;
  if (maxSpeed === undefined) throw invalid("bots need scheduler.maxSpeed, the speed they move at");
  const scheduler = withDefaults(given, {});
  const eyeHeight = eyeHeightOf(bots, scheduler);
  return () => [RawPlayers.bots(movement, players, durationMs, seed, eyeHeight), scheduler];
}

function labelledRadios(radios: SimulationOptions["radios"]): [string, RadioModel][] {
  if (radios === undefined) return RADIOS.map((name) => [name, name]);
  if (describe(radios) === "Object") return Object.entries(radios);
  throw invalid(`radios must be an object such as { phone: "wifi" }, got ${describe(radios)}`);
}
