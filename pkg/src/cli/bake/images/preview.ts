// A small copy of a texture, to draw with until the real one has come.

import { type Pixels, mimeTypeOf } from "./formats.js";
import { decodeJpegEighth } from "./jpeg.js";
import { decodePng, encodePng } from "./png.js";

/** A smaller image is cheap, and often a palette that blurring would ruin. */
const MIN_IMAGE_BYTES = 16_000;
/** The most that a preview may cost, as a share of its image. */
const MAX_SHARE = 1 / 32;
const SIDES = [128, 64, 32, 16];

export interface Preview {
  png: Uint8Array;
  /** The RMS difference from the image, where black to white is 1. */
  error: number;
}

function shrink(source: Pixels, side: number): Pixels & { error: number } {
  const ratio = Math.min(1, side / Math.max(source.width, source.height));
  const [width, height] = [source.width, source.height].map((size) => Math.ceil(size * ratio));
  // For each cell: red, green and blue weighted by alpha, that weight, and a count.
  const sums = new Float64Array(width * height * 5);
  let squares = 0;
  for (let y = 0, from = 0; y < source.height; y++) {
    const rowStart = Math.floor((y * height) / source.height) * width;
    for (let x = 0; x < source.width; x++, from += 4) {
      const cell = 5 * (rowStart + Math.floor((x * width) / source.width));
      // Never 0, because an opaque material shows the colour whatever the alpha.
      const weight = source.rgba[from + 3] + 1;
      for (let channel = 0; channel < 3; channel++) {
        sums[cell + channel] += weight * source.rgba[from + channel];
        squares += weight * source.rgba[from + channel] ** 2;
      }
      sums[cell + 3] += weight;
      sums[cell + 4]++;
    }
  }
  const rgba = new Uint8Array(width * height * 4);
  let totalWeight = 0;
  for (let cell = 0; cell < width * height; cell++) {
    const [weight, count] = sums.subarray(5 * cell + 3);
    for (let channel = 0; channel < 3; channel++) {
      rgba[4 * cell + channel] = Math.round(sums[5 * cell + channel] / weight);
      squares -= sums[5 * cell + channel] ** 2 / weight;
    }
    rgba[4 * cell + 3] = Math.round(weight / count) - 1;
    totalWeight += weight;
  }
  // Fine detail that the sums cannot see is still worth something.
  const error = Math.max(1, Math.sqrt(Math.max(0, squares) / (3 * totalWeight))) / 255;
  return { width, height, rgba, error };
}

function decode(image: Uint8Array): Pixels | undefined {
  const mimeType = mimeTypeOf(image);
  try {
    if (mimeType === "image/png") return decodePng(image);
    return mimeType === "image/jpeg" ? decodeJpegEighth(image) : undefined;
  } catch {
    // It goes into the base as it is, where a browser may yet make sense of it.
    return undefined;
  }
}

/** Nothing for an image that is small, or of a kind that cannot be read here. */
export function previewOf(image: Uint8Array): Preview | undefined {
  const pixels = image.length < MIN_IMAGE_BYTES ? undefined : decode(image);
  if (!pixels?.rgba.length) return undefined;
  let preview: Preview | undefined;
  for (const side of SIDES) {
    const small = shrink(pixels, side);
    preview = { png: encodePng(small), error: small.error };
    if (preview.png.length <= image.length * MAX_SHARE) break;
  }
  return preview;
}
