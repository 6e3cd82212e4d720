// Finds the open edges that run along one another without sharing their ends, as at a T-junction.

import { openEdgesOf } from "../../frames/mesh/seams/open-edges.js";
import { copiesSearched, findOverlaps, gapOf } from "../../frames/mesh/seams/overlaps.js";
import { type Bundle, joinBundle } from "./bundles.js";
import type { MeshInstances } from "./gltf/instances.js";
import { type Matrix, transform } from "./gltf/matrix.js";
import { diagonalOf } from "./touching.js";

/** Where a bundle stands in the scene, without the copies that lie exactly on another. */
function placesOf({ surfaces: [{ uses }] }: Bundle, instances: MeshInstances[]): Matrix[] {
  const matrices = uses.flatMap(({ mesh }) => instances[mesh].matrices);
  return [...new Map(matrices.map((matrix) => [Array.from(matrix).join(), matrix])).values()];
}

/** The bundles, with the ends of each open edge that lies along another among their locks. */
export function withJunctionsLocked(bundles: Bundle[], instances: MeshInstances[]): Bundle[] {
  const locks = bundles.map(({ lockVertices }) => new Set(lockVertices));
  const positions: number[] = [];
  const gaps: number[] = [];
  const owners: { locked: Set<number>; ends: Uint32Array }[] = [];
  bundles.forEach((bundle, at) => {
    const joined = joinBundle(bundle.surfaces);
    const edges = openEdgesOf(joined.positions, joined.indices);
    if (edges.vertices.length === 0) return;
    for (const matrix of placesOf(bundle, instances).slice(0, copiesSearched(edges))) {
      const placed = transform(edges.positions, matrix);
      const gap = gapOf(diagonalOf([{ positions: placed }]));
      for (let end = 0; end < edges.vertices.length; end += 2) {
        positions.push(...placed.subarray(3 * end, 3 * end + 6));
        gaps.push(gap);
        owners.push({ locked: locks[at], ends: edges.vertices.subarray(end, end + 2) });
      }
    }
  });
  const isMet = findOverlaps({
    positions: new Float64Array(positions),
    gaps: new Float64Array(gaps),
  });
  owners.forEach(({ locked, ends }, edge) => {
    if (isMet[edge]) locked.add(ends[0]).add(ends[1]);
  });
  return bundles.map((bundle, at) => ({ ...bundle, lockVertices: Uint32Array.from(locks[at]) }));
}
