// A model's triangle primitives, each distinct one once, with only the vertices that it uses.

import { createHash } from "node:crypto";

import { type NumbersType, bytesOf, readAccessor, toFloats } from "./gltf/accessors.js";
import type { Model, Primitive, AccessorData } from "./gltf/types.js";

const [TRIANGLES, STRIP, FAN] = [4, 5, 6];

export interface Surface {
  /**
   * The attributes by semantic. A morph target's have its number after a colon, as in `NORMAL:2`.
   */
  columns: Map<string, AccessorData>;
  positions: Float32Array;
  indices: Uint32Array;
  uses: { mesh: number; primitive: Primitive }[];
}

/** Splits a key of `Surface.columns`. */
export function morphSemantic(key: string): [semantic: string, target?: number] {
  const match = /^(.*):(\d+)$/.exec(key);
  return match ? [match[1], Number(match[2])] : [key];
}

/** Points and lines have none. */
export function triangleCount(corners: number, mode = TRIANGLES): number {
  if (mode === TRIANGLES) return Math.floor(corners / 3);
  return mode === STRIP || mode === FAN ? Math.max(0, corners - 2) : 0;
}

export function triangleList(corners: ArrayLike<number>, mode = TRIANGLES): Uint32Array {
  const list = new Uint32Array(3 * triangleCount(corners.length, mode));
  for (let at = 0; at < list.length; at++) {
    const face = Math.floor(at / 3);
    const corner = at % 3;
    if (mode === TRIANGLES) list[at] = corners[at];
    else if (mode === FAN) list[at] = corners[corner === 0 ? 0 : face + corner];
    else list[at] = corners[face + (face % 2 === 1 && corner > 0 ? 3 - corner : corner)];
  }
  return list;
}

/**
 * Scratch space for `renumber`, all zeros between calls. It is shared because thousands of
 * primitives may each use a little of one large accessor.
 */
let ranks = new Uint32Array(0);

/** Numbers the vertices in order of use, and returns their old numbers. */
function renumber(indices: Uint32Array, vertexCount: number): Uint32Array {
  if (ranks.length < vertexCount) ranks = new Uint32Array(vertexCount);
  const used = new Uint32Array(Math.min(vertexCount, indices.length));
  let count = 0;
  indices.forEach((vertex, at) => {
    if (ranks[vertex] === 0) {
      used[count] = vertex;
      ranks[vertex] = ++count;
    }
    indices[at] = ranks[vertex] - 1;
  });
  for (const vertex of used) ranks[vertex] = 0;
  return used.subarray(0, count);
}

function gather(values: AccessorData, vertices: Uint32Array): AccessorData {
  const { array: source, itemSize } = values;
  const array = new (source.constructor as NumbersType)(vertices.length * itemSize);
  for (let at = 0, to = 0; at < vertices.length; at++) {
    for (let item = 0; item < itemSize; item++) {
      array[to++] = source[vertices[at] * itemSize + item] ?? 0;
    }
  }
  return { ...values, array };
}

/**
 * Turns displacements, directions and 16-bit fractions into floats, because a stream keeps integers
 * exactly and that costs many bytes.
 */
function streamable(key: string, values: AccessorData): AccessorData {
  const isVector =
    ["POSITION", "NORMAL", "TANGENT"].includes(key) || morphSemantic(key)[1] !== undefined;
  if (!isVector && !(values.normalized && values.array.BYTES_PER_ELEMENT > 1)) return values;
  return { array: toFloats(values), itemSize: values.itemSize, normalized: false };
}

/** three.js wants each kind of displacement in every morph target or in none. */
function completeTargets(columns: Surface["columns"], targets: number): void {
  const completed = new Set<string>();
  for (const [key, values] of columns) {
    const [semantic, target] = morphSemantic(key);
    if (target === undefined || completed.has(semantic)) continue;
    completed.add(semantic);
    for (let other = 0; other < targets; other++) {
      if (columns.has(`${semantic}:${other}`)) continue;
      const array = new Float32Array(values.array.length);
      columns.set(`${semantic}:${other}`, { ...values, array });
    }
  }
}

/** GLTFLoader makes the first four weights sum to 1, but it will see only a placeholder's. */
function normaliseWeights(columns: Surface["columns"]): void {
  const values = columns.get("WEIGHTS_0");
  if (values?.itemSize !== 4) return;
  const array = toFloats(values);
  let isSound = true;
  for (let at = 0; at < array.length; at += 4) {
    const sum = array[at] + array[at + 1] + array[at + 2] + array[at + 3];
    isSound &&= Math.abs(sum - 1) < 1e-4;
    for (let item = 0; item < 4; item++) {
      array[at + item] = sum === 0 ? Number(item === 0) : array[at + item] / sum;
    }
  }
  if (!isSound) columns.set("WEIGHTS_0", { array, itemSize: 4, normalized: false });
}

