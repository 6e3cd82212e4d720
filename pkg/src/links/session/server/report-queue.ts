import { isSamePlace } from "../place.js";
import type { Position } from "../types.js";

/** After two moves have come in one tick, reports are evened out for this long. */
const JITTERY_MS = 5000;
/** This bounds the queue while the server does not tick. */
const MAX_QUEUED = 32;

/** A report as the scheduler needs it. */
export interface Sighting {
  /** Where the server had the player once it had taken the report. */
  position: Position;
  sequence: number;
  afterWindow: number;
  isResting: boolean;
  /** When the report came. */
  atMs: number;
  /** The report could have come as late as this, and kept within the scheduler's round trip. */
  latestMs: number;
}

/**
 * Turns one connection's reports into one for each tick, so that others see an even pace.
 *
 * Of two that come in one tick, the second waits, and fills the tick for which none comes. It waits
 * only while it could still have been on its way, so the scheduler has allowed for its age. For the
 * same reason, a resting client's silence is as good as a report from the same place.
 */
export class ReportQueue {
  /** The latest window that this connection was granted. */
  window = 0;
  readonly #waiting: Sighting[] = [];
  #given: Sighting | undefined;
  #movesThisTick = 0;
  #jitteryUntilMs = -Infinity;
  #tickedMs = -Infinity;

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  add(sighting: Sighting): void {
    if (!sighting.isResting) this.#movesThisTick++;
    if (this.#waiting.push(sighting) > MAX_QUEUED) this.#waiting.shift();
  }

  /**
   * The report for this tick, which is the newest if `isHurried`. A resting client that has been
   * silent for over `patienceMs` may have lost its link, and gets none.
   */
  take(nowMs: number, isHurried: boolean, patienceMs: number): Sighting | undefined {
    if (this.#movesThisTick > 1) this.#jitteryUntilMs = nowMs + JITTERY_MS;
    const given = this.#given;
    const wasEmpty = this.isEmpty;
    const count = isHurried || wasEmpty ? this.#waiting.length : this.#countDue(nowMs);
    this.#movesThisTick = 0;
    this.#tickedMs = nowMs;
    if (count > 0) return (this.#given = this.#waiting.splice(0, count)[count - 1]);
    const isResting = wasEmpty && given?.isResting && given.afterWindow === this.window;
    return isResting && nowMs - given.atMs <= patienceMs ? { ...given, atMs: nowMs } : undefined;
  }

  #countDue(nowMs: number): number {
    const [waiting, given] = [this.#waiting, this.#given];
    const endsWindow = waiting.at(-1)?.afterWindow !== given?.afterWindow;
    if (!given || endsWindow || nowMs >= this.#jitteryUntilMs) return waiting.length;
    // The first step after a rest waits a tick, to be the spare for the walk that follows.
    const [first] = waiting;
    const setsOff = given.isResting && !first.isResting && first.atMs > this.#tickedMs;
    let count = setsOff && waiting.length === 1 ? 0 : 1;
    for (; count < waiting.length; count++) {
      const showsNothing = count > 0 && isSamePlace(waiting[count - 1].position, given.position);
      if (!showsNothing && waiting[count].latestMs >= nowMs) break;
    }
    return count;
  }
}
