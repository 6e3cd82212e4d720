// Measures a level's triangles, to choose the settings that its user left out.

import { sum } from "../../runtime/sum.js";
import { METRES, QUAKE, type Units, unitsFrom } from "./units.js";

/** Each triangle is nine numbers: x, y and z of its corners. */
const STRIDE = 9;
/** A level is measured on about this many of its triangles. */
const SAMPLES = 50_000;
/** A triangle is a wall's if less than this share of its area faces up or down. */
const WALL_TILT = 0.2;
/** Trims and steps are many, so this share of the walls' length is lower than a usual wall. */
const WALL_QUANTILE = 0.75;
/** The chosen gap is at most a usual wall's height over this, whatever the units seem to be. */
const GAPS_IN_A_WALL = 2;
/** Walls up to this high may be a city's in metres, and that is the safer guess. */
const HIGHEST_IN_METRES = 64;
/** The least and most that a usual wall is high, in a level that is built in Quake units. */
const QUAKE_WALLS = [16, 1024];
/** Walls that could be metres are Quake units only if this share of all lengths are eights. */
const LEAST_ON_EIGHTS = 0.2;
/** The surface that builds in seconds, in squares of the gap: a quarter of what a world holds. */
const MAX_SURFACE = 2e6;
/** A world takes triangles that are longer than this many gaps as scenery, which costs little. */
const SCENERY_GAPS = 128;
/** Floors and ceilings outweigh the walls that face either other axis by at least this. */
const FLOOR_LEAD = 1.25;

/** One triangle, along x, y and z. */
interface Facet {
  /** The area that faces each axis, including that of the triangles which it stands for. */
  facing: number[];
  extent: number[];
}

export function sampleFacets(corners: Float32Array): Facet[] {
  const count = corners.length / STRIDE;
  const taken = Math.min(count, SAMPLES);
  return Array.from({ length: taken }, (_, index) => {
    const start = STRIDE * Math.floor((index * count) / taken);
    const along = (axis: number): number[] => [0, 3, 6].map((at) => corners[start + at + axis]);
    const [x, y, z] = [0, 1, 2].map(along);
    const area = (u: number[], v: number[]): number =>
      (Math.abs((u[1] - u[0]) * (v[2] - v[0]) - (v[1] - v[0]) * (u[2] - u[0])) / 2) *
      (count / taken);
    return {
      facing: [area(y, z), area(z, x), area(x, y)],
      extent: [x, y, z].map((values) => Math.max(...values) - Math.min(...values)),
    };
  });
}

/** It is y, as in glTF, unless most of the surface plainly faces along z and the level is low in z. */
export function chooseUp(corners: Float32Array, facets: Facet[]): "y" | "z" {
  const [x, y, z] = [0, 1, 2].map((axis) => sum(facets, ({ facing }) => facing[axis]));
  const spanOf = (axis: number): number => {
    let [least, most] = [Infinity, -Infinity];
    for (let at = axis; at < corners.length; at += 3) {
      least = Math.min(least, corners[at]);
      most = Math.max(most, corners[at]);
    }
    return most - least;
  };
  return z > FLOOR_LEAD * Math.max(x, y) && spanOf(2) < spanOf(1) ? "z" : "y";
}

/** The height of a usual wall. A level with no walls gives the size of a usual triangle. */
function wallHeightOf(facets: Facet[], up: number): number {
  const walls = facets.flatMap(({ facing, extent }) => {
    const area = Math.hypot(...facing);
    const isWall = facing[up] < WALL_TILT * area;
    // The root keeps a sky box's few vast walls from outweighing the rooms.
    return isWall ? [{ height: extent[up], weight: Math.sqrt(area / extent[up]) }] : [];
  });
  const sizes = facets.map(({ extent }) => ({ height: Math.max(...extent), weight: 1 }));
  const sorted = (walls.length > 0 ? walls : sizes).sort((a, b) => a.height - b.height);
  let left = WALL_QUANTILE * sum(sorted, ({ weight }) => weight);
  return sorted.find(({ weight }) => (left -= weight) <= 0)?.height || 1;
}

/** Height alone cannot tell Quake units from centimetres, but their editors snap to 8 and not 10. */
function unitsOf(facets: Facet[], height: number): Units {
  const lengths = facets.flatMap(({ extent }) => extent).filter((length) => length > 0);
  const shareOn = (step: number): number =>
    lengths.filter((length) => length % step === 0).length / lengths.length;
  const isCity = height > METRES.wallHeight && height <= HIGHEST_IN_METRES;
  const isOnEights = shareOn(8) > Math.max(shareOn(10), isCity ? LEAST_ON_EIGHTS : 0);
  if (isOnEights && height >= QUAKE_WALLS[0] && height <= QUAKE_WALLS[1]) return QUAKE;
  return isCity ? METRES : unitsFrom("wallHeight", height);
}

const rounded = (value: number): number => Number(value.toPrecision(2));

/** A gap that is narrower than a window in the level's units, and why it was chosen. */
export function chooseGap(facets: Facet[], up: "y" | "z"): { gap: number; reason: string } {
  const height = wallHeightOf(facets, up === "y" ? 1 : 2);
  const units = unitsOf(facets, height);
  let safe = rounded(units.smallestGap);
  while (safe > height / GAPS_IN_A_WALL) safe /= 2;

  const surfaceAt = (gap: number): number =>
    sum(facets, ({ facing: [x, y, z], extent }) =>
      Math.max(...extent) <= SCENERY_GAPS * gap ? (x + y + z) / gap ** 2 : 0,
    );
  let gap = safe;
  while (surfaceAt(gap) > MAX_SURFACE) gap *= 2;
  const reason =
    gap === safe
      ? `its walls are about ${rounded(height)} high, and it seems to be in ${units.name}`
      : `it is the least that so large a surface allows; check that no window is narrower`;
  return { gap, reason };
}
