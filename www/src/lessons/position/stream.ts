// Sends the runners to player A through the library, and notes what that took.

import { Replicator, Scheduler, type World } from "hexnap";
import { Replica } from "hexnap/replica";

import type { Point } from "../../shared/geometry.js";
import { IDS, TICK_MS, TOP_SPEED } from "../field.js";
import { GROUND, LAP_TICKS, run } from "./track.js";

/** Every packet ends with a checksum of this length. */
const CHECKSUM_BYTES = 2;

export const VIEWER: Point = { x: 7, y: GROUND.height / 2 };
/** A sees the whole track. */
export const VISION = GROUND.width;

export interface Setting {
  runners: number;
  dodgesPerSecond: number;
  /** The step of a position, in metres. */
  precision: number;
}

/** One tick of B, as A's replica has it. */
export interface Move {
  beforeLast: Point;
  last: Point;
  /** Where B would be if it repeated its last move. */
  guess: Point;
  place: Point;
  /** From the guess to the place, in whole steps. */
  correction: Point;
}

export interface Lap {
  moves: Move[];
  /** Where the other runners are in each tick. */
  others: Point[][];
  /** All that A is sent, for each runner and tick, to the hundredth that the lesson shows. */
  bytesPerPosition: number;
  /** The part of that which is checksums. */
  checksumBytes: number;
  bytesPerSecond: number;
}

/** Measures the second lap. In the first, the stream starts and its coder learns what is usual. */
export function measure(world: World, { runners, dodgesPerSecond, precision }: Setting): Lap {
  const runs = Array.from({ length: runners }, (_, index) =>
    run(Math.round((index * LAP_TICKS) / runners), 2 * LAP_TICKS, dodgesPerSecond),
  );
  const scheduler = new Scheduler(world, { maxSpeed: TOP_SPEED, tickMs: TICK_MS, roundTripMs: 0 });
  const replicator = new Replicator(scheduler, { precision });
  const replica = new Replica();
  const places: Point[] = [];
  const packets: number[] = [];
  try {
    scheduler.add(IDS.A);
    runs.forEach((_, index) => scheduler.add(IDS.B + index, { client: false }));
    for (let tick = 0; tick < 2 * LAP_TICKS; tick++) {
      const nowMs = tick * TICK_MS;
      scheduler.update(IDS.A, VIEWER, nowMs);
      runs.forEach((poses, index) => scheduler.update(IDS.B + index, poses[tick], nowMs));
      scheduler.tick(nowMs);
      const packet = replicator.write(IDS.A);
      if (packet) replica.read(packet, nowMs);
      if (packet && tick >= LAP_TICKS) packets.push(packet.length);
      places.push(replica.latest().get(IDS.B)!);
    }
  } finally {
    replicator.free();
    scheduler.free();
  }
  const bytes = packets.reduce((sum, length) => sum + length, 0);
  const ticks = Array.from({ length: LAP_TICKS }, (_, tick) => LAP_TICKS + tick);
  return {
    moves: ticks.map((tick) => moveAt(places, tick, precision)),
    others: ticks.map((tick) => runs.slice(1).map((poses) => poses[tick])),
    bytesPerPosition: Math.round((100 * bytes) / (runners * LAP_TICKS)) / 100,
    checksumBytes: (CHECKSUM_BYTES * packets.length) / (runners * LAP_TICKS),
    bytesPerSecond: (1000 * bytes) / (LAP_TICKS * TICK_MS),
  };
}

function moveAt(places: Point[], tick: number, precision: number): Move {
  const [beforeLast, last, place] = places.slice(tick - 2, tick + 1);
  const guess = { x: 2 * last.x - beforeLast.x, y: 2 * last.y - beforeLast.y };
  const steps = (metres: number): number => Math.round(metres / precision);
  const correction = { x: steps(place.x - guess.x), y: steps(place.y - guess.y) };
  return { beforeLast, last, guess, place, correction };
}
