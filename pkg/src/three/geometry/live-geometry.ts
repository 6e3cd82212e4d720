// The three.js geometries that follow a progressive mesh's level.

import { BufferGeometry } from "three";

import type { MeshChanges, ProgressiveMesh } from "../../frames/mesh/index.js";
import { growBounds, VertexGroups } from "./bounds.js";
import { LiveBuffers } from "./live-buffers.js";
import { isPerInstance } from "./read.js";

/** A triangle of a closed surface with no attributes has three indices and half a position. */
const BARE_TRIANGLE_NUMBERS = 4.5;

/** The `materialIndex` of the one group that a geometry draws. Without one, it draws every group. */
type Selection = number | undefined;

/** An empty geometry with what a mesh does not hold of `original`. */
function standInFor(original: BufferGeometry): BufferGeometry {
  const geometry = new BufferGeometry();
  geometry.name = original.name;
  geometry.userData = original.userData;
  geometry.boundingBox = original.boundingBox?.clone() ?? null;
  geometry.boundingSphere = original.boundingSphere?.clone() ?? null;
  for (const [name, attribute] of Object.entries(original.attributes)) {
    if (isPerInstance(attribute)) geometry.setAttribute(name, attribute);
  }
  return geometry;
}

/**
 * A wrapped mesh has one geometry. A baked mesh has one for each of its primitives: they share one
 * set of buffers, so they cannot crack apart, and each has its own draw range and bounds.
 */
export class LiveGeometry {
  mesh: ProgressiveMesh;
  readonly geometries: ReadonlyMap<BufferGeometry, Selection>;
  /** The triangles of the level that the buffers hold. */
  triangles = 0;
  /** These two are the mesh's, kept here because they are read too often to ask the wasm. */
  fullTriangles: number;
  maxTriangles: number;
  /** Whether the mesh has just one level, as some baked meshes have. */
  lacksLevels: boolean;
  /** How many bare triangles one of these costs to write, by the numbers that come with it. */
  readonly weight: number;
  /** The morph targets that three uploads at each change. It keeps a copy for each geometry. */
  readonly morphCount: number;
  /** A geomorph cannot blend joints, and would upload morph targets whole in every frame. */
  readonly canGeomorph: boolean;
  /** Called with how far a geometry's bounds have grown, in its units. */
  onGrow: (geometry: BufferGeometry, distance: number) => void = () => {};
  onMorphsChange: () => void = () => {};
  #buffers: LiveBuffers;
  /** Only primitives that share the buffers need this. */
  #vertexGroups: VertexGroups | undefined;
  #isDisposing = false;

  /** Stands in for `original`, which the mesh was built from. */
  static like(original: BufferGeometry, mesh: ProgressiveMesh): LiveGeometry {
    const live = new LiveGeometry(mesh, new Map([[standInFor(original), undefined]]), original);
    live.setTriangles(Infinity);
    return live;
  }

  /** Gives the geometries empty buffers. Run `start` before anything else. */
  constructor(
    mesh: ProgressiveMesh,
    geometries: ReadonlyMap<BufferGeometry, Selection>,
    original?: BufferGeometry,
  ) {
    this.mesh = mesh;
    this.fullTriangles = mesh.fullTriangles;
    this.maxTriangles = mesh.maxTriangles;
    this.lacksLevels = mesh.minTriangles === mesh.fullTriangles;
    this.geometries = geometries;
    this.#buffers = new LiveBuffers(mesh, original);
    const attributes = Object.values(this.#buffers.attributes);
    const numbers = attributes.reduce((sum, { array }) => sum + array.length, 0);
    this.weight = Math.max(1, (3 + numbers / mesh.fullTriangles) / BARE_TRIANGLE_NUMBERS);
    this.morphCount = this.#buffers.morphs.length * geometries.size;
    this.canGeomorph = this.morphCount === 0 && !("skinIndex" in this.#buffers.attributes);
    const isShared = !original && mesh.groups.length > 1;
    this.#vertexGroups = isShared ? new VertexGroups(mesh.fullVertices) : undefined;
    for (const geometry of geometries.keys()) {
      this.#buffers.giveTo(geometry);
      // Disposing of one frees the buffers that the others are bound to, so they must bind anew.
      if (geometries.size > 1) geometry.addEventListener("dispose", () => this.dispose(geometry));
    }
  }

  get isEdited(): boolean {
    return this.#buffers.isEdited;
  }

  /** Writes the first level of a mesh that is still arriving. It yields between short steps. */
  *start(): Generator<void, void> {
    const changes = this.#buffers.write();
    yield;
    this.triangles = this.mesh.triangles;
    this.#show(changes);
    yield* this.#buffers.pad();
  }

  /** Draws a mesh that was built from the present one, through the same geometries. */
  replaceMesh(mesh: ProgressiveMesh): void {
    this.dispose();
    this.mesh.free();
    this.mesh = mesh;
    this.fullTriangles = mesh.fullTriangles;
    this.lacksLevels = false;
    this.#buffers = new LiveBuffers(mesh);
    this.#vertexGroups &&= new VertexGroups(mesh.fullVertices);
    for (const geometry of this.geometries.keys()) this.#buffers.giveTo(geometry);
    this.triangles = 0;
    this.setTriangles(Infinity);
  }

  /** Moves to the finest level with at most `triangles`, ending any blend. */
  setTriangles(triangles: number): void {
    this.mesh.setTriangles(triangles);
    this.#write();
  }

  /** Moves to the finest level with at most `triangles`, but keeps the present shape. */
  split(triangles: number): void {
    this.mesh.setTriangles(triangles);
    this.blendToward(this.triangles, 1);
  }

  blendToward(triangles: number, amount: number): void {
    this.mesh.blendToward(triangles, amount);
    this.#write();
  }

  /** Frees the GPU's copy. three uploads it again if it is drawn again. */
  dispose(except?: BufferGeometry): void {
    if (this.#isDisposing) return;
    this.#isDisposing = true;
    for (const geometry of this.geometries.keys()) {
      if (geometry === except) continue;
      // Per-instance attributes are shared with the original, whose bindings must stay good.
      const lent = Object.entries(geometry.attributes).filter(([, each]) => isPerInstance(each));
      for (const [name] of lent) geometry.deleteAttribute(name);
      geometry.dispose();
      for (const [name, attribute] of lent) geometry.setAttribute(name, attribute);
    }
    this.#isDisposing = false;
  }

  #write(): void {
    const changes = this.#buffers.write();
    const { triangles } = this.mesh;
    // three copies morph targets into a texture once, and only disposal makes it look again.
    if (this.morphCount > 0 && triangles !== this.triangles) {
      this.dispose();
      this.#buffers.renewMorphs();
      this.onMorphsChange();
    }
    this.triangles = triangles;
    this.#show(changes);
  }

  /** Gives each geometry its part of the level. */
  #show(changes: MeshChanges): void {
    const { groups } = this.mesh;
    const moved = this.#vertexGroups?.sort(changes, this.#buffers.index.array, groups);
    const whole = { start: 0, count: this.triangles * 3 };
    for (const [geometry, selection] of this.geometries) {
      const place = moved ? groups.findIndex((each) => each.materialIndex === selection) : 0;
      // A primitive may have had no triangles to bake.
      const { start, count } = moved ? (groups[place] ?? { start: 0, count: 0 }) : whole;
      geometry.setDrawRange(start, count);
      if (selection === undefined) geometry.groups = groups;
      const distance = growBounds(geometry, moved ? (moved[place] ?? []) : changes.vertexRanges);
      if (distance > 0) this.onGrow(geometry, distance);
    }
  }
}
