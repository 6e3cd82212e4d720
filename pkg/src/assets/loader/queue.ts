// The planned downloads, best first. Removing one refunds its missing bytes to the planner.

import type { StreamPlanner } from "../planner/planner.js";
import type { Asset } from "./asset.js";
import type { Budget } from "./budget.js";
import type { AssetCache } from "./cache.js";

export interface Rank {
  weight: number;
  /** What the file takes for what it brings. */
  cost: number;
}

/** Orders ranks by greatest weight, and then by least cost. */
export function compareRanks(a: Rank, b: Rank): number {
  return b.weight - a.weight || a.cost - b.cost;
}

export class Queue {
  readonly #planner: StreamPlanner;
  readonly #cache: AssetCache;
  readonly #budget: Budget;
  #assets = new Set<Asset>();
  /**
   * Assets that are planned but cannot be fetched for now. They stay charged, because otherwise
   * every round would pick them again.
   */
  readonly #parked = new Set<Asset>();
  /** Bytes that bought nothing, and that the planner has had no room to charge. */
  #owedBytes = 0;
  /** Bytes were refunded, so another round should be planned. */
  wantsRound = false;

  constructor(planner: StreamPlanner, cache: AssetCache, budget: Budget) {
    this.#planner = planner;
    this.#cache = cache;
    this.#budget = budget;
  }

  get assets(): ReadonlySet<Asset> {
    return this.#assets;
  }

  get pendingBytes(): number {
    let bytes = 0;
    for (const asset of this.#assets) bytes += asset.missingBytes;
    return bytes;
  }

  add(asset: Asset): void {
    this.#assets.add(asset);
  }

  /** Keeps a planned asset off the queue, and lets the next round spend its bytes on others. */
  park(asset: Asset): void {
    this.#parked.add(asset);
    this.#raiseLimitByParked();
  }

  /** Refunds the parked assets that may be tried again. */
  unpark(): void {
    const due = [...this.#parked].filter((asset) => !asset.isHeldBack);
    for (const asset of due) this.remove(asset);
  }

  /**
   * Sorts the queue. The sort is stable, which keeps a file ahead of the equally ranked files that
   * need it.
   */
  sort(rankOf: (asset: Asset) => Rank): void {
    const ranked = [...this.#assets].map((asset) => ({ asset, rank: rankOf(asset) }));
    ranked.sort((a, b) => compareRanks(a.rank, b.rank));
    this.#assets = new Set(ranked.map(({ asset }) => asset));
  }

  /** Takes an asset off the queue, and refunds the bytes that have not arrived. */
  remove(asset: Asset): void {
    const isUnfinished = asset.missingBytes !== 0;
    this.withdraw(asset);
    if (isUnfinished) this.#cache.save(asset);
  }

  /** As `remove`, for an asset that is likely to be planned again, and so is not cached yet. */
  withdraw(asset: Asset): void {
    this.#assets.delete(asset);
    asset.wantedBy.clear();
    if (this.#parked.delete(asset)) this.#raiseLimitByParked();
    if (asset.missingBytes === 0) return;
    this.#planner.cancel(asset.plannerId, asset.heldBytes);
    asset.plannedBytes = asset.heldBytes;
  }

  /**
   * Charges for bytes that buy nothing, dropping the least important inactive downloads to make
   * room. Returns whether they fit.
   */
  charge(bytes: number, isInactive: (asset: Asset) => boolean): boolean {
    if (bytes === 0 || this.#planner.charge(bytes)) return true;
    for (const asset of [...this.#assets].reverse()) {
      if (asset.missingBytes === 0 || !isInactive(asset)) continue;
      this.remove(asset);
      this.wantsRound = true;
      if (this.#planner.charge(bytes)) return true;
    }
    return false;
  }

  owe(bytes: number): void {
    this.#owedBytes += bytes;
  }

  settle(isInactive: (asset: Asset) => boolean): void {
    if (this.charge(this.#owedBytes, isInactive)) {
      this.#owedBytes = 0;
      return;
    }
    // The planner is charged all that it has left, so that it stops offering bytes that are gone.
    const leftBytes = Math.floor(this.#planner.limitBytes - this.#planner.spentBytes);
    const bytes = Math.min(leftBytes, this.#owedBytes);
    if (bytes > 0 && this.#planner.charge(bytes)) this.#owedBytes -= bytes;
  }

  clear(): void {
    this.#assets.clear();
  }

  #raiseLimitByParked(): void {
    let bytes = 0;
    for (const asset of this.#parked) bytes += asset.missingBytes;
    this.#budget.raiseLimit(bytes);
    this.wantsRound = true;
  }
}
