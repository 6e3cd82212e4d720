// Says how much each file deserves its place in memory, from where the player is.

import type { AssetIndex } from "../asset-index.js";
import type { Asset } from "../asset.js";
import { straightDistance, type Point } from "../planning/distances.js";
import type { AssetLoaderOptions, PlayerView } from "../types.js";

/**
 * Distances in vision radii. A file is brought into memory as if in view from `ENTER`, and stays as
 * if in view up to `LEAVE`, so a player who paces at the rim loads nothing twice.
 */
export const ENTER = 1 + 1 / 8;
const LEAVE = 1 + 1 / 4;
/** Past this, files are told apart only by where the player last met them. */
const SURVEYED = 3;
/** Objects nearer than this count as equally near. */
const NEAREST = 1 / 8;
/** A kind with no weight still ranks by distance, below all others. */
const LEAST_WEIGHT = 1e-200;

export interface Standing {
  /** The importance of the file's best placement, over its distance. */
  value: number;
  /** One of its placements is within `ENTER`, and within `LEAVE`. */
  isEntering: boolean;
  isInView: boolean;
  /** A required placement is within `ENTER`, and within `LEAVE`. */
  isDue: boolean;
  isPinned: boolean;
}

const OUT_OF_VIEW = { isEntering: false, isInView: false, isDue: false, isPinned: false };

export class Standings {
  readonly #assetIndex: AssetIndex;
  readonly #weights: Map<string, Map<string, number>>;
  readonly radius: number;
  /** Each file's best placement, when it was last surveyed. */
  readonly #lastMet = new Map<Asset, { at: Point; weight: number }>();
  #near: Map<Asset, Standing> | undefined;
  #view: PlayerView | undefined;

  constructor(assetIndex: AssetIndex, { importance, visionRadius }: AssetLoaderOptions) {
    this.#assetIndex = assetIndex;
    this.radius = visionRadius;
    const rows = Object.entries(importance);
    this.#weights = new Map(rows.map(([name, row]) => [name, new Map(Object.entries(row))]));
  }

  get view(): PlayerView | undefined {
    return this.#view;
  }

  /** Drops the survey. The next one is made only if it is asked for. */
  reset(view = this.#view): void {
    this.#view = view;
    this.#near = undefined;
  }

  /** The files that the placements around the player use. */
  get near(): ReadonlyMap<Asset, Standing> {
    return (this.#near ??= this.#view ? this.#survey(this.#view) : new Map());
  }

  of(asset: Asset): Standing {
    const near = this.near.get(asset);
    if (near) return near;
    const met = this.#lastMet.get(asset);
    if (!met || !asset.isUsed) return { ...OUT_OF_VIEW, value: 0 };
    const distance = Math.max(SURVEYED * this.radius, straightDistance(this.#view!, met.at));
    return { ...OUT_OF_VIEW, value: met.weight / distance };
  }

  #survey(view: PlayerView): Map<Asset, Standing> {
    const [assetIndex, radius] = [this.#assetIndex, this.radius];
    const weights = this.#weights.get(view.activity)!;
    const nearest = radius < Infinity ? NEAREST * radius : 1;
    const standings = new Map<Asset, Standing>();
    const filesOf = new Map<Asset, Set<Asset>>();
    for (const object of assetIndex.near(view, SURVEYED * radius)) {
      const asset = assetIndex.assetOf(object.id);
      const gap = assetIndex.gapTo(object, view);
      const weight = weights.get(object.kind ?? asset.entry.kind) || LEAST_WEIGHT;
      const value = weight / Math.max(nearest, gap);
      const [isEntering, isInView] = [gap <= ENTER * radius, gap <= LEAVE * radius];
      if (!filesOf.has(asset)) filesOf.set(asset, asset.reachable("needs"));
      for (const file of filesOf.get(asset)!) {
        const standing = standings.get(file) ?? { ...OUT_OF_VIEW, value: -1 };
        standings.set(file, standing);
        if (value > standing.value) this.#lastMet.set(file, { at: object, weight });
        standing.value = Math.max(standing.value, value);
        standing.isEntering ||= isEntering;
        standing.isInView ||= isInView;
        standing.isDue ||= isEntering && !!object.required;
        standing.isPinned ||= isInView && !!object.required;
      }
    }
    return standings;
  }
}
