// A model that has been opened, and the copies that are made of it.

import { Group, type Mesh, type Object3D, type SkinnedMesh } from "three";
import type { GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { modelsByGeometry } from "../lod/registry.js";
import { registryOf, type SceneLod } from "../lod/scene-lod.js";
import type { LoadedScene } from "../scene/types.js";

export interface Tools {
  gltfLoader: GLTFLoader;
  /** Clones an object, and gives its skinned meshes skeletons of their own. */
  clone: (object: Object3D) => Object3D;
}

/** A baked scene, or a plain glTF, which has only the members that the two share. */
export type OpenModel = GLTF &
  Pick<LoadedScene, "dispose"> &
  Partial<Pick<LoadedScene, "append" | "done" | "hasClip">>;

export class Template {
  readonly model: OpenModel;
  readonly #lod: SceneLod;
  readonly #clone: Tools["clone"];
  /** Each copy's parts as it was made, since what the game attaches later is the game's own. */
  readonly #parts = new WeakMap<Object3D, Object3D[]>();

  constructor(model: OpenModel, lod: SceneLod, clone: Tools["clone"]) {
    this.model = model;
    this.#lod = lod;
    this.#clone = clone;
    // The original is never drawn, so it must take none of the triangle budget.
    model.scene.visible = false;
    // A track finds a node that has no name by its uuid, which a copy does not keep.
    if (model.animations.length > 0) model.scene.traverse((node) => (node.name ||= node.uuid));
  }

  copy(): Object3D {
    const scene = this.#clone(this.model.scene);
    scene.visible = true;
    const parts: Object3D[] = [];
    scene.traverse((part) => parts.push(part));
    for (const part of parts as Mesh[]) {
      const levels = modelsByGeometry.get(part.geometry);
      if (levels) registryOf(this.#lod).attach(part, levels);
    }
    // The placement goes on a group around the model, where no clip can overwrite it.
    const copy = new Group().add(scene);
    this.#parts.set(copy, parts);
    return copy;
  }

  discard(copy: Object3D): void {
    copy.removeFromParent();
    for (const part of this.#parts.get(copy)!) {
      registryOf(this.#lod).detach(part as Mesh);
      (part as Partial<SkinnedMesh>).skeleton?.dispose();
      // Instanced meshes have buffers of their own, and lights have shadow maps.
      if ("isInstancedMesh" in part || "isLight" in part) part.dispose();
    }
  }
}
