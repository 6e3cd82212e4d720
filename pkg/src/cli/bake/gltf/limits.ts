// A small glTF file can claim any size, or name the same bytes again and again. So what it would
// unpack to is added up from its JSON, before any of it is unpacked.

import { HexnapError } from "../../../runtime/errors.js";
import { sum } from "../../../runtime/sum.js";
import { ITEM_SIZES } from "./accessors.js";
import { meshoptOf } from "./codecs.js";
import { instanceAttributes } from "./instances.js";
import type { Accessor, BufferView, Gltf, Primitive } from "./types.js";

const MAX_VIEW_BYTES = 2 ** 31;
const MAX_NUMBERS = 2 ** 29;
/** An accessor with no data of its own is all zeros, and costs its file nothing. */
const MAX_DATALESS_NUMBERS = 2 ** 24;
const MAX_INSTANCES = 1_000_000;
/**
 * Each array counts as this many numbers more, for the memory that it takes however short it is.
 */
const NUMBERS_PER_ARRAY = 256;
const MAX_JSON_DEPTH = 256;
const MAX_JSON_CONTAINERS = 2 ** 22;
const MAX_JSON_VALUES = 2 ** 25;

export function checkLimit(what: string, count: number, most: number): void {
  if (count <= most) return;
  throw new HexnapError("limit-exceeded", `a model may have at most ${most} ${what}; split it`);
}

/**
 * Refuses JSON that is too large or deep, since parsed JSON takes many times the memory of its text
 * and is walked by recursion.
 */
export function checkJsonSize(text: string): void {
  let [depth, deepest, containers, values] = [0, 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
    } else if (mark === "{" || mark === "[") {
      deepest = Math.max(deepest, ++depth);
      containers++;
    } else if (mark === "}" || mark === "]") depth--;
    else if (mark === ",") values++;
  }
  checkLimit("levels of nesting in its JSON", deepest, MAX_JSON_DEPTH);
  checkLimit("JSON objects and lists", containers, MAX_JSON_CONTAINERS);
  checkLimit("JSON values", values, MAX_JSON_VALUES);
}

/**
 * A claimed size as a number. An invalid size counts as 0 here, and is refused where it is used.
 */
function sizeOf(claimed: number | undefined): number {
  return Math.max(0, Number(claimed)) || 0;
}

function itemSizeOf(accessor: Accessor | undefined): number {
  return ITEM_SIZES.get(accessor?.type ?? "") ?? 0;
}

function numbersIn(accessor: Accessor): number {
  return sizeOf(accessor.count) * itemSizeOf(accessor);
}

function unpackedBytes(view: BufferView): number {
  const packed = meshoptOf(view);
  return packed ? sizeOf(packed.count) * sizeOf(packed.byteStride) : sizeOf(view.byteLength);
}

/** Each primitive gets its own copy of the vertices that it uses, and its morph targets' too. */
function numbersCopied({ attributes, targets = [], indices }: Primitive, all: Accessor[]): number {
  const vertices = sizeOf(all[attributes.POSITION]?.count);
  const corners = indices === undefined ? vertices : sizeOf(all[indices]?.count);
  const column = (accessor: number): number =>
    Math.min(vertices, corners) * itemSizeOf(all[accessor]) + NUMBERS_PER_ARRAY;
  const displacements = new Map<string, number>();
  for (const [semantic, accessor] of targets.flatMap((target) => Object.entries(target))) {
    displacements.set(semantic, Math.max(displacements.get(semantic) ?? 0, column(accessor)));
  }
  const targetNumbers = sum([...displacements.values()], (numbers) => numbers);
  return corners + sum(Object.values(attributes), column) + targets.length * targetNumbers;
}

export function checkUnpackedSize({ accessors = [], bufferViews, meshes, nodes }: Gltf): void {
  checkLimit("bytes in its buffer views", sum(bufferViews, unpackedBytes), MAX_VIEW_BYTES);
  checkLimit("numbers in its accessors", sum(accessors, numbersIn), MAX_NUMBERS);
  const primitives = meshes?.flatMap((mesh) => mesh.primitives);
  const copied = sum(primitives, (primitive) => numbersCopied(primitive, accessors));
  checkLimit("numbers in its primitives", copied, MAX_NUMBERS);
  const instances = sum(nodes, (node) =>
    Object.values(instanceAttributes(node)).reduce(
      (most, accessor) => Math.max(most, sizeOf(accessors[accessor]?.count)),
      0,
    ),
  );
  checkLimit("GPU instances", instances, MAX_INSTANCES);
}

/** Limits the accessors that have no data. Call it once Draco has filled in its accessors. */
export function checkDatalessSize({ accessors = [] }: Gltf): void {
  for (const accessor of accessors.filter(({ bufferView }) => bufferView === undefined)) {
    checkLimit("numbers in an accessor with no data", numbersIn(accessor), MAX_DATALESS_NUMBERS);
  }
}
