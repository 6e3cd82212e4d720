// Finds where open borders meet: within a mesh, between meshes, and between copies of one. Those
// vertices are locked, so that nothing cracks, and every other border is free to simplify.

import {
  Box3,
  type BufferGeometry,
  type InstancedMesh,
  Matrix4,
  type Mesh,
  type Object3D,
  type SkinnedMesh,
  Vector3,
} from "three";

import { type OpenEdges, openEdgesOf } from "../frames/mesh/seams/open-edges.js";
import { copiesSearched, findOverlaps, gapOf } from "../frames/mesh/seams/overlaps.js";
import { type Drawn, drawnBy, editCount, readCorners, readFloats } from "./geometry/read.js";
import { ownObjects } from "./lod/driver.js";
import { modelsByGeometry } from "./lod/registry.js";
import { hasFlag, rootOf } from "./objects.js";

interface Outline extends OpenEdges {
  /** The box around the open edges. */
  box: Box3;
  geometry: BufferGeometry;
  /** Says when the geometry, or the part of it that is drawn, is no longer the same. */
  version: string;
  locks: Set<number>;
  /** Whether it has been searched for parts of its own that meet. */
  isSearched: boolean;
  /** Whether a build has taken its locks. */
  isBuilt: boolean;
}

/** The copies of each outline, as transforms to the world. */
type Copies = Map<Outline, Matrix4[]>;

const point = /* @__PURE__ */ new Vector3();
const box = /* @__PURE__ */ new Box3();

function transformsOf(mesh: Mesh): Matrix4[] {
  if (hasFlag(mesh, "isInstancedMesh")) {
    const { count, instanceMatrix } = mesh as InstancedMesh;
    return Array.from({ length: count }, (_, copy) =>
      new Matrix4().fromArray(instanceMatrix.array, 16 * copy).premultiply(mesh.matrixWorld),
    );
  }
  // Parts on one skeleton meet in the bind pose, wherever their own nodes are.
  const { skeleton, bindMatrix } = mesh as SkinnedMesh;
  const bone = skeleton?.bones[0];
  if (!bone) return [mesh.matrixWorld];
  return [bone.matrixWorld.clone().multiply(skeleton.boneInverses[0]).multiply(bindMatrix)];
}

/** The geometry at full detail, if the object is a mesh whose triangles can be read. */
function surfaceOf(object: Object3D): BufferGeometry | undefined {
  if (!hasFlag(object, "isMesh") || hasFlag(object, "isBatchedMesh") || ownObjects.has(object)) {
    return undefined;
  }
  const own = (object as Mesh).geometry;
  const geometry = modelsByGeometry.get(own)?.original ?? own;
  const { position } = geometry.attributes;
  const isReadable = position?.array && position.itemSize === 3 && (geometry.index?.array ?? true);
  return isReadable ? geometry : undefined;
}

/** Drops the copies past the limit, farthest from a place first, and those that lie exactly on another. */
function thin(copies: Copies, centre: Vector3): void {
  for (const [outline, transforms] of copies) {
    const most = copiesSearched(outline);
    const nearest = transforms
      .map((it) => ({ it, distance: point.setFromMatrixPosition(it).distanceToSquared(centre) }))
      .sort((a, b) => a.distance - b.distance);
    const distinct = new Map<string, Matrix4>();
    for (const { it } of nearest) if (distinct.size < most) distinct.set(it.elements.join(), it);
    copies.set(outline, [...distinct.values()]);
  }
}

function gapAt(bounds: Box3, toWorld: Matrix4): number {
  return gapOf(bounds.min.distanceTo(bounds.max) * toWorld.getMaxScaleOnAxis());
}

/** A box in the world, with room for a gap, in a shared scratch box. */
function reachOf(bounds: Box3, toWorld: Matrix4): Box3 {
  return box.copy(bounds).applyMatrix4(toWorld).expandByScalar(gapAt(bounds, toWorld));
}

