import type { AnimationClip, Object3D } from "three";
import type { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import type { Placement } from "../../assets/loader/manifest.js";
import type { AssetErrorEvent, AssetLoaderOptions } from "../../assets/loader/types.js";
import type { SceneLod } from "../lod/scene-lod.js";

/**
 * The loader's options may be given too, unless the source is a loader. By default there is no limit
 * on bytes or sight, and every kind is as important as any other.
 */
export interface StreamSceneOptions extends Partial<AssetLoaderOptions> {
  /** Shares a triangle budget with other scenes. By default the scene has a `SceneLod` of its own. */
  lod?: SceneLod;
  /** Your own `GLTFLoader`, if the models need Draco, meshopt, KTX2 or plugins. */
  gltfLoader?: GLTFLoader;
  /**
   * The axis of a placement's height. With "y", placements are in three.js's own axes. With "z",
   * their y is three.js's z. By default it is the manifest's or the world's, or else "z".
   */
  up?: "y" | "z";
}

export interface StreamUpdateOptions {
  /** A key of `importance`. By default it is the last one given, and at first the first key. */
  activity?: string;
  /** Where the player is in three.js's world, if the camera is not there. */
  position?: { x: number; y: number; z: number };
  /** `true` after a teleport or a respawn. */
  jumped?: boolean;
}

/** One placement that is in the scene. */
export interface StreamedObject {
  readonly id: number;
  readonly placement: Readonly<Placement>;
  /** A copy of the model with a skeleton of its own. Copies share geometry and materials. */
  readonly object: Object3D;
  /** The model's clips. One that is played before its keys have come holds the rest pose. */
  readonly animations: readonly AnimationClip[];
}

export interface StreamedSceneEvents {
  /** An object has been added to `group`. */
  appear: StreamedObject;
  /** An object is about to leave `group`: it was removed, or its model is unloaded or replaced. */
  disappear: StreamedObject;
  /** A file could not be fetched, or could not be opened as a model. */
  error: AssetErrorEvent;
}
