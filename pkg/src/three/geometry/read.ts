// Reads what three draws of an object, and decides whether it can be wrapped.

import {
  type BufferAttribute,
  type BufferGeometry,
  InstancedMesh,
  type InterleavedBufferAttribute,
  type Material,
  Mesh,
  type Object3D,
  SkinnedMesh,
  StaticDrawUsage,
  type TypedArray,
} from "three";

import type { MeshGroup } from "../../frames/mesh/index.js";
import type { SkippedObject } from "../lod/types.js";

export type Attribute = BufferAttribute | InterleavedBufferAttribute;
export type Refusal = Omit<SkippedObject, "object">;

/** Below this a mesh costs more to manage than to draw. */
export const MIN_TRIANGLES = 64;

/** The morph targets that three draws, and the stem of their names in a `ProgressiveMesh`. */
export const MORPH_KINDS = [
  ["position", "morphPosition"],
  ["normal", "morphNormal"],
  ["color", "morphColor"],
] as const;

/**
 * three marks its classes with flags, which hold across copies of three as `instanceof` does not.
 */
export function hasFlag(value: object, flag: `is${string}`): boolean {
  return (value as Record<string, unknown>)[flag] === true;
}

export function rootOf(object: Object3D): Object3D {
  return object.parent ? rootOf(object.parent) : object;
}

function bufferOf(attribute: Attribute): { usage: number; version: number } {
  return "data" in attribute ? attribute.data : attribute;
}

export function isPerInstance(attribute: Attribute): boolean {
  return "meshPerAttribute" in bufferOf(attribute);
}

export function vertexAttributes(geometry: BufferGeometry): [string, Attribute][] {
  return Object.entries(geometry.attributes).filter(([, attribute]) => !isPerInstance(attribute));
}

function buffersOf(geometry: BufferGeometry): Attribute[] {
  const attributes = vertexAttributes(geometry).map(([, attribute]) => attribute);
  return geometry.index ? [...attributes, geometry.index] : attributes;
}

/** Rises whenever the geometry's owner edits it. */
export function editCount(geometry: BufferGeometry): number {
  return buffersOf(geometry).reduce((sum, attribute) => sum + bufferOf(attribute).version, 0);
}

/** The runs of corners that three draws of a mesh. */
export interface Drawn {
  runs: MeshGroup[];
  /**
   * `whole` and `grouped` suit any material; `partial` has gaps, which only a list of them skips.
   */
  kind: "whole" | "grouped" | "partial" | "overlapping";
}

export function drawnBy({ geometry, material }: Pick<Mesh, "geometry" | "material">): Drawn {
  const { drawRange } = geometry;
  const corners = (geometry.index ?? geometry.attributes.position).count;
  const clip = ({ start, count, materialIndex }: MeshGroup): MeshGroup => {
    const first = Math.max(start, drawRange.start, 0);
    const end = Math.min(start + count, drawRange.start + drawRange.count, corners);
    return { start: first, count: Math.floor(Math.max(end - first, 0) / 3) * 3, materialIndex };
  };
  const whole = clip({ start: 0, count: Infinity });
  const runs = geometry.groups.map(clip).filter(({ count }) => count > 0);

  let [end, hasGap] = [whole.start, false];
  let overlaps = false;
  for (const { start, count } of runs.toSorted((a, b) => a.start - b.start)) {
    hasGap ||= start > end;
    overlaps ||= start < end;
    end = start + count;
  }
  hasGap ||= end < whole.start + whole.count;
  if (!hasGap && !overlaps) return { runs, kind: "grouped" };
  if (!Array.isArray(material)) return { runs: [whole], kind: "whole" };
  return { runs, kind: overlaps ? "overlapping" : "partial" };
}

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
  const { geometry, material } = object as Mesh;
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
    each?.displacementMap;
  if ([material].flat().some(isDisplaced)) return "a displacement map needs every vertex";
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

/** The numbers as they are stored, without any interleaving. */
export function readStored(attribute: Attribute, vertices: number): TypedArray {
  const { array, itemSize } = attribute;
  if (!("data" in attribute)) return array.slice(0, vertices * itemSize);
  const count = Math.min(vertices, attribute.count);
  const packed = new (array.constructor as new (length: number) => TypedArray)(count * itemSize);
  for (let vertex = 0, to = 0; vertex < count; vertex++) {
    const from = vertex * attribute.data.stride + attribute.offset;
    for (let part = 0; part < itemSize; part++) packed[to++] = array[from + part];
  }
  return packed;
}

const GETTERS = ["getX", "getY", "getZ", "getW"] as const;

/** The numbers as a shader sees them. */
export function readFloats(attribute: Attribute, vertices: number): Float32Array {
  const { itemSize } = attribute;
  if (attribute.array instanceof Float32Array) {
    return readStored(attribute, vertices) as Float32Array;
  }
  const count = Math.min(vertices, attribute.count);
  const floats = new Float32Array(count * itemSize);
  GETTERS.slice(0, itemSize).forEach((getter, part) => {
    for (let vertex = 0; vertex < count; vertex++) {
      floats[vertex * itemSize + part] = attribute[getter](vertex);
    }
  });
  return floats;
}
