import { checkArray } from "../check.js";
import { HexnapError } from "../errors.js";
import * as wasm from "../wasm/import.js";
import { loader } from "./load.js";

/** A `MeshData` that always has indices. */
export interface PlyMesh {
  positions: Float32Array;
  indices: Uint32Array;
  /** Those of `normal`, `color` (0 to 1, usually sRGB) and `uv` that the file has. */
  attributes: Record<string, { array: Float32Array; itemSize: number }>;
}

// The Rust reader has the same limit, but would see the file only after it was copied.
const MAX_FILE_BYTES = 2 ** 29;

type Arrays = [Float32Array, Uint32Array, Float32Array?, Float32Array?, Float32Array?];

/**
 * Reads an ASCII or binary PLY file of up to 512 MiB. Polygons and strips become triangles;
 * unknown properties and elements are skipped.
 */
export function readPly(bytes: Uint8Array | ArrayBuffer): PlyMesh {
  loader.assertReady();
  checkArray("readPly: bytes", bytes, Uint8Array, ArrayBuffer);
  if (bytes.byteLength > MAX_FILE_BYTES) {
    const message = `a PLY file may have at most ${MAX_FILE_BYTES} bytes, got ${bytes.byteLength}`;
    throw new HexnapError("limit-exceeded", message);
  }
  const view = ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes);
  const [positions, indices, normals, colors, uvs] = wasm.readPly(view) as Arrays;
  const attributes: PlyMesh["attributes"] = {};
  if (normals) attributes.normal = { array: normals, itemSize: 3 };
  if (colors) attributes.color = { array: colors, itemSize: 3 };
  if (uvs) attributes.uv = { array: uvs, itemSize: 2 };
  return { positions, indices, attributes };
}