/** The triangles whose corners are all among the first `count` vertices. */
function withinVertices(indices: Uint32Array, count: number): Uint32Array {
  if (indices.every((vertex) => vertex < count)) return indices;
  const isSound = (start: number): boolean =>
    Math.max(indices[start], indices[start + 1], indices[start + 2]) < count;
  return indices.filter((_, at) => isSound(at - (at % 3)));
}

function readSurface(
  warn: (fault: string) => void,
  primitive: Primitive,
  valuesAt: (accessor: number) => AccessorData,
): Surface | undefined {
  const { attributes, targets = [], mode = TRIANGLES } = primitive;
  if (![TRIANGLES, STRIP, FAN].includes(mode) || attributes.POSITION === undefined) {
    return undefined;
  }
  const { array, itemSize } = valuesAt(attributes.POSITION);
  if (itemSize !== 3) {
    warn(`is kept as it is, with no levels: it has positions of ${itemSize} numbers, not 3`);
    return undefined;
  }
  const count = array.length / 3;
  const corners =
    primitive.indices === undefined
      ? new Uint32Array(count).map((_, at) => at)
      : valuesAt(primitive.indices).array;
  const listed = triangleList(corners, mode);
  const indices = withinVertices(listed, count);
  if (indices.length < listed.length) {
    warn(`has triangles that use more than its ${count} vertices; baked without them`);
  }
  if (indices.length === 0) return undefined;

  const used = renumber(indices, count);
  const columns = new Map<string, AccessorData>();
  [attributes, ...targets].forEach((accessors, place) => {
    for (const semantic of Object.keys(accessors).sort()) {
      const key = place === 0 ? semantic : `${semantic}:${place - 1}`;
      const values = valuesAt(accessors[semantic]);
      if (values.array.length < count * values.itemSize) {
        warn(`has fewer values of ${semantic} than positions; the rest are 0`);
      }
      columns.set(key, streamable(key, gather(values, used)));
    }
  });
  completeTargets(columns, targets.length);
  normaliseWeights(columns);
  return { columns, positions: columns.get("POSITION")!.array as Float32Array, indices, uses: [] };
}

function layoutOf({ columns }: Surface): string {
  const formats = [...columns].map(([key, { array, itemSize, normalized }]) => [
    key,
    array.constructor.name,
    itemSize,
    normalized,
  ]);
  return formats.join();
}

export function surfacesOf(model: Model, warnings: string[]): Surface[] {
  const cache: AccessorData[] = [];
  const valuesAt = (accessor: number): AccessorData =>
    (cache[accessor] ??= readAccessor(model, accessor));
  const byContent = new Map<string, Surface>();
  model.json.meshes?.forEach(({ primitives }, mesh) => {
    for (const primitive of primitives) {
      // Positions with no data are filled in by an extension that only the game's loader knows.
      const position = model.json.accessors?.[primitive.attributes.POSITION];
      if (position && position.bufferView === undefined && !position.sparse) continue;
      const surface = readSurface(
        (fault) => warnings.push(`mesh ${mesh} ${fault}`),
        primitive,
        valuesAt,
      );
      if (!surface) continue;
      const hash = createHash("sha256").update(`${layoutOf(surface)} ${primitive.targets?.length}`);
      for (const { array } of surface.columns.values()) hash.update(bytesOf(array));
      const key = hash.update(surface.indices).digest("hex");
      if (!byContent.has(key)) byContent.set(key, surface);
      byContent.get(key)!.uses.push({ mesh, primitive });
    }
  });
  return [...byContent.values()];
}

export function areaOf({ positions, indices }: Surface): number {
  let sum = 0;
  for (let at = 0; at < indices.length; at += 3) {
    const edge = (corner: number, axis: number): number =>
      positions[3 * indices[at + corner] + axis] - positions[3 * indices[at] + axis];
    const cross = (u: number, v: number): number =>
      edge(1, u) * edge(2, v) - edge(1, v) * edge(2, u);
    sum += Math.sqrt(cross(1, 2) ** 2 + cross(2, 0) ** 2 + cross(0, 1) ** 2);
  }
  return sum / 2;
}
