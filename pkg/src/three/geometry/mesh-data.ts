// Copies a three.js geometry into plain mesh data, for the builder.

import type { BufferGeometry } from "three";

import type { MeshAttribute, MeshData } from "../../frames/mesh/index.js";
import { hasFlag } from "../objects.js";
import {
  type Attribute,
  type Drawn,
  MORPH_KINDS,
  readCorners,
  readFloats,
  readStored,
  vertexAttributes,
} from "./read.js";

function readAttribute(attribute: Attribute, vertices: number): MeshAttribute {
  const { itemSize, normalized } = attribute;
  const isHalf =
    hasFlag(attribute, "isFloat16BufferAttribute") ||
    attribute.array.constructor.name === "Float16Array";
  if (isHalf) return { array: readFloats(attribute, vertices), itemSize };
  return { array: readStored(attribute, vertices), itemSize, normalized };
}

function readMorphs(geometry: BufferGeometry, vertices: number): [string, MeshAttribute][] {
  return MORPH_KINDS.flatMap(([kind, stem]) => {
    const targets = geometry.morphAttributes[kind] ?? [];
    const base = geometry.attributes[kind];
    const isAbsolute = targets.length > 0 && base && !geometry.morphTargetsRelative;
    const origin = isAbsolute ? readFloats(base, vertices) : undefined;
    return targets.map((target, place): [string, MeshAttribute] => {
      const { itemSize } = target;
      const array = readFloats(target, vertices);
      for (let at = 0; origin && at < array.length; at++) {
        const part = at % itemSize;
        array[at] -=
          part < base.itemSize ? origin[((at - part) / itemSize) * base.itemSize + part] : 1;
      }
      return [stem + place, { array, itemSize }];
    });
  });
}

export type IndexedMeshData = MeshData & { indices: Uint32Array };

/** A copy of what is drawn. No two of its arrays share a buffer, so all can be transferred. */
export function readGeometry(geometry: BufferGeometry, drawn: Drawn): IndexedMeshData {
  const { position } = geometry.attributes;
  let end = 0;
  const groups = drawn.runs.map(({ count, materialIndex = 0 }) => {
    end += count;
    return { start: end - count, count, materialIndex };
  });
  const attributes = vertexAttributes(geometry)
    .filter(([name]) => name !== "position")
    .map(([name, attribute]) => [name, readAttribute(attribute, position.count)] as const);
  return {
    positions: readFloats(position, position.count),
    indices: readCorners(geometry, drawn),
    attributes: Object.fromEntries([...attributes, ...readMorphs(geometry, position.count)]),
    groups: drawn.kind === "whole" ? undefined : groups,
  };
}
