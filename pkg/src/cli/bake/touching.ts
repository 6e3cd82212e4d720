// Finds the surfaces that share a point, and would crack apart if each were simplified freely.

import { boundsOf } from "./gltf/accessors.js";
import { transform } from "./gltf/matrix.js";
import type { Placement } from "./gltf/placements.js";
import type { Surface } from "./surfaces.js";

/** Of the size of all the points. Ten times what the builder welds, so that no joint is missed. */
const TOUCH_DISTANCE = 1e-5;
/** A scene with more is searched only in each mesh's first instances. */
const MAX_SCENE_POINTS = 4e6;

interface Points {
  positions: Float32Array;
}

export function diagonalOf(items: Points[]): number {
  const corners = items.flatMap(({ positions }) => Object.values(boundsOf(positions)).flat());
  const { min, max } = boundsOf(Float32Array.from(corners.filter(Number.isFinite)));
  return Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
}

export function forEachTouch<T extends Points>(items: T[], onTouch: (a: T, b: T) => void): void {
  const cell = diagonalOf(items) * TOUCH_DISTANCE;
  // In parts, because one Map holds only 2^24 entries.
  const owners = Array.from({ length: 64 }, () => new Map<number, T>());
  for (const item of items) {
    const { positions } = item;
    const step = (at: number): number => Math.round(positions[at] / cell) & 0x1ffff;
    for (let at = 0; at < positions.length; at += 3) {
      const [x, y, z] = [step(at), step(at + 1), step(at + 2)];
      const [part, key] = [owners[(x + y + z) % owners.length], x * 2 ** 34 + y * 2 ** 17 + z];
      const owner = part.get(key);
      if (!owner) part.set(key, item);
      else if (owner !== item) onTouch(owner, item);
    }
  }
}

/** Surfaces that meet another node or instance as the scene is laid out, as a level's tiles do. */
export function surfacesThatMeet(surfaces: Surface[], placements: Placement[]): Set<Surface> {
  const uses = surfaces.flatMap((surface) =>
    surface.uses.map(({ mesh }) => ({ surface, matrices: placements[mesh].matrices })),
  );
  const meeting = new Set<Surface>();
  if (placements.reduce((sum, { matrices }) => sum + matrices.length, 0) < 2) return meeting;
  const points = uses.reduce(
    (sum, { surface, matrices }) => sum + (matrices.length * surface.positions.length) / 3,
    0,
  );
  const placed = uses.flatMap(({ surface, matrices }) =>
    matrices
      .slice(0, Math.ceil((matrices.length * MAX_SCENE_POINTS) / points))
      .map((matrix) => ({ surface, matrix, positions: transform(surface.positions, matrix) })),
  );
  forEachTouch(placed, (a, b) => {
    if (a.matrix !== b.matrix) meeting.add(a.surface).add(b.surface);
  });
  return meeting;
}
