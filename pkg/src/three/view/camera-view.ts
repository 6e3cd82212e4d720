// What a camera may see, and how large.

import {
  Box3,
  type Camera,
  Frustum,
  type InstancedMesh,
  Matrix4,
  type Mesh,
  type Object3D,
  Sphere,
  Vector3,
} from "three";

import { BOX, SCALE, SPHERE, WorldBounds } from "./world-bounds.js";

/** From inside a mesh's bounds the surface is taken to be this share of its radius away. */
export const NEAREST_SHARE = 0.02;

const matrix = /* @__PURE__ */ new Matrix4();
const box = /* @__PURE__ */ new Box3();
const sphere = /* @__PURE__ */ new Sphere();
const scratchBounds = /* @__PURE__ */ new WorldBounds();

/** Knows what walls hide from the camera. */
export interface Occluder {
  /** Called once an update, before any test. Returns whether its answers may have changed. */
  look(view: CameraView): boolean;
  /** Whether nothing inside a box, in world space, can be seen. */
  hides(box: Box3): boolean;
}

/** The camera of the present update. */
export class CameraView {
  camera!: Camera & { near?: number };
  readonly frustum = new Frustum();
  readonly eye = new Vector3();
  /** Pixels per world unit at a distance of 1, or at any distance if the camera is orthographic. */
  focalPx = 0;
  isOrthographic = false;
  /** The mask of the camera's layers. */
  layers = 0;
  /** False if every test would answer as it did in the last update. */
  hasChanged = true;
  /** Counts the updates in which `hasChanged` was true. */
  version = 0;
  occluder: Occluder | undefined;
  readonly #toClip = new Matrix4();
  /** The frustum's planes, four numbers each. */
  readonly #planes = new Float64Array(24);
  readonly #updatedRoots = new Set<Object3D>();
  #lastRoot: Object3D | undefined;
  #lastOccluder: Occluder | undefined;
  #near = 0;

  look(camera: Camera, heightPx: number): void {
    this.camera = camera;
    camera.updateWorldMatrix(true, false);
    matrix.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    const focalPx = (Math.abs(camera.projectionMatrix.elements[5]) * heightPx) / 2;
    this.hasChanged =
      !matrix.equals(this.#toClip) ||
      focalPx !== this.focalPx ||
      camera.layers.mask !== this.layers ||
      this.occluder !== this.#lastOccluder;
    this.#toClip.copy(matrix);
    this.layers = camera.layers.mask;
    this.#lastOccluder = this.occluder;
    this.#near = this.camera.near ?? 0;
    this.focalPx = focalPx;
    this.isOrthographic = camera.projectionMatrix.elements[11] === 0;
    this.frustum.setFromProjectionMatrix(matrix, camera.coordinateSystem, camera.reversedDepth);
    this.frustum.planes.forEach(({ normal, constant }, side) => {
      normal.toArray(this.#planes, 4 * side);
      this.#planes[4 * side + 3] = constant;
    });
    this.eye.setFromMatrixPosition(camera.matrixWorld);
    this.#updatedRoots.clear();
    this.#lastRoot = undefined;
    if (this.occluder?.look(this)) this.hasChanged = true;
    if (this.hasChanged) this.version++;
  }

  /** Brings world matrices up to date as the renderer is about to, and on the same condition. */
  prepare(root: Object3D): void {
    if (root === this.#lastRoot) return;
    this.#lastRoot = root;
    if (this.#updatedRoots.has(root)) return;
    this.#updatedRoots.add(root);
    if (root.matrixWorldAutoUpdate) root.updateMatrixWorld();
  }

  /** Whether anything inside a box or sphere, in world space, may show. */
  mayShow(bounds: Box3 | Sphere): boolean {
    const { frustum, occluder } = this;
    if ("min" in bounds) return frustum.intersectsBox(bounds) && !occluder?.hides(bounds);
    return frustum.intersectsSphere(bounds) && !occluder?.hides(bounds.getBoundingBox(box));
  }

  /** As `mayShow`. The frustum tests the sphere, as the renderer does, and walls test the box. */
  mayShowBounds({ numbers }: WorldBounds): boolean {
    const planes = this.#planes;
    for (let at = 0; at < 24; at += 4) {
      const inside =
        planes[at] * numbers[SPHERE] +
        planes[at + 1] * numbers[SPHERE + 1] +
        planes[at + 2] * numbers[SPHERE + 2] +
        planes[at + 3];
      if (inside < -numbers[SPHERE + 3]) return false;
    }
    if (!this.occluder) return true;
    box.min.fromArray(numbers, BOX);
    box.max.copy(box.min);
    return !this.occluder.hides(box.expandByVector(sphere.center.fromArray(numbers, BOX + 3)));
  }

  /** Whether the renderer would draw the object, by its own test of layers and frustum. */
  contains(object: Mesh): boolean {
    if (!object.layers.test(this.camera.layers)) return false;
    if (!object.frustumCulled) return true;
    const holder = "boundingSphere" in object ? (object as InstancedMesh) : object.geometry;
    if (!holder.boundingSphere) holder.computeBoundingSphere();
    return this.mayShow(sphere.copy(holder.boundingSphere!).applyMatrix4(object.matrixWorld));
  }

  /** Pixels for one of the geometry's units, at the nearest point of its box. */
  pixelsPerUnit({ geometry }: Mesh, toWorld: Matrix4): number {
    if (!geometry.boundingBox) geometry.computeBoundingBox();
    return this.pixelsWithin(scratchBounds.setBox(geometry.boundingBox!, toWorld));
  }

  /** As `pixelsPerUnit`, for bounds that are in world space already. */
  pixelsWithin({ numbers }: WorldBounds): number {
    let pixels = this.focalPx * numbers[SCALE];
    if (!this.isOrthographic) {
      const { eye } = this;
      const halfX = numbers[BOX + 3];
      const halfY = numbers[BOX + 4];
      const halfZ = numbers[BOX + 5];
      // Twice the gap is `gap + |gap|` outside the box, and that is 0 inside, with no branch.
      const x = Math.abs(eye.x - numbers[BOX]) - halfX;
      const y = Math.abs(eye.y - numbers[BOX + 1]) - halfY;
      const z = Math.abs(eye.z - numbers[BOX + 2]) - halfZ;
      const squared =
        ((x + Math.abs(x)) ** 2 + (y + Math.abs(y)) ** 2 + (z + Math.abs(z)) ** 2) / 4;
      const nearest = (halfX ** 2 + halfY ** 2 + halfZ ** 2) * NEAREST_SHARE ** 2;
      pixels /= Math.sqrt(Math.max(squared, nearest, this.#near ** 2));
    }
    // A matrix with a NaN draws nothing, and must not spoil the budget of the rest.
    return pixels < 1e30 ? pixels : 0;
  }
}
