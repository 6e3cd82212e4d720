// Estimates what a file takes in memory once it is decoded. A file's length is no guide to that: a
// palette of 2 kB and a photograph of 200 kB may have as many texels.

import type { Part } from "../../assets/container/format.js";
import { KTX2, mimeTypeOf } from "../../assets/container/images.js";
import { unpackGlb } from "../../assets/container/unpack.js";
import { sum } from "../../runtime/sum.js";
import { splitGltf } from "../bake/gltf/glb.js";

/** A texel takes four bytes on the page, and four and a third more on the GPU for its mips. */
const TEXEL_BYTES = 4 * (2 + 1 / 3);
/** Rough factors by which other parts grow, counting the page's copy and the GPU's. */
const GROWTH = { mesh: 20, clip: 10, ktx2: 8, plain: 2 };

export async function imageBytes(file: Uint8Array): Promise<number> {
  if (mimeTypeOf(file) === KTX2) return GROWTH.ktx2 * file.length;
  // sharp also reads SVG and PDF, which no glTF may hold.
  if (!mimeTypeOf(file)) return 0;
  const { width, height } = await (await import("sharp")).default(file).metadata();
  return TEXEL_BYTES * width * height;
}

/** What each image in a GLB's own buffer takes, and last what the rest does. */
async function glbParts(glb: Uint8Array): Promise<number[]> {
  const { json, binary = new Uint8Array(0) } = splitGltf(glb);
  const files = (json.images ?? []).map(({ bufferView = -1 }) => {
    const { byteOffset = 0, byteLength = 0 } = json.bufferViews?.[bufferView] ?? {};
    return binary.subarray(byteOffset, byteOffset + byteLength);
  });
  const restBytes = files.reduce((left, file) => left - file.length, glb.length);
  return [...(await Promise.all(files.map(imageBytes))), GROWTH.plain * Math.max(0, restBytes)];
}

const total = (numbers: number[]): number => sum(numbers, (each) => each);

export async function plainModelBytes(glb: Uint8Array): Promise<number> {
  return total(await glbParts(glb));
}

/** The estimate at each level of a baked scene or a shared texture. */
export async function bytesByLevel(levels: Part[][]): Promise<number[]> {
  const [[first]] = levels;
  const images =
    first.kind === "gltf" ? await glbParts(new Uint8Array(await unpackGlb(first))) : [];
  // A mesh's buffers have their full size from the start.
  const meshes = levels.flat().filter(({ kind }) => kind === "mesh");
  let otherBytes =
    (images.pop() ?? 0) + GROWTH.mesh * total(meshes.map(({ bytes }) => bytes.length));
  const estimates: number[] = [];
  for (const parts of levels) {
    for (const { kind, index, bytes } of parts) {
      if (kind === "image") images[index] = await imageBytes(bytes);
      if (kind === "clip") otherBytes += GROWTH.clip * bytes.length;
    }
    estimates.push(otherBytes + total(images));
  }
  return estimates;
}
