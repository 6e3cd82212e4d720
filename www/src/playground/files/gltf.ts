// Opens a GLB or glTF file with three.js, from the viewer's files alone. Runs in a worker.

import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader, DRACO_GLTF_CONFIG } from "three/addons/loaders/DRACOLoader.js";
import { type GLTF, GLTFLoader, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";

import type { Given } from "../../shared/files.js";
import { findFile } from "./paths.js";

export interface GltfSource {
  main: Given;
  /** The files that came with it, among which are its buffers and images. */
  others: Given[];
}

export interface OpenedGltf {
  gltf: GLTF;
  /** The images that could not be shown, by name. Their materials keep their plain colours. */
  missingImages: string[];
}

interface Resource {
  uri?: string;
  name?: string;
}

interface Document {
  buffers?: Resource[];
  images?: Resource[];
  textures?: { source?: number; extensions?: Record<string, { source?: number }> }[];
}

/** The letters "glTF", as a little-endian number. */
const GLB_MAGIC = 0x46546c67;

/** With `colors`, each material gets its base colour texture. No other image is decoded. */
export async function openGltf(source: GltfSource, { colors = false } = {}): Promise<OpenedGltf> {
  const missingImages = new Set<string>();
  const draco = new DRACOLoader().setDecoderPath(DRACO_GLTF_CONFIG);
  const loader = new GLTFLoader()
    .setDRACOLoader(draco)
    .setMeshoptDecoder(MeshoptDecoder)
    .register((parser) => ({
      name: "hexnap_local_files",
      beforeRoot() {
        useLocalFiles(parser, source, colors ? missingImages : undefined);
        return null;
      },
    }));
  try {
    const bytes = await source.main.file.arrayBuffer();
    refuseCutGlb(bytes);
    const gltf = await loader.parseAsync(bytes, "");
    if (!gltf.scene) throw new Error("it has no scene");
    return { gltf, missingImages: [...missingImages] };
  } catch (cause) {
    if (!(cause instanceof SyntaxError || cause instanceof RangeError)) throw cause;
    throw new Error("it is damaged or cut short", { cause });
  } finally {
    draco.dispose();
  }
}

/** three.js does not compare a GLB with the length in its header. */
function refuseCutGlb(bytes: ArrayBuffer): void {
  const header = new DataView(bytes);
  if (header.getUint32(0, true) === GLB_MAGIC && header.getUint32(8, true) > bytes.byteLength) {
    throw new Error("it is cut short");
  }
}

/** Points every address in the document at a given file, so that nothing is fetched. */
function useLocalFiles(parser: GLTFParser, source: GltfSource, missingImages?: Set<string>): void {
  const { buffers = [], images = [], textures = [] } = parser.json as Document;
  const isFound = (resource: Resource): boolean => {
    if (resource.uri === undefined || resource.uri.startsWith("data:")) return true;
    const given = findFile(source.others, decodeURI(resource.uri), source.main);
    if (given) resource.uri = URL.createObjectURL(given.file);
    return given !== undefined;
  };
  const missing = buffers.find((buffer) => !isFound(buffer));
  if (missing) {
    throw new Error(`it needs ${decodeURI(missing.uri!)}. Choose both files, or their folder`);
  }

  const names = images.map(({ uri, name }, at) =>
    uri && !uri.startsWith("data:") ? uri : (name ?? `image ${at}`),
  );
  const isUsable = images.map(isFound);
  const assignTexture = parser.assignTexture.bind(parser);
  parser.assignTexture = async (parameters, mapName, map, colorSpace) => {
    if (!missingImages || mapName !== "map") return null;
    const { source: plain, extensions = {} } = textures[map.index];
    const image = Object.values(extensions)[0]?.source ?? plain ?? 0;
    const canDecode = isUsable[image] && !("KHR_texture_basisu" in extensions);
    const texture = canDecode ? await assignTexture(parameters, mapName, map, colorSpace) : null;
    if (!texture) missingImages.add(names[image]);
    return texture;
  };
}
