// Finds the points that each node carries: its mesh's vertices, and those of the skins that it is
// a joint of.

import { sum } from "../../../runtime/sum.js";
import { lookUp, readAccessor, toFloats } from "../gltf/accessors.js";
import { instanceMatrices } from "../gltf/instances.js";
import { compose, type Matrix, multiply, transform } from "../gltf/matrix.js";
import type { Model, Node, Primitive } from "../gltf/types.js";

export class Box {
  readonly min = [Infinity, Infinity, Infinity];
  readonly max = [-Infinity, -Infinity, -Infinity];

  /** An empty box has a diagonal of 0. */
  get diagonal(): number {
    return Math.hypot(...this.max.map((most, axis) => Math.max(0, most - this.min[axis])));
  }

  get corners(): Float32Array {
    return new Float32Array(this.min[0] > this.max[0] ? 0 : 24).map((_, at) =>
      (Math.floor(at / 3) >> (at % 3)) & 1 ? this.max[at % 3] : this.min[at % 3],
    );
  }

  add(points: ArrayLike<number>): this {
    for (let at = 0; at < points.length; at++) {
      if (points[at] < this.min[at % 3]) this.min[at % 3] = points[at];
      if (points[at] > this.max[at % 3]) this.max[at % 3] = points[at];
    }
    return this;
  }
}

export interface Extent {
  /** The distance of the farthest point from the node, in the node's own units. */
  radius: number;
  /** The box around the points at rest, in the world. */
  box: Box;
}

export interface Shape {
  box: Box;
  /** The farthest that a vertex moves if every morph weight changes by 1. */
  morphReach: number;
}

function radiusOf(points: Float32Array): number {
  let most = 0;
  for (let at = 0; at < points.length; at += 3) {
    const squared = points[at] ** 2 + points[at + 1] ** 2 + points[at + 2] ** 2;
    if (squared > most) most = squared;
  }
  return Math.sqrt(most);
}

/** The most that a matrix stretches along one of its axes. */
export function stretchOf(matrix: Matrix): number {
  return Math.max(...[0, 4, 8].map((at) => Math.hypot(matrix[at], matrix[at + 1], matrix[at + 2])));
}

export class Extents {
  readonly #model: Model;
  readonly #world: Matrix[];
  readonly #shapes: Shape[] = [];
  /** Each node's extent. */
  readonly ofNodes: Extent[];

  /** Only the nodes that `isMoved` picks are measured. */
  constructor(model: Model, world: Matrix[], isMoved: (node: number) => boolean) {
    this.#model = model;
    this.#world = world;
    const { nodes = [], skins } = model.json;
    this.ofNodes = nodes.map(() => ({ radius: 0, box: new Box() }));
    nodes.forEach((node, index) => {
      if (node.mesh === undefined) return;
      if (isMoved(index) && node.skin === undefined) this.#addRigid(node, index);
      if (skins?.[node.skin ?? -1]?.joints.some(isMoved)) this.#addSkinned(node);
    });
  }

  shapeOf(mesh: number): Shape {
    if (this.#shapes[mesh]) return this.#shapes[mesh];
    const shape = { box: new Box(), morphReach: 0 };
    for (const { attributes, targets = [] } of this.#primitivesOf(mesh)) {
      shape.box.add(this.#floatsAt(attributes.POSITION));
      const reaches = targets.map(({ POSITION }) => radiusOf(this.#floatsAt(POSITION)));
      shape.morphReach = Math.max(
        shape.morphReach,
        sum(reaches, (reach) => reach),
      );
    }
    return (this.#shapes[mesh] = shape);
  }

  #primitivesOf(mesh: number): Primitive[] {
    return lookUp("mesh", this.#model.json.meshes, mesh).primitives;
  }

  #floatsAt(accessor: number | undefined): Float32Array {
    if (accessor === undefined) return new Float32Array(0);
    return toFloats(readAccessor(this.#model, accessor));
  }

  /** Adds points that `toNode` takes into the node's own space. */
  #add(node: number, points: Float32Array, toNode: Matrix, morphReach: number): void {
    const extent = this.ofNodes[node];
    const radius = radiusOf(transform(points, toNode)) + morphReach * stretchOf(toNode);
    if (radius > extent.radius) extent.radius = radius;
    extent.box.add(transform(points, multiply(this.#world[node], toNode)));
  }

  #addRigid(node: Node, index: number): void {
    const { box, morphReach } = this.shapeOf(node.mesh!);
    const { corners } = box;
    for (const instance of instanceMatrices(this.#model, node)) {
      this.#add(index, corners, instance, morphReach);
    }
  }

  #addSkinned({ mesh, skin }: Node): void {
    const { joints, inverseBindMatrices } = this.#model.json.skins![skin!];
    const toJoints = this.#floatsAt(inverseBindMatrices);
    const carried = joints.map((): number[] => []);
    for (const { attributes } of this.#primitivesOf(mesh!)) {
      const points = this.#floatsAt(attributes.POSITION);
      for (let set = 0; `JOINTS_${set}` in attributes; set++) {
        const weights = this.#floatsAt(attributes[`WEIGHTS_${set}`]);
        this.#floatsAt(attributes[`JOINTS_${set}`]).forEach((joint, at) => {
          const x = 3 * Math.floor(at / 4);
          if (weights[at] > 0) carried[joint]?.push(points[x], points[x + 1], points[x + 2]);
        });
      }
    }
    const { morphReach } = this.shapeOf(mesh!);
    carried.forEach((points, joint) => {
      if (points.length === 0) return;
      const toJoint = toJoints.subarray(16 * joint, 16 * joint + 16);
      const matrix = toJoint.length === 16 ? toJoint : compose();
      this.#add(joints[joint], new Float32Array(points), matrix, morphReach);
    });
  }
}
