// Measures a skinned mesh by the part that each bone carries, so that no one bone decides.

import { Box3, type BufferGeometry, Matrix4, type SkinnedMesh, Vector3 } from "three";

import type { CameraView } from "./camera-view.js";
import { WorldBounds } from "./world-bounds.js";

interface Parts {
  /** The box of the vertices that each joint moves most, in the geometry's space. */
  boxes: Map<number, Box3>;
  /** How many corners were drawn when the boxes were measured. */
  corners: number;
}

const partsByGeometry = /* @__PURE__ */ new WeakMap<BufferGeometry, Parts>();
const matrix = /* @__PURE__ */ new Matrix4();
const fromBones = /* @__PURE__ */ new Matrix4();
const point = /* @__PURE__ */ new Vector3();
const bounds = /* @__PURE__ */ new WorldBounds();

/** A coarse level may lack a small part, so a geometry is measured again each time it doubles. */
function partsOf(geometry: BufferGeometry): Map<number, Box3> {
  const { index, drawRange, attributes } = geometry;
  const { position, skinIndex, skinWeight } = attributes;
  const corners = Math.min(drawRange.count, index!.count - drawRange.start);
  const known = partsByGeometry.get(geometry);
  if (known && corners <= 2 * known.corners) return known.boxes;

  const boxes = new Map<number, Box3>();
  const isSeen = new Uint8Array(position.count);
  for (let corner = 0; skinIndex && skinWeight && corner < corners; corner++) {
    const vertex = index!.array[drawRange.start + corner];
    if (isSeen[vertex]) continue;
    isSeen[vertex] = 1;
    let most = 0;
    for (let slot = 1; slot < skinWeight.itemSize; slot++) {
      if (skinWeight.getComponent(vertex, slot) > skinWeight.getComponent(vertex, most)) {
        most = slot;
      }
    }
    const joint = skinIndex.getComponent(vertex, most);
    if (!boxes.has(joint)) boxes.set(joint, new Box3());
    boxes.get(joint)!.expandByPoint(point.fromBufferAttribute(position, vertex));
  }
  partsByGeometry.set(geometry, { boxes, corners });
  return boxes;
}

/** The transform from the geometry's space to the bones', in a shared scratch matrix. */
export function throughBone({ skeleton, bindMatrix }: SkinnedMesh, joint: number): Matrix4 {
  const bone = skeleton.bones[joint];
  if (!bone) return matrix.copy(bindMatrix);
  return matrix
    .multiplyMatrices(bone.matrixWorld, skeleton.boneInverses[joint])
    .multiply(bindMatrix);
}

export class Pose {
  readonly #mesh: SkinnedMesh;

  constructor(mesh: SkinnedMesh) {
    this.#mesh = mesh;
  }

  /** The scale on screen of the part that shows largest. */
  pixelsPerUnit(view: CameraView): number {
    const mesh = this.#mesh;
    const parts = partsOf(mesh.geometry);
    if (!mesh.skeleton || parts.size === 0) return view.pixelsPerUnit(mesh, mesh.matrixWorld);
    fromBones.multiplyMatrices(mesh.matrixWorld, mesh.bindMatrixInverse);
    let largest = 0;
    for (const [joint, box] of parts) {
      const toWorld = throughBone(mesh, joint).premultiply(fromBones);
      largest = Math.max(largest, view.pixelsWithin(bounds.setBox(box, toWorld)));
    }
    return largest;
  }

  /** The most that any bone scales the geometry, in the object's space. */
  largestScale(): number {
    const { skeleton, bindMatrixInverse } = this.#mesh;
    const scaleOf = (_: unknown, joint: number): number =>
      throughBone(this.#mesh, joint).premultiply(bindMatrixInverse).getMaxScaleOnAxis();
    return skeleton ? Math.max(0, ...skeleton.bones.map(scaleOf)) : 1;
  }
}
