// Keeps files and prefixes in the Cache API. A failure here costs only a later download.

import type { Asset } from "./asset.js";

/** A key must look like an address. This one is never fetched. */
const KEY = /^https:\/\/hexnap\.invalid\/v1\/([0-9a-f]{64})\/(\d+)$/;
const keyOf = (hash: string, bytes: number): string => `https://hexnap.invalid/v1/${hash}/${bytes}`;
const VALIDATOR = "x-validator";

export class Store {
  #cache: Cache | undefined;
  /** Writes take turns, so that a shorter prefix cannot outlive a longer. */
  writes: Promise<unknown> = Promise.resolve();

  /** Tells each asset what is kept of it. */
  static async open(name: string | undefined, assets: Asset[]): Promise<Store> {
    const store = new Store();
    const kept = new Map<string, number>();
    try {
      if (name === undefined) return store;
      store.#cache = await caches.open(name);
      for (const { url } of await store.#cache.keys()) {
        const [, hash, bytes] = KEY.exec(url) ?? [];
        if (hash) kept.set(hash, Math.max(Number(bytes), kept.get(hash) ?? 0));
      }
    } catch {
      return store;
    }
    for (const asset of assets) {
      const bytes = kept.get(asset.entry.hash) ?? 0;
      if (bytes === 0 || bytes > asset.entry.bytes) continue;
      asset.heldBytes = asset.plannedBytes = asset.storedBytes = bytes;
      asset.isAsleep = true;
    }
    return store;
  }

  /** Brings what is kept into memory, and says whether it was still there. */
  async restore(asset: Asset): Promise<boolean> {
    try {
      const kept = await this.#cache?.match(keyOf(asset.entry.hash, asset.heldBytes));
      const bytes = new Uint8Array(kept ? await kept.arrayBuffer() : new ArrayBuffer(0));
      if (bytes.length !== asset.heldBytes) return false;
      asset.wake(bytes, kept?.headers.get(VALIDATOR) ?? "");
      return true;
    } catch {
      return false;
    }
  }

  /** Copies the held bytes at once, and writes them in turn. */
  save(asset: Asset): void {
    const { heldBytes, storedBytes, entry, validator } = asset;
    if (!this.#cache || heldBytes <= storedBytes) return;
    // A whole file waits for its hash to be checked.
    if (heldBytes === entry.bytes && asset.checked?.bytes !== heldBytes) return;
    asset.storedBytes = heldBytes;
    const copy = new Response(asset.held, { headers: { [VALIDATOR]: validator } });
    this.#write(async (cache) => {
      await cache.put(keyOf(entry.hash, heldBytes), copy);
      if (storedBytes > 0) await cache.delete(keyOf(entry.hash, storedBytes));
    });
  }

  remove(asset: Asset): void {
    const key = keyOf(asset.entry.hash, asset.storedBytes);
    if (asset.storedBytes > 0) this.#write((cache) => cache.delete(key));
    asset.storedBytes = 0;
  }

  #write(change: (cache: Cache) => Promise<unknown>): void {
    this.writes = this.writes.then(() => change(this.#cache!)).catch(() => {});
  }
}