/** Locks the edges within `region` that meet, and returns the outlines that gained a lock. */
function lockSeams(copies: Copies, region?: Box3): Set<Outline> {
  const positions: number[] = [];
  const gaps: number[] = [];
  const owners: [Outline, number][] = [];
  const other = new Vector3();
  for (const [outline, transforms] of copies) {
    for (const toWorld of transforms) {
      const gap = gapAt(outline.box, toWorld);
      for (let end = 0; end < outline.vertices.length; end += 2) {
        point.fromArray(outline.positions, 3 * end).applyMatrix4(toWorld);
        other.fromArray(outline.positions, 3 * end + 3).applyMatrix4(toWorld);
        box.set(point, point).expandByPoint(other).expandByScalar(gap);
        if (region && !region.intersectsBox(box)) continue;
        positions.push(point.x, point.y, point.z, other.x, other.y, other.z);
        gaps.push(gap);
        owners.push([outline, end]);
      }
    }
  }
  const isMet = findOverlaps({
    positions: new Float64Array(positions),
    gaps: new Float64Array(gaps),
  });
  const grown = new Set<Outline>();
  for (const [outline, end] of owners.filter((_, edge) => isMet[edge])) {
    const { locks, vertices } = outline;
    const before = locks.size;
    if (locks.add(vertices[end]).add(vertices[end + 1]).size > before) grown.add(outline);
  }
  return grown;
}

export class Seams {
  readonly #outlines = new WeakMap<BufferGeometry, Outline>();

  /**
   * Finds what new objects meet, in their scene as it is laid out now. Returns the geometries that
   * were built with a free border which they now need.
   */
  add(objects: Object3D[]): BufferGeometry[] {
    const roots = new Set(objects.map(rootOf));
    for (const root of roots) root.updateMatrixWorld();
    const copies: Copies = new Map();
    const region = new Box3();
    for (const object of objects) this.#collect(object, copies);
    for (const [outline, transforms] of copies) {
      for (const toWorld of transforms) {
        const reach = reachOf(outline.box, toWorld);
        if (Number.isFinite(reach.min.distanceTo(reach.max))) region.union(reach);
      }
    }
    if (region.isEmpty()) return [];
    const added = new Set(objects);
    for (const root of roots) {
      root.traverse((object) => added.has(object) || this.#collect(object, copies, region));
    }
    const [[first]] = copies.values();
    thin(copies, new Vector3().setFromMatrixPosition(first));
    const stale = [...lockSeams(copies, region)].filter(({ isBuilt }) => isBuilt);
    for (const outline of stale) outline.isBuilt = false;
    for (const [outline, transforms] of copies) {
      outline.isSearched ||= transforms.some((it) => region.containsBox(reachOf(outline.box, it)));
    }
    return stale.map(({ geometry }) => geometry);
  }

  /** The vertices that a build must keep in place. */
  locksOf(geometry: BufferGeometry, drawn: Drawn): Uint32Array {
    const outline = this.#outlineOf(geometry, drawn);
    if (!outline.isSearched) lockSeams(new Map([[outline, [new Matrix4()]]]));
    outline.isSearched = outline.isBuilt = true;
    const { count } = geometry.attributes.position;
    return Uint32Array.from(outline.locks).filter((vertex) => vertex < count);
  }

  /** Lists an object's copies, or those that reach into a region, if it has a border. */
  #collect(object: Object3D, copies: Copies, region?: Box3): void {
    const geometry = surfaceOf(object);
    if (!geometry) return;
    const mesh = object as Mesh;
    let transforms: Matrix4[] | undefined;
    if (region) {
      if (!geometry.boundingBox) geometry.computeBoundingBox();
      const isNear = (it: Matrix4): boolean =>
        region.intersectsBox(reachOf(geometry.boundingBox!, it));
      transforms = transformsOf(mesh).filter(isNear);
      if (transforms.length === 0) return;
    }
    const outline = this.#outlineOf(geometry, drawnBy({ geometry, material: mesh.material }));
    if (outline.vertices.length === 0) return;
    for (const toWorld of transforms ?? transformsOf(mesh)) {
      if (!copies.get(outline)?.push(toWorld)) copies.set(outline, [toWorld]);
    }
  }

  #outlineOf(geometry: BufferGeometry, drawn: Drawn): Outline {
    const version = JSON.stringify([editCount(geometry), drawn.runs]);
    let outline = this.#outlines.get(geometry);
    if (outline?.version !== version) {
      // A lock that is no longer needed costs only triangles, so old ones are kept.
      const locks = outline?.locks ?? new Set<number>();
      const state = { locks, isSearched: false, isBuilt: outline?.isBuilt ?? false };
      const { position } = geometry.attributes;
      const edges = openEdgesOf(readFloats(position, position.count), readCorners(geometry, drawn));
      const bounds = new Box3().setFromArray(edges.positions);
      outline = { ...edges, box: bounds, geometry, version, ...state };
      this.#outlines.set(geometry, outline);
    }
    return outline;
  }
}
