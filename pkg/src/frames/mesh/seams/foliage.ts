// Tells foliage from a tile, for a mesh whose neighbours are not known.

import { extentOf } from "../places.js";
import { openEdgesOf } from "./open-edges.js";
import { findOverlaps, gapOf } from "./overlaps.js";

/** A leaf's border has at most this many edges, and foliage has a leaf for this many triangles. */
const LEAF_SIZE = 16;

/** The ends of the edges, by their places in the list, grouped into connected borders. */
function bordersOf(vertices: Uint32Array): number[][] {
  const parents = new Map<number, number>();
  const rootOf = (vertex: number): number => {
    let root = vertex;
    while (parents.has(root)) root = parents.get(root)!;
    if (root !== vertex) parents.set(vertex, root);
    return root;
  };
  for (let end = 0; end < vertices.length; end += 2) {
    const [first, second] = [rootOf(vertices[end]), rootOf(vertices[end + 1])];
    if (first !== second) parents.set(Math.max(first, second), Math.min(first, second));
  }
  const borders = new Map<number, number[]>();
  vertices.forEach((vertex, end) => {
    const root = rootOf(vertex);
    if (!borders.has(root)) borders.set(root, []);
    borders.get(root)!.push(end);
  });
  return [...borders.values()];
}

/** If a mesh is mostly loose leaves, the vertices of all its other borders. */
export function locksIfFoliage(
  positions: Float32Array,
  corners: Uint32Array,
): Uint32Array | undefined {
  const edges = openEdgesOf(positions, corners);
  const fewestLeaves = corners.length / 3 / LEAF_SIZE;
  const small = bordersOf(edges.vertices).filter((ends) => ends.length <= 2 * LEAF_SIZE);
  if (small.length < fewestLeaves) return undefined;
  const gap = gapOf(extentOf(edges.positions));
  const isMet = findOverlaps({
    positions: Float64Array.from(edges.positions),
    gaps: new Float64Array(edges.vertices.length / 2).fill(gap),
  });
  const leaves = small.filter((ends) => ends.every((end) => !isMet[end >> 1]));
  if (leaves.length < fewestLeaves) return undefined;
  const free = new Set(leaves.flat());
  return edges.vertices.filter((_, end) => !free.has(end));
}
