// Reads a geometry's attributes, and the parts of it that three draws.

import type {
  BufferAttribute,
  BufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  TypedArray,
} from "three";

import type { MeshGroup } from "../../frames/mesh/index.js";

export type Attribute = BufferAttribute | InterleavedBufferAttribute;

/** Below this a mesh costs more to manage than to draw. */
export const MIN_TRIANGLES = 64;

/** The morph targets that three draws, and the stem of their names in a `ProgressiveMesh`. */
export const MORPH_KINDS = [
  ["position", "morphPosition"],
  ["normal", "morphNormal"],
  ["color", "morphColor"],
] as const;

/** What holds an attribute's numbers, which interleaved attributes share. */
export function bufferOf(attribute: Attribute): BufferAttribute | InterleavedBuffer {
  return "data" in attribute ? attribute.data : attribute;
}

export function isPerInstance(attribute: Attribute): boolean {
  return "meshPerAttribute" in bufferOf(attribute);
}

export function vertexAttributes(geometry: BufferGeometry): [string, Attribute][] {
  return Object.entries(geometry.attributes).filter(([, attribute]) => !isPerInstance(attribute));
}

export function buffersOf(geometry: BufferGeometry): Attribute[] {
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

/** The vertex at each corner that is drawn. */
export function readCorners(geometry: BufferGeometry, { runs }: Drawn): Uint32Array {
  const indices = new Uint32Array(runs.reduce((sum, { count }) => sum + count, 0));
  const source = geometry.index?.array;
  let end = 0;
  for (const { start, count } of runs) {
    for (let corner = start; corner < start + count; corner++) {
      indices[end++] = source ? source[corner] : corner;
    }
  }
  return indices;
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
