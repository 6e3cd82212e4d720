// Opens a glTF or GLB that was not baked, from files that the loader has fetched.

import type { Texture } from "three";
import type {
  GLTF,
  GLTFLoader,
  GLTFLoaderPlugin,
  GLTFParser,
} from "three/addons/loaders/GLTFLoader.js";

import { HexnapError } from "../../runtime/errors.js";
import { closeImage } from "../scene/decode-image.js";
import { disposerOf } from "../scene/resources.js";

type GltfFiles = Partial<Record<"buffers" | "images", { uri?: string }[]>>;

/** A path as a URL spells it, with any escapes undone, so that two spellings compare equal. */
function spellingOf(uri: string, base?: string): string {
  const { pathname } = new URL(uri, new URL(base ?? "", "file:///"));
  // A percent sign that starts no escape stands for itself.
  return decodeURIComponent(pathname.replace(/%(?![\da-f]{2})/gi, "%25")).normalize();
}

const escaped = (path: string): string => path.split("/").map(encodeURIComponent).join("/");

/** `needs` has the bytes of the files that the model names, by their paths in the manifest. */
export async function openPlainModel(
  path: string,
  bytes: Uint8Array,
  needs: Map<string, Uint8Array<ArrayBuffer>>,
  loader: GLTFLoader,
): Promise<GLTF & { dispose(): void }> {
  const urls = new Map<string, string>();
  for (const [need, file] of needs) {
    urls.set(spellingOf(escaped(need)), URL.createObjectURL(new Blob([file])));
  }
  const useFetchedFiles = (parser: GLTFParser): GLTFLoaderPlugin => {
    const { buffers = [], images = [] } = parser.json as GltfFiles;
    for (const file of [...buffers, ...images]) {
      if (!file.uri || file.uri.startsWith("data:")) continue;
      file.uri = urls.get(spellingOf(file.uri, escaped(path))) ?? file.uri;
    }
    return { name: "HEXNAP_fetched_files" };
  };
  // The loader makes its plugins as the call starts, so the game's own is left as it was.
  const parsing = loader.register(useFetchedFiles).parseAsync(new Uint8Array(bytes).buffer, "");
  loader.unregister(useFetchedFiles);
  try {
    const gltf = await parsing;
    const freeResources = disposerOf(gltf);
    const dispose = (): void => {
      freeResources();
      for (const each of gltf.parser.associations.keys()) {
        closeImage((each as Partial<Texture> | null)?.source?.data);
      }
    };
    return { ...gltf, dispose };
  } catch (cause) {
    const message = `GLTFLoader could not read ${path}: ${String(cause)}`;
    throw new HexnapError("load-failed", message, { cause });
  } finally {
    for (const url of urls.values()) URL.revokeObjectURL(url);
  }
}
