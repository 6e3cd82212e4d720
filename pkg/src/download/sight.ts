// What the loader must know of the view, beyond the planner's plan.

import { describe } from "../check.js";
import { HexnapError } from "../errors.js";
import type { Asset } from "./asset.js";
import type { Placement } from "./manifest.js";
import type { AssetLoaderOptions, PlayerView } from "./types.js";

type Point = { x: number; y: number };

export function isWithin(radius: number, a: Point, b: Point): boolean {
  return (a.x - b.x) ** 2 + (a.y - b.y) ** 2 <= radius * radius;
}

export class Sight {
  readonly radius: number;
  readonly #weights = new Map<string, Map<string, number>>();
  /** Placed assets that are asleep or need one that is. The planner never names those. */
  #sleepers: Asset[];
  #lookedFrom: Point | undefined;

  constructor(assets: Asset[], { visionRadius, importance, policy }: AssetLoaderOptions) {
    this.radius = visionRadius;
    for (const [activity, weights] of Object.entries(importance)) {
      this.#weights.set(activity, new Map(policy === "distance" ? [] : Object.entries(weights)));
    }
    this.#sleepers = assets.filter(
      (asset) => asset.objects.length > 0 && [...asset.family("needs")].some((it) => it.isAsleep),
    );
  }

  checkActivity(activity: string): void {
    if (this.#weights.has(activity)) return;
    const known = [...this.#weights.keys()].join(", ");
    throw new HexnapError("unknown-id", `no activity ${describe(activity)}; there are ${known}`);
  }

  /** The weight of its weightiest user in view. It orders one round's plan among earlier ones. */
  rankOf(asset: Asset, view: PlayerView): number {
    const weights = this.#weights.get(view.activity)!;
    let rank = 0;
    for (const { objects, entry } of asset.family("neededBy")) {
      const weigh = ({ required, kind = entry.kind }: Placement): number =>
        required ? Number.MAX_VALUE : (weights.get(kind) ?? 0);
      for (const object of objects) {
        if (isWithin(this.radius, object, view)) rank = Math.max(rank, weigh(object));
      }
    }
    return rank;
  }

  /** The cached assets that have come near. Looking a little past the view spares most looks. */
  wake(view: PlayerView): Asset[] {
    const slack = this.radius / 8;
    if (this.#lookedFrom && isWithin(slack, this.#lookedFrom, view)) return [];
    this.#lookedFrom = view;
    const near: Asset[] = [];
    this.#sleepers = this.#sleepers.filter((asset) => {
      const isNear = asset.objects.some((object) => isWithin(this.radius + slack, object, view));
      if (isNear) near.push(...asset.family("needs"));
      return !isNear;
    });
    return near;
  }
}
