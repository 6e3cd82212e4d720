// Keeps a geometry's bounds around what it draws, at a cost that follows what changed. A merged
// vertex may lie outside the full mesh.

import type { BufferGeometry } from "three";

import type { MeshChanges, MeshGroup } from "../../frames/mesh/index.js";

/**
 * Takes in some vertices, given as pairs of start and count. Returns how far the bounds grew, in
 * the geometry's units.
 */
export function growBounds(geometry: BufferGeometry, ranges: ArrayLike<number>): number {
  if (ranges.length === 0) return 0;
  if (!geometry.boundingBox) geometry.computeBoundingBox();
  if (!geometry.boundingSphere) geometry.computeBoundingSphere();
  const [box, sphere] = [geometry.boundingBox!, geometry.boundingSphere!];
  const before = box.clone();
  const { min, max } = box;
  const { center } = sphere;
  const positions = geometry.attributes.position.array;
  let radiusSquared = 0;
  for (const morph of [undefined, ...(geometry.morphAttributes.position ?? [])]) {
    for (let at = 0; at < ranges.length; at += 2) {
      for (let vertex = ranges[at]; vertex < ranges[at] + ranges[at + 1]; vertex++) {
        const x = positions[vertex * 3] + (morph ? morph.getX(vertex) : 0);
        const y = positions[vertex * 3 + 1] + (morph ? morph.getY(vertex) : 0);
        const z = positions[vertex * 3 + 2] + (morph ? morph.getZ(vertex) : 0);
        if (x < min.x || y < min.y || z < min.z || x > max.x || y > max.y || z > max.z) {
          box.expandByPoint(center.clone().set(x, y, z));
        }
        const squared = (x - center.x) ** 2 + (y - center.y) ** 2 + (z - center.z) ** 2;
        if (squared > radiusSquared) radiusSquared = squared;
      }
    }
  }
  const growth = Math.max(Math.sqrt(radiusSquared) - sphere.radius, 0);
  sphere.radius += growth;
  return Math.max(growth, before.distanceToPoint(min), before.distanceToPoint(max));
}

/** Knows which group draws each vertex. The builder gives a point a vertex for each group at it. */
export class VertexGroups {
  /** One more than the place of each vertex's group, or 0 for a vertex that is yet to be drawn. */
  readonly #owners: Uint16Array;

  constructor(vertices: number) {
    this.#owners = new Uint16Array(vertices);
  }

  /** For each of the level's groups, the ranges of its vertices that have moved or appeared. */
  sort(changes: MeshChanges, indices: ArrayLike<number>, groups: MeshGroup[]): number[][] {
    const { vertexRanges, indexRanges } = changes;
    const owners = this.#owners;
    const sorted = groups.map((): number[] => []);
    for (let at = 0; at < vertexRanges.length; at += 2) {
      const end = vertexRanges[at] + vertexRanges[at + 1];
      for (let vertex = vertexRanges[at]; vertex < end; vertex++) {
        if (owners[vertex] > 0) sorted[owners[vertex] - 1].push(vertex, 1);
      }
    }
    let place = 0;
    for (let at = 0; at < indexRanges.length; at += 2) {
      const end = indexRanges[at] + indexRanges[at + 1];
      for (let corner = indexRanges[at]; corner < end; corner++) {
        while (corner >= groups[place].start + groups[place].count) place++;
        if (owners[indices[corner]] === place + 1) continue;
        owners[indices[corner]] = place + 1;
        sorted[place].push(indices[corner], 1);
      }
    }
    return sorted;
  }
}
