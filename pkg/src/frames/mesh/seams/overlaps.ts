// Finds the edges that run along one another. Their ends need not agree, as at a T-junction.

import type { OpenEdges } from "./open-edges.js";

/** Borders meet across this share of their diagonal, which allows for positions of 14 bits. */
const GAP_SHARE = 2e-4;
/** A gap is also within this share of the shorter edge, so that thin strips do not meet themselves. */
const MAX_GAP_SHARE = 0.02;
/** A box with this few ends in it is not cut again. */
const FEW_ENDS = 8;
/**
 * Copies of a mesh are searched up to this many edges in all. A tile and those all round it are
 * searched whatever their size.
 */
const MAX_COPIED_EDGES = 2 ** 15;
const FEWEST_COPIES = 9;

export interface Edges {
  /** Six numbers for each edge. End `2 * edge` is its start, and the next end its finish. */
  positions: Float64Array;
  /** For each edge, the widest gap across which it meets another. */
  gaps: Float64Array;
}

/** The widest gap across which a border with this diagonal meets another. */
export function gapOf(diagonal: number): number {
  return GAP_SHARE * diagonal;
}

export function copiesSearched({ vertices }: OpenEdges): number {
  return Math.max(FEWEST_COPIES, Math.ceil((2 * MAX_COPIED_EDGES) / vertices.length));
}

/** The dot product of the steps from one end to two others. */
function dot(positions: Float64Array, from: number, first: number, second: number): number {
  let total = 0;
  for (let axis = 0; axis < 3; axis++) {
    const origin = positions[3 * from + axis];
    total += (positions[3 * first + axis] - origin) * (positions[3 * second + axis] - origin);
  }
  return total;
}

/** Whether the shorter of two edges lies on the line of the longer, and they share a stretch. */
function overlap(edges: Edges, a: number, b: number): boolean {
  const { positions, gaps } = edges;
  const length = Math.sqrt(dot(positions, 2 * a, 2 * a + 1, 2 * a + 1));
  const otherLength = Math.sqrt(dot(positions, 2 * b, 2 * b + 1, 2 * b + 1));
  if (otherLength > length) return overlap(edges, b, a);
  const gap = Math.min(Math.max(gaps[a], gaps[b]), MAX_GAP_SHARE * otherLength);
  const from = dot(positions, 2 * a, 2 * a + 1, 2 * b) / length;
  const to = dot(positions, 2 * a, 2 * a + 1, 2 * b + 1) / length;
  const isOnLine = (end: number, along: number): boolean =>
    dot(positions, 2 * a, end, end) - along ** 2 <= gap ** 2;
  if (!isOnLine(2 * b, from) || !isOnLine(2 * b + 1, to)) return false;
  return Math.min(Math.max(from, to), length) - Math.max(Math.min(from, to), 0) > 2 * gap;
}

/**
 * Marks each edge that overlaps another. One of two such edges has an end on the other, so space is
 * cut in halves until few ends are left to try against the edges that pass near them.
 */
export function findOverlaps(edges: Edges): Uint8Array {
  const { positions, gaps } = edges;
  const isMet = new Uint8Array(gaps.length);
  const search = (ends: number[], candidates: number[]): void => {
    const low = [Infinity, Infinity, Infinity];
    const high = [-Infinity, -Infinity, -Infinity];
    let endGap = 0;
    for (const end of ends) {
      endGap = Math.max(endGap, gaps[end >> 1]);
      for (let axis = 0; axis < 3; axis++) {
        low[axis] = Math.min(low[axis], positions[3 * end + axis]);
        high[axis] = Math.max(high[axis], positions[3 * end + axis]);
      }
    }
    const passing = candidates.filter((edge) => {
      const gap = Math.max(endGap, gaps[edge]);
      for (let axis = 0; axis < 3; axis++) {
        const a = positions[6 * edge + axis];
        const b = positions[6 * edge + 3 + axis];
        if (Math.min(a, b) > high[axis] + gap || Math.max(a, b) < low[axis] - gap) return false;
      }
      return true;
    });
    const sizes = high.map((value, axis) => value - low[axis]);
    const axis = sizes.indexOf(Math.max(...sizes));
    const middle = low[axis] + sizes[axis] / 2;
    if (ends.length > FEW_ENDS && low[axis] < middle) {
      const halves: number[][] = [[], []];
      for (const end of ends) halves[positions[3 * end + axis] < middle ? 0 : 1].push(end);
      for (const half of halves) search(half, passing);
      return;
    }
    for (const end of ends) {
      const own = end >> 1;
      for (const edge of passing) {
        if (edge === own || (isMet[own] && isMet[edge])) continue;
        if (overlap(edges, own, edge)) isMet[own] = isMet[edge] = 1;
      }
    }
  };
  const all = [...gaps.keys()].filter((edge) =>
    positions.subarray(6 * edge, 6 * edge + 6).every(Number.isFinite),
  );
  search(
    all.flatMap((edge) => [2 * edge, 2 * edge + 1]),
    all,
  );
  return isMet;
}
