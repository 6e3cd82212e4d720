// Measures the faults that an RMS error hides: a floor that has sunk, or a small part that has gone.

import { type MeshLevel, ProgressiveMesh } from "../../../frames/mesh/index.js";
import { sum } from "../../../runtime/sum.js";
import type { BuiltStream } from "../streams.js";
import { type Probe, probesOn } from "./probes.js";
import {
  type Box,
  type Triangle,
  boxAround,
  contains,
  grown,
  overlaps,
  squaredDistance,
  triangleAt,
} from "./triangles.js";

const PROBES_PER_LEAF = 4;

/** Areas in the world that a level draws out of place. */
export interface Misplaced {
  /** The area of floors, walls and ground. */
  structureArea: number;
  /** The area of those, and of any face that is far out for the size of its part. */
  area: number;
}

/** A probe, and the squared distance to the nearest triangle found so far. */
interface Search {
  probe: Probe;
  nearest: number;
}

/** A tree of boxes, each of which holds its probes with their tolerances. */
interface Node extends Box {
  searches: Search[];
  children: Node[];
  /** No probe below this node needs a nearer triangle. */
  isSettled: boolean;
}

const isPlaced = ({ probe, nearest }: Search): boolean =>
  nearest <= (probe.structureTolerance ?? probe.partTolerance) ** 2;

function treeOf(searches: Search[]): Node {
  const box = boxAround(searches.map(({ probe }) => probe.point));
  const margin = searches.reduce(
    (most, { probe }) => Math.max(most, probe.structureTolerance ?? probe.partTolerance),
    0,
  );
  const node = { ...grown(box, margin), searches, children: [], isSettled: false };
  if (searches.length <= PROBES_PER_LEAF) return node;
  const sides = box.max.map((high, axis) => high - box.min[axis]);
  const axis = sides.indexOf(Math.max(...sides));
  searches.sort((a, b) => a.probe.point[axis] - b.probe.point[axis]);
  const half = searches.length >> 1;
  return { ...node, children: [searches.slice(0, half), searches.slice(half)].map(treeOf) };
}

function offer(node: Node, triangle: Triangle, box: Box): void {
  if (node.isSettled || !overlaps(node, box)) return;
  if (node.children.length > 0) {
    for (const child of node.children) offer(child, triangle, box);
    node.isSettled = node.children.every((child) => child.isSettled);
    return;
  }
  for (const search of node.searches) {
    if (isPlaced(search) || !contains(search.probe.partBox, box)) continue;
    search.nearest = Math.min(search.nearest, squaredDistance(search.probe.point, triangle));
  }
  node.isSettled = node.searches.every(isPlaced);
}

function reset(node: Node): void {
  node.isSettled = false;
  if (node.children.length > 0) node.children.forEach(reset);
  else for (const search of node.searches) search.nearest = Infinity;
}

/** The probes that the level passes too far from. There is a tree for each material group. */
function missedBy(level: MeshLevel, trees: (Node | undefined)[]): Probe[] {
  const groups = level.groups ?? [{ start: 0, count: level.indices.length, materialIndex: 0 }];
  for (const tree of trees) if (tree) reset(tree);
  for (const { start, count, materialIndex } of groups) {
    const tree = trees[materialIndex];
    for (let at = start; tree && at < start + count; at += 3) {
      const triangle = triangleAt(level, at);
      offer(tree, triangle, boxAround(triangle));
    }
  }
  const searches = trees.flatMap((tree) => tree?.searches ?? []);
  return searches.filter((search) => !isPlaced(search)).map(({ probe }) => probe);
}

/**
 * What each of a stream's levels misplaces, given the stream's area in the world. The list ends
 * before the first level that misplaces nothing, or else before the last level.
 */
export function misplacedByLevel(
  { surfaces, bytes, table }: BuiltStream,
  baseShare: number,
  worldArea: number,
): Misplaced[] {
  if (table.length === 1 || !(worldArea > 0)) return [];
  const probes = probesOn(surfaces, baseShare);
  const toWorld = worldArea / sum(probes, ({ area }) => area);
  const areaOf = (some: Probe[]): number => toWorld * sum(some, ({ area }) => area);
  const searches = surfaces.map((): Search[] => []);
  for (const probe of probes) searches[probe.group].push({ probe, nearest: Infinity });
  const trees = searches.map((ofGroup) => (ofGroup.length > 0 ? treeOf(ofGroup) : undefined));

  const levels: Misplaced[] = [];
  const mesh = ProgressiveMesh.fromBytes(bytes.subarray(0, table[0].bytes));
  try {
    for (let level = 0; level + 1 < table.length; level++) {
      const missed = missedBy(mesh.toMesh(), trees);
      if (missed.length === 0) break;
      const structure = missed.filter((probe) => probe.structureTolerance !== undefined);
      levels.push({ structureArea: areaOf(structure), area: areaOf(missed) });
      mesh.setTriangles(mesh.append(bytes.subarray(table[level].bytes, table[level + 1].bytes)));
    }
  } finally {
    mesh.free();
  }
  return levels;
}
