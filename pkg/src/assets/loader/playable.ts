// Tells the game when every required object in view can be shown, or why one cannot.

import { HexnapError } from "../../runtime/errors.js";
import type { Asset } from "./asset.js";
import type { LoaderContext } from "./context.js";
import type { PlayerView } from "./types.js";

export class Playable {
  readonly #context: LoaderContext;
  readonly #isComing: (asset: Asset) => boolean;
  #waiters: { resolve: () => void; reject: (error: HexnapError) => void }[] = [];

  constructor(context: LoaderContext, isComing: (asset: Asset) => boolean) {
    this.#context = context;
    this.#isComing = isComing;
  }

  wait(): Promise<void> {
    return new Promise((resolve, reject) => this.#waiters.push({ resolve, reject }));
  }

  /** Settles the waiters if it can. Call it after a round, when all that will come is planned. */
  check(view: PlayerView | undefined): void {
    if (!view || this.#waiters.length === 0) return;
    const { assetIndex, proximity } = this.#context;
    let isReady = true;
    for (const { id, required } of proximity.near(view, proximity.radius)) {
      if (!required || assetIndex.assetOf(id).delivered) continue;
      isReady = false;
      const error = this.#obstacleOf(id);
      if (error) return this.fail(error);
    }
    if (isReady) for (const { resolve } of this.#waiters.splice(0)) resolve();
  }

  fail(error: HexnapError): void {
    for (const { reject } of this.#waiters.splice(0)) reject(error);
  }

  #obstacleOf(id: number): HexnapError | undefined {
    const files = [...this.#context.assetIndex.assetOf(id).reachable("needs")];
    const stuck = files.filter((file) => !file.verified && !this.#isComing(file));
    if (stuck.length === 0) return undefined;
    const failed = stuck.find((file) => file.reported);
    const subject = `playable: required object ${id} needs ${(failed ?? stuck[0]).entry.path}`;
    if (failed) return new HexnapError("load-failed", `${subject}, which could not be loaded`);
    // A file that is neither coming nor lacking bytes waits to be read from the cache.
    if (stuck.every((file) => file.firstLevelShortfall === 0)) return undefined;
    return new HexnapError("limit-exceeded", `${subject}, which does not fit in the budget`);
  }
}
