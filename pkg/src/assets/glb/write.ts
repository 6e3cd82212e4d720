// Writes the binary form of glTF.

import { viewOf } from "../container/format.js";

export const MAGIC = 0x46546c67;
export const JSON_CHUNK = 0x4e4f534a;
export const BINARY_CHUNK = 0x004e4942;
export const HEADER_BYTES = 12;
export const CHUNK_HEADER_BYTES = 8;

export interface Buffers {
  buffers?: { byteLength: number }[];
  bufferViews?: { buffer: number; byteOffset?: number; byteLength: number; byteStride?: number }[];
}

const aligned = (length: number): number => Math.ceil(length / 4) * 4;

/**
 * Lays `views` end to end as the one buffer, and points the JSON's buffer views at them. glTF
 * forbids an empty view, so each of those becomes the buffer's first byte.
 */
export function writeGlb(
  json: Buffers,
  views: Uint8Array[],
  checkSize: (bytes: number) => void,
): Uint8Array<ArrayBuffer> {
  let binaryBytes = 0;
  json.bufferViews?.forEach((view, index) => {
    const { length } = views[index];
    const byteOffset = length > 0 ? binaryBytes : 0;
    Object.assign(view, { buffer: 0, byteOffset, byteLength: length || 1 });
    binaryBytes += aligned(length);
  });
  if (json.bufferViews?.length) binaryBytes ||= 4;
  json.buffers = binaryBytes > 0 ? [{ byteLength: binaryBytes }] : undefined;
  const text = new TextEncoder().encode(JSON.stringify(json));
  const textEnd = HEADER_BYTES + CHUNK_HEADER_BYTES + aligned(text.length);

  const size = textEnd + (binaryBytes > 0 ? CHUNK_HEADER_BYTES + binaryBytes : 0);
  checkSize(size);
  const glb = new Uint8Array(size);
  const putWords = (start: number, words: number[]): void =>
    words.forEach((word, at) => viewOf(glb).setUint32(start + 4 * at, word, true));
  putWords(0, [MAGIC, 2, glb.length, aligned(text.length), JSON_CHUNK]);
  glb
    .fill(0x20, HEADER_BYTES + CHUNK_HEADER_BYTES, textEnd)
    .set(text, HEADER_BYTES + CHUNK_HEADER_BYTES);
  if (binaryBytes === 0) return glb;
  putWords(textEnd, [binaryBytes, BINARY_CHUNK]);
  json.bufferViews?.forEach((view, index) =>
    glb.set(views[index], textEnd + CHUNK_HEADER_BYTES + view.byteOffset!),
  );
  return glb;
}
