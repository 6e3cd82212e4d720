/** A longer gap between ticks is a pause of the server, and counts as no client's silence. */
const PAUSE_MS = 1000;

/** Times a client's absence, leaving out its windows and the server's own pauses. */
export class Liveness {
  /** When the connection was last heard, was lost, or is due back from a window. */
  #aliveMs: number;
  #tickedMs: number;

  constructor(nowMs: number) {
    this.#aliveMs = this.#tickedMs = nowMs;
  }

  absentMs(nowMs: number): number {
    return Math.min(nowMs, this.#tickedMs + PAUSE_MS) - this.#aliveMs;
  }

  /** Notes a sign of life. */
  touch(nowMs: number): void {
    this.#aliveMs = Math.max(this.#aliveMs, nowMs);
  }

  /** Counts the absence from this time, which is a window's end or the loss of a connection. */
  countFrom(timeMs: number): void {
    this.#aliveMs = timeMs;
  }

  /** What the client sent while the server stood still may not have been read yet. */
  tick(nowMs: number): void {
    const pausedMs = nowMs - this.#tickedMs - PAUSE_MS;
    this.touch(Math.min(this.#aliveMs + pausedMs, nowMs));
    this.#tickedMs = nowMs;
  }
}
