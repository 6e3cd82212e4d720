// The geometries of a model's rungs. Each is cut from its progressive mesh when first wanted.

import { BufferAttribute, BufferGeometry, type TypedArray } from "three";

import type { MeshLevel, ProgressiveMesh } from "../../frames/mesh/index.js";
import { growBounds } from "../geometry/bounds.js";
import { MORPH_KINDS, vertexAttributes } from "../geometry/read.js";
import type { Model } from "../lod/model.js";
import { modelsByGeometry, originals } from "../lod/registry.js";

/** WebGPU keeps the last 16-bit index for restarting a strip. */
const MOST_SHORT_INDICES = 0xffff;

/** A copy of one level. The mesh is left at its finest. */
export function cut(mesh: ProgressiveMesh, triangles: number): MeshLevel {
  mesh.setTriangles(triangles);
  const level = mesh.toMesh();
  mesh.setTriangles(Infinity);
  return level;
}

/** A geometry that holds `level` in buffers like those of `model`. */
export function geometryOf(level: MeshLevel, model: BufferGeometry): BufferGeometry {
  const { positions, indices, attributes = {} } = level;
  const bufferOf = (name: string, like: object): BufferAttribute => {
    const { array, itemSize, normalized } = attributes[name] ?? { array: positions, itemSize: 3 };
    const buffer = new BufferAttribute(array as TypedArray, itemSize, normalized);
    const { gpuType, name: label } = like as BufferAttribute;
    return Object.assign(buffer, { gpuType, name: label });
  };
  const geometry = new BufferGeometry();
  for (const [name, like] of vertexAttributes(model)) {
    if (name === "position" || name in attributes) {
      geometry.setAttribute(name, bufferOf(name, like));
    }
  }
  for (const [kind, stem] of MORPH_KINDS) {
    const targets = model.morphAttributes[kind]?.map((like, at) => bufferOf(stem + at, like));
    if (targets) geometry.morphAttributes[kind] = targets;
  }
  geometry.morphTargetsRelative = true;
  const isShort = positions.length / 3 < MOST_SHORT_INDICES;
  return geometry.setIndex(new BufferAttribute(isShort ? new Uint16Array(indices) : indices, 1));
}

function shareBuffers(geometry: BufferGeometry, source: BufferGeometry): void {
  geometry.index = source.index;
  geometry.attributes = { ...source.attributes };
  geometry.morphAttributes = { ...source.morphAttributes };
  geometry.morphTargetsRelative = true;
}

export class Ladder {
  readonly #model: Model;
  /** By triangles, and then by the live geometry that each stands in for. */
  readonly #rungs = new Map<number, Map<BufferGeometry, BufferGeometry>>();
  readonly #bases = new Map<BufferGeometry, BufferGeometry>();

  constructor(model: Model) {
    this.#model = model;
  }

  /** The live geometry that a rung's geometry stands in for. */
  baseOf(geometry: BufferGeometry): BufferGeometry | undefined {
    return this.#bases.get(geometry);
  }

  /** The top rung is the live geometry itself, which rests at its finest. */
  geometryAt(triangles: number, base: BufferGeometry): BufferGeometry {
    if (triangles >= this.#model.live.triangles) return base;
    return (this.#rungs.get(triangles) ?? this.#cut(triangles)).get(base)!;
  }

  /** Frees the GPU's copies. */
  dispose(): void {
    for (const geometry of this.#bases.keys()) geometry.dispose();
  }

  /** A clone that was never added may still draw a rung, so each becomes the live level. */
  free(): void {
    this.dispose();
    for (const [geometry, base] of this.#bases) {
      modelsByGeometry.delete(geometry);
      if (this.#model.original) originals.set(geometry, this.#model.original);
      shareBuffers(geometry, base);
      geometry.groups = base.groups;
      geometry.drawRange = base.drawRange;
    }
  }

  #cut(triangles: number): Map<BufferGeometry, BufferGeometry> {
    const { mesh, geometries } = this.#model.live;
    const level = cut(mesh, triangles);
    const { groups = [], indices, positions } = level;
    const rung = new Map<BufferGeometry, BufferGeometry>();
    let buffers: BufferGeometry | undefined;
    for (const [base, selection] of geometries) {
      const geometry = new BufferGeometry();
      shareBuffers(geometry, (buffers ??= geometryOf(level, base)));
      geometry.name = base.name;
      geometry.userData = base.userData;
      geometry.boundingBox = base.boundingBox?.clone() ?? null;
      geometry.boundingSphere = base.boundingSphere?.clone() ?? null;
      const isWhole = selection === undefined || groups.length <= 1;
      const group = groups.find(({ materialIndex }) => materialIndex === selection);
      const { start = 0, count = 0 } = isWhole ? { count: indices.length } : { ...group };
      geometry.setDrawRange(start, count);
      if (selection === undefined) geometry.groups = groups;
      const vertices = isWhole ? [] : new Set(indices.subarray(start, start + count));
      const ranges = [...vertices].flatMap((vertex) => [vertex, 1]);
      growBounds(geometry, isWhole ? [0, positions.length / 3] : ranges);
      rung.set(base, geometry);
      this.#bases.set(geometry, base);
      modelsByGeometry.set(geometry, this.#model);
    }
    this.#rungs.set(triangles, rung);
    return rung;
  }
}
