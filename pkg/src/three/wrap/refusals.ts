// Decides whether an object can be given levels of detail, and says why not.

import {
  InstancedMesh,
  type Material,
  Mesh,
  type Object3D,
  SkinnedMesh,
  StaticDrawUsage,
} from "three";

import { bufferOf, buffersOf, drawnBy, MIN_TRIANGLES } from "../geometry/read.js";
import type { SkippedObject } from "../lod/types.js";
import { hasFlag, materialsOf } from "../objects.js";

export type Refusal = Omit<SkippedObject, "object">;

/** How many of an object's classes define a member. */
function definitionsOf(object: object, name: string): number {
  const parent = Object.getPrototypeOf(object) as object | null;
  return parent ? Number(Object.hasOwn(parent, name)) + definitionsOf(parent, name) : 0;
}

/** Whether its matrix, bones and instance matrices may not be all that places the mesh. */
function drawsItself(mesh: Mesh): boolean {
  const isBatched = hasFlag(mesh, "isBatchedMesh");
  if (definitionsOf(mesh, "onBeforeRender") > (isBatched ? 2 : 1)) return true;
  if (definitionsOf(mesh, "geometry") > 0) return true;
  if (isBatched) return false;
  // Games hang hooks on plain meshes, for uniforms and the like. A subclass has one to draw by.
  const isKnown = [Mesh, SkinnedMesh, InstancedMesh].some((kind) => kind === mesh.constructor);
  if (mesh instanceof Mesh && !isKnown && Object.hasOwn(mesh, "onBeforeRender")) return true;
  if (hasFlag(mesh, "isInstancedMesh")) return !(mesh as InstancedMesh).instanceMatrix?.array;
  return mesh.count > 1;
}

/** Why an object is left alone even if its geometry has levels, if it is. */
export function refusalOfKind(object: Object3D): Refusal | undefined {
  let message = "points, lines and sprites have no surface to simplify";
  if (hasFlag(object, "isMesh")) {
    if (!drawsItself(object as Mesh)) return undefined;
    message = `it draws in its own way (${object.type}), so its size on screen is unknown`;
  }
  return { reason: "unsupported", message };
}

function whyUnsupported(object: Object3D): string | undefined {
  if (hasFlag(object, "isBatchedMesh") && !("_geometryInfo" in object)) {
    return "a BatchedMesh needs three r170 or later";
  }
  const { geometry } = object as Mesh;
  if (hasFlag(geometry, "isInstancedBufferGeometry")) {
    return "only its shader knows where an InstancedBufferGeometry is drawn; use an InstancedMesh";
  }
  // A batch has no attributes until its first geometry is added.
  if (hasFlag(object, "isBatchedMesh") && !geometry.hasAttribute("position")) return undefined;
  if (!geometry.hasAttribute("position") || geometry.attributes.position.itemSize !== 3) {
    return "it has no position attribute of three numbers";
  }
  if (buffersOf(geometry).some(({ array }) => !array)) return "its data is only on the GPU";
  const isDisplaced = (each: Material & { displacementMap?: unknown }): unknown =>
    each.displacementMap;
  if (materialsOf(object as Mesh).some(isDisplaced)) return "a displacement map needs every vertex";
  if (drawnBy(object as Mesh).kind === "overlapping") return "its material groups overlap";
  return undefined;
}

/** Why an object with a geometry is better left alone, if it is. */
export function refusalOf(object: Object3D): Refusal | undefined {
  const message = refusalOfKind(object)?.message ?? whyUnsupported(object);
  if (message) return { reason: "unsupported", message };
  if (hasFlag(object, "isBatchedMesh")) return undefined;
  const mesh = object as Mesh;
  if (buffersOf(mesh.geometry).some((attribute) => bufferOf(attribute).usage !== StaticDrawUsage)) {
    return { reason: "dynamic", message: "its buffers' usage says that they will be rewritten" };
  }
  const triangles = drawnBy(mesh).runs.reduce((sum, { count }) => sum + count, 0) / 3;
  if (triangles >= MIN_TRIANGLES) return undefined;
  return {
    reason: "too-small",
    message: `it draws ${triangles} triangles, fewer than ${MIN_TRIANGLES}`,
  };
}
