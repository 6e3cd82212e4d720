// Draws in place of one of the game's objects, which keeps its arrays and still answers raycasts.
//
// Both renderers treat anything with the flag `isLOD` as a holder of levels: they do not draw it,
// and if it has `autoUpdate` they call its `update` with each camera before they visit its children.
// So the game's object gets the flag alone, and a child that has both chooses what to show.

import {
  Box3,
  type Camera,
  type DirectionalLight,
  type InstancedMesh,
  type Layers,
  type Mesh,
  Object3D,
  type Scene,
} from "three";

import { ownObjects } from "../lod/driver.js";
import { hasFlag, rootOf } from "../objects.js";

/** Called before each pass that may draw the object. */
type OnPass = (camera: Camera, isShadow: boolean) => void;
type ShadowCallback = "onBeforeShadow" | "onAfterShadow";

const NO_BOX = /* @__PURE__ */ new Box3();

/** `WebGPURenderer` draws a shadow as a scene of its own, with one material for everything. */
function isInShadowPass(object: Object3D): boolean {
  const material = (rootOf(object) as Scene).overrideMaterial;
  if (!material) return false;
  return hasFlag(material, "isShadowPassMaterial") || hasFlag(material, "isShadowNodeMaterial");
}

const shadowCameras = /* @__PURE__ */ new WeakMap<Layers, Camera | undefined>();

function shadowCameraWith(layers: Layers, scene: Object3D): Camera | undefined {
  if (!shadowCameras.has(layers)) {
    shadowCameras.set(layers, undefined);
    scene.traverse((object) => {
      const camera = (object as DirectionalLight).shadow?.camera;
      if (camera) shadowCameras.set(camera.layers, camera);
    });
  }
  return shadowCameras.get(layers);
}

export class StandIn extends Object3D {
  readonly isLOD = true;
  readonly autoUpdate = true;
  readonly levels = [];
  readonly #object: Mesh;
  readonly #onPass: OnPass;
  /** The callbacks that were put on the object, and the game's own that they replaced. */
  readonly #hooks = new Map<ShadowCallback, { hook: unknown; own?: PropertyDescriptor }>();
  #hiddenCount: number | undefined;

  constructor(object: Mesh, onPass: OnPass) {
    super();
    this.#object = object;
    this.#onPass = onPass;
    this.name = "hexnap levels";
    this.matrixAutoUpdate = false;
    // `WebGPURenderer` skips `update` in a shadow pass, where only its layers tell the camera.
    this.layers.test = (layers) => {
      const camera = isInShadowPass(this) && shadowCameraWith(layers, rootOf(this));
      if (camera) onPass(camera, true);
      return true;
    };
    ownObjects.add(this);
    Object.defineProperty(object, "isLOD", { value: true, configurable: true });
    this.hold();
  }

  /** Mends what the game may have undone, by clearing the children or setting a callback. */
  hold(): void {
    if (this.parent !== this.#object) this.#object.add(this);
    // `WebGLRenderer`'s shadow pass ignores the flag, but draws nothing of a negative range.
    this.#hook("onBeforeShadow", (shadowCamera) => {
      const { drawRange } = this.#object.geometry;
      this.#onPass(shadowCamera, true);
      this.#hiddenCount ??= drawRange.count;
      drawRange.count = -1;
    });
    this.#hook("onAfterShadow", () => {
      const { drawRange } = this.#object.geometry;
      drawRange.count = this.#hiddenCount ?? drawRange.count;
      this.#hiddenCount = undefined;
    });
  }

  update(camera: Camera): void {
    this.#onPass(camera, isInShadowPass(this));
  }

  /** Adds a mesh that draws some of the object's instances. */
  adopt(mesh: Mesh): void {
    ownObjects.add(mesh);
    mesh.matrixAutoUpdate = false;
    mesh.matrixWorldAutoUpdate = false;
    mesh.raycast = () => {};
    Object.assign(mesh, { boundingBox: NO_BOX });
    this.add(mesh);
  }

  /** Gives an adopted mesh the settings that the object has now, and shows it. */
  copySettingsTo(mesh: Mesh): void {
    const object = this.#object as InstancedMesh;
    if (!object.boundingSphere) object.computeBoundingSphere();
    (mesh as InstancedMesh).boundingSphere = object.boundingSphere;
    mesh.visible = true;
    mesh.name = object.name;
    mesh.userData = object.userData;
    mesh.matrixWorld.copy(object.matrixWorld);
    mesh.layers.mask = object.layers.mask;
    mesh.material = object.material;
    mesh.customDepthMaterial = object.customDepthMaterial;
    mesh.customDistanceMaterial = object.customDistanceMaterial;
    mesh.morphTargetInfluences = object.morphTargetInfluences;
    mesh.castShadow = object.castShadow;
    mesh.receiveShadow = object.receiveShadow;
    mesh.frustumCulled = object.frustumCulled;
    mesh.renderOrder = object.renderOrder;
  }

  release(): void {
    this.removeFromParent();
    Reflect.deleteProperty(this.#object, "isLOD");
    for (const [name, { hook, own }] of this.#hooks) {
      if (this.#object[name] !== hook) continue;
      if (own) Object.defineProperty(this.#object, name, own);
      else Reflect.deleteProperty(this.#object, name);
    }
  }

  // The game's own walks, clones and files must not meet the meshes inside.

  override traverse(): void {}

  override traverseVisible(): void {}

  override clone(): this {
    return new Object3D() as this;
  }

  override toJSON(...args: Parameters<Object3D["toJSON"]>): ReturnType<Object3D["toJSON"]> {
    return new Object3D().toJSON(...args);
  }

  #hook(name: ShadowCallback, action: (shadowCamera: Camera) => void): void {
    const object = this.#object;
    if (object[name] === this.#hooks.get(name)?.hook) return;
    const own = Object.getOwnPropertyDescriptor(object, name);
    // The method of `BatchedMesh` itself would cull every instance for nothing.
    const callback =
      own || !hasFlag(object, "isBatchedMesh") ? object[name].bind(object) : undefined;
    const hook: Mesh[ShadowCallback] = (...args) => {
      callback?.(...args);
      if (this.parent === object) action(args[3]);
    };
    object[name] = hook;
    this.#hooks.set(name, { hook, own });
  }
}
