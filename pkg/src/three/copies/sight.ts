// What one pass of the renderer can see, as plain numbers for a loop over many spheres.

import { type ArrayCamera, type Camera, Frustum, Matrix4, type PerspectiveCamera } from "three";

import { hasFlag } from "../objects.js";
import type { CameraView } from "../view/camera-view.js";
import type { Purpose } from "./rungs.js";

const PLANE_NUMBERS = 24;

const matrix = /* @__PURE__ */ new Matrix4();
const frustum = /* @__PURE__ */ new Frustum();

function frustumPlanes(camera: Camera): number[] {
  matrix.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
  frustum.setFromProjectionMatrix(matrix, camera.coordinateSystem, camera.reversedDepth);
  const planes: number[] = [];
  for (const { normal, constant } of frustum.planes) {
    // The far plane of an endless projection is NaN.
    if (Number.isNaN(constant + normal.x)) planes.push(0, 0, 0, Infinity);
    else planes.push(normal.x, normal.y, normal.z, constant);
  }
  return planes;
}

/** One camera draws a point light's six faces from one upload, so it gets the cube they fill. */
function cubePlanes({ matrixWorld, far }: PerspectiveCamera): number[] {
  const [x, y, z] = matrixWorld.elements.slice(12);
  return [1, -1].flatMap((way) =>
    [
      [way, 0, 0, far - way * x],
      [0, way, 0, far - way * y],
      [0, 0, way, far - way * z],
    ].flat(),
  );
}

function planesOf(camera: Camera, purpose: Purpose): number[] {
  const lens = camera as PerspectiveCamera;
  if (purpose === "shadow" && lens.fov === 90 && lens.aspect === 1) return cubePlanes(lens);
  const eyes = hasFlag(camera, "isArrayCamera") ? (camera as ArrayCamera).cameras : [];
  return eyes.length > 0 ? eyes.flatMap(frustumPlanes) : frustumPlanes(camera);
}

export class Sight {
  /** Six planes for each frustum. With none, nothing is culled. */
  readonly planes: Float64Array;
  readonly x: number;
  readonly y: number;
  readonly z: number;
  /** As in `CameraView`. */
  readonly focalPx: number;
  readonly isOrthographic: boolean;
  readonly near: number;

  /** A shadow needs the detail that the eye which sees it calls for, wherever the light is. */
  constructor(camera: Camera, purpose: Purpose, view: CameraView, isCulled: boolean) {
    const eye: CameraView["camera"] = purpose === "shadow" ? view.camera : camera;
    const lens = eye.projectionMatrix.elements;
    this.planes = new Float64Array(isCulled ? planesOf(camera, purpose) : []);
    [this.x, this.y, this.z] = eye.matrixWorld.elements.slice(12);
    this.focalPx = view.focalPx * Math.abs(lens[5] / view.camera.projectionMatrix.elements[5]);
    this.isOrthographic = lens[11] === 0;
    this.near = eye.near ?? 0;
  }

  equals(other: Sight | undefined): boolean {
    return (
      other?.x === this.x &&
      other.y === this.y &&
      other.z === this.z &&
      other.focalPx === this.focalPx &&
      other.planes.length === this.planes.length &&
      other.planes.every((value, at) => value === this.planes[at])
    );
  }

  /** How far inside a point is. A sphere is out of sight if this is under minus its radius. */
  depthOf(x: number, y: number, z: number): number {
    const { planes } = this;
    let deepest = planes.length === 0 ? Infinity : -Infinity;
    for (let first = 0; first < planes.length; first += PLANE_NUMBERS) {
      let depth = Infinity;
      for (let at = first; at < first + PLANE_NUMBERS; at += 4) {
        const distance = planes[at] * x + planes[at + 1] * y + planes[at + 2] * z + planes[at + 3];
        if (distance < depth) depth = distance;
      }
      if (depth > deepest) deepest = depth;
    }
    return deepest;
  }
}
