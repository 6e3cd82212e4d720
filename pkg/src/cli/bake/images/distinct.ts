// Leaves a model with one image for each picture, named in one way.

import { createHash } from "node:crypto";

import { FORMAT_EXTENSIONS } from "../../../assets/container/images.js";
import { takeExtension } from "../gltf/codecs.js";
import { WHITE_PNG, imagesOfTexture } from "../gltf/materials.js";
import type { Model } from "../gltf/types.js";

export function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/**
 * Moves each WebP or AVIF image to its texture's `source`. `GLTFLoader` never shows the fallback
 * that was there, so that is dropped.
 */
function dropFallbacks({ json, images }: Model): void {
  const extensions = Object.values(FORMAT_EXTENSIONS);
  const textures = json.textures ?? [];
  const namedBefore = textures.flatMap(imagesOfTexture);
  for (const texture of textures) {
    const choices = extensions.map((name) => takeExtension<{ source?: number }>(texture, name));
    texture.source =
      choices.find((choice) => images[choice?.source ?? -1])?.source ?? texture.source;
  }
  const named = new Set(textures.flatMap(imagesOfTexture));
  for (const image of namedBefore) {
    if (images[image] && !named.has(image)) images[image] = WHITE_PNG;
  }
  for (const list of ["extensionsUsed", "extensionsRequired"] as const) {
    const names = json[list]?.filter((name) => !extensions.includes(name));
    json[list] = names?.length ? names : undefined;
  }
}

/**
 * Points each texture at the first of the images that are equal, and returns each image's first.
 * Every image keeps its index.
 */
export function joinEqualImages(model: Model): number[] {
  dropFallbacks(model);
  const { json, images } = model;
  const byContents = new Map<string | Uint8Array, number>();
  const firsts = images.map((bytes, index) => {
    const hash = byContents.has(bytes) ? bytes : hashOf(bytes);
    const first = byContents.get(hash) ?? index;
    byContents.set(hash, first).set(bytes, first);
    return first;
  });
  const samplerCopies = new Map<string, number>();
  for (const texture of json.textures ?? []) {
    for (const owner of [texture, texture.extensions?.KHR_texture_basisu as typeof texture]) {
      const source = owner?.source;
      if (source === undefined || (firsts[source] ?? source) === source) continue;
      owner.source = firsts[source];
      texture.name ||= json.images![source].name;
      // `GLTFLoader` makes one texture of all that have the same image and sampler. A copy of the
      // sampler keeps these apart, since they may differ in colour space.
      const key = `${source}:${texture.sampler}`;
      const samplers = (json.samplers ??= []);
      if (!samplerCopies.has(key)) {
        samplerCopies.set(key, samplers.push({ ...samplers[texture.sampler ?? -1] }) - 1);
      }
      texture.sampler = samplerCopies.get(key);
    }
  }
  return firsts;
}
