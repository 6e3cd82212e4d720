// Checks the levels that have come, and hands them to the game.

import type { Emitter } from "../../runtime/emitter.js";
import type { Asset } from "./asset.js";
import type { AssetCache } from "./cache.js";
import { Failure } from "./http/failure.js";
import { sha256 } from "./sha256.js";
import type { AssetLoaderEvents } from "./types.js";

export type Events = Emitter<{ [Type in keyof AssetLoaderEvents]: [AssetLoaderEvents[Type]] }>;

export class Delivery {
  readonly #events: Events;
  readonly #cache: AssetCache;
  readonly #verify: boolean;

  constructor(events: Events, cache: AssetCache, verify: boolean) {
    this.#events = events;
    this.#cache = cache;
    this.#verify = verify;
  }

  /** Verifies the best level that the held bytes reach and gives it to the game, if it is new. */
  async deliver(asset: Asset): Promise<void> {
    const level = asset.levelWithin(Math.min(asset.heldBytes, asset.grantedBytes));
    if (!level || level.bytes <= (asset.verified?.bytes ?? -1)) return;
    if (this.#verify && level.hash) {
      const hash = await sha256(asset.held.subarray(0, level.bytes));
      if (!hash.startsWith(level.hash)) {
        throw Failure.corrupt("its hash is not the manifest's");
      }
    }
    asset.verified = level;
    if (level.bytes === asset.entry.bytes) this.#cache.save(asset);
    this.emitLevel(asset);
  }

  /** Gives the game a verified level, once the file is used and its needs have been given. */
  emitLevel(asset: Asset): void {
    const { verified: level, delivered, entry } = asset;
    if (!level || level === delivered || asset.needs.some((need) => !need.delivered)) return;
    if (!asset.isUsed) return;
    asset.delivered = asset.given = level;
    const [bytes, offset] = [asset.handOver(level.bytes), delivered?.bytes ?? 0];
    this.#events.emit("level", {
      asset: entry.path,
      bytes,
      added: bytes.subarray(offset),
      offset,
      quality: level.quality,
      complete: level.bytes === entry.bytes,
      objects: asset.placements,
    });
    for (const user of asset.neededBy) this.emitLevel(user);
  }
}
