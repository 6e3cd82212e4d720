// The three.js attributes that hold a progressive mesh's level. They have room for full detail.

import { BufferAttribute, type BufferGeometry, type TypedArray } from "three";

import type { MeshChanges, MeshTarget, ProgressiveMesh } from "../../frames/mesh/index.js";
import { isPerInstance, MORPH_KINDS } from "./read.js";
import { markForUpload } from "./uploads.js";

/** The most vertices that one step of padding writes. */
const PAD_VERTICES = 2 ** 14;

export class LiveBuffers {
  readonly index: BufferAttribute;
  /** Positions, and every other attribute except morph targets. */
  readonly attributes: Record<string, BufferAttribute>;
  readonly #morphs: Partial<Record<(typeof MORPH_KINDS)[number][0], BufferAttribute[]>> = {};
  readonly #mesh: ProgressiveMesh;
  readonly #target: MeshTarget;
  /** How often vertices were marked for upload here. */
  #uploads = 0;

  /** `original` lends what the mesh does not hold. */
  constructor(mesh: ProgressiveMesh, original?: BufferGeometry) {
    this.#mesh = mesh;
    const { positions, indices, attributes = {} } = mesh.createTarget();
    const buffers = new Map<string, BufferAttribute>();
    for (const [name, { array, itemSize, normalized }] of Object.entries(attributes)) {
      const buffer = new BufferAttribute(array as TypedArray, itemSize, normalized);
      const source = original?.attributes[name];
      if (source && "gpuType" in source) buffer.gpuType = source.gpuType;
      buffers.set(name, buffer);
    }
    // The attributes themselves are the target, because WebGPURenderer swaps some of their arrays.
    this.#target = { positions, indices, attributes: Object.fromEntries(buffers) };
    for (const [kind, stem] of MORPH_KINDS) {
      for (let place = 0; buffers.has(stem + place); place++) {
        const target = buffers.get(stem + place)!;
        target.name = original?.morphAttributes[kind]?.[place].name ?? "";
        (this.#morphs[kind] ??= []).push(target);
        buffers.delete(stem + place);
      }
    }
    this.index = new BufferAttribute(indices, 1);
    this.attributes = {
      position: new BufferAttribute(positions, 3),
      ...Object.fromEntries(buffers),
    };
  }

  /** Whether the game has written to the vertices. */
  get isEdited(): boolean {
    return Object.values(this.attributes).some(({ version }) => version > this.#uploads);
  }

  /** The morph targets, of every kind. */
  get morphs(): BufferAttribute[] {
    return Object.values(this.#morphs).flat();
  }

  /** Makes these the geometry's buffers. It keeps only its per-instance attributes. */
  giveTo(geometry: BufferGeometry): void {
    for (const [name, attribute] of Object.entries(geometry.attributes)) {
      if (!isPerInstance(attribute)) geometry.deleteAttribute(name);
    }
    geometry.attributes = { ...this.attributes, ...geometry.attributes };
    geometry.setIndex(this.index);
    geometry.morphAttributes = { ...this.#morphs };
    geometry.morphTargetsRelative = true;
  }

  /** Gives the morph targets new identities, by which WebGPURenderer knows that they changed. */
  renewMorphs(): void {
    for (const targets of Object.values(this.#morphs)) {
      targets.forEach(({ array, itemSize, normalized, name }, place) => {
        targets[place] = Object.assign(new BufferAttribute(array, itemSize, normalized), { name });
      });
    }
  }

  /** Brings the buffers up to the mesh's level. */
  write(): MeshChanges {
    const changes = this.#mesh.writeChanges(this.#target);
    markForUpload(this.index, changes.indexRanges);
    for (const each of Object.values(this.attributes)) markForUpload(each, changes.vertexRanges);
    if (changes.vertexRanges.length > 0) this.#uploads++;
    return changes;
  }

  /**
   * three measures bounds over whole buffers, so vertices yet to arrive stand on the first. This
   * yields before each short step, and the level must not change until it ends.
   */
  *pad(): Generator<void, void> {
    for (const { array, itemSize } of [...Object.values(this.attributes), ...this.morphs]) {
      const start = this.#mesh.vertices * itemSize;
      array.copyWithin(start, 0, itemSize);
      for (let at = start + itemSize; at < array.length;) {
        const count = Math.min(at - start, PAD_VERTICES * itemSize);
        yield;
        array.copyWithin(at, start, start + count);
        at += count;
      }
    }
  }
}
