// A box round a skinned mesh in its present pose. three's own bounds stay in the first pose.
//
// `Pose` has boxes too, but they only judge size on screen, and count a vertex under one joint.
// These must hold every vertex, or a wall would hide a limb that shows.

import { Box3, type BufferGeometry, type SkinnedMesh, Vector3 } from "three";

import { throughBone } from "./pose.js";

/** A mesh is measured again when it has this many times the triangles that it had. */
const REMEASURE = 1.25;
/** Other levels of a mesh reach a little past the one that was measured: this share of its size. */
const MARGIN = 0.05;

const measured = /* @__PURE__ */ new WeakMap<
  BufferGeometry,
  { corners: number; boxes: Map<number, Box3> }
>();
const moved = /* @__PURE__ */ new Box3();

/** For each joint, the box round the vertices that it moves. */
function boxesOf(geometry: BufferGeometry): Map<number, Box3> {
  const { position, skinIndex, skinWeight } = geometry.attributes;
  const boxes = new Map<number, Box3>();
  const [point, offset] = [new Vector3(), new Vector3()];
  for (let vertex = 0; vertex < position.count; vertex++) {
    point.fromBufferAttribute(position, vertex);
    let reach = 0;
    for (const target of geometry.morphAttributes.position ?? []) {
      offset.fromBufferAttribute(target, vertex);
      reach += geometry.morphTargetsRelative ? offset.length() : offset.distanceTo(point);
    }
    moved.set(point, point).expandByScalar(reach);
    for (let slot = 0; slot < 4; slot++) {
      if (skinWeight.getComponent(vertex, slot) === 0) continue;
      const joint = skinIndex.getComponent(vertex, slot);
      boxes.set(joint, (boxes.get(joint) ?? new Box3()).union(moved));
    }
  }
  return boxes;
}

/**
 * A vertex is a blend of the places that its joints take it to, so it stays among their boxes. A
 * mesh with a broken skin gets no box.
 */
export function posedBox(mesh: SkinnedMesh, box: Box3): Box3 | undefined {
  const { geometry, skeleton, bindMatrixInverse } = mesh;
  if (!skeleton || !geometry.attributes.skinIndex || !geometry.attributes.skinWeight) {
    return undefined;
  }
  const corners = geometry.drawRange.count;
  if (corners > REMEASURE * (measured.get(geometry)?.corners ?? -1)) {
    measured.set(geometry, { corners, boxes: boxesOf(geometry) });
  }
  box.makeEmpty();
  for (const [joint, atRest] of measured.get(geometry)!.boxes) {
    if (!skeleton.bones[joint]) return undefined;
    const matrix = throughBone(mesh, joint).premultiply(bindMatrixInverse);
    box.union(moved.copy(atRest).applyMatrix4(matrix));
  }
  return box.expandByScalar(MARGIN * box.min.distanceTo(box.max));
}
