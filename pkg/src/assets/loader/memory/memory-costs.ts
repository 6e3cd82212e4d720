// What each level of a file costs the game in memory: as the game reported it, or else estimated.

import { callbackFailed } from "../../../runtime/callbacks.js";
import { checkRange } from "../../../runtime/check.js";
import type { Asset } from "../asset.js";
import type { ManifestLevel } from "../manifest.js";
import type { AssetLoaderOptions } from "../types.js";

interface Reports {
  costs: Map<ManifestLevel, number>;
  /** The latest report, over its estimate. */
  scale: number;
}

export class MemoryCosts {
  readonly #estimator: AssetLoaderOptions["memoryCost"];
  readonly #estimates = new Map<ManifestLevel, number>();
  readonly #reports = new Map<Asset, Reports>();
  /** The sums over all reports, which scale the estimates of files that have none. */
  #reportedBytes = 0;
  #estimatedBytes = 0;

  constructor(estimator: AssetLoaderOptions["memoryCost"]) {
    this.#estimator = estimator;
  }

  of(asset: Asset, level: ManifestLevel): number {
    const reports = this.#reports.get(asset);
    const usualScale = this.#estimatedBytes > 0 ? this.#reportedBytes / this.#estimatedBytes : 1;
    const reported = reports?.costs.get(level);
    return reported ?? Math.ceil(this.#estimate(asset, level) * (reports?.scale ?? usualScale));
  }

  report(asset: Asset, level: ManifestLevel, bytes: number): void {
    const estimate = this.#estimate(asset, level);
    const costs = this.#reports.get(asset)?.costs ?? new Map<ManifestLevel, number>();
    if (!costs.has(level)) this.#estimatedBytes += estimate;
    this.#reportedBytes += bytes - (costs.get(level) ?? 0);
    costs.set(level, bytes);
    this.#reports.set(asset, { costs, scale: estimate > 0 ? bytes / estimate : 1 });
  }

  #estimate({ entry }: Asset, level: ManifestLevel): number {
    const estimator = this.#estimator;
    if (!estimator) return level.bytes;
    if (!this.#estimates.has(level)) {
      let bytes = level.bytes;
      try {
        bytes = checkRange("its result", estimator(entry, bytes), { min: 0, below: Infinity });
      } catch (cause) {
        console.error(callbackFailed("memoryCost", cause));
      }
      this.#estimates.set(level, bytes);
    }
    return this.#estimates.get(level)!;
  }
}
