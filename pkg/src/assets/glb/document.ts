// The GLB of a scene's base, open for the parts that follow it to be written in.

import { HexnapError } from "../../runtime/errors.js";
import type { ClipOutline, AnimatedGltf, Target } from "../clips/format.js";
import { type Binding, MAX_FILE_BYTES, viewOf } from "../container/format.js";
import { type Buffers, CHUNK_HEADER_BYTES, HEADER_BYTES, writeGlb } from "./write.js";

const COMPONENT_TYPES = { Uint16Array: 5123, Uint32Array: 5125, Float32Array: 5126 };
export const TYPES = ["SCALAR", "VEC2", "VEC3", "VEC4"];
export const [VERTEX_BUFFER, INDEX_BUFFER] = [34962, 34963];

export type Attributes = Record<string, number>;
type Numbers = Uint16Array | Uint32Array | Float32Array;

export interface Primitive {
  attributes: Attributes;
  targets?: Attributes[];
  indices?: number;
}

interface Accessor {
  componentType: number;
  type: string;
  count: number;
  bufferView?: number;
  min?: number[];
  max?: number[];
  extras?: { hexnap?: Binding };
}

/** The parts of glTF that a scene's later parts change. Everything else passes through. */
export interface Gltf extends Buffers, AnimatedGltf {
  accessors?: Accessor[];
  meshes?: { primitives: Primitive[] }[];
  images?: { bufferView: number; mimeType?: string }[];
  animations?: {
    hexnap?: ClipOutline;
    samplers: { input: number; output: number; interpolation: string }[];
    channels: { sampler: number; target: Target }[];
  }[];
}

function boundsOf(values: Numbers, itemSize: number): Pick<Accessor, "min" | "max"> {
  const [min, max] = [[...values.subarray(0, itemSize)], [...values.subarray(0, itemSize)]];
  for (let at = itemSize; at < values.length; at++) {
    min[at % itemSize] = Math.min(min[at % itemSize], values[at]);
    max[at % itemSize] = Math.max(max[at % itemSize], values[at]);
  }
  return { min, max };
}

export class GlbDocument {
  readonly json: Gltf;
  /** The bytes of each buffer view. */
  readonly views: Uint8Array[];

  /** Takes a GLB that `writeGlb` wrote. */
  constructor(glb: Uint8Array) {
    const textStart = HEADER_BYTES + CHUNK_HEADER_BYTES;
    const textEnd = textStart + viewOf(glb).getUint32(HEADER_BYTES, true);
    this.json = JSON.parse(new TextDecoder().decode(glb.subarray(textStart, textEnd))) as Gltf;
    const binary = glb.subarray(textEnd + CHUNK_HEADER_BYTES);
    this.views = (this.json.bufferViews ?? []).map(({ byteOffset = 0, byteLength }) =>
      binary.subarray(byteOffset, byteOffset + byteLength),
    );
    // In version 1, a view that shrank to one byte kept its stride, which glTF forbids.
    for (const view of this.json.bufferViews ?? []) {
      if (view.byteLength === 1) delete view.byteStride;
    }
  }

  /** `target` is the kind of GPU buffer that the bytes are for. */
  addView(bytes: Uint8Array, target?: number): number {
    const view = { buffer: 0, byteLength: bytes.length, target };
    (this.json.bufferViews ??= []).push(view);
    return this.views.push(bytes) - 1;
  }

  addAccessor(
    values: Numbers,
    itemSize: number,
    { target, isBounded }: { target?: number; isBounded?: boolean } = {},
  ): number {
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    const accessor = {
      bufferView: this.addView(bytes, target),
      componentType: COMPONENT_TYPES[values[Symbol.toStringTag]],
      type: TYPES[itemSize - 1],
      count: values.length / itemSize,
      ...(isBounded && boundsOf(values, itemSize)),
    };
    return (this.json.accessors ??= []).push(accessor) - 1;
  }

  toBytes(): Uint8Array<ArrayBuffer> {
    return writeGlb(this.json, this.views, (size) => {
      if (size < MAX_FILE_BYTES) return;
      const message = `a GLB must have under ${MAX_FILE_BYTES} bytes, and this needs ${size}`;
      throw new HexnapError("limit-exceeded", `${message}; pass a shorter prefix`);
    });
  }
}
