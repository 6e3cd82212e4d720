// Converts between a placement's axes and three.js's.

import type { Object3D, Vector3 } from "three";

import type { Placement } from "../../assets/loader/manifest.js";
import type { Point } from "../../assets/loader/planning/distances.js";

export class Axes {
  readonly #sceneUp: "y" | "z";
  readonly #swapsYAndZ: boolean;

  /** Takes the axis that is up in the placements, and the one that is up in the scene. */
  constructor(placementUp: "y" | "z", sceneUp: "y" | "z") {
    this.#sceneUp = sceneUp;
    this.#swapsYAndZ = placementUp !== sceneUp;
  }

  pointOf({ x, y, z }: Vector3): Point {
    return this.#swapsYAndZ ? { x, y: z, z: y } : { x, y, z };
  }

  move({ position }: Object3D, { x, y, z = 0 }: Point): void {
    if (this.#swapsYAndZ) position.set(x, z, y);
    else position.set(x, y, z);
  }

  place(object: Object3D, placement: Placement): void {
    this.move(object, placement);
    object.scale.setScalar(placement.scale ?? 1);
    object.rotation[this.#sceneUp] = placement.rotation ?? 0;
  }
}
