// ARIVU's experiments, on the maps and with the settings of `hexnap simulate --paper --round-trip 0`.

import { type Grid, World } from "hexnap";
import { type ArivuTrial, type Movement, generateDungeon, simulateArivu } from "hexnap/sim";

import type { LineChart } from "../shared/chart.js";
import type { Cell } from "../shared/csv.js";
import { type Curve, summarize } from "./arivu-summary.js";
import type { Experiment, Plot } from "./findings.js";

const PLAYERS = [2, 4, 8, 16, 32];
const MAX_SPEED = 6;
const DUNGEON_SIDE = 128;
const FIELD_SIDE = 256;
/** Building the map is about this share of the work. */
const MAP_SHARE = 0.3;

const NAMES: Record<string, string> = {
  "paper-fps": "Single ring + PVS",
  "paper-mmorpg": "Dual ring + facing",
  guaranteed: "Guaranteed (ours)",
  oracle: "Oracle",
};

const MEASURES = {
  saving: { title: "Energy saved (modelled)", label: "Of an always-on card's energy" },
  missedShare: { title: "Error", label: "Contacts slept through" },
};

export const arivu: Experiment = (choices, onProgress) => {
  const [seed, seconds, visionRadius] = [choices.seed, choices.seconds, choices.vision].map(Number);
  const movement = choices.movement as Movement;
  const isOpen = choices.map === "field";
  const world = World.fromGrid(isOpen ? openField() : dungeon(seed), {
    visionRadius,
    tileRadius: 1,
    onProgress: (share) => onProgress(MAP_SHARE * share),
  });
  const { byPlayers, bySpeedEstimate } = simulateArivu({
    world: world.toBytes(),
    players: PLAYERS,
    bots: { movement, seed, durationMs: 1000 * seconds },
    scheduler: { maxSpeed: MAX_SPEED, roundTripMs: 0 },
    onProgress: (share) => onProgress(MAP_SHARE + (1 - MAP_SHARE) * share),
  });
  world.free();

  const policies = grouped(byPlayers, ({ policy }) => NAMES[policy]);
  const estimates = grouped(
    bySpeedEstimate,
    ({ speedEstimate }) => `${speedEstimate / MAX_SPEED}× top speed`,
  );
  const map = isOpen ? "open field" : "dungeon";
  const row = (experiment: string, trial: ArivuTrial & { speedEstimate?: number }): Cell[] => [
    ...[experiment, map, visionRadius, movement, seconds, seed, trial.players, trial.policy],
    ...[trial.speedEstimate ?? "", trial.saving, trial.missedShare],
    ...[trial.macroShare, trial.microShare],
  ];
  return {
    summary: summarize(policies, movement),
    caption:
      `ARIVU, simulated by hexnap: ${map}, vision ${visionRadius}, bots: ${movement}, ` +
      `${seconds} s, seed ${seed}. Energy is modelled, for a Wi-Fi card that can be switched off.`,
    charts: [
      againstPlayers("saving", "by policy", policies),
      againstPlayers("missedShare", "by policy", policies),
      againstPlayers("saving", "by the dual ring's speed estimate", estimates),
      againstPlayers("missedShare", "by the dual ring's speed estimate", estimates),
      ...policies.slice(0, 2).map(levels),
    ],
    rows: [
      [
        ...["experiment", "map", "vision_radius", "movement", "seconds", "seed", "players"],
        ...["policy", "speed_estimate", "modelled_energy_saved_share", "missed_share"],
        ...["macro_share", "micro_share"],
      ],
      ...byPlayers.map((trial) => row("player count", trial)),
      ...bySpeedEstimate.map((trial) => row("speed estimate", trial)),
    ],
  };
};

const dungeon = (seed: number): Grid =>
  generateDungeon({ width: DUNGEON_SIDE, height: DUNGEON_SIDE, seed });

const openField = (): Grid => ({
  width: FIELD_SIDE,
  height: FIELD_SIDE,
  blocked: new Uint8Array(FIELD_SIDE ** 2),
});

function grouped<T extends ArivuTrial>(all: T[], nameOf: (trial: T) => string): Curve[] {
  const names = [...new Set(all.map(nameOf))];
  return names.map((name) => ({ name, trials: all.filter((trial) => nameOf(trial) === name) }));
}

function againstPlayers(measure: keyof typeof MEASURES, by: string, curves: Curve[]): LineChart {
  return {
    title: `${MEASURES[measure].title}, ${by}`,
    x: { label: "Players", ticks: PLAYERS, logarithmic: true },
    y: { label: MEASURES[measure].label, unit: "%" },
    series: curves.map(({ name, trials }) => ({
      name,
      points: trials.map((trial) => [trial.players, 100 * trial[measure]]),
    })),
  };
}

function levels({ name, trials }: Curve): Plot {
  return {
    title: `Macro and micro shares, ${name}`,
    x: { label: "Ticks skipped", unit: "%", ticks: [0, 25, 50, 75, 100] },
    groupsLabel: "Players",
    stacked: true,
    groups: PLAYERS.map((count) => `${count} players`),
    series: [
      { name: "Macro: nobody in range", values: trials.map((trial) => 100 * trial.macroShare) },
      { name: "Micro: in range, unseen", values: trials.map((trial) => 100 * trial.microShare) },
    ],
  };
}
