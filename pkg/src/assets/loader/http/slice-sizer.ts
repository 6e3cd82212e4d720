// Sizes range requests. Bytes count as spent once requested, so each request must be short enough
// to run to its end.

/** A request asks for at least this much, since a shorter one would be mostly round trip. */
export const MIN_SLICE_BYTES = 65_536;
/** A link that turns slow is tied up by at most this much for each open request. */
const MAX_SLICE_BYTES = 2 ** 22;
/** How long a reply's body should take, and so how long a new plan waits for an old request. */
const SLICE_MS = 1000;
/** A request grows by at most this factor, since one reply that came in a burst proves little. */
const MAX_GROWTH = 4;
/** A lost connection forfeits the rest of its request, which is kept to this share of the limit. */
const MAX_LIMIT_SHARE = 1 / 64;
/** An urgent file may risk more, since each further request costs it a round trip. */
const URGENT_LIMIT_SHARE = 1 / 8;

export class SliceSizer {
  readonly #mostBytes: number;
  #bytes = MIN_SLICE_BYTES;

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes;
  }

  sliceBytes(limitBytes: number): number {
    const bytes = Math.min(this.#bytes, MAX_SLICE_BYTES, limitBytes * MAX_LIMIT_SHARE);
    return Math.min(this.#mostBytes, Math.max(MIN_SLICE_BYTES, Math.floor(bytes)));
  }

  urgentBytes(limitBytes: number): number {
    const bytes = Math.floor(Math.min(MAX_SLICE_BYTES, limitBytes * URGENT_LIMIT_SHARE));
    return Math.min(this.#mostBytes, Math.max(MIN_SLICE_BYTES, bytes));
  }

  /** Learns the link's rate from a body that was read to its end. */
  measure(bytes: number, elapsedMs: number): void {
    const fittingBytes = (bytes * SLICE_MS) / Math.max(1, elapsedMs);
    if (elapsedMs > SLICE_MS) this.#bytes = fittingBytes;
    else this.#bytes = Math.max(this.#bytes, Math.min(fittingBytes, MAX_GROWTH * bytes));
  }

  reset(): void {
    this.#bytes = MIN_SLICE_BYTES;
  }
}
