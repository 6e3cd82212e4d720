// One mesh that walls may hide, whole or in parts.

import {
  Box3,
  type BufferGeometry,
  type Camera,
  type Material,
  Matrix4,
  type Mesh,
  type SkinnedMesh,
} from "three";

import { bufferOf } from "../geometry/read.js";
import { modelsByGeometry } from "../lod/registry.js";
import { hasFlag, isVisible } from "../objects.js";
import { posedBox } from "../view/posed-box.js";
import type { DepthMap } from "./depth-map.js";
import { type Draw, DrawHook } from "./draw-hook.js";
import { showsThroughWalls } from "./materials.js";
import { Parts, type Range } from "./parts.js";

const box = /* @__PURE__ */ new Box3();
const toView = /* @__PURE__ */ new Matrix4();

/** Whether the renderer comes to the mesh when it draws for a camera. */
export function isReached(mesh: Mesh, camera: Camera): boolean {
  return isVisible(mesh) && mesh.layers.test(camera.layers);
}

/** The draws of a `BundleGroup` are recorded once, and then repeated for every view. */
function isBundled(mesh: Mesh): boolean {
  for (let node = mesh.parent; node; node = node.parent) {
    if (hasFlag(node, "isBundleGroup")) return true;
  }
  return false;
}

/** A clone changes its geometry with its level of detail. */
function isSameShape(a: BufferGeometry, b: BufferGeometry): boolean {
  return (modelsByGeometry.get(a) ?? a) === (modelsByGeometry.get(b) ?? b);
}

export class CulledMesh {
  readonly mesh: Mesh;
  /** Whether it should be cut into parts. */
  isLevel = false;
  /** The triangles that it draws for the camera, if it is a level. */
  triangles = 0;
  readonly #map: DepthMap;
  #geometry: BufferGeometry;
  readonly #matrix = new Matrix4();
  #hook: DrawHook | undefined;
  #parts: Parts | undefined;
  #edits: number;
  #isTested = false;
  #isHidden = false;
  #revision = -1;

  constructor(mesh: Mesh, map: DepthMap) {
    this.mesh = mesh;
    this.#map = map;
    this.#geometry = mesh.geometry;
    this.#edits = this.#countEdits();
  }

  get needsCutting(): boolean {
    return this.isLevel && this.#isTested && !this.#parts;
  }

  cut(): void {
    this.#parts = new Parts(this.mesh);
    this.#revision = -1;
    this.#test();
  }

  /** Works out what may show. */
  update(camera: Camera): void {
    const { mesh } = this;
    if (this.#hook && !this.#hook.isSound) this.free();
    // A game may give a mesh an empty geometry, and fill it later.
    this.#isTested = false;
    if (!mesh.geometry.attributes.position?.array) return;
    if (mesh.geometry !== this.#geometry) {
      this.#geometry = mesh.geometry;
      this.#edits = this.#countEdits();
      this.#forget();
    }
    const isShown = isReached(mesh, camera);
    this.triangles = isShown ? this.wholeTriangles : 0;
    this.#isTested = isShown && mesh.frustumCulled && !isBundled(mesh) && this.#checkEdits();
    if (this.#parts && !this.isLevel) this.#forget();
    if (this.#isTested) this.#test();
  }

  get wholeTriangles(): number {
    const { index, attributes, drawRange } = this.mesh.geometry;
    return Math.floor(Math.min((index ?? attributes.position).count, drawRange.count) / 3);
  }

  free(): void {
    this.#hook?.remove();
    this.#hook = undefined;
  }

  #forget(): void {
    this.#parts = undefined;
    this.#revision = -1;
  }

  #countEdits(): number {
    const { index, attributes, drawRange } = this.#geometry;
    const { version } = bufferOf(attributes.position);
    return version + (index?.version ?? 0) + drawRange.start + this.wholeTriangles;
  }

  /** Returns false in an update that follows an edit, so that a mesh is not cut in every frame. */
  #checkEdits(): boolean {
    const edits = this.#countEdits();
    if (edits === this.#edits) return true;
    this.#edits = edits;
    this.#forget();
    // A model keeps its own bounds round each level.
    if (modelsByGeometry.has(this.#geometry)) return !this.isLevel;
    this.#geometry.boundingBox = null;
    return false;
  }

  #test(): void {
    const { mesh } = this;
    const [map, parts] = [this.#map, this.#parts];
    const isSkinned = hasFlag(mesh, "isSkinnedMesh");
    if (isSkinned || this.#revision !== map.revision || !mesh.matrixWorld.equals(this.#matrix)) {
      this.#revision = map.revision;
      toView.multiplyMatrices(map.toView, this.#matrix.copy(mesh.matrixWorld));
      if (!mesh.geometry.boundingBox) mesh.geometry.computeBoundingBox();
      parts?.cull(map, toView);
      const bounds = isSkinned ? posedBox(mesh as SkinnedMesh, box) : mesh.geometry.boundingBox;
      this.#isHidden = parts ? parts.triangles === 0 : !!bounds && map.hides(bounds, toView);
    }
    if (this.#isHidden || parts) {
      this.triangles = parts?.triangles ?? 0;
      this.#hook ??= new DrawHook(mesh, (...args) => this.#narrow(...args));
    }
  }

  #narrow(camera: Camera, material: Material, group: Range | null): Draw | undefined {
    if (!this.#isTested || !this.#map.holdsFor(camera) || showsThroughWalls(material)) {
      return undefined;
    }
    // The game may have changed the mesh since the update.
    if (
      !isSameShape(this.mesh.geometry, this.#geometry) ||
      !this.mesh.matrixWorld.equals(this.#matrix)
    ) {
      return undefined;
    }
    // three makes no draw call for a count below 0.
    const nothing = { index: this.mesh.geometry.index, start: 0, count: -1 };
    if (this.#isHidden) return nothing;
    const parts = this.#parts;
    // three keeps the lines of a wireframe in an index of their own.
    if (!parts || ("wireframe" in material && material.wireframe)) return undefined;
    const isCurrent = this.mesh.geometry === this.#geometry && this.#countEdits() === this.#edits;
    const range = isCurrent ? parts.rangeFor(group) : undefined;
    return range && (range.count > 0 ? { index: parts.index, ...range } : nothing);
  }
}
