// Where one wrapped object is, whether the camera draws it, and how large.

import {
  type BufferGeometry,
  type InstancedMesh,
  type Material,
  Matrix4,
  type Mesh,
  type Object3D,
  type Scene,
  type SkinnedMesh,
} from "three";

import { hasFlag } from "../objects.js";
import type { CameraView } from "./camera-view.js";
import { Pose } from "./pose.js";
import { WorldBounds } from "./world-bounds.js";

/** A larger crowd is measured over several frames. */
const INSTANCES_PER_UPDATE = 2048;

const matrix = /* @__PURE__ */ new Matrix4();

export class Placement {
  readonly object: Mesh;
  /** The geometry that the object was last seen with. */
  geometry: BufferGeometry;
  /** Whether the renderer draws it, for the last view's camera. */
  isInView = false;
  /** Whether it may be drawn at all: for a shadow, a mirror or another camera. */
  isShown = false;
  /** The scale on screen of the object's largest instance. */
  pixelsPerUnit = 0;
  readonly #instanced: InstancedMesh | undefined;
  readonly #pose: Pose | undefined;
  readonly #bounds = new WorldBounds();
  /** The version of the view for which `#isInSight` and `pixelsPerUnit` hold. */
  #viewVersion = -1;
  #isInSight = false;
  #wasInScene = false;
  #nextInstance = 0;
  #largestThisSweep = 0;

  constructor(object: Mesh) {
    this.object = object;
    this.geometry = object.geometry;
    if (hasFlag(object, "isInstancedMesh")) this.#instanced = object as InstancedMesh;
    else if (hasFlag(object, "isSkinnedMesh")) this.#pose = new Pose(object as SkinnedMesh);
  }

  get copies(): number {
    return this.#instanced ? this.#instanced.count : 1;
  }

  measure(view: CameraView): void {
    const { object } = this;
    // A list of materials has no `visible`.
    let isVisible = object.visible && (object.material as Material).visible !== false;
    let root: Object3D = object;
    while (root.parent) {
      root = root.parent;
      isVisible &&= root.visible;
    }
    // A lone group can be rendered, but one that has left its scene is surely not.
    const isInScene = (root as Scene).isScene === true;
    this.#wasInScene ||= isInScene;
    this.isShown = isVisible && this.copies > 0 && isInScene === this.#wasInScene;
    this.isInView = false;
    if (!this.isShown) return;

    view.prepare(root);
    if (!this.#instanced && !this.#pose) return this.#measureRigid(view);
    this.isInView = view.contains(object);
    if (this.#instanced) this.#sweep(view, this.#instanced);
    else this.pixelsPerUnit = this.#pose!.pixelsPerUnit(view);
  }

  /** Call when the object draws another geometry, or its geometry has other bounds. */
  forgetBounds(): void {
    this.geometry = this.object.geometry;
    this.#bounds.forget();
  }

  /** Widens the bounds that skinned and instanced meshes keep for themselves. */
  growBounds(distance: number): void {
    this.#bounds.forget();
    const { boundingBox, boundingSphere } = this.object as Partial<InstancedMesh>;
    if (!boundingBox && !boundingSphere) return;
    let scale = this.#pose?.largestScale() ?? 0;
    for (let copy = 0; copy < (this.#instanced?.count ?? 0); copy++) {
      scale = Math.max(scale, this.#toObject(copy).getMaxScaleOnAxis());
    }
    boundingBox?.expandByScalar(distance * scale);
    if (boundingSphere) boundingSphere.radius += distance * scale;
  }

  /** Most of a scene stands still, so its bounds and the view's answers are kept. */
  #measureRigid(view: CameraView): void {
    const { object } = this;
    const bounds = this.#bounds;
    if (bounds.follow(object) || this.#viewVersion !== view.version) {
      this.#viewVersion = view.version;
      this.#isInSight = view.mayShowBounds(bounds);
      this.pixelsPerUnit = view.pixelsWithin(bounds);
    }
    this.isInView =
      (this.#isInSight || !object.frustumCulled) && (object.layers.mask & view.layers) !== 0;
  }

  #sweep(view: CameraView, { count, matrixWorld }: InstancedMesh): void {
    const end = Math.min(count, this.#nextInstance + INSTANCES_PER_UPDATE);
    let largest = this.#largestThisSweep;
    for (let copy = this.#nextInstance; copy < end; copy++) {
      const toWorld = this.#toObject(copy).premultiply(matrixWorld);
      largest = Math.max(largest, view.pixelsPerUnit(this.object, toWorld));
    }
    const isDone = end === count;
    this.pixelsPerUnit = isDone ? largest : Math.max(largest, this.pixelsPerUnit);
    this.#nextInstance = isDone ? 0 : end;
    this.#largestThisSweep = isDone ? 0 : largest;
  }

  /** An instance's matrix, in a shared scratch matrix. */
  #toObject(copy: number): Matrix4 {
    return matrix.fromArray(this.#instanced!.instanceMatrix.array, copy * 16);
  }
}
