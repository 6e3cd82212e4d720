import type { Driver } from "../lod/driver.js";
import type { Model } from "../lod/model.js";
import type { CulledMesh } from "./culled-mesh.js";

/** Holds a level's model at full detail, since a coarser wall would not hide what the world's does. */
export class WholeModel implements Driver {
  meshes: CulledMesh[];
  readonly #model: Model;

  constructor(model: Model, meshes: CulledMesh[]) {
    this.#model = model;
    this.meshes = meshes;
    model.blend = undefined;
    model.live.setTriangles(Infinity);
  }

  get fullTriangles(): number {
    return this.#model.fullTriangles;
  }

  get drawnTriangles(): number {
    return this.meshes.reduce((sum, { triangles }) => sum + triangles, 0);
  }

  measure(): void {}

  /** Shows the detail that has arrived. */
  step(): boolean {
    const { live } = this.#model;
    if (live.triangles === live.maxTriangles) return false;
    live.setTriangles(Infinity);
    return true;
  }

  release(): void {}

  free(): void {
    if (this.#model.driver === this) this.#model.driver = undefined;
    this.#model.isDue = true;
  }
}
