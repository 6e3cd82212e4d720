import { Texture } from "three";
import type { GLTFParser } from "three/addons/loaders/GLTFLoader.js";

import { KTX2, mimeTypeOf } from "../../assets/container/images.js";
import { HexnapError } from "../../runtime/errors.js";

/** False in Node, where a scene loads without its textures. */
export function canDecodeImages(): boolean {
  return typeof createImageBitmap === "function" || typeof document === "object";
}

/** Frees a bitmap's memory now. Any other kind of image is left to the garbage collector. */
export function closeImage(image: unknown): void {
  (image as Partial<ImageBitmap> | null | undefined)?.close?.();
}

async function decodeBlob(blob: Blob, parser: GLTFParser): Promise<Texture> {
  // `GLTFLoader` knows which browsers mishandle a bitmap's options.
  if ("isImageBitmapLoader" in parser.textureLoader) {
    const options = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
    return new Texture(await createImageBitmap(blob, options));
  }
  const image = new Image();
  image.src = URL.createObjectURL(blob);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return new Texture(image);
}

async function transcode(blob: Blob, parser: GLTFParser): Promise<Texture> {
  const url = URL.createObjectURL(blob);
  return parser.options.ktx2Loader.loadAsync(url).finally(() => URL.revokeObjectURL(url));
}

/** Decodes an image file off the page's thread, into the form that the parser gave the base's. */
export async function decodeImage(
  what: string,
  file: Uint8Array,
  parser: GLTFParser,
): Promise<Texture> {
  const mimeType = mimeTypeOf(file);
  try {
    const blob = new Blob([file as Uint8Array<ArrayBuffer>], { type: mimeType });
    const texture = await (mimeType === KTX2 ? transcode : decodeBlob)(blob, parser);
    texture.userData.mimeType = mimeType;
    texture.needsUpdate = true;
    return texture;
  } catch (cause) {
    throw new HexnapError("bad-data", `${what} could not be decoded`, { cause });
  }
}
