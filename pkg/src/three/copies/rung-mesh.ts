// An `InstancedMesh` that draws those of the game's instances that stand on one rung.

import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  FloatType,
  InstancedBufferAttribute,
  InstancedMesh,
  type InterleavedBufferAttribute,
  RedFormat,
  type TypedArray,
} from "three";

import { type Attribute, isPerInstance, vertexAttributes } from "../geometry/read.js";
import { readCompiled } from "./materials.js";

/** The attributes of the object's geometry that have a value for each instance. */
export function instanceAttributes({ geometry }: InstancedMesh): [string, Attribute][] {
  return Object.entries(geometry.attributes).filter(([, attribute]) => isPerInstance(attribute));
}

function emptyLike(source: Attribute, capacity: number): InstancedBufferAttribute {
  const { array, itemSize, normalized } = source;
  const empty = new (array.constructor as new (length: number) => TypedArray)(capacity * itemSize);
  const attribute = new InstancedBufferAttribute(empty, itemSize, normalized);
  if ("gpuType" in source) attribute.gpuType = source.gpuType;
  return attribute;
}

/** Disposing of a geometry frees its buffers, so one that is to go by itself needs its own. */
function withOwnBuffers(rung: BufferGeometry): BufferGeometry {
  const copyOf = ({ array, itemSize, normalized, gpuType }: BufferAttribute): BufferAttribute =>
    Object.assign(new BufferAttribute(array, itemSize, normalized), { gpuType });
  const geometry = new BufferGeometry().setIndex(copyOf(rung.index!));
  for (const [name, attribute] of vertexAttributes(rung)) {
    geometry.setAttribute(name, copyOf(attribute as BufferAttribute));
  }
  const { morphAttributes, morphTargetsRelative, groups, drawRange, boundingSphere } = rung;
  const shared = { morphAttributes, morphTargetsRelative, groups, drawRange, boundingSphere };
  return Object.assign(geometry, shared);
}

/** Copies the values of the instances in `slots`, and has three send the slots in use. */
function gather(source: Attribute, target: BufferAttribute, ids: number[], slots: number[]): void {
  const { data, offset = 0 } = source as Partial<InterleavedBufferAttribute>;
  const { meshPerAttribute = 1 } = (data ?? source) as Partial<InstancedBufferAttribute>;
  const { array: from, itemSize } = source;
  const stride = data?.stride ?? itemSize;
  const { array: to, itemSize: toStride } = target;
  for (const slot of slots) {
    if (slot >= ids.length) continue;
    const start = ((ids[slot] / meshPerAttribute) | 0) * stride + offset;
    const at = slot * toStride;
    for (let part = 0; part < itemSize; part++) to[at + part] = from[start + part];
  }
  target.clearUpdateRanges();
  target.addUpdateRange(0, ids.length * toStride);
  target.needsUpdate = true;
}

export class RungMesh extends InstancedMesh {
  readonly #source: InstancedMesh;
  readonly #hasOwnGeometry: boolean;

  constructor(source: InstancedMesh, rung: BufferGeometry, capacity: number) {
    const attributes = instanceAttributes(source);
    super(attributes.length > 0 ? withOwnBuffers(rung) : rung, source.material, capacity);
    this.#source = source;
    this.#hasOwnGeometry = attributes.length > 0;
    this.count = 0;
    for (const [name, attribute] of attributes) {
      this.geometry.setAttribute(name, emptyLike(attribute, capacity));
    }
    if (source.instanceColor) this.instanceColor = emptyLike(source.instanceColor, capacity);
    if (source.morphTexture) {
      const { width } = source.morphTexture.image;
      const weights = new Float32Array(width * capacity);
      this.morphTexture = new DataTexture(weights, width, capacity, RedFormat, FloatType);
    }
  }

  /** Draws the instances `ids`, of which only those in `slots` are new. */
  show(ids: number[], slots: number[]): void {
    this.count = ids.length;
    if (ids.length === 0 || slots.length === 0) return;
    const source = this.#source;
    gather(source.instanceMatrix, this.instanceMatrix, ids, slots);
    if (this.instanceColor) gather(source.instanceColor!, this.instanceColor, ids, slots);
    for (const [name, attribute] of instanceAttributes(source)) {
      gather(attribute, this.geometry.attributes[name] as BufferAttribute, ids, slots);
    }
    if (this.morphTexture) {
      const { data, width } = source.morphTexture!.image;
      const weights = new BufferAttribute(this.morphTexture.image.data as Float32Array, width);
      gather(new BufferAttribute(data as Float32Array, width), weights, ids, slots);
      this.morphTexture.needsUpdate = true;
    }
  }

  override onBeforeRender(...args: Parameters<InstancedMesh["onBeforeRender"]>): void {
    this.#source.onBeforeRender(...args);
  }

  override onAfterRender(...args: Parameters<InstancedMesh["onAfterRender"]>): void {
    this.#source.onAfterRender(...args);
    readCompiled(args[0], args[4]);
  }

  free(): void {
    this.removeFromParent();
    this.dispose();
    if (this.#hasOwnGeometry) this.geometry.dispose();
  }
}
