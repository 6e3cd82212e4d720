// The jitter buffer: which moment of the server's time is drawn, at each moment of the client's.

/** How many recent packets the delay is chosen from, and the share of them that it waits for. */
const SAMPLES = 100;
const COVERED = 0.97;
/**
 * A packet that is later than the promptest by this much met a stall, which no buffer should wait
 * for.
 */
const MOST_JITTER_MS = 250;
/** Playback makes up an error of its timing in about this long. */
const CATCH_UP_MS = 400;
/** To do so it runs between these speeds. */
const SLOWEST = 0.75;
const FASTEST = 2;
/** Playback that is this far behind skips ahead. */
const MOST_BEHIND_MS = 1000;

export class Playback {
  /** The server's time of the newest packet. */
  newestMs = 0;
  /** The server's time that is being drawn. It never goes back. */
  shownMs = -Infinity;
  /** For each recent packet: when it came, less the server's time at which its movement began. */
  readonly #delays: number[] = [];
  #delayMs = 0;
  #askedMs = -Infinity;

  /** Notes a packet whose movement took `moveMs`, after nothing moved for `restMs`. */
  arrive(nowMs: number, restMs: number, moveMs: number): void {
    const startMs = this.newestMs + restMs;
    if (this.#delays.push(nowMs - startMs) > SAMPLES) this.#delays.shift();
    const sorted = Float64Array.from(this.#delays).sort();
    this.#delayMs = Math.min(
      sorted[Math.floor(sorted.length * COVERED)],
      sorted[0] + MOST_JITTER_MS,
    );
    if (restMs > 0 && this.advance(nowMs) >= this.newestMs) {
      // Playback was waiting for news, and has none to show until this packet's movement begins.
      this.shownMs = Math.max(this.shownMs, Math.min(nowMs - this.#delayMs, startMs));
    }
    this.newestMs = startMs + moveMs;
  }

  /**
   * Gives the server's time to draw. It waits at the newest packet, since a guess might have to be
   * taken back.
   */
  advance(nowMs: number): number {
    const elapsedMs = Math.max(0, nowMs - this.#askedMs);
    this.#askedMs = Math.max(this.#askedMs, nowMs);
    const wantedMs = this.#askedMs - this.#delayMs;
    const gapMs = wantedMs - this.shownMs;
    const steeredMs = elapsedMs + (gapMs - elapsedMs) * Math.min(1, elapsedMs / CATCH_UP_MS);
    const stepMs = Math.min(Math.max(steeredMs, SLOWEST * elapsedMs), FASTEST * elapsedMs);
    const nextMs =
      gapMs > MOST_BEHIND_MS || elapsedMs > MOST_BEHIND_MS ? wantedMs : this.shownMs + stepMs;
    this.shownMs = Math.max(this.shownMs, Math.min(nextMs, this.newestMs));
    return this.shownMs;
  }
}
