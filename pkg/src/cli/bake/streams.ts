import {
  type MeshBuildOptions,
  type MeshStreamLevel,
  type MeshStreamOptions,
  ProgressiveMesh,
} from "../../frames/mesh/index.js";
import { HexnapError } from "../../runtime/errors.js";
import { sum } from "../../runtime/sum.js";
import { type Bundle, joinBundle } from "./bundles.js";
import type { Surface } from "./surfaces.js";
import { diagonalOf } from "./touching.js";

/** A mesh of at most this many triangles is quick to fetch and to draw whole. */
const SMALL_TRIANGLES = 512;
/** A level looks like its mesh if its error is within this share of the diagonal, or the base's. */
const LIKENESS = 0.005;
/** Levels about double a mesh's bytes, so a likeness must take under this share of those without. */
const WORTHWHILE_SHARE = 0.5;

export interface StreamSettings {
  build: Pick<MeshBuildOptions, "lockBorder" | "lockVertices" | "changeTopology">;
  bits: MeshStreamOptions;
  /** Whether meshes that gain nothing from levels get them too. */
  allLevels: boolean;
  /** The base's RMS error, as a share of the size of its meshes. */
  baseShare: number;
}

export interface BuiltStream {
  /** The stream's surfaces, in the order of the mesh's groups. */
  surfaces: Surface[];
  bytes: Uint8Array;
  table: MeshStreamLevel[];
  isBorderLocked: boolean;
  /** Builds the same mesh again, as one level. */
  withoutLevels: () => BuiltStream;
}

export function trianglesIn(surfaces: Surface[]): number {
  return sum(surfaces, ({ indices }) => indices.length / 3);
}

/** The mesh with its levels, or without them if they would show nothing much sooner. */
function streamOf(
  mesh: ProgressiveMesh,
  surfaces: Surface[],
  settings: StreamSettings,
): Uint8Array {
  if (settings.allLevels) return mesh.toBytes(settings.bits);
  const plain = (): Uint8Array => mesh.toBytes({ ...settings.bits, finestOnly: true });
  if (mesh.maxTriangles <= SMALL_TRIANGLES) return plain();
  const levels = mesh.toBytes(settings.bits);
  // Characters are drawn in crowds and from afar, where levels save frame time too.
  if (surfaces.some(({ columns }) => columns.has("JOINTS_0"))) return levels;
  const allowed = Math.max(LIKENESS, settings.baseShare) * diagonalOf(surfaces);
  const likeness = ProgressiveMesh.readTable(levels).find(({ error }) => error <= allowed);
  // No mesh is this much smaller without levels, so a large scan is spared a second encoding.
  if (!likeness || likeness.bytes < levels.length / 8) return levels;
  const whole = plain();
  return likeness.bytes < WORTHWHILE_SHARE * whole.length ? levels : whole;
}

function buildStream(surfaces: Surface[], settings: StreamSettings, isPlain = false): BuiltStream {
  const { build } = settings;
  const mesh = ProgressiveMesh.build(joinBundle(surfaces), build);
  try {
    const bytes = isPlain
      ? mesh.toBytes({ ...settings.bits, finestOnly: true })
      : streamOf(mesh, surfaces, settings);
    return {
      surfaces,
      bytes,
      table: ProgressiveMesh.readTable(bytes),
      isBorderLocked: build.lockBorder ?? false,
      withoutLevels: () => buildStream(surfaces, settings, true),
    };
  } finally {
    mesh.free();
  }
}

/** Builds a mesh stream for each bundle. A surface that the builder refuses is in no stream. */
export function buildStreams(
  bundles: Bundle[],
  settings: StreamSettings,
  onProgress: (share: number) => void,
  onRefusal: (surface: Surface, reason: string) => void,
): BuiltStream[] {
  const build = (
    bundle: Surface[],
    lockBorder?: boolean,
    lockVertices?: Uint32Array,
  ): BuiltStream[] => {
    try {
      return [
        buildStream(bundle, {
          ...settings,
          build: { ...settings.build, lockBorder, lockVertices },
        }),
      ];
    } catch (error) {
      if (!(error instanceof HexnapError)) throw error;
      // The surfaces are too large together, or one is bad. Built apart, they still meet only if
      // their borders are locked.
      if (bundle.length > 1) return bundle.flatMap((surface) => build([surface], true));
      onRefusal(bundle[0], error.message);
      return [];
    }
  };
  const allTriangles = trianglesIn(bundles.flatMap(({ surfaces }) => surfaces));
  let doneTriangles = 0;
  return bundles.flatMap((bundle) => {
    const streams = build(
      bundle.surfaces,
      bundle.hasSeam || settings.build.lockBorder,
      bundle.lockVertices,
    );
    onProgress((doneTriangles += trianglesIn(bundle.surfaces)) / allTriangles);
    return streams;
  });
}
