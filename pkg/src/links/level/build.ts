// Makes a world of a sorted scene.

import { HexnapError } from "../../runtime/errors.js";
import { World } from "../world/index.js";
import { type NamedPart, type SortedScene, trianglesIn } from "./rules.js";
import { chooseGap, chooseUp, sampleFacets } from "./survey.js";
import type { BuiltWorld, LevelSummary } from "./types.js";

/** A world's own limit, which is checked here before any instance is copied. */
const MAX_TRIANGLES = 2 ** 21;

export interface LevelSettings {
  up?: "y" | "z";
  smallestGap?: number;
  visionRadius?: number;
  onProgress?: (share: number) => void;
}

function isMirror(m: ArrayLike<number>): boolean {
  const determinant =
    m[0] * (m[5] * m[10] - m[6] * m[9]) -
    m[4] * (m[1] * m[10] - m[2] * m[9]) +
    m[8] * (m[1] * m[6] - m[2] * m[5]);
  return determinant < 0;
}

/** The corners of every copy of the parts' triangles, in the level's own space. */
function cornersOf(parts: NamedPart[]): Float32Array {
  const corners = new Float32Array(9 * trianglesIn(parts));
  let end = 0;
  for (const { name, read, matrices } of parts) {
    const { positions, indices } = read();
    const start = end;
    for (const m of matrices) {
      // A mirrored copy is wound the other way, so that its floors still face up.
      const isMirrored = isMirror(m);
      for (let at = 0; at < indices.length; at++) {
        const from = 3 * indices[isMirrored ? indices.length - 1 - at : at];
        const [x, y, z] = [positions[from], positions[from + 1], positions[from + 2]];
        for (let axis = 0; axis < 3; axis++) {
          corners[end++] = m[axis] * x + m[4 + axis] * y + m[8 + axis] * z + m[12 + axis];
        }
      }
    }
    if (!corners.subarray(start, end).every(Number.isFinite)) {
      const message = `${name || "a mesh"} has a vertex that is missing or not finite`;
      throw new HexnapError("bad-data", message);
    }
  }
  return corners;
}

function checkSize({ walls, doors, leftOut }: SortedScene): void {
  const triangles = trianglesIn([...walls, ...doors.flatMap(({ parts }) => parts)]);
  if (triangles > MAX_TRIANGLES) {
    throw new HexnapError(
      "limit-exceeded",
      `at most ${MAX_TRIANGLES} triangles may block sight, got ${triangles}; leave out props`,
    );
  }
  if (triangles > 0) return;
  const reasons = leftOut.map(({ reason }) => reason).join(", ");
  const cause = reasons ? `all of it is left out (${reasons})` : "it has no triangles";
  throw new HexnapError("bad-data", `nothing in the level blocks sight: ${cause}`);
}

export function buildLevel(
  scene: SortedScene,
  settings: LevelSettings,
): Pick<BuiltWorld, "world" | "level"> & { summary: LevelSummary } {
  checkSize(scene);
  const positions = cornersOf(scene.walls);
  const shapes = scene.doors.map(({ parts }) => cornersOf(parts));
  const measured = [positions, ...shapes].find(({ length }) => length > 0)!;
  // A door of glass must still answer to its name, so it gets a triangle of no size on a wall.
  const speck = new Float32Array(9).map((_, at) => measured[at % 3]);
  const doors = scene.doors.map(({ name }, index) => ({
    name,
    positions: shapes[index].length > 0 ? shapes[index] : speck,
  }));
  const facets = sampleFacets(measured);
  const { up = chooseUp(measured, facets), visionRadius, onProgress } = settings;
  const { gap: smallestGap, reason } =
    settings.smallestGap === undefined
      ? chooseGap(facets, up)
      : { gap: settings.smallestGap, reason: undefined };
  const level = { positions, doors };
  const summary = {
    up,
    smallestGap,
    ...(reason && { smallestGapReason: reason }),
    triangles: trianglesIn(scene.walls),
    doors: scene.doors.map(({ name, parts }) => ({ name, triangles: trianglesIn(parts) })),
    leftOut: scene.leftOut,
  };
  const world = World.fromTriangles(level, { up, smallestGap, visionRadius, onProgress });
  return { world, level, summary };
}
