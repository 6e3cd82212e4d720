// Sorts the places of a level into floors, so that few places of one floor lie over each other.

import type { Floors as StandingPlaces } from "hexnap/sim";

import { type Lattice, cellAt, floorOf } from "./floors.js";

/** More floors would each be too small to read. */
const MAX_FLOORS = 6;
/** A floor is added only if it uncovers this share of all places. */
const LEAST_UNCOVERED = 0.02;
/** The lattice reaches this many cells past the outermost places, so that it holds their walls. */
const MARGIN_CELLS = 3;
const MAX_CELLS = 2 ** 22;

/** The heights of two places, of which one is right over the other. */
type Overlap = [lower: number, upper: number];

export function splitIntoFloors({ eyes, spacing }: StandingPlaces): {
  lattice: Lattice;
  cuts: number[];
  heights: Float32Array[];
} {
  const lattice = latticeOver(eyes, spacing);
  const places = Array.from({ length: eyes.length / 3 }, (_, place) => ({
    cell: cellAt(lattice, { x: eyes[3 * place], y: eyes[3 * place + 1] }),
    z: eyes[3 * place + 2],
  })).sort((a, b) => a.cell - b.cell || a.z - b.z);
  const overlaps = places.flatMap(({ cell, z }, at): Overlap[] =>
    places[at + 1]?.cell === cell ? [[z, places[at + 1].z]] : [],
  );
  const cuts = chooseCuts(overlaps, LEAST_UNCOVERED * places.length);
  const heights = Array.from({ length: cuts.length + 1 }, () =>
    new Float32Array(lattice.columns * lattice.rows).fill(NaN),
  );
  // Of two places in one cell of one floor, the upper is kept, as it is the one seen from above.
  for (const { cell, z } of places) heights[floorOf({ cuts }, z)][cell] = z;
  return { lattice, cuts, heights };
}

function latticeOver(eyes: Float32Array, spacing: number): Lattice {
  const [[x, columns], [y, rows]] = [0, 1].map((axis) => {
    const values = eyes.filter((_, at) => at % 3 === axis);
    const least = values.reduce((a, b) => Math.min(a, b));
    const most = values.reduce((a, b) => Math.max(a, b));
    const cells = Math.round((most - least) / spacing) + 1 + 2 * MARGIN_CELLS;
    return [least - (MARGIN_CELLS + 0.5) * spacing, cells];
  });
  if (columns * rows > MAX_CELLS) {
    throw new Error("its floors are too wide to draw for so small a player; check the eye height");
  }
  return { x, y, spacing, columns, rows };
}

/** Takes the cut that parts most overlaps, again and again, while it parts at least `least`. */
function chooseCuts(overlaps: Overlap[], least: number): number[] {
  const cuts: number[] = [];
  while (cuts.length + 1 < MAX_FLOORS) {
    const { cut, parted } = bestCut(overlaps);
    if (parted < least) break;
    cuts.push(cut);
    overlaps = overlaps.filter(([lower, upper]) => cut <= lower || cut > upper);
  }
  return cuts.sort((a, b) => a - b);
}

function bestCut(overlaps: Overlap[]): { cut: number; parted: number } {
  const ends = overlaps
    .flatMap(([lower, upper]) => [
      { z: lower, change: 1 },
      { z: upper, change: -1 },
    ])
    .sort((a, b) => a.z - b.z || a.change - b.change);
  let best = { cut: 0, parted: 0 };
  let parted = 0;
  ends.forEach(({ z, change }, at) => {
    parted += change;
    if (parted > best.parted) best = { cut: (z + ends[at + 1].z) / 2, parted };
  });
  return best;
}
