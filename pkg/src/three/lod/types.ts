import type { Mesh, Object3D } from "three";

import type { MeshBuildOptions } from "../../frames/mesh/index.js";
import type { World } from "../../links/world/index.js";

export interface SceneLodOptions extends MeshBuildOptions {
  /** The most triangles that the wrapped meshes in view may have together. No limit by default. */
  triangles?: number;
  /** Detail stops where a mesh's RMS error on screen is this small, whatever the budget. */
  minErrorPx?: number;
  /** No mesh in view gets a larger error, even if the budget is then missed; 2 by default. */
  maxErrorPx?: number;
  /** How long a change of level takes; 250 by default, and 0 to change at once. */
  geomorphMs?: number;
  /** What the walls and shut doors of this 3D level hide from the camera is not drawn. */
  world?: World;
  /** Return false to leave a mesh alone. */
  filter?: (mesh: Mesh) => boolean;
  /** False builds on the calling thread. */
  worker?: boolean;
  /**
   * By default only borders that meet another stay in place. True keeps them all, and false none.
   * A `BatchedMesh`, or a mesh baked without levels, keeps all but those of loose leaves.
   */
  lockBorder?: boolean;
}

/** Counts geometries, not the meshes that share them. */
export interface WrapProgress {
  done: number;
  total: number;
}

export interface SceneLodAddOptions {
  /** Aborting puts back what this call had wrapped, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called after each geometry is built. */
  onProgress?: (progress: WrapProgress) => void;
}

export interface WrapOptions extends SceneLodOptions, SceneLodAddOptions {}

/** A three.js renderer, or the height of the picture in pixels. */
export type Viewport = { domElement: { height: number } } | { height: number };

/**
 * "too-small" is under 64 triangles. "unsupported" covers points, lines, sprites, displacement maps,
 * `InstancedBufferGeometry`, overlapping groups, data that is only on the GPU, and subclasses that
 * draw in their own way.
 */
export type WrapSkipReason =
  "filtered" | "too-small" | "dynamic" | "unsupported" | "already-wrapped" | "build-failed";

/** Something drawable that keeps its own geometry. */
export interface SkippedObject {
  object: Object3D;
  reason: WrapSkipReason;
  /** The reason in words. */
  message: string;
}
