// How something other than a plain `Model` takes part in a `SceneLod`'s update.

import type { Mesh, Object3D } from "three";

import type { CameraView } from "../view/camera-view.js";
import type { Claims } from "./claims.js";

/** What one update knows. The same object serves every update. */
export interface Frame {
  readonly view: CameraView;
  /** The claims on the budget. */
  readonly inView: Claims;
  /** What may cast a shadow or come into view has a second budget of the same size. */
  readonly outOfView: Claims;
  nowMs: number;
  /** Whether the game has set other limits, which hysteresis must not hold back. */
  isDue: boolean;
}

/** Draws objects in its own way, such as a set of copies or a level that is cut into parts. */
export interface Driver {
  /** Its objects at full detail, in view or not. */
  readonly fullTriangles: number;
  /** What it draws for the camera, as of the last `step`. */
  readonly drawnTriangles: number;
  /** Looks at its objects and adds its claims. World matrices are up to date. */
  measure(frame: Frame): void;
  /** Moves toward what its claims were granted. Returns whether the picture changed. */
  step(frame: Frame): boolean;
  /** Puts back an object that is leaving the `SceneLod`. It may be one that the driver never had. */
  release(object: Mesh): void;
  /** Gives up its model, so that a level can be cut into parts. */
  handBack?(): void;
  /** Puts everything back. */
  free(): void;
}

/** What drivers have put into the game's scene. No `SceneLod` wraps or lists these. */
export const ownObjects = /* @__PURE__ */ new WeakSet<Object3D>();
