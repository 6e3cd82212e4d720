// What a world's walls hide from the camera of the present update.

import { type Box3, type Camera, Matrix4, type Mesh, type Object3D, type Vector3 } from "three";

import { doorRevisionOf, wallDepthsOf, type World } from "../../links/world/world.js";
import { unlessFreed } from "../../runtime/owned.js";
import type { CameraView } from "../view/camera-view.js";
import { Footprint, JITTER, SIDE } from "./footprint.js";

/** Decals and rounded vertices lie a little behind their wall: up to this share of `smallestGap`. */
const DEPTH_MARGIN = 0.125;
/** No wall of a world is farther from zero. */
const FARTHEST = 1e12;

const matrix = /* @__PURE__ */ new Matrix4();
const footprint = /* @__PURE__ */ new Footprint();
const corners = /* @__PURE__ */ new Float64Array(6);

export class DepthMap {
  /** From world space to clip space, but with z as the distance past the near plane. */
  readonly toView = new Matrix4();
  /** Rises whenever the answers may have changed. */
  revision = 0;
  /** The world's `smallestGap`, in the scene's units. */
  gap: number;
  readonly #world: World;
  readonly #space: Object3D | undefined;
  readonly #gap: number;
  readonly #wallsToView = new Matrix4();
  readonly #cameraMatrix = new Matrix4();
  readonly #projection = new Matrix4();
  #camera: Camera | undefined;
  #depths: Float32Array = new Float32Array(SIDE * SIDE);
  #openings: Mesh[] = [];
  #worldRevision = -1;
  #isOrthographic = false;

  /** The world must be of triangles. It lies in the coordinates of `space`, or else the scene's. */
  constructor(world: World, smallestGap: number, space: Object3D | undefined) {
    this.#world = world;
    this.#space = space;
    this.#gap = smallestGap;
    this.gap = smallestGap * (space?.matrixWorld.getMaxScaleOnAxis() ?? 1);
  }

  get doorRevision(): number {
    return doorRevisionOf(this.#world);
  }

  /** Whether a wall or a shut door passes through a point, across `normal`. */
  isOnWall(point: Vector3, normal: Vector3): boolean {
    const [from, to] = [-1, 1].map((way) => {
      const end = point.clone().addScaledVector(normal, (way * DEPTH_MARGIN * this.gap) / 2);
      return (this.#space?.worldToLocal(end) ?? end).toArray();
    });
    if (![...from, ...to].every((value) => Math.abs(value) < FARTHEST)) return false;
    let isClear = true;
    unlessFreed(() => (isClear = this.#world.lineIsClear(...from, ...to)));
    return !isClear;
  }

  /** The walls that `openings` draw hide nothing. Returns whether the answers may have changed. */
  look({ camera, frustum, isOrthographic }: CameraView, openings: Mesh[]): boolean {
    this.#camera = camera;
    this.#cameraMatrix.copy(camera.matrixWorld);
    this.#projection.copy(camera.projectionMatrix);
    this.#isOrthographic = isOrthographic;
    const { elements } = this.toView.multiplyMatrices(this.#projection, camera.matrixWorldInverse);
    const { normal, constant } = frustum.planes[5];
    [elements[2], elements[6], elements[10], elements[14]] = [...normal, constant];

    this.#space?.updateWorldMatrix(true, false);
    const placement = this.#space?.matrixWorld ?? matrix.identity();
    const isMirrored = placement.determinant() < 0;
    this.gap = this.#gap * placement.getMaxScaleOnAxis();
    matrix.multiplyMatrices(this.toView, placement);
    const revision = this.doorRevision;
    const isSame =
      matrix.equals(this.#wallsToView) &&
      revision === this.#worldRevision &&
      openings.length === this.#openings.length &&
      openings.every((mesh, at) => mesh === this.#openings[at]);
    if (isSame) return false;
    this.#openings = openings;
    this.#wallsToView.copy(matrix);
    this.#worldRevision = revision;
    // three turns a mirrored mesh's faces round, so the world's fronts would be the wrong ones.
    this.#depths.fill(Infinity);
    const view = Float64Array.from(matrix.elements);
    if (!isMirrored) {
      unlessFreed(() => (this.#depths = wallDepthsOf(this.#world, view) ?? this.#depths));
    }
    for (const mesh of openings) this.#open(mesh);
    this.revision++;
    return true;
  }

  /** Whether the answers hold for a camera that is now drawing. */
  holdsFor(camera: Camera): boolean {
    if (camera !== this.#camera || !camera.matrixWorld.equals(this.#cameraMatrix)) return false;
    const [now, then] = [camera.projectionMatrix.elements, this.#projection.elements];
    return now.every(
      (value, at) => Math.abs(value - then[at]) <= (at === 8 || at === 9 ? JITTER : 0),
    );
  }

  hides(box: Box3, toView = this.toView): boolean {
    return this.hidesAt(cornersOf(box), 0, toView);
  }

  /** The same for a box given as its least and greatest corner, from `boxes[at]` on. */
  hidesAt(boxes: Float64Array, at: number, toView: Matrix4): boolean {
    if (!footprint.set(boxes, at, toView, this.#isOrthographic)) return true;
    const depth = footprint.depth - DEPTH_MARGIN * this.gap;
    const depths = this.#depths;
    const { left, right, bottom, top } = footprint;
    for (let row = bottom; row <= top; row++) {
      for (let column = left; column <= right; column++) {
        if (depths[row * SIDE + column] >= depth) return false;
      }
    }
    return true;
  }

  /** Opens the tiles that a mesh may have helped to cover. */
  #open({ geometry, matrixWorld }: Mesh): void {
    if (!geometry.boundingBox) geometry.computeBoundingBox();
    matrix.multiplyMatrices(this.toView, matrixWorld);
    if (!footprint.set(cornersOf(geometry.boundingBox!), 0, matrix, this.#isOrthographic)) return;
    const depth = footprint.depth - DEPTH_MARGIN * this.gap;
    for (let row = footprint.bottom; row <= footprint.top; row++) {
      for (let tile = row * SIDE + footprint.left; tile <= row * SIDE + footprint.right; tile++) {
        if (this.#depths[tile] >= depth) this.#depths[tile] = Infinity;
      }
    }
  }
}

function cornersOf({ min, max }: Box3): Float64Array {
  min.toArray(corners, 0);
  max.toArray(corners, 3);
  return corners;
}
