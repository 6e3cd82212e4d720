// Takes the baked triangles out of a model, and packs what is left as a GLB.

import type { Binding } from "../../assets/container/format.js";
import { boundsOf } from "../../frames/mesh/places.js";
import { type Surface, morphSemantic } from "./surfaces.js";
import {
  UNUSED_ACCESSOR,
  accessorsOf,
  addView,
  bytesOf,
  describeValues,
  readAccessor,
  viewsOf,
} from "./gltf/accessors.js";
import { joinGlb } from "./gltf/glb.js";
import { instanceAttributes } from "./gltf/instances.js";
import type { Attributes, Gltf, Model, Primitive, AccessorData } from "./gltf/types.js";

/** Ten to this power is still exact. */
const MAX_DECIMALS = 22;

export function keyframeAccessors({ animations = [] }: Gltf): number[] {
  return animations.flatMap(({ samplers = [] }) =>
    samplers.flatMap(({ input, output }) => [input, output]),
  );
}

/** The accessors that only baked primitives use, or that nothing uses any more. */
function spentAccessors({ json }: Model, baked: Set<Primitive>, dropped: number[]): Set<number> {
  const spent = new Set([...baked].flatMap(accessorsOf).concat(dropped));
  const primitives = (json.meshes ?? []).flatMap((mesh) => mesh.primitives);
  const needed = [
    primitives.filter((each) => !baked.has(each)).flatMap(accessorsOf),
    (json.skins ?? []).flatMap((skin) => skin.inverseBindMatrices ?? []),
    (json.nodes ?? []).flatMap((node) => Object.values(instanceAttributes(node))),
    keyframeAccessors(json),
  ];
  for (const index of needed.flat()) spent.delete(index);
  return spent;
}

/**
 * Empties the views that held spent data, and fills them again with the images and with any other
 * accessor that shared one. Every other view keeps its index, which an extension may name.
 */
function repackViews(model: Model, spent: Set<number>, images: Uint8Array[]): void {
  const { json, views } = model;
  const { accessors = [], bufferViews = [] } = json;
  const emptied = new Set([...spent].flatMap((index) => viewsOf(accessors[index])));
  for (const { bufferView } of json.images ?? []) emptied.add(bufferView!);
  const moved = [...accessors.keys()]
    .filter((index) => !spent.has(index) && viewsOf(accessors[index]).some((at) => emptied.has(at)))
    .map((index) => ({ index, bytes: bytesOf(readAccessor(model, index).array) }));

  const freeSlots = [...views.keys()].filter((at) => emptied.has(at) || views[at].length === 0);
  for (const slot of freeSlots) {
    [bufferViews[slot], views[slot]] = [{ buffer: 0, byteLength: 0 }, new Uint8Array(0)];
  }
  freeSlots.reverse();
  const store = (bytes: Uint8Array): number => {
    const slot = freeSlots.pop() ?? addView(model, bytes);
    views[slot] = bytes;
    return slot;
  };
  for (const { index, bytes } of moved) {
    const place = { bufferView: store(bytes), byteOffset: undefined, sparse: undefined };
    accessors[index] = { ...accessors[index], ...place };
  }
  const imageViews = new Map([...new Set(images)].map((bytes) => [bytes, store(bytes)]));
  json.images?.forEach((image, index) => (image.bufferView = imageViews.get(images[index])));
  json.bufferViews = withoutTail(json.bufferViews ?? [], freeSlots);
}

/** Cuts the free slots off the end of a list. glTF forbids an empty list. */
function withoutTail<T>(list: T[], freeSlots: number[]): T[] | undefined {
  const free = new Set(freeSlots);
  const length = list.findLastIndex((_, index) => !free.has(index)) + 1;
  return length > 0 ? list.slice(0, length) : undefined;
}

/** The points' bounds in few digits, rounded outward by at most 1/10,000 of the longest side. */
function shortBounds(points: Float32Array): { min: number[]; max: number[] } {
  const { min, max } = boundsOf(points);
  const longest = Math.max(...max.map((high, axis) => high - min[axis]));
  const decimals = Math.max(0, Math.ceil(4 - Math.log10(longest)));
  if (!(decimals <= MAX_DECIMALS)) return { min, max };
  const shorten = (value: number, outward: (value: number) => number): number => {
    const nearest = Number(value.toFixed(decimals));
    return Math.fround(nearest) === value
      ? nearest
      : outward(value * 10 ** decimals) / 10 ** decimals;
  };
  return {
    min: min.map((value) => shorten(value, Math.floor)),
    max: max.map((value) => shorten(value, Math.ceil)),
  };
}

/**
 * Each baked primitive becomes one triangle of zeros with the real attributes and bounds, from
 * which a loader picks the right kind of object and material. `dropped` lists accessors that have
 * lost a user. Changes `model`.
 */
export function strippedGlb(
  model: Model,
  bindings: Map<Surface, Binding>,
  images: Uint8Array[],
  dropped: number[],
): Uint8Array {
  const baked = [...bindings.keys()].flatMap(({ uses }) => uses.map((use) => use.primitive));
  const spent = spentAccessors(model, new Set(baked), dropped);
  repackViews(model, spent, images);

  const accessors = model.json.accessors ?? [];
  for (const index of spent) accessors[index] = UNUSED_ACCESSOR;
  const freeSlots = [...spent].sort((a, b) => b - a);
  const placed = new Map<string, number>();
  const placeholder = (values: AccessorData, isPosition: boolean, extras?: object): number => {
    const bounds = isPosition && shortBounds(values.array as Float32Array);
    const accessor = { ...describeValues(values), count: 3, ...bounds, extras };
    const key = JSON.stringify(accessor);
    if (!placed.has(key)) placed.set(key, freeSlots.pop() ?? accessors.length);
    accessors[placed.get(key)!] = accessor;
    return placed.get(key)!;
  };
  for (const [surface, hexnap] of bindings) {
    const attributes: Attributes = {};
    const targets = surface.uses[0].primitive.targets?.map((): Attributes => ({}));
    for (const [key, values] of surface.columns) {
      const [semantic, target] = morphSemantic(key);
      const owner = target === undefined ? attributes : targets![target];
      const extras = key === "POSITION" ? { hexnap } : undefined;
      owner[semantic] = placeholder(values, semantic === "POSITION", extras);
    }
    for (const { primitive } of surface.uses) {
      Object.assign(primitive, { attributes, targets, indices: undefined, mode: undefined });
    }
  }
  model.json.accessors = withoutTail(accessors, freeSlots);
  return joinGlb(model.json, model.views);
}
