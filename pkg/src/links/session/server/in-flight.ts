import { RoundTrip } from "../../client/round-trip.js";
import { malformed } from "../wire/bytes.js";

/** At most this many unanswered bursts are remembered, which bounds a silent client's memory. */
const MAX_UNANSWERED = 4096;

interface SentBurst {
  /** Bursts count from 1 on each connection. The welcome is 0. */
  number: number;
  sentMs: number;
  /** The connection's bytes, and the stream's, up to the end of this burst. */
  totalBytes: number;
  streamBytes: number;
}

/** The bursts of one connection that its client has not answered, and what the answers tell. */
export class InFlight {
  readonly roundTrip = new RoundTrip();
  /** The quickest round trip so far, or 0 before the first. */
  leastMs = 0;
  readonly #unanswered: SentBurst[] = [];
  #latest: SentBurst;
  #answered: SentBurst;

  constructor(nowMs: number, streamBytes: number) {
    this.#latest = this.#answered = { number: 0, sentMs: nowMs, totalBytes: 0, streamBytes };
  }

  get bursts(): number {
    return this.#latest.number - this.#answered.number;
  }

  get bytes(): number {
    return this.#latest.totalBytes - this.#answered.totalBytes;
  }

  get latestSentMs(): number {
    return this.#latest.sentMs;
  }

  /** The latest burst that the client is known to have. */
  get answered(): Readonly<SentBurst> {
    return this.#answered;
  }

  add(bytes: number, streamBytes: number, sentMs: number): void {
    const { number, totalBytes } = this.#latest;
    this.#latest = { number: number + 1, sentMs, totalBytes: totalBytes + bytes, streamBytes };
    if (this.#unanswered.push(this.#latest) > MAX_UNANSWERED) this.#unanswered.shift();
  }

  /** Takes a report's `echo` and `heldMs`. Throws `bad-data` for a burst that was never sent. */
  answer(echo: number, heldMs: number, nowMs: number): void {
    if (echo > this.#latest.number) throw malformed("it answers a burst that was not sent");
    const count = this.#unanswered.length - (this.#latest.number - echo);
    if (count <= 0) return;
    const isFirst = this.#answered.number === 0;
    this.#answered = this.#unanswered.splice(0, count)[count - 1];
    const sampleMs = Math.max(0, nowMs - this.#answered.sentMs - heldMs);
    this.leastMs = isFirst ? sampleMs : Math.min(this.leastMs, sampleMs);
    this.roundTrip.add(sampleMs, nowMs);
  }
}
