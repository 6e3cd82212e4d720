// A large mesh in parts, with an index of those that may show.

import { BufferAttribute, type Matrix4, type Mesh } from "three";

import { drawnBy, readCorners, readFloats } from "../geometry/read.js";
import { markForUpload } from "../geometry/uploads.js";
import type { DepthMap } from "./depth-map.js";
import { PartTree } from "./part-tree.js";

/** Hidden parts stay in the index until it is this many times too long, which saves uploads. */
const SLACK = 1.25;

/** A run of corners in an index. */
export interface Range {
  start: number;
  count: number;
}

export class Parts {
  /** The triangles that may show. They keep their order, on which blending and ties in depth rest. */
  readonly index: BufferAttribute;
  /** How many triangles `index` has. */
  triangles = 0;
  /** What the mesh draws of its own index, and the range of `index` that stands for each run. */
  readonly #runs: { whole: Range; shown: Range }[];
  readonly #corners: Uint32Array;
  readonly #tree: PartTree;
  readonly #isInIndex: Uint8Array;
  readonly #found: number[] = [];

  constructor(mesh: Mesh) {
    const { geometry } = mesh;
    const { position } = geometry.attributes;
    const drawn = drawnBy(mesh);
    const runs = drawn.runs.toSorted((a, b) => a.start - b.start);
    this.#runs = runs.map((whole) => ({ whole, shown: { start: 0, count: 0 } }));
    this.#corners = readCorners(geometry, { ...drawn, runs });
    this.#tree = new PartTree(boundsOf(this.#corners, readFloats(position, position.count)));
    this.#isInIndex = new Uint8Array(this.#tree.sizes.length);
    // WebGPURenderer would swap an array of 16 bits for a wider one.
    this.index = new BufferAttribute(new Uint32Array(this.#corners.length), 1);
  }

  /** The range of `index` to draw for one of the mesh's groups, or for all of it. */
  rangeFor(group: Range | null): Range | undefined {
    if (!group) return { start: 0, count: 3 * this.triangles };
    const isSame = ({ start, count }: Range): boolean =>
      start === group.start && count === group.count;
    return this.#runs.find(({ whole }) => isSame(whole))?.shown;
  }

  cull(map: DepthMap, toView: Matrix4): void {
    const [found, isInIndex] = [this.#found, this.#isInIndex];
    this.#tree.find(map, toView, found);
    const needed = found.reduce((sum, part) => sum + this.#tree.sizes[part], 0);
    const isTight = this.triangles <= SLACK * needed;
    if (isTight && found.every((part) => isInIndex[part])) return;
    if (!isTight) isInIndex.fill(0);
    for (const part of found) isInIndex[part] = 1;
    this.#write();
  }

  #write(): void {
    const [corners, { array }, { partOf }] = [this.#corners, this.index, this.#tree];
    let [from, to, firstChange, lastChange] = [0, 0, Infinity, -1];
    for (const { whole, shown } of this.#runs) {
      shown.start = to;
      for (const end = from + whole.count; from < end; from += 3) {
        if (!this.#isInIndex[partOf[from / 3]]) continue;
        for (let corner = from; corner < from + 3; corner++, to++) {
          if (array[to] === corners[corner]) continue;
          array[to] = corners[corner];
          firstChange = Math.min(firstChange, to);
          lastChange = to;
        }
      }
      shown.count = to - shown.start;
    }
    this.triangles = to / 3;
    if (lastChange >= 0) {
      markForUpload(this.index, Uint32Array.of(firstChange, lastChange + 1 - firstChange));
    }
  }
}

/** The least and the greatest corner of each triangle's box. */
function boundsOf(corners: Uint32Array, positions: Float32Array): Float32Array {
  const bounds = new Float32Array(2 * corners.length);
  for (let at = 0; at < corners.length; at += 3) {
    for (let axis = 0; axis < 3; axis++) {
      const a = positions[3 * corners[at] + axis];
      const b = positions[3 * corners[at + 1] + axis];
      const c = positions[3 * corners[at + 2] + axis];
      bounds[2 * at + axis] = Math.min(a, b, c);
      bounds[2 * at + axis + 3] = Math.max(a, b, c);
    }
  }
  return bounds;
}
