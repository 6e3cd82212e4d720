import type { Grant } from "../../client/types.js";
import { distance } from "../place.js";
import type { Position } from "../types.js";

/** A client that moves at exactly top speed must pass, though its clock runs a little fast. */
const SPEED_MARGIN = 1.001;
/** A player keeps this many ticks of unused time, for a game loop that jitters. */
const SLACK_TICKS = 3;
/**
 * Rounding makes a path zigzag. Measured in stretches of this many steps, it gains under the
 * margin.
 */
const STRETCH_STEPS = 16;

interface Leash {
  window: number;
  from: Position;
  length: number;
  /** Whether the client has confirmed the grant. The leash does not bind its earlier moves. */
  isKnown: boolean;
}

/**
 * Holds a player's position, and checks each move against the top speed and the leash. A move uses
 * up time on the server's clock, so nothing that a client says about time makes it faster.
 */
export class PositionTracker {
  position: Position = { x: 0, y: 0, z: 0 };
  isPlaced = false;
  readonly #perMs: number;
  readonly #slackMs: number;
  /** The player's moves so far have used up the time until this. */
  #spentMs = 0;
  /** `#spentMs` after the last `forfeit`, and the time that the call was given. */
  #settled = { spentMs: 0, atMs: 0 };
  #leash: Leash | undefined;
  readonly #leastStretch: number;
  /** Where the path's latest stretch began, and how much of it has used up time. */
  #stretch = { from: this.position, length: 0 };

  /** `precision` is the step to which positions may have been rounded. */
  constructor(maxSpeed: number, tickMs: number, precision: number) {
    this.#leastStretch = STRETCH_STEPS * precision;
    this.#perMs = (maxSpeed * SPEED_MARGIN) / 1000;
    this.#slackMs = SLACK_TICKS * tickMs;
  }

  /** Places the player without any check. It may travel from `sinceMs` on. */
  put(position: Position, sinceMs: number): void {
    this.jump(position);
    this.isPlaced = true;
    this.#spentMs = sinceMs - this.#slackMs;
    this.#settled = { spentMs: this.#spentMs, atMs: sinceMs };
  }

  /** A jump that the game allows takes no time, and gives none. */
  jump(to: Position): void {
    this.position = to;
    this.#leash = undefined;
    this.#stretch = { from: to, length: 0 };
  }

  /** Takes the move, or says which rule it breaks. */
  walk(to: Position, nowMs: number): "speed" | "leash" | undefined {
    const { from, length: before } = this.#stretch;
    const length = Math.max(before, distance(from, to));
    const spentMs = this.#spentMs + (length - before) / this.#perMs;
    if (spentMs > nowMs) return "speed";
    // Other clients were granted windows on the promise that this one reports on leaving its leash.
    const leash = this.#leash;
    if (leash?.isKnown && distance(leash.from, to) > leash.length) return "leash";
    this.#spentMs = spentMs;
    this.position = to;
    this.#stretch = length < this.#leastStretch ? { from, length } : { from: to, length: 0 };
    return undefined;
  }

  /**
   * Discards the unused time up to `atMs`, except `idleMs`, so that standing still saves up no
   * dash. A player that uses time faster than it passes is catching up, and keeps the rest.
   */
  forfeit(atMs: number, idleMs = 0): void {
    const settled = this.#settled;
    if (atMs <= settled.atMs) return;
    const isCatchingUp = this.#spentMs - settled.spentMs > atMs - settled.atMs;
    if (!isCatchingUp) this.#spentMs = Math.max(this.#spentMs, atMs - idleMs - this.#slackMs);
    this.#settled = { spentMs: this.#spentMs, atMs };
  }

  /** Judges the player's pace from this time on, and keeps what it has saved. */
  settle(atMs: number): void {
    this.#settled = { spentMs: this.#spentMs, atMs: Math.max(atMs, this.#settled.atMs) };
  }

  setLeash({ window, from: [x, y, z], leash }: Grant): void {
    this.#leash = { window, from: { x, y, z }, length: leash ?? Infinity, isKnown: false };
  }

  /** Lengthens a window's leash by the travel time that a report from after it covers. */
  lengthenLeash(window: number, byMs: number): void {
    const leash = this.#leash;
    if (leash?.window !== window) return;
    if (!leash.isKnown) {
      leash.isKnown = true;
      leash.length = Math.max(leash.length, distance(leash.from, this.position));
      byMs += this.#slackMs;
    }
    leash.length += byMs * this.#perMs;
  }

  /** Releases this window's leash, or by default whichever is set. */
  releaseLeash(window = this.#leash?.window): void {
    if (window === this.#leash?.window) this.#leash = undefined;
  }
}
