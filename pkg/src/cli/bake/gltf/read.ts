import { mimeTypeOf } from "../../../assets/container/images.js";
import type { Sources } from "../sources.js";
import { badData } from "../../files.js";
import { lookUp } from "./accessors.js";
import { forgetCodecs, readView } from "./codecs.js";
import { MAX_PADDING, splitGltf } from "./glb.js";
import { checkDatalessSize, checkUnpackedSize } from "./limits.js";
import { WHITE_PNG } from "./materials.js";
import { Mender, dropEmptyTextures, isFault, tidyJson } from "./mend.js";
import type { Model } from "./types.js";

function isShort({ json, views }: Model, view: number): boolean {
  return views[view].length + MAX_PADDING < json.bufferViews![view].byteLength;
}

/** Reads all of a model but its images. */
export async function readGltfGeometry(
  path: string,
  bytes: Uint8Array,
  sources: Sources,
): Promise<Model> {
  const { json, binary } = splitGltf(bytes);
  tidyJson(json);
  checkUnpackedSize(json);
  // Buffers are read on demand, because meshopt's fallback buffers need not exist.
  const buffers: Uint8Array[] = [];
  const bufferAt = (index: number): Uint8Array => {
    const { uri } = lookUp("buffer", json.buffers, index);
    const buffer = buffers[index] ?? (uri ? sources.read("buffer", path, uri) : binary);
    if (!buffer) throw badData(`buffer ${index} has no data`);
    return (buffers[index] = buffer);
  };
  const model: Model = { json, views: [], images: [] };
  const viewFaults = new Map<number, Error>();
  for (const [index, view] of (json.bufferViews ?? []).entries()) {
    const data = await readView(`buffer view ${index}`, view, bufferAt).catch((error: unknown) => {
      if (!isFault(error)) throw error;
      viewFaults.set(index, error);
      return new Uint8Array(0);
    });
    model.views.push(data);
  }
  const short = model.views.findIndex(
    (_, index) => !viewFaults.has(index) && isShort(model, index),
  );
  sources.warnings.push(...(await new Mender(model, viewFaults).run()));
  if (short >= 0) {
    sources.warnings.push(
      `buffer view ${short} runs past the end of its data; is the file cut short?`,
    );
  }
  forgetCodecs(json);
  // Draco's own counts have replaced those of the JSON.
  checkUnpackedSize(json);
  checkDatalessSize(json);
  return model;
}

export async function readGltf(path: string, bytes: Uint8Array, sources: Sources): Promise<Model> {
  const model = await readGltfGeometry(path, bytes, sources);
  const { json } = model;
  const embedded = (index: number, view: number | undefined): Uint8Array | undefined =>
    sources.optional(() => {
      const data = model.views[view ?? -1];
      if (data?.length > 0 && !isShort(model, view!)) return data;
      throw badData(`the data of image ${index} is missing or cut short`);
    });
  const missing = new Set<number>();
  model.images = (json.images ?? []).map((image, index) => {
    const found = image.uri
      ? sources.readImage(path, image.uri)
      : embedded(index, image.bufferView);
    if (!found) missing.add(index);
    // GLTFLoader names a texture after its file.
    if (image.uri && !image.uri.startsWith("data:")) image.name ||= image.uri;
    image.uri = undefined;
    const picture = found ?? WHITE_PNG;
    image.mimeType = mimeTypeOf(picture) ?? image.mimeType;
    return picture;
  });
  sources.warnings.push(...dropEmptyTextures(json, missing));
  return model;
}
