// What the server sends each player: the packets of a `Replicator`, without a transport's framing.

import { clamp } from "../../shared/geometry.js";

const SECOND_MS = 1000;
/** A position's step is about what a player covers in this time: 1 cm at 6 m/s, or a Quake unit. */
const STEP_MS = 2;
/** The powers of ten that a `Replicator` takes as its precision. */
const STEP_POWERS = { least: -9, most: 12 };
/** Three axes and a heading, as 32-bit floats. */
const FLOAT_POSE_BYTES = 16;

/** Each player's bytes up to one tick. */
export interface Traffic {
  /** Since the match began. */
  totalBytes: Uint32Array;
  /** Over the second that ends with the tick. */
  bytesPerSecond: Float32Array;
}

/** The step in which positions are sent: a power of ten that suits the map's units. */
export function precisionFor(maxSpeed: number): number {
  const power = Math.round(Math.log10((maxSpeed * STEP_MS) / SECOND_MS));
  // `10 ** power` is not always the nearest number, and the page shows this one.
  return Number(`1e${clamp(power, STEP_POWERS.least, STEP_POWERS.most)}`);
}

/** Adds up one match's packets, tick by tick. */
export class TrafficMeter {
  /** The totals after each tick of the last second, oldest first. Before the match they are 0. */
  readonly #totals: Uint32Array[];
  readonly #seconds: number;

  constructor(players: number, tickMs: number) {
    const ticks = Math.max(Math.round(SECOND_MS / tickMs), 1);
    this.#totals = new Array<Uint32Array>(ticks).fill(new Uint32Array(players));
    this.#seconds = (ticks * tickMs) / SECOND_MS;
  }

  add(sentBytes: Uint32Array): Traffic {
    const [oldest, latest] = [this.#totals[0], this.#totals[this.#totals.length - 1]];
    const totalBytes = latest.map((bytes, id) => bytes + sentBytes[id]);
    this.#totals.shift();
    this.#totals.push(totalBytes);
    const bytesPerSecond = new Float32Array(totalBytes.length).map(
      (_, id) => (totalBytes[id] - oldest[id]) / this.#seconds,
    );
    return { totalBytes, bytesPerSecond };
  }
}

/**
 * What a player has been sent in a second, on average over all players and `playedMs`. The first
 * second counts whole, or the long first packets would read as a flood.
 */
export function meanBytesPerSecond({ totalBytes }: Traffic, playedMs: number): number {
  const bytes = totalBytes.reduce((sum, bytes) => sum + bytes, 0);
  return (bytes * SECOND_MS) / (totalBytes.length * Math.max(playedMs, SECOND_MS));
}

/** What a player would be sent if the server wrote out every other player in every tick. */
export function floatBytesPerSecond(players: number, tickMs: number): number {
  return ((players - 1) * FLOAT_POSE_BYTES * SECOND_MS) / tickMs;
}
