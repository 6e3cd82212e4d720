import type { World } from "../world/index.js";

/**
 * Why some of a scene's triangles block no sight. In three.js:
 *
 * - `transparent`: that flag, or special blending.
 * - `cut-out`: `alphaTest`, `alphaHash`, `alphaToCoverage`, `wireframe` or clipping planes.
 * - `morphing`: morph targets, positions with dynamic usage, a displacement map or a custom shader.
 * - `moves`: a mark in `userData`, or instances with dynamic usage.
 * - `hidden`: an invisible object or material, unless it is a door.
 * - `unsupported`: an `InstancedBufferGeometry`, or data that is only on the GPU. In a glTF file,
 *   positions that only an extension supplies.
 */
export type LeftOutReason =
  | "transparent"
  | "cut-out"
  | "skinned"
  | "morphing"
  | "animated"
  | "moves"
  | "hidden"
  | "collider"
  | "ignored"
  | "unsupported";

export interface LeftOut {
  reason: LeftOutReason;
  triangles: number;
  /** The objects, or the materials where those are the cause. */
  names: string[];
}

/** What was made of a scene. */
export interface LevelSummary {
  up: "y" | "z";
  smallestGap: number;
  /** How `smallestGap` was chosen, in words. Absent if it was given. */
  smallestGapReason?: string;
  /** The triangles that always block sight. */
  triangles: number;
  /** In the scene's order, under the names that `setDoor` takes. */
  doors: { name: string; triangles: number }[];
  leftOut: LeftOut[];
}

export interface BuiltWorld extends LevelSummary {
  world: World;
  /** What the world was made of, as for a minimap. Every three points are a triangle. */
  level: { positions: Float32Array; doors: { name: string; positions: Float32Array }[] };
}
