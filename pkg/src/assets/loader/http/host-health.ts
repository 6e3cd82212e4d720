// Judges the host as a whole from recent tries, since an outage or a redeploy fails every file.

import type { Asset } from "../asset.js";
import type { Failure } from "./failure.js";

/**
 * A failed HEAD probe is checked by a real request: at once, then after this long, then less often.
 */
const FIRST_OVERRIDE_MS = 8000;
/**
 * The gap between those checks grows by this factor, so a missing file costs six error pages in its
 * first hour.
 */
const OVERRIDE_GROWTH = 4;

export class HostHealth {
  /** Counts the tries that brought bytes. */
  #successes = 0;
  /** For each file that is failing, the count of successes when that began. */
  readonly #failing = new Map<Asset, number>();
  /** How many files have begun to fail since the last success. */
  #newlyFailing = 0;
  #overrideAtMs = 0;
  #overrideGapMs = FIRST_OVERRIDE_MS;
  /**
   * How many rounds of requests in a row found the host down. While it is above 0, one request is
   * open at a time.
   */
  outages = 0;
  /**
   * The host answers HEAD truly. This turns false once HEAD fails for a file that GET then brings.
   */
  answersHead = true;

  /** Whether a request for the file is so likely to fail that a probe should go first. */
  shouldProbe(asset: Asset): boolean {
    return this.answersHead && (asset.isSuspect || this.#newlyFailing > 1);
  }

  /** Whether to make the request although its probe failed. Some hosts route only GET. */
  overrideProbe(): boolean {
    if (Date.now() < this.#overrideAtMs) return false;
    this.#overrideAtMs = Date.now() + this.#overrideGapMs;
    this.#overrideGapMs *= OVERRIDE_GROWTH;
    return true;
  }

  succeed(asset: Asset): void {
    this.#successes++;
    this.#failing.delete(asset);
    this.#newlyFailing = this.outages = 0;
  }

  /**
   * Says whether the failure starts a new round of an outage. `outagesBefore` is the count when its
   * request began, so that requests which were open together count once.
   */
  fail(asset: Asset, failure: Failure, outagesBefore: number): boolean {
    if (!this.#failing.has(asset)) {
      this.#failing.set(asset, this.#successes);
      this.#newlyFailing++;
    }
    if (failure.kind !== "outage") {
      this.outages = 0;
      return false;
    }
    // A lone failing file, or one that went on failing while others arrived, says nothing of the
    // host.
    const isOwnFault = this.#newlyFailing < 2 || this.#failing.get(asset) !== this.#successes;
    if (isOwnFault || outagesBefore !== this.outages) return false;
    this.outages++;
    return true;
  }
}
