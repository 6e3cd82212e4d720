import { MAX_GLB_BYTES, viewOf } from "../../../assets/container/format.js";
import {
  BINARY_CHUNK,
  CHUNK_HEADER_BYTES,
  HEADER_BYTES,
  JSON_CHUNK,
  MAGIC,
  writeGlb,
} from "../../../assets/glb/write.js";
import { badData } from "../../files.js";
import { cut } from "./accessors.js";
import { checkJsonSize, checkLimit } from "./limits.js";
import type { Gltf } from "./types.js";

/** Some exporters count padding in a length, and do not write it. */
export const MAX_PADDING = 3;
/** The JSON must fit in one string, and V8's can be little longer than this. */
const MAX_JSON_BYTES = 500_000_000;

export function isGlb(bytes: Uint8Array): boolean {
  return bytes.length >= HEADER_BYTES && viewOf(bytes).getUint32(0, true) === MAGIC;
}

function parseJson(bytes: Uint8Array): Gltf {
  // Some exporters pad the JSON with zeros.
  let end = bytes.length;
  while (bytes[end - 1] === 0) end--;
  checkLimit("bytes of JSON", end, MAX_JSON_BYTES);
  const text = new TextDecoder().decode(bytes.subarray(0, end));
  checkJsonSize(text);
  let json: Gltf | null;
  try {
    json = JSON.parse(text) as Gltf | null;
  } catch (error) {
    throw badData(`its glTF is not JSON: ${(error as Error).message}`);
  }
  const version = json?.asset?.version;
  if (json && String(version).startsWith("2")) return json;
  throw badData(version ? `it is glTF ${version}; convert it to 2.0` : "it has no asset.version");
}

/** Splits a `.glb` or a `.gltf` into its JSON and its binary chunk. */
export function splitGltf(bytes: Uint8Array): { json: Gltf; binary?: Uint8Array } {
  if (!isGlb(bytes)) return { json: parseJson(bytes) };
  const version = viewOf(bytes).getUint32(4, true);
  if (version !== 2) throw badData(`it is glTF ${version}; convert it to 2.0`);
  // A length that runs past the end matters only if something needs the bytes that are missing.
  const end = Math.min(bytes.length, viewOf(bytes).getUint32(8, true));
  const chunks = new Map<number, Uint8Array>();
  for (let at = HEADER_BYTES; at + CHUNK_HEADER_BYTES <= end;) {
    const [length, type] = [at, at + 4].map((offset) => viewOf(bytes).getUint32(offset, true));
    if (type === JSON_CHUNK)
      cut("the GLB's JSON", bytes, at + CHUNK_HEADER_BYTES, length - MAX_PADDING);
    chunks.set(type, bytes.subarray(at + CHUNK_HEADER_BYTES, at + CHUNK_HEADER_BYTES + length));
    at += CHUNK_HEADER_BYTES + length;
  }
  const text = chunks.get(JSON_CHUNK);
  if (!text) throw badData("the GLB has no JSON chunk; is the file cut short?");
  return { json: parseJson(text), binary: chunks.get(BINARY_CHUNK) };
}

/** Makes a GLB that is small enough to be a baked scene's base. */
export function joinGlb(json: Gltf, views: Uint8Array[]): Uint8Array {
  return writeGlb(json, views, (size) =>
    checkLimit("bytes that cannot stream", size, MAX_GLB_BYTES),
  );
}
