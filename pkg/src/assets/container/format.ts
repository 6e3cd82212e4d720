// What the writer and the reader of a baked scene agree on. `docs/formats.md#baked-scene` has the
// format.

import { HexnapError } from "../../runtime/errors.js";
import { crc32 } from "./checksum.js";

export const MAGIC = [0x48, 0x58, 0x53, 0x43]; // HXSC
export const VERSION = 2;
/** The preamble holds the magic, the version, the header's size, and where the base ends. */
export const PREAMBLE_BYTES = 16;
export const ROW_BYTES = 12;
export const CHECKSUM_BYTES = 4;
export const MAX_LEVELS = 65536;
export const MAX_FILE_BYTES = 2 ** 31;
/** The largest size of the GLB once it is inflated. */
export const MAX_GLB_BYTES = 2 ** 29;
/** The most material groups that one mesh stream may have. */
export const MAX_GROUPS = 1024;

/** The index of each kind in this list is its code in the file. */
export const PART_KINDS = ["gltf", "mesh", "image", "clip", "shared"] as const;

/** How a `gltf` part is deflated, which its index tells. Version 1 has only `zlib`. */
export const PACKING = { zlib: 0, dictionary: 1 } as const;

export interface Part {
  /**
   * The packed GLB, the next bytes of a mesh's stream, one size of an image, a clip, or the name of
   * the file that holds an image.
   */
  kind: (typeof PART_KINDS)[number];
  /** The index of the mesh stream, or of the GLB's image or animation. */
  index: number;
  bytes: Uint8Array;
}

/** What the `extras` of a placeholder's POSITION accessor hold, under `hexnap`. */
export interface Binding {
  stream: number;
  /** The `materialIndex` of this primitive's group in that stream. */
  group: number;
}

/** A place where a baked scene may be cut with nothing wasted. */
export interface SceneLevel {
  /** The length of the prefix that holds this level. */
  bytes: number;
  /** The triangles that this level can draw, counting every instance. */
  triangles: number;
  /** Estimated RMS error over the scene's surface, in world units. Missing textures count. */
  error: number;
}

export function headerBytesFor(levels: number): number {
  return PREAMBLE_BYTES + levels * ROW_BYTES + CHECKSUM_BYTES;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function damaged(): HexnapError {
  return new HexnapError("bad-data", "this baked scene is damaged; fetch or bake it again");
}

/**
 * The seed of a later level's checksum. It ties the level to its place and to its base, and lets
 * it be checked without the levels between.
 */
export function seedAfterBase(baseChecksum: number, level: number): number {
  return (baseChecksum + level) >>> 0;
}

/** Fills the last four bytes with the checksum of the rest, and returns it. */
export function seal(block: Uint8Array, seed: number): number {
  const checksum = crc32(block.subarray(0, -CHECKSUM_BYTES), seed);
  viewOf(block).setUint32(block.length - CHECKSUM_BYTES, checksum, true);
  return checksum;
}

export function storedChecksum(block: Uint8Array): number {
  return viewOf(block).getUint32(block.length - CHECKSUM_BYTES, true);
}
