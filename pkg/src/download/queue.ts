// What is planned and has not come, best first, and its account with the planner.

import type { StreamPlanner } from "../stream/planner.js";
import type { Asset } from "./asset.js";
import type { Store } from "./store.js";

export interface Rank {
  weight: number;
  /** Its distance from the player, times the bytes still to come. */
  cost: number;
}

/** The weightier goes first, and of equals the cheaper. */
export function compareRanks(a: Rank, b: Rank): number {
  return b.weight - a.weight || a.cost - b.cost;
}

export class Queue {
  readonly #planner: StreamPlanner;
  readonly #store: Store;
  #assets = new Set<Asset>();
  /** Bytes that bought nothing, and that the planner has had no room to charge. */
  #owedBytes = 0;
  /** Something was put back that another round may well want. */
  wantsRound = false;

  constructor(planner: StreamPlanner, store: Store) {
    [this.#planner, this.#store] = [planner, store];
  }

  get assets(): ReadonlySet<Asset> {
    return this.#assets;
  }

  add(asset: Asset): void {
    this.#assets.add(asset);
  }

  /** Among equal ranks the earlier stays ahead, which keeps a file ahead of those that need it. */
  sort(rankOf: (asset: Asset) => Rank): void {
    const ranked = [...this.#assets].map((asset) => ({ asset, rank: rankOf(asset) }));
    ranked.sort((a, b) => compareRanks(a.rank, b.rank));
    this.#assets = new Set(ranked.map(({ asset }) => asset));
  }

  /** Takes it off, and gets back the bytes that have not come. */
  remove(asset: Asset): void {
    this.#assets.delete(asset);
    asset.claimants.clear();
    if (asset.missingBytes === 0) return;
    this.#planner.cancel(asset.plannerId, asset.heldBytes);
    asset.plannedBytes = asset.heldBytes;
    this.#store.save(asset);
  }

  /** Charges for bytes that buy nothing. The least important of the spare assets make room. */
  charge(bytes: number, isSpare: (asset: Asset) => boolean): boolean {
    if (bytes === 0 || this.#planner.charge(bytes)) return true;
    for (const asset of [...this.#assets].reverse()) {
      if (asset.missingBytes === 0 || !isSpare(asset)) continue;
      this.remove(asset);
      this.wantsRound = true;
      if (this.#planner.charge(bytes)) return true;
    }
    return false;
  }

  owe(bytes: number): void {
    this.#owedBytes += bytes;
  }

  settle(isSpare: (asset: Asset) => boolean): void {
    if (this.charge(this.#owedBytes, isSpare)) this.#owedBytes = 0;
  }

  clear(): void {
    this.#assets.clear();
  }
}
