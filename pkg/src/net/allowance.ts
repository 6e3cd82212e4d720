/** How long an allowance saves up for: what a stalled connection delivers at once must fit. */
export const SAVING_MS = 5000;

/** A token bucket. */
export class Allowance {
  readonly #perMs: number;
  readonly #most: number;
  #left: number;
  #atMs: number;

  constructor(perSecond: number, nowMs: number, least = 0) {
    this.#perMs = perSecond / 1000;
    this.#left = this.#most = Math.max(this.#perMs * SAVING_MS, least);
    this.#atMs = nowMs;
  }

  take(amount: number, nowMs: number): boolean {
    if (nowMs > this.#atMs) {
      this.#left = Math.min(this.#most, this.#left + (nowMs - this.#atMs) * this.#perMs);
      this.#atMs = nowMs;
    }
    if (amount > this.#left) return false;
    this.#left -= amount;
    return true;
  }
}
