// Sharpens a scene's textures as their larger sizes come.

import type { Material, Mesh, ShaderMaterial, Texture } from "three";
import type { GLTF, GLTFParser } from "three/addons/loaders/GLTFLoader.js";

import { damaged, type Part } from "../../assets/container/format.js";
import {
  isSharedPalette,
  KTX2,
  mimeTypeOf,
  nextSize,
  sharedName,
} from "../../assets/container/images.js";
import { sleep } from "../../runtime/sleep.js";
import { canDecodeImages, decodeImage } from "./decode-image.js";
import { SceneImage } from "./image.js";
import { SharedTexture } from "./shared-texture.js";
import type { LoadContext } from "./types.js";

/** The first draw waits this long for a shared palette, so that no wrong colours flash by. */
const PALETTE_WAIT_MS = 1000;

/** The parts of `GLTFParser` that its types leave out. */
interface ParserInternals {
  json: {
    materials?: unknown[];
    images?: { bufferView: number }[];
    bufferViews: { byteOffset?: number; byteLength: number }[];
  };
  cache: { get(key: string): Promise<Material> | undefined };
  sourceCache: Record<number, Promise<Texture>>;
  textureCache: Record<string, Promise<Texture | null>>;
}

function internalsOf(parser: GLTFParser): ParserInternals {
  return parser as unknown as ParserInternals;
}

/** The textures that the parser and its plugins have made so far, by their source. */
async function texturesOf({ parser, scenes }: GLTF): Promise<Map<unknown, Set<Texture>>> {
  const { json, cache, textureCache } = internalsOf(parser);
  const materials = json.materials?.map((_, index) => cache.get(`material:${index}`)) ?? [];
  const loads = await Promise.allSettled([...Object.values(textureCache), ...materials]);
  const found = new Set<unknown>(parser.associations.keys());
  for (const load of loads) if (load.status === "fulfilled") found.add(load.value);
  for (const scene of scenes) {
    scene.traverse((object) => {
      for (const material of [(object as Partial<Mesh>).material].flat()) found.add(material);
    });
  }
  const bySource = new Map<unknown, Set<Texture>>();
  for (const each of found) {
    const texture = each as Texture | undefined;
    const material = each as Partial<ShaderMaterial> | undefined;
    if (texture?.isTexture) {
      bySource.set(texture.source, (bySource.get(texture.source) ?? new Set()).add(texture));
    } else if (material?.isMaterial) {
      // The loop also reaches what is added here.
      for (const value of Object.values(material)) found.add(value);
      for (const uniform of Object.values(material.uniforms ?? {})) found.add(uniform.value);
    }
  }
  return bySource;
}

/** Resolves when `work` does, or rejects as soon as `signal` aborts. */
function unlessAborted(work: Promise<unknown>, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => reject(signal.reason as Error);
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** The textures of one loaded scene. */
export class SceneTextures {
  readonly #parser: GLTFParser;
  readonly #context: LoadContext;
  readonly #images: SceneImage[];
  /** The latest size of each KTX2 image, which the next part adds to. */
  readonly #ktx2Files = new Map<number, Uint8Array>();
  /** Each shared texture, with what shows it when it comes. */
  readonly #shared: { texture: SharedTexture; listener: () => void }[] = [];
  /** The downloads and decodes of shared textures that `settle` has yet to wait for. */
  readonly #pending: Promise<unknown>[] = [];

  private constructor(parser: GLTFParser, context: LoadContext) {
    this.#parser = parser;
    this.#context = context;
    this.#images = internalsOf(parser).json.images?.map(() => new SceneImage()) ?? [];
  }

  static async of(gltf: GLTF, context: LoadContext): Promise<SceneTextures> {
    const textures = new SceneTextures(gltf.parser, context);
    const loading = Object.entries(internalsOf(gltf.parser).sourceCache);
    textures.#followLateLoads(loading.map(([index]) => Number(index)));
    if (loading.length === 0) return textures;
    const bySource = await texturesOf(gltf);
    for (const [index, load] of loading) {
      const first = await load.catch(() => undefined);
      if (!first) continue;
      const users = new Set([first, ...(bySource.get(first.source) ?? [])]);
      textures.#images[Number(index)].adopt([...users]);
    }
    return textures;
  }

  /** What this adds to the `LoadedScene`. */
  get members(): { needs: string[] } {
    return { needs: [...new Set(this.#shared.map(({ texture }) => texture.name))] };
  }

  async take(part: Part): Promise<void> {
    const { index, bytes } = part;
    const image = this.#images[index];
    if (!image) throw damaged();
    if (part.kind === "shared") return this.#share(image, part);
    if (!canDecodeImages()) return;
    let file = bytes;
    if (mimeTypeOf(bytes) === KTX2) {
      file = nextSize(this.#ktx2Files.get(index) ?? (await this.#baseFile(index)), bytes);
      this.#ktx2Files.set(index, file);
    }
    await image.offer(async () => ({
      texture: await decodeImage(`image ${index}`, file, this.#parser),
      isShared: false,
    }));
  }

  /** Waits for the shared textures that this scene is fetching. */
  async settle(): Promise<void> {
    await unlessAborted(Promise.all(this.#pending.splice(0)), this.#context.signal);
  }

  dispose(): void {
    for (const image of this.#images) image.close();
    for (const { texture, listener } of this.#shared.splice(0)) {
      texture.waiting.delete(listener);
      texture.users--;
    }
    this.#ktx2Files.clear();
  }

  /** The base's file is cut from the buffer, since a KTX2 loader gives its view away to a Worker. */
  async #baseFile(index: number): Promise<Uint8Array> {
    const { images, bufferViews } = internalsOf(this.#parser).json;
    const { byteOffset, byteLength } = bufferViews[images![index].bufferView];
    const buffer = (await this.#parser.getDependency("buffer", 0)) as ArrayBuffer;
    return new Uint8Array(buffer, byteOffset, byteLength);
  }

  async #share(image: SceneImage, part: Part): Promise<void> {
    const texture = SharedTexture.named(sharedName(part));
    const { url, report } = this.#context;
    const show = (): Promise<void> =>
      image.offer(async () => ({ texture: await texture.decode(this.#parser), isShared: true }));
    const listener = (): void => void show().catch(report);
    this.#shared.push({ texture, listener });
    image.shared = texture;
    texture.users++;
    if (!canDecodeImages()) return;
    if (texture.isWhole) return this.#expect(show());
    // A file may be handed over at any time, even after its download has failed.
    texture.waiting.add(listener);
    if (texture.hasCome) await this.#expect(show());
    const address = url === undefined ? "" : new Request(url).url;
    if (address === "" || /^(blob|data):/.test(address)) return;
    const ended = this.#expect(texture.fetch(address).then(() => image.refresh()));
    if (!isSharedPalette(part)) return;
    await Promise.race([ended, sleep(PALETTE_WAIT_MS)]);
  }

  /** Leaves a failure to `settle`, so that the scene is still drawn with its stand-in. */
  #expect(work: Promise<void>): Promise<void> {
    this.#pending.push(work);
    return work.catch(() => {});
  }

  /** A variant or a plugin may ask the parser for an image at any time, and gets its best size. */
  #followLateLoads(loaded: number[]): void {
    const parser = this.#parser;
    const load = parser.loadImageSource.bind(parser);
    parser.loadImageSource = async (index, loader) => {
      const texture = await load(index, loader);
      if (!loaded.includes(index)) this.#images[index].adopt([texture]);
      await this.#images[index].refresh().catch(this.#context.report);
      return texture;
    };
  }
}
