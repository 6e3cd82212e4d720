// The textures that several baked scenes share, each fetched and decoded once for a page.

import type { Texture } from "three";
import type { GLTFParser } from "three/addons/loaders/GLTFLoader.js";

import { isSharedName } from "../../assets/container/images.js";
import { largestSize } from "../../assets/container/shared-file.js";
import { checkArray, describe, invalid } from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
import { closeImage, decodeImage } from "./decode-image.js";
import { resuming } from "./resume.js";

/** A name says what its file holds, so one entry serves every folder. Its scenes keep it alive. */
const BY_NAME = new Map<string, WeakRef<SharedTexture>>();
/** The textures that the game handed over, which must outlive the scenes that show them. */
const HELD = new Set<SharedTexture>();

/** Fetches a file, and tries again after a lost connection as a scene's download does. */
async function download(url: URL): Promise<Uint8Array> {
  const failure = (why: unknown): HexnapError =>
    new HexnapError("load-failed", `could not load ${url.href}: ${String(why)}`, { cause: why });
  let status = 0;
  async function* attempt(): AsyncGenerator<Uint8Array, void> {
    try {
      const response = await fetch(url);
      status = response.status;
      if (response.ok) yield new Uint8Array(await response.arrayBuffer());
    } catch (cause) {
      throw failure(cause);
    }
  }
  for await (const file of resuming(attempt(), attempt, undefined)) return file;
  throw failure(`HTTP ${status}; publish it beside the scene`);
}

export class SharedTexture {
  /** The largest size that has come, and the length of the prefix that held it. */
  #size: { file: Uint8Array; isWhole: boolean; prefixBytes: number } | undefined;
  #download: Promise<void> | undefined;
  #decoded: Promise<Texture> | undefined;
  /** Called for each size that comes, until the whole has. */
  readonly waiting = new Set<() => void>();

  /** How many scenes show it, or hold it for models to come. */
  users = 0;

  private constructor(readonly name: string) {}

  static named(name: string): SharedTexture {
    const texture = BY_NAME.get(name)?.deref() ?? new SharedTexture(name);
    BY_NAME.set(name, new WeakRef(texture));
    return texture;
  }

  get hasCome(): boolean {
    return this.#size !== undefined;
  }

  get isWhole(): boolean {
    return this.#size?.isWhole ?? false;
  }

  /** The size that scenes show, once one has asked for it. */
  get decoded(): Promise<Texture> | undefined {
    return this.#decoded;
  }

  /** Takes the file, or a prefix of it. One that is no longer than an earlier one changes nothing. */
  take(prefix: Uint8Array, code: "bad-data" | "load-failed" = "bad-data"): void {
    const size = largestSize(prefix);
    // Some hosts answer with a page of HTML in place of a missing file.
    if (!size) throw new HexnapError(code, `could not load ${this.name}: it is not an image`);
    if (prefix.length <= (this.#size?.prefixBytes ?? 0)) return;
    this.#size = { ...size, prefixBytes: prefix.length };
    this.#decoded = undefined;
    for (const listener of this.waiting) listener();
    if (size.isWhole) this.waiting.clear();
  }

  /** Frees the file and its picture now, unless something still uses them. */
  closeIfUnused(): void {
    if (this.users > 0 || HELD.has(this)) return;
    this.#decoded?.then(
      ({ image }) => closeImage(image),
      () => {},
    );
    this.#size = this.#decoded = undefined;
  }

  /** No scene's signal stops the download, since others may be waiting for it. */
  async fetch(sceneUrl: string): Promise<void> {
    if (this.isWhole) return;
    this.#download ??= download(new URL(this.name, sceneUrl))
      .then((file) => this.take(file, "load-failed"))
      .finally(() => (this.#download = undefined));
    return this.#download;
  }

  /** Every scene gets the same source, so three.js keeps one copy on the GPU. */
  decode(parser: GLTFParser): Promise<Texture> {
    this.#decoded ??= decodeImage(this.name, this.#size!.file, parser).catch((error: unknown) => {
      // A good copy may yet come.
      this.#size = undefined;
      throw error;
    });
    return this.#decoded;
  }
}

/**
 * Hands a shared texture to every scene that needs it, now or later. `path` ends in the name that
 * `hexnap bake` gave the file. `bytes` may be a prefix of it, and a longer one sharpens the scenes.
 * It is kept until the returned function is called, and after that for as long as a scene shows it.
 */
export function addSharedTexture(path: string, bytes: Uint8Array): () => void {
  const name = typeof path === "string" ? path.slice(path.lastIndexOf("/") + 1) : "";
  if (!isSharedName(name)) {
    const wanted = 'the path of a "shared-" file that hexnap bake wrote';
    throw invalid(`addSharedTexture: path must be ${wanted}, got ${describe(path)}`);
  }
  checkArray("bytes", bytes, Uint8Array);
  const texture = SharedTexture.named(name);
  texture.take(bytes);
  HELD.add(texture);
  return () => void HELD.delete(texture);
}
