// Finds the surfaces that share a point, and would crack apart if each were simplified freely.

import { boundsOf, extentOf, firstAtEachPlace } from "../../frames/mesh/places.js";
import { sum } from "../../runtime/sum.js";
import type { MeshInstances } from "./gltf/instances.js";
import { transform } from "./gltf/matrix.js";
import type { Surface } from "./surfaces.js";

/**
 * Points touch within this share of the diagonal of all points. It is ten times the builder's
 * welding distance, so that no joint is missed.
 */
const TOUCH_DISTANCE = 1e-5;
/** In a scene with more points than this, only each mesh's first instances are searched. */
const MAX_SCENE_POINTS = 4e6;

interface Points {
  positions: Float32Array;
}

export function diagonalOf(items: Points[]): number {
  const corners = items.flatMap(({ positions }) => Object.values(boundsOf(positions)).flat());
  return extentOf(Float32Array.from(corners.filter(Number.isFinite)));
}

/** The vertices of each surface at which it touches something that is simplified apart from it. */
export class Contacts extends Map<Surface, Set<number>> {
  add(surface: Surface, vertex: number): void {
    this.set(surface, (this.get(surface) ?? new Set<number>()).add(vertex));
  }
}

/** Calls `onTouch` with two items, and the vertex of each at which they touch. */
export function forEachTouch<T extends Points>(
  items: T[],
  onTouch: (a: T, b: T, vertexOfA: number, vertexOfB: number) => void,
): void {
  const all = new Float32Array(sum(items, ({ positions }) => positions.length));
  const owners = new Uint32Array(all.length / 3);
  let end = 0;
  const starts = items.map(({ positions }, place) => {
    const start = end;
    end += positions.length / 3;
    all.set(positions, 3 * start);
    owners.fill(place, start, end);
    return start;
  });
  firstAtEachPlace(all, diagonalOf(items) * TOUCH_DISTANCE).forEach((first, point) => {
    const [a, b] = [owners[first], owners[point]];
    if (a !== b) onTouch(items[a], items[b], first - starts[a], point - starts[b]);
  });
}

/** Where surfaces meet another node or instance as the scene is laid out, as a level's tiles do. */
export function contactsBetweenNodes(surfaces: Surface[], instances: MeshInstances[]): Contacts {
  const uses = surfaces.flatMap((surface) =>
    surface.uses.map(({ mesh }) => ({ surface, matrices: instances[mesh].matrices })),
  );
  const contacts = new Contacts();
  if (sum(instances, ({ matrices }) => matrices.length) < 2) return contacts;
  const points = sum(uses, (use) => (use.matrices.length * use.surface.positions.length) / 3);
  const placed = uses.flatMap(({ surface, matrices }) =>
    matrices
      .slice(0, Math.ceil((matrices.length * MAX_SCENE_POINTS) / points))
      .map((matrix) => ({ surface, matrix, positions: transform(surface.positions, matrix) })),
  );
  forEachTouch(placed, (a, b, vertexOfA, vertexOfB) => {
    if (a.matrix === b.matrix) return;
    contacts.add(a.surface, vertexOfA);
    contacts.add(b.surface, vertexOfB);
  });
  return contacts;
}
