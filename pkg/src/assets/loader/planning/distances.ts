// The one place that says how far the player must travel to reach a placement.

import type { Placement } from "../manifest.js";

export interface Point {
  x: number;
  y: number;
  z?: number;
}

/** Height counts only if both points have one. */
function squaredDistance(a: Point, b: Point): number {
  const rise = a.z === undefined || b.z === undefined ? 0 : a.z - b.z;
  return (a.x - b.x) ** 2 + (a.y - b.y) ** 2 + rise ** 2;
}

export function straightDistance(a: Point, b: Point): number {
  return Math.sqrt(squaredDistance(a, b));
}

export function isWithin(radius: number, a: Point, b: Point): boolean {
  return squaredDistance(a, b) <= radius * radius;
}

export interface Distances {
  /**
   * The distance to travel to each object, which is at least the straight one, and infinite if
   * there is no way. It is asked once for each ranking, a few times a second.
   */
  from(player: Point, objects: readonly Placement[]): ArrayLike<number>;
}

export const STRAIGHT: Distances = {
  from: (player, objects) => objects.map((object) => straightDistance(player, object)),
};
