// Reads a scene's sources in turn, and hands each part of each level to what shows it.

import type { GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { damaged, type Part } from "../../assets/container/format.js";
import { tooShort } from "../../assets/container/header.js";
import { SceneReader } from "../../assets/container/reader.js";
import { unpackGlb } from "../../assets/container/unpack.js";
import { callbackFailed, callGame } from "../../runtime/callbacks.js";
import { HexnapError } from "../../runtime/errors.js";
import { registryOf, SceneLod } from "../lod/scene-lod.js";
import { endSlice, pause } from "../pacing.js";
import { prepareDecoding } from "../workers/decoder.js";
import { SceneClips } from "./clips.js";
import { SceneMeshes } from "./meshes.js";
import { defaultLoader, parseGlb } from "./parse.js";
import { DownloadPriority, noteProgress } from "./priority.js";
import { disposerOf } from "./resources.js";
import { openSource, urlOf } from "./source.js";
import { SceneTextures } from "./textures.js";
import type {
  LoadContext,
  LoadedScene,
  LoadSceneOptions,
  SceneProgress,
  SceneSource,
} from "./types.js";

/** Passes a signal's abort on, and returns a function that stops doing so. */
function follow(signal: AbortSignal | undefined, aborter: AbortController): () => void {
  const abort = (): void => aborter.abort(signal!.reason);
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  return () => signal?.removeEventListener("abort", abort);
}

export class SceneLoad {
  readonly #options: LoadSceneOptions;
  readonly #lod: SceneLod;
  readonly #reader = new SceneReader();
  readonly #priority = new DownloadPriority(this.#reader);
  /** The glTF loader, and the wasm with its Worker, which load while the scene downloads. */
  readonly #loader: Promise<GLTFLoader>;
  readonly #decoding = prepareDecoding();
  /** Ends the work under way, for the game's signal or for `dispose`. */
  readonly #aborter = new AbortController();
  readonly #context: LoadContext;
  readonly #meshes: SceneMeshes;
  /** What `dispose` calls. Each is added as its part of the scene is made. */
  readonly #disposers: (() => void)[] = [];
  #textures!: SceneTextures;
  #clips!: SceneClips;
  #onBase!: (gltf: GLTF) => void;
  #levelsShown = 0;
  #hasResolved = false;
  #lastAppend: Promise<unknown> = Promise.resolve();
  /** The last append with its failure caught, which the next one waits for. */
  #queue: Promise<unknown> = Promise.resolve();
  /** Why a level that had been read was not shown. Later ones would not fit. */
  #failure: { reason: unknown } | undefined;

  constructor(source: SceneSource, options: LoadSceneOptions) {
    this.#options = options;
    this.#lod = options.lod ?? new SceneLod();
    this.#context = {
      url: urlOf(source),
      signal: this.#aborter.signal,
      pause: () => this.#pause(),
      report: (error) => this.#report(error),
    };
    this.#meshes = new SceneMeshes(registryOf(this.#lod), this.#context);
    this.#disposers.push(() => this.#meshes.dispose(), follow(options.signal, this.#aborter));
    this.#loader = Promise.resolve(options.loader ?? defaultLoader());
    // The base reports a failure of either.
    void Promise.allSettled([this.#loader, this.#decoding]);
  }

  /** Resolves once the base can be drawn. */
  start(source: SceneSource): Promise<LoadedScene> {
    const done = this.#append(source);
    const loading = new Promise<LoadedScene>((resolve, reject) => {
      this.#onBase = (gltf) => resolve(this.#handle(gltf, done));
      // This also spares a caller who never looks at `done` an unhandled rejection.
      done.catch((error: Error) => {
        if (!this.#hasResolved) this.#dispose();
        reject(error);
      });
    });
    // The need lasts one task longer, in which the game may ask for a clip.
    if (this.#context.url !== undefined) this.#priority.need(loading.then(pause));
    return loading;
  }

  #handle(gltf: GLTF, done: Promise<SceneProgress>): LoadedScene {
    const reader = this.#reader;
    const progress = (): SceneProgress => this.#progress();
    return {
      ...gltf,
      ...this.#textures.members,
      ...this.#clips.members,
      lod: this.#lod,
      done,
      levels: reader.table.map((level) => ({ ...level })),
      get progress() {
        return progress();
      },
      get receivedBytes() {
        return reader.receivedBytes;
      },
      append: (more) => this.#append(more),
      dispose: () => this.#dispose(),
    };
  }

  #dispose(): void {
    this.#aborter.abort(new HexnapError("freed", "this scene was disposed of; load it again"));
    for (const dispose of this.#disposers.splice(0)) dispose();
  }

  #append(source: SceneSource): Promise<SceneProgress> {
    const turn = this.#queue.then(() => this.#drain(source));
    this.#lastAppend = turn;
    this.#queue = turn.catch((error: unknown) => this.#report(error as Error));
    return turn;
  }

  /**
   * Nothing obliges a game to await what follows the base, so its failures also go to `onError`.
   */
  #report(error: Error): void {
    const { onError = console.warn } = this.#options;
    if (!this.#hasResolved || this.#context.signal.aborted) return;
    try {
      onError(error);
    } catch (cause) {
      console.error(callbackFailed("onError", cause));
    }
  }

  #progress(): SceneProgress {
    const { table } = this.#reader;
    return { ...table[this.#levelsShown - 1], totalBytes: table.at(-1)!.bytes };
  }

  #reportProgress(): void {
    callGame("onProgress", () => this.#options.onProgress?.(this.#progress()));
  }

  async #drain(source: SceneSource): Promise<SceneProgress> {
    if (this.#failure) throw this.#failure.reason;
    const reader = this.#reader;
    const { pieces, isPartial } = await openSource(
      source,
      reader,
      this.#priority,
      this.#context.signal,
    );
    for await (const piece of pieces) {
      noteProgress();
      await this.#pause();
      await this.#takePiece(piece);
    }
    const { table, receivedBytes } = reader;
    if (reader.levels === 0) {
      throw tooShort("base", reader.baseBytes, receivedBytes);
    }
    if (isPartial || reader.isComplete) return this.#textures.settle().then(() => this.#progress());
    const message = `this baked scene ended after ${receivedBytes} of its ${table.at(-1)!.bytes} bytes`;
    throw new HexnapError("load-failed", message);
  }

  /** The Worker decodes all the levels that a piece completes while the page shows the first. */
  async #takePiece(piece: Uint8Array): Promise<void> {
    const levels: Part[][] = [];
    try {
      for (const parts of this.#reader.push(piece)) {
        this.#meshes.expect(parts);
        // Nothing is to compete with the base.
        if (this.#levelsShown === 0) await this.#showLevel(parts);
        else levels.push(parts);
      }
    } finally {
      // The levels ahead of any damage are good.
      for (const parts of levels) await this.#showLevel(parts);
    }
  }

  async #showLevel(parts: Part[]): Promise<void> {
    try {
      if (this.#levelsShown === 0) return await this.#showBase(parts);
      for (const part of parts) await this.#showPart(part);
      this.#levelsShown++;
      this.#reportProgress();
    } catch (reason) {
      this.#failure = { reason };
      throw reason;
    }
  }

  async #showBase([first, ...parts]: Part[]): Promise<void> {
    if (first.kind !== "gltf") throw damaged();
    const [loader, glb] = await Promise.all([this.#loader, unpackGlb(first)]);
    const gltf = await parseGlb(loader, glb);
    await pause();
    this.#disposers.push(disposerOf(gltf));
    this.#textures = await SceneTextures.of(gltf, this.#context);
    this.#disposers.push(() => this.#textures.dispose());
    this.#clips = await SceneClips.of(gltf, this.#context, {
      ...this.#options,
      reader: this.#reader,
      priority: this.#priority,
      drained: () => this.#lastAppend,
    });
    this.#disposers.push(() => this.#clips.dispose());
    // On a slow link the wasm comes last, so only the meshes wait for it.
    const filling = this.#decoding.then(() => this.#meshes.fill(gltf, parts));
    const others = parts.filter(({ kind }) => kind !== "mesh");
    await Promise.all([filling, ...others.map((part) => this.#showPart(part))]);
    await this.#pause();
    this.#levelsShown = 1;
    this.#reportProgress();
    this.#clips.announceBase();
    this.#hasResolved = true;
    this.#onBase(gltf);
    // The caller sees the base before any more work is done.
    endSlice();
  }

  async #showPart(part: Part): Promise<void> {
    await this.#pause();
    if (part.kind === "mesh") return this.#meshes.take(part);
    return part.kind === "clip" ? this.#clips.take(part) : this.#textures.take(part);
  }

  async #pause(): Promise<void> {
    await pause();
    this.#context.signal.throwIfAborted();
  }
}
