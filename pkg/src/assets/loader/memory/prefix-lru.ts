// Bounds the prefixes that stay in memory in case their files are upgraded.

import type { Asset } from "../asset.js";

/**
 * Unused prefixes may take 16 MiB, which is little for a phone and spares a player who turns back a
 * second download.
 */
const MAX_SPARE_BYTES = 2 ** 24;

export class PrefixLru {
  /** The assets that hold bytes, least recently used first. */
  readonly #holders = new Set<Asset>();

  touch(asset: Asset): void {
    this.#holders.delete(asset);
    if (asset.memoryBytes > 0) this.#holders.add(asset);
  }

  /** Frees the oldest of the prefixes that are not in use. An upgrade reads them from the cache. */
  trim(isInUse: (asset: Asset) => boolean): void {
    let bytes = 0;
    for (const asset of this.#holders) bytes += asset.memoryBytes;
    if (bytes <= MAX_SPARE_BYTES) return;
    let spareBytes = 0;
    for (const asset of [...this.#holders].reverse()) {
      // A verified level that waits for a needed file must stay until it is delivered.
      if (asset.verified !== asset.delivered || isInUse(asset)) continue;
      spareBytes += asset.memoryBytes;
      if (spareBytes <= MAX_SPARE_BYTES) continue;
      asset.unload();
      this.#holders.delete(asset);
    }
  }
}
