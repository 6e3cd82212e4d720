import { checkArray, checkOptions } from "../runtime/check.js";
import { HexnapError } from "../runtime/errors.js";
import { read_mesh } from "../wasm/import.js";
import { importWasm } from "../runtime/import-wasm.js";

/** The triangles of a PLY, OBJ or STL file, ready for `ProgressiveMesh.build`. */
export interface MeshFile {
  /** The file's vertices in its order, then copies of those that have several UVs or normals. */
  positions: Float32Array;
  /**
   * What rounding to 32 bits took from `positions`, if it took any from a coordinate over 4,096. For
   * a survey, subtract a nearby origin and then add these.
   */
  positionRemainders?: Float32Array;
  indices: Uint32Array;
  /** Those of `normal`, `color` (0 to 1, usually sRGB) and `uv` (v upward) that the file has. */
  attributes: Record<string, { array: Float32Array; itemSize: number }>;
  /** The number of vertices before the copies. */
  storedVertexCount: number;
  /** One run of `indices` for each material, if the file uses any. */
  groups?: { start: number; count: number; materialIndex: number }[];
  /** Names by `materialIndex`; `""` for faces that have no material. */
  materials?: string[];
  /** The MTL files that an OBJ file names, for `readMtl`. */
  materialFiles?: string[];
}

export interface ReadMeshOptions {
  /** The file's name. It starts each error message, and its ending decides a doubtful format. */
  name?: string;
}

// The Rust readers have the same limit, but would see the file only after it was copied.
const MAX_FILE_BYTES = 2 ** 29;

type Parts = [
  positions: Float32Array,
  indices: Uint32Array,
  normals: Float32Array | undefined,
  colors: Float32Array | undefined,
  uvs: Float32Array | undefined,
  storedVertexCount: number,
  groups: [material: string, start: number, count: number][],
  materialFiles: string[],
  positionRemainders: Float32Array | undefined,
];

/** Reads a PLY, OBJ or STL file of up to 512 MiB, gzipped or not, told apart by its content. */
export function readMesh(bytes: Uint8Array | ArrayBuffer, options?: ReadMeshOptions): MeshFile {
  return read("readMesh", "any", bytes, options);
}

/**
 * Reads an ASCII or binary PLY file of faces or `tristrips`. Attributes come from `nx ny nz`,
 * `red green blue`, and `s t`, `u v`, `texture_u texture_v` or a face's `texcoord` list. A NaN among
 * them becomes 0. Unknown properties and elements are skipped.
 */
export function readPly(bytes: Uint8Array | ArrayBuffer, options?: ReadMeshOptions): MeshFile {
  return read("readPly", "ply", bytes, options);
}

/**
 * Reads an OBJ file as one mesh, with a group for each material. A missing colour is white, a missing
 * UV is (0, 0), and a missing normal is the face's own. Points, lines, curves and smoothing groups
 * are skipped.
 */
export function readObj(bytes: Uint8Array | ArrayBuffer, options?: ReadMeshOptions): MeshFile {
  return read("readObj", "obj", bytes, options);
}

/** Reads an ASCII or binary STL file. Each triangle has its own vertices and a flat normal. */
export function readStl(bytes: Uint8Array | ArrayBuffer, options?: ReadMeshOptions): MeshFile {
  return read("readStl", "stl", bytes, options);
}

function read(
  caller: string,
  format: "any" | "ply" | "obj" | "stl",
  bytes: Uint8Array | ArrayBuffer,
  options: ReadMeshOptions = {},
): MeshFile {
  importWasm.assertReady();
  checkArray(`${caller}: bytes`, bytes, Uint8Array, ArrayBuffer);
  checkOptions(`${caller}: options`, options, { name: "string?" });
  try {
    if (bytes.byteLength > MAX_FILE_BYTES) {
      const message = `a mesh file may hold at most 512 MiB, got ${bytes.byteLength} bytes`;
      throw new HexnapError("limit-exceeded", message);
    }
    const view = ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes);
    return assemble(read_mesh(view, format, options.name) as Parts);
  } catch (error) {
    if (!options.name || !(error instanceof HexnapError)) throw error;
    const name = options.name.replace(/\p{Cc}/gu, "?");
    throw new HexnapError(error.code, `${name}: ${error.message}`);
  }
}

function assemble(parts: Parts): MeshFile {
  const [positions, indices, normals, colors, uvs, storedVertexCount, groups, files, rests] = parts;
  const mesh: MeshFile = { positions, indices, attributes: {}, storedVertexCount };
  if (rests) mesh.positionRemainders = rests;
  if (normals) mesh.attributes.normal = { array: normals, itemSize: 3 };
  if (colors) mesh.attributes.color = { array: colors, itemSize: 3 };
  if (uvs) mesh.attributes.uv = { array: uvs, itemSize: 2 };
  if (groups.length > 0) {
    mesh.groups = groups.map(([, start, count], materialIndex) => ({
      start,
      count,
      materialIndex,
    }));
    mesh.materials = groups.map(([material]) => material);
  }
  if (files.length > 0) mesh.materialFiles = files;
  return mesh;
}
