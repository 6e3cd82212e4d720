// Decodes and encodes images with sharp, an optional dependency that only `bake` loads.

import type { Sharp, SharpOptions } from "sharp";

import type { TextureFormat } from "./settings.js";
import type { Pixels } from "./shrink.js";

const MAX_PIXELS = 8192 ** 2;
/** WebP's slowest search saves a 20th of the bytes at the same error. */
const WEBP_EFFORT = 6;
/** In near-lossless WebP, this quality keeps each channel within 4 of 255. */
const NEAR_LOSSLESS_QUALITY = 40;

/** `near` and `exact` keep every channel at full resolution. `careful` is lossy, with better chroma. */
export type Fidelity = "lossy" | "careful" | "near" | "exact";

function isOpaque({ rgba }: Pixels): boolean {
  for (let at = 3; at < rgba.length; at += 4) if (rgba[at] < 255) return false;
  return true;
}

export class ImageCodec {
  private constructor(
    private readonly open: (bytes: Uint8Array, options?: SharpOptions) => Sharp,
  ) {}

  /** Rejects if sharp is not installed, or has no binary for this platform. */
  static async load(): Promise<ImageCodec> {
    return new ImageCodec((await import("sharp")).default);
  }

  /** The texels as they are stored: glTF ignores colour profiles and EXIF orientation. */
  async decode(file: Uint8Array): Promise<Pixels> {
    const options = { ignoreIcc: true, limitInputPixels: MAX_PIXELS, failOn: "error" } as const;
    const { data, info } = await this.open(file, options)
      .toColourspace("srgb")
      .ensureAlpha()
      .raw()
      .toBuffer({ resolveWithObject: true });
    return { width: info.width, height: info.height, rgba: new Uint8Array(data) };
  }

  /** A browser obeys an EXIF orientation, so a file that is kept has its EXIF blanked. */
  async withoutOrientation(file: Uint8Array): Promise<Uint8Array> {
    const { orientation = 1, exif } = await this.open(file).metadata();
    if (orientation === 1 || !exif) return file;
    const copy = Buffer.from(file);
    const tiff = exif.subarray(exif.toString("latin1").search(/II\*|MM/));
    const at = copy.indexOf(tiff);
    return at < 0 ? file : copy.fill(0, at, at + tiff.length);
  }

  encode(
    pixels: Pixels,
    format: TextureFormat,
    fidelity: Fidelity,
    quality: number,
  ): Promise<Uint8Array> {
    const { width, height, rgba } = pixels;
    const hasAlpha = !isOpaque(pixels);
    const image = this.open(rgba, { raw: { width, height, channels: 4 } });
    if (!hasAlpha) image.removeAlpha();
    const isLossy = fidelity === "lossy" || fidelity === "careful";
    const isCareful = fidelity === "careful";
    if (format === "jpeg" || format === "keep") {
      const chromaSubsampling = isCareful ? "4:4:4" : "4:2:0";
      if (isLossy && !hasAlpha) image.jpeg({ quality, chromaSubsampling, mozjpeg: true });
      else image.png({ compressionLevel: 9, adaptiveFiltering: true });
    } else if (!isLossy) {
      // Lossless AVIF is larger than lossless WebP. `exact` keeps the colour of transparent texels.
      const near = { nearLossless: true, quality: NEAR_LOSSLESS_QUALITY };
      image.webp({ lossless: true, exact: true, ...(fidelity === "near" && near) });
    } else if (format === "avif") {
      image.avif({ quality });
    } else {
      image.webp({ quality, effort: WEBP_EFFORT, smartSubsample: isCareful, exact: true });
    }
    return image.toBuffer();
  }
}
