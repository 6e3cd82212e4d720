import type { Grant } from "../client/types.js";
import { distance } from "./place.js";
import type { Position } from "./types.js";

/** A client that moves at exactly top speed must pass, though its clock runs a little fast. */
const SPEED_MARGIN = 1.001;

interface Leash {
  window: number;
  from: Position;
  length: number;
  untilMs: number;
}

/**
 * Where a player is, and whether it may be where it claims. Moves are paid for with time on the
 * server's clock, so nothing that a client says about time makes it faster.
 */
export class Body {
  position: Position = { x: 0, y: 0, z: 0 };
  isPlaced = false;
  /** How much unspent time a player may keep, for packets that jitter has bunched. */
  slackMs = 0;
  readonly #perMs: number;
  /** The time up to which its travel is spent. */
  #spentMs = 0;
  #walkedMs = 0;
  #leash: Leash | undefined;
  /** The times of the last two ticks. */
  #settledMs = [0, 0];

  constructor(maxSpeed: number) {
    this.#perMs = (maxSpeed * SPEED_MARGIN) / 1000;
  }

  /** Without any check. */
  put(position: Position, nowMs: number): void {
    this.position = position;
    this.isPlaced = true;
    this.#spentMs = nowMs - this.slackMs;
    this.#walkedMs = nowMs;
    this.#leash = undefined;
  }

  /** A jump that the game allows takes no time, and gives none. */
  jump(to: Position): void {
    this.position = to;
    this.#leash = undefined;
  }

  /** Takes the move, or says which rule it breaks. */
  walk(to: Position, nowMs: number): "speed" | "leash" | undefined {
    if (!this.isPlaced) return void this.put(to, nowMs);
    this.#walkedMs = nowMs;
    const spentMs = this.#spentMs + distance(this.position, to) / this.#perMs;
    if (spentMs > nowMs) return "speed";
    const leash = this.#leash;
    if (leash) {
      // Others slept on the promise that it would report as soon as it left.
      const overdueMs = Math.max(0, nowMs - leash.untilMs);
      // If the server has stalled, reports have waited through no fault of the client.
      const freeMs = this.slackMs + Math.max(overdueMs, nowMs - this.#settledMs[0]);
      if (distance(leash.from, to) > leash.length + freeMs * this.#perMs) return "leash";
    }
    this.#spentMs = spentMs;
    this.position = to;
    return undefined;
  }

  /**
   * Once a tick: time that it was seen not to use is lost. A silent player keeps its own, as do
   * the packets of a stalled connection, which come together.
   */
  settle(nowMs: number): void {
    this.#settledMs = [this.#settledMs[1], nowMs];
    this.#spentMs = Math.max(this.#spentMs, this.#walkedMs - this.slackMs);
  }

  tie({ window, from: [x, y, z], leash, durationMs }: Grant, nowMs: number): void {
    const length = leash ?? Infinity;
    this.#leash = { window, from: { x, y, z }, length, untilMs: nowMs + durationMs };
  }

  /** Lets go of this window's leash, or of any. */
  untie(window = this.#leash?.window): void {
    if (window === this.#leash?.window) this.#leash = undefined;
  }
}
