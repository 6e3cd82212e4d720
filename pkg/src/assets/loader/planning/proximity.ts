// Relates assets to the player's position: which are in view, and how they rank.

import { describe } from "../../../runtime/check.js";
import { HexnapError } from "../../../runtime/errors.js";
import type { AssetIndex } from "../asset-index.js";
import type { Asset } from "../asset.js";
import type { Placement } from "../manifest.js";
import { compareRanks, type Rank } from "../queue.js";
import type { AssetLoaderOptions, PlayerView } from "../types.js";
import { type Distances, isWithin, type Point, STRAIGHT } from "./distances.js";

/** The bytes still to come of an asset and of all its needs. */
interface Shortfall {
  bytes: number;
  /** A first level is among the missing bytes. Only then does a required object go first. */
  isDue: boolean;
}

function shortfallOf(asset: Asset): Shortfall {
  const files = [...asset.reachable("needs")];
  return {
    bytes: files.reduce((sum, file) => sum + file.missingBytes, 0),
    isDue: files.some((file) => file.heldBytes < file.levels[0].bytes),
  };
}

export class Proximity {
  readonly radius: number;
  /** How far the player must travel to each placement. The baseline policies do not ask. */
  distances: Distances = STRAIGHT;
  /** The placements that may soon be in view, whose files are fetched ahead. */
  readonly ahead = new Set<Placement>();
  readonly #assetIndex: AssetIndex;
  readonly #countsBytes: boolean;
  readonly #weights = new Map<string, Map<string, number>>();

  constructor(assetIndex: AssetIndex, { visionRadius, importance, policy }: AssetLoaderOptions) {
    this.#assetIndex = assetIndex;
    this.#countsBytes = policy !== "distance";
    this.radius = visionRadius;
    for (const [activity, weights] of Object.entries(importance)) {
      this.#weights.set(activity, new Map(policy === "distance" ? [] : Object.entries(weights)));
    }
  }

  checkActivity(activity: string): void {
    if (this.#weights.has(activity)) return;
    const known = [...this.#weights.keys()].join(", ");
    throw new HexnapError("unknown-id", `no activity ${describe(activity)}; there are ${known}`);
  }

  weightOf({ id, kind }: Placement, activity: string): number {
    return this.#weights.get(activity)!.get(kind ?? this.#assetIndex.assetOf(id).entry.kind) ?? 0;
  }

  sizeOf(object: Placement): number {
    return this.#assetIndex.sizeOf(object);
  }

  isInView(object: Placement, view: Point): boolean {
    return isWithin(this.radius + this.sizeOf(object), object, view);
  }

  near(view: Point, radius: number): Placement[] {
    return this.#assetIndex.near(view, radius);
  }

  /** The placements in view or ahead that use an asset, directly or as a need. */
  usersOf(asset: Asset, view: Point): Placement[] {
    const isInView = (it: Placement): boolean => this.isInView(it, view) || this.ahead.has(it);
    return [...asset.reachable("neededBy")].flatMap(({ objects }) => objects.filter(isInView));
  }

  /**
   * Ranks each file as the best placement that wants it, so a file never ranks below one that needs
   * it.
   */
  ranker(view: PlayerView): (asset: Asset) => Rank {
    const weights = this.#weights.get(view.activity)!;
    const shortfalls = new Map<Asset, Shortfall>();
    const rankOf = (object: Placement): Rank => {
      const { id, kind, required } = object;
      const asset = this.#assetIndex.assetOf(id);
      const shortfall = shortfalls.get(asset) ?? shortfallOf(asset);
      shortfalls.set(asset, shortfall);
      const weight = weights.get(kind ?? asset.entry.kind) ?? 0;
      return {
        weight: required && shortfall.isDue ? Number.MAX_VALUE : weight,
        cost: this.#assetIndex.gapTo(object, view) * (this.#countsBytes ? shortfall.bytes : 1),
      };
    };
    return ({ wantedBy }) => {
      let best: Rank = { weight: 0, cost: Number.MAX_VALUE };
      for (const object of wantedBy) {
        const rank = rankOf(object);
        if (compareRanks(rank, best) < 0) best = rank;
      }
      return best;
    };
  }
}
