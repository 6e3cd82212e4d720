// Estimates the link's rate and round trip from the loader's own requests.

import { MIN_SLICE_BYTES } from "./slice-sizer.js";

/** The rate is averaged over about this much time with a request open. */
const SPAN_MS = 3000;
/** A shorter measurement is mostly the first round trip. */
const MIN_MEASURED_MS = 250;
/** A longer silence is an outage, which says little about the rate that follows it. */
const MAX_SILENCE_MS = 2000;
/**
 * An unused link is taken to double its rate in this time. Otherwise one bad spell would make every
 * file look too late, and no request would ever show that the spell is over.
 */
const DOUBLING_MS = 10_000;
/** A usual cellular round trip, which stands until a reply has come. */
const DEFAULT_ROUND_TRIP_MS = 100;
/** A slow reply may only have queued, so it moves the round trip by this share. */
const SLOW_REPLY_SHARE = 1 / 16;
/** A slow link gets one open request for each shortest slice that it carries in this time. */
const SLICE_MS = 1000;
/** With two requests open, one fills the link while the other waits for its reply. */
const MIN_OPEN = 2;

export class LinkMeter {
  #bytes = 0;
  #busyMs = 0;
  #openCount = 0;
  /** The time of the last bytes, or at which the link last became busy or idle. */
  #sinceMs = 0;
  #roundTripMs: number | undefined;

  /** The rate of all open requests together. It is infinite until it has been measured. */
  get bytesPerMs(): number {
    if (this.#busyMs < MIN_MEASURED_MS) return Infinity;
    const idleMs = this.#openCount > 0 ? 0 : Math.max(0, Date.now() - this.#sinceMs);
    return (this.#bytes / this.#busyMs) * 2 ** (idleMs / DOUBLING_MS);
  }

  get roundTripMs(): number {
    return this.#roundTripMs ?? DEFAULT_ROUND_TRIP_MS;
  }

  /**
   * Whether one more request would only take the link from better files, and commit the link to a choice that is
   * better made later. A stalled request takes up no link.
   */
  isFull(transfers: Iterable<{ reservedBytes: number; activeMs: number }>): boolean {
    const flowing = [...transfers].filter((it) => Date.now() - it.activeMs < MAX_SILENCE_MS);
    const bytes = flowing.reduce((sum, it) => sum + it.reservedBytes, 0);
    const mostOpen = Math.max(MIN_OPEN, Math.floor((this.bytesPerMs * SLICE_MS) / MIN_SLICE_BYTES));
    // Small files need more requests, since each is mostly round trip.
    return flowing.length >= mostOpen && bytes > this.bytesPerMs * this.roundTripMs;
  }

  open(): void {
    if (this.#openCount++ === 0) this.#sinceMs = Date.now();
  }

  close(): void {
    if (--this.#openCount === 0) this.#sinceMs = Date.now();
  }

  /** Notes how long a reply's headers took. */
  answer(elapsedMs: number): void {
    const known = this.#roundTripMs ?? elapsedMs;
    this.#roundTripMs = Math.min(elapsedMs, known + (elapsedMs - known) * SLOW_REPLY_SHARE);
  }

  receive(bytes: number): void {
    const nowMs = Date.now();
    const elapsedMs = Math.min(Math.max(0, nowMs - this.#sinceMs), MAX_SILENCE_MS);
    const kept = Math.exp(-elapsedMs / SPAN_MS);
    this.#bytes = this.#bytes * kept + bytes;
    this.#busyMs = this.#busyMs * kept + elapsedMs;
    this.#sinceMs = nowMs;
  }
}
