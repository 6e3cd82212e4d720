// Where the doors of a 3D level stand, seen from above.

import { type Place, type Point, between, clamp, distance } from "../../../shared/geometry.js";
import type { Level3d } from "../../scenario/scenario.js";
import type { Camera } from "../camera.js";

export interface Doorway {
  /** At the height of an eye that stands in it. */
  middle: Required<Place>;
  /** A line along a door, or round a hatch that lies flat. */
  outline: Point[];
}

export function doorwaysOf({ doors, eyeHeight }: Level3d): Map<string, Doorway> {
  const entries = doors.flatMap(({ name, positions }): [string, Doorway][] => {
    const corners = Array.from({ length: positions.length / 3 }, (_, at) => ({
      x: positions[3 * at],
      y: positions[3 * at + 1],
      z: positions[3 * at + 2],
    }));
    if (corners.length === 0) return [];
    const farthestFrom = (from: Point): Point =>
      corners.reduce((far, corner) =>
        distance(corner, from) > distance(far, from) ? corner : far,
      );
    const first = farthestFrom(corners[0]);
    const last = farthestFrom(first);
    const [[left, right], [top, bottom], [sill, lintel]] = (["x", "y", "z"] as const).map(
      (axis) => [
        corners.reduce((least, corner) => Math.min(least, corner[axis]), Infinity),
        corners.reduce((most, corner) => Math.max(most, corner[axis]), -Infinity),
      ],
    );
    const isHatch = lintel - sill < Math.min(right - left, bottom - top) / 2;
    const box = [left, right, right, left, left].map((x, at) => ({
      x,
      y: at % 4 < 2 ? top : bottom,
    }));
    const middle = { x: (left + right) / 2, y: (top + bottom) / 2, z: sill + eyeHeight };
    return [[name, { middle, outline: isHatch ? box : [first, last] }]];
  });
  return new Map(entries);
}

export function outlineOnScreen({ middle, outline }: Doorway, camera: Camera): Point[] {
  return outline.map(({ x, y }) => camera.toScreen({ x, y, z: middle.z }));
}

/** How far a place is from a door or its handle as they are shown, in the level's units. */
export function gapToDoorway(doorway: Doorway | undefined, place: Place, camera: Camera): number {
  if (!doorway) return Infinity;
  const [outline, at] = [outlineOnScreen(doorway, camera), camera.toScreen(place)];
  const gaps = outline.slice(1).map((to, index) => {
    const from = outline[index];
    const along = (at.x - from.x) * (to.x - from.x) + (at.y - from.y) * (to.y - from.y);
    return distance(at, between(from, to, clamp(along / distance(from, to) ** 2 || 0, 0, 1)));
  });
  return Math.min(...gaps, distance(at, camera.toScreen(doorway.middle))) / camera.cellPx;
}
