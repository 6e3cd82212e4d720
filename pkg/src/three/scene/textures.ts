// Swaps a texture's preview for the real image.

import { type Mesh, Texture } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";

/** False in Node, where a scene loads without its textures. */
export function canDecodeImages(): boolean {
  return typeof createImageBitmap === "function" || typeof document === "object";
}

/** Every texture of the scene as it was loaded, by the glTF image that it shows. */
export async function texturesOf({ parser, scenes }: GLTF): Promise<Map<number, Texture[]>> {
  const found = new Set<unknown>(parser.associations.keys());
  for (const scene of scenes) {
    scene.traverse((object) => {
      const materials = [(object as Partial<Mesh>).material ?? []].flat();
      for (const value of materials.flatMap(Object.values)) found.add(value);
    });
  }
  const textures = [...found].filter((each): each is Texture => each instanceof Texture);
  const { sourceCache } = parser as unknown as { sourceCache: Record<number, Promise<Texture>> };
  const byImage = new Map<number, Texture[]>();
  for (const [index, loading] of Object.entries(sourceCache)) {
    const first = await loading.catch(() => undefined);
    byImage.set(
      Number(index),
      textures.filter(({ source }) => source === first?.source),
    );
  }
  return byImage;
}

/** Off the main thread, and in the form that GLTFLoader chose for the preview. */
async function decode(blob: Blob, like: unknown): Promise<ImageBitmap | HTMLImageElement> {
  if (typeof Image !== "function" || !(like instanceof Image)) {
    return createImageBitmap(blob, { premultiplyAlpha: "none", colorSpaceConversion: "none" });
  }
  const image = new Image();
  image.src = URL.createObjectURL(blob);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

export async function showImage(textures: Texture[], bytes: Uint8Array): Promise<void> {
  if (textures.length === 0) return;
  const mimeType = bytes[0] === 0xff ? "image/jpeg" : "image/png";
  const blob = new Blob([bytes as Uint8Array<ArrayBuffer>], { type: mimeType });
  const { source } = new Texture(await decode(blob, textures[0].image));
  for (const texture of textures) {
    // A texture on the GPU cannot change its size.
    texture.dispose();
    texture.source = source;
    texture.userData.mimeType = mimeType;
    texture.needsUpdate = true;
  }
}
