// Reads the geometries of a `BatchedMesh`, and gives each a ladder.

import { type BatchedMesh, BufferAttribute, BufferGeometry, type DataTexture, Sphere } from "three";

import type { MeshLevel, ProgressiveMesh } from "../../frames/mesh/index.js";
import { readGeometry } from "../geometry/mesh-data.js";
import { drawnBy, MIN_TRIANGLES } from "../geometry/read.js";
import { cut, geometryOf } from "./ladder.js";
import { type Level, levelsOf } from "./rungs.js";

/** Rungs cost a batch no draw calls, only memory. */
const BATCH_RUNGS = 12;
/** A geometry that the game has rewritten this often is not worth another build. */
const MOST_BUILDS = 3;

/** What three has kept in a `BatchedMesh` since r170, and offers no quick way to read. */
export interface Batch extends BatchedMesh {
  _instanceInfo: { active: boolean; visible: boolean; geometryIndex: number }[];
  _geometryInfo: {
    active: boolean;
    start: number;
    count: number;
    vertexStart: number;
    vertexCount: number;
  }[];
  _matricesTexture: DataTexture;
  _colorsTexture: DataTexture | null;
  _visibilityChanged: boolean;
}

/** Resolves to nothing if the batch is no longer wanted. */
export type Build = (geometry: BufferGeometry) => Promise<ProgressiveMesh | undefined>;

/** One of a batch's geometries. */
export interface Part {
  /** A copy of it as the game gave it. */
  source: BufferGeometry;
  bounds: Sphere;
  levels: Level[];
  /** One for each level. */
  geometries: BufferGeometry[];
  builds: number;
}

function extract({ geometry, _geometryInfo }: Batch, id: number): BufferGeometry {
  const { start, count, vertexStart, vertexCount } = _geometryInfo[id];
  const part = new BufferGeometry();
  for (const [name, { array, itemSize, normalized }] of Object.entries(geometry.attributes)) {
    const own = array.slice(vertexStart * itemSize, (vertexStart + vertexCount) * itemSize);
    part.setAttribute(name, new BufferAttribute(own, itemSize, normalized));
  }
  const indices = new Uint32Array(count).map(
    (_, corner) => (geometry.index?.getX(start + corner) ?? start + corner) - vertexStart,
  );
  return part.setIndex(new BufferAttribute(indices, 1));
}

function isSameShape(a: BufferGeometry, b: BufferGeometry): boolean {
  const isEqual = ({ array }: { array: ArrayLike<number> }, other: BufferAttribute): boolean =>
    array.length === other.array.length && other.array.every((value, at) => value === array[at]);
  return (
    isEqual(a.index!, b.index!) &&
    Object.entries(a.attributes).every(([name, attribute]) =>
      isEqual(attribute, b.attributes[name] as BufferAttribute),
    )
  );
}

async function makePart(source: BufferGeometry, builds: number, build: Build): Promise<Part> {
  const triangles = Math.floor(source.index!.count / 3);
  const isWorthIt = triangles >= MIN_TRIANGLES && builds <= MOST_BUILDS;
  // A geometry that cannot be built is drawn whole.
  const mesh = isWorthIt ? await build(source).catch(() => undefined) : undefined;
  const levels = mesh ? levelsOf(mesh, BATCH_RUNGS) : [{ triangles, error: 0 }];
  const whole = (): MeshLevel =>
    readGeometry(source, drawnBy({ geometry: source, material: undefined! })) as MeshLevel;
  const geometries = levels.map((level) =>
    geometryOf(mesh ? cut(mesh, level.triangles) : whole(), source),
  );
  mesh?.free();
  source.computeBoundingSphere();
  return { source, bounds: source.boundingSphere ?? new Sphere(), levels, geometries, builds };
}

/** The batch's parts by geometry id. Those of `known` that have not changed are kept. */
export function partsOf(
  batch: Batch,
  known: (Part | undefined)[],
  build: Build,
): Promise<(Part | undefined)[]> {
  const parts = batch._geometryInfo.map(async ({ active }, id) => {
    if (!active) return undefined;
    const [source, old] = [extract(batch, id), known[id]];
    if (old && isSameShape(old.source, source)) return old;
    return makePart(source, (old?.builds ?? 0) + 1, build);
  });
  return Promise.all(parts);
}
