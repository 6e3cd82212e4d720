// Decides which surfaces are simplified as one mesh, and joins them.

import { attributeName } from "../../assets/container/attributes.js";
import type { MeshAttribute, MeshData } from "../../frames/mesh/index.js";
import { sum } from "../../runtime/sum.js";
import { type NumbersType, toFloats } from "./gltf/accessors.js";
import type { MeshInstances } from "./gltf/instances.js";
import type { AccessorData } from "./gltf/types.js";
import { type Surface, morphSemantic } from "./surfaces.js";
import { type Contacts, contactsBetweenNodes, forEachTouch } from "./touching.js";

/**
 * The values for vertices that lack an attribute which the rest of their bundle has. Only a
 * colour's alpha is ever drawn.
 */
const FILLERS = new Map([
  ["NORMAL", [0, 0, 1]],
  ["COLOR_0", [1, 1, 1, 1]],
  ["WEIGHTS_0", [1, 0, 0, 0]],
]);

function groupBy<T, K>(items: T[], keysOf: (item: T) => K[]): T[][] {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (groups.has(key)) groups.get(key)!.push(item);
      else groups.set(key, [item]);
    }
  }
  return [...groups.values()];
}

export interface Bundle {
  surfaces: Surface[];
  /** The bundle meets another, or a copy of itself, along a seam, so its border must stay. */
  hasSeam: boolean;
  /** The vertices of the joined bundle at which it touches something else. */
  lockVertices?: Uint32Array;
}

/**
 * A square tile's side has the square root of its vertices. Far fewer contacts than that are no
 * seam, and locking every border for their sake could keep most of a building from being simplified.
 */
const SEAM_SHARE_OF_SIDE = 0.25;

/**
 * three.js uploads all of a bundle's morph targets again for each of its primitives, at 16 bytes a
 * vertex. A surface with more than this many vertices in its targets is kept apart.
 */
const MAX_BUNDLED_MORPH_VERTICES = 2 ** 14;

function morphVerticesOf({ columns, positions }: Surface): number {
  const targets = [...columns.keys()].filter((key) => morphSemantic(key)[1] !== undefined);
  return (targets.length * positions.length) / 3;
}

function bundleOf(surfaces: Surface[], contacts: Contacts): Bundle {
  const touching: number[] = [];
  const places = new Set<string>();
  let vertices = 0;
  for (const surface of surfaces) {
    for (const vertex of contacts.get(surface) ?? []) {
      touching.push(vertices + vertex);
      places.add(surface.positions.subarray(3 * vertex, 3 * vertex + 3).join());
    }
    vertices += surface.positions.length / 3;
  }
  if (places.size >= SEAM_SHARE_OF_SIDE * Math.sqrt(vertices)) return { surfaces, hasSeam: true };
  return { surfaces, hasSeam: false, lockVertices: Uint32Array.from(touching) };
}

/**
 * Surfaces of one mesh that touch are bundled, so that they cannot crack apart. Each surface is in
 * exactly one bundle, and so is stored once.
 */
export function bundlesOf(surfaces: Surface[], instances: MeshInstances[]): Bundle[] {
  const parents = new Map<Surface, Surface>();
  const rootOf = (surface: Surface): Surface => {
    while (parents.has(surface)) surface = parents.get(surface)!;
    return surface;
  };
  const meshesOf = ({ uses }: Surface): number[] => uses.map(({ mesh }) => mesh);
  // A bundle is drawn whole, so its surfaces must belong to the same meshes. They must also agree
  // on tangents, the one attribute that a material uses whenever it is present.
  const kindOf = (surface: Surface): string | Surface =>
    morphVerticesOf(surface) > MAX_BUNDLED_MORPH_VERTICES
      ? surface
      : `${meshesOf(surface).join()} ${surface.columns.has("TANGENT")}`;
  const kinds = new Map(surfaces.map((each) => [each, kindOf(each)]));
  const contacts = contactsBetweenNodes(surfaces, instances);
  for (const siblings of groupBy(surfaces, (surface) => [...new Set(meshesOf(surface))])) {
    if (siblings.length === 1) continue;
    forEachTouch(siblings, (a, b, vertexOfA, vertexOfB) => {
      if (kinds.get(a) !== kinds.get(b)) {
        contacts.add(a, vertexOfA);
        contacts.add(b, vertexOfB);
      } else if (rootOf(a) !== rootOf(b)) parents.set(rootOf(b), rootOf(a));
    });
  }
  const groups = groupBy(surfaces, (surface) => [rootOf(surface)]);
  return groups.map((members) => bundleOf(members, contacts));
}

function joinColumn(bundle: Surface[], key: string): AccessorData {
  const present = bundle.flatMap(({ columns }) => columns.get(key) ?? []);
  const [{ array: first, normalized }] = present;
  const isUniform = present.every(
    (each) => each.array.constructor === first.constructor && each.normalized === normalized,
  );
  const itemSize = Math.max(...present.map((each) => each.itemSize));
  const isPadded = present.length < bundle.length || present.some((c) => c.itemSize < itemSize);
  const keepsType = isUniform && !(isPadded && normalized);
  const Type = keepsType ? (first.constructor as NumbersType) : Float32Array;
  const vertices = sum(bundle, ({ positions }) => positions.length / 3);
  const array = new Type(vertices * itemSize);
  const filler = FILLERS.get(key) ?? [];

  let to = 0;
  for (const { columns, positions } of bundle) {
    const column = columns.get(key);
    const source = column && (keepsType ? column.array : toFloats(column));
    const size = column?.itemSize ?? 0;
    for (let vertex = 0; vertex < positions.length / 3; vertex++) {
      for (let item = 0; item < itemSize; item++) {
        array[to++] = item < size ? source![vertex * size + item] : (filler[item] ?? 0);
      }
    }
  }
  return { array, itemSize, normalized: keepsType && normalized };
}

/** Joins surfaces into one mesh, with a group for each and every attribute that any of them has. */
export function joinBundle(bundle: Surface[]): MeshData & { indices: Uint32Array } {
  const attributes: Record<string, MeshAttribute> = {};
  for (const key of new Set(bundle.flatMap(({ columns }) => [...columns.keys()]))) {
    if (key !== "POSITION") {
      attributes[attributeName(...morphSemantic(key))] = joinColumn(bundle, key);
    }
  }
  const indices = new Uint32Array(sum(bundle, (each) => each.indices.length));
  let [start, firstVertex] = [0, 0];
  const groups = bundle.map((surface) => {
    const group = { start, count: surface.indices.length };
    for (const vertex of surface.indices) indices[start++] = firstVertex + vertex;
    firstVertex += surface.positions.length / 3;
    return group;
  });
  const positions = joinColumn(bundle, "POSITION").array as Float32Array;
  return { positions, indices, attributes, ...(groups.length > 1 && { groups }) };
}
