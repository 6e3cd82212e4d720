// Small good inputs for the sweep.

import { init, World } from "hexnap";

import { uvSphere } from "../mesh-shapes.js";

await init();

export const GRID = { width: 24, height: 8, blocked: new Uint8Array(24 * 8), cellSize: 1 };
export const world = World.fromGrid(GRID, { visionRadius: 4, tileRadius: 1 });
export const worldBytes = world.toBytes();
export const BALL = uvSphere(8, 6);

const box = { min: [0, 0, 0], max: [4, 4, 1] };
export const AREAS = {
  areas: [box, { min: [4, 0, 0], max: [8, 4, 1] }],
  visible: Uint8Array.of(3, 3),
  spawns: [[1, 1, 0]],
  teleports: [{ from: box, to: [6, 1, 0] }],
};

export const RADIO = {
  sendMw: 900,
  receiveMw: 700,
  awakeMw: 500,
  packetMs: 1,
  stages: [{ afterMs: 50, powerMw: 20, wakeMj: 1, minGapMs: 0 }],
};

export const SCHEDULING = {
  policy: "balanced",
  maxSpeed: 6,
  tickMs: 50,
  minSleepMs: 100,
  maxSleepMs: 1000,
  wakeLatencyMs: 100,
  roundTripMs: 20,
  missBudget: 0.01,
  maxDelayMs: 300,
  solidWalls: false,
  hysteresis: 0.1,
  maxRelevant: 8,
  paper: {
    macro: "dual-ring",
    micro: "orientation",
    nearest: 8,
    recent: 16,
    speedEstimate: 12,
    turnRate: 1,
  },
};
export const NO_LIMIT_IN_SCHEDULING = "(wakeLatencyMs|maxDelayMs): Infinity";

export const PLANNING = {
  importance: { play: { thing: 1 } },
  totalBytes: 5000,
  visionRadius: 10,
  policy: "threshold",
  threshold: 0.5,
  battery: { joules: 10, joulesPerMegabyte: 5 },
};
export const FREE_IN_PLANNING =
  "importance.play: misspelt|(totalBytes|visionRadius|threshold|joules): Infinity";

/** A pattern of any of these patterns. */
export const anyOf = (...patterns) => new RegExp(patterns.map((it) => it.source ?? it).join("|"));

export const times = (count, each) => Array.from({ length: count }, (_, index) => each(index));
