// One model's file, from its first level until it is unloaded, with a copy for each placement.

import { MAGIC } from "../../assets/container/format.js";
import { textAt } from "../../assets/container/images.js";
import type { AssetLoader } from "../../assets/loader/asset-loader.js";
import type { Placement } from "../../assets/loader/manifest.js";
import type { AssetLevelEvent } from "../../assets/loader/types.js";
import type { SceneLod } from "../lod/scene-lod.js";
import { pause } from "../pacing.js";
import { loadScene } from "../scene/load-scene.js";
import { modelBytes } from "./memory.js";
import type { NeededFiles } from "./needed-files.js";
import { openPlainModel } from "./plain-model.js";
import { Template, type OpenModel, type Tools } from "./template.js";
import type { StreamedObject } from "./types.js";

export interface ModelContext {
  loader: AssetLoader;
  lod: SceneLod;
  tools: Promise<Tools>;
  neededFiles: NeededFiles;
  show: (object: StreamedObject) => void;
  hide: (object: StreamedObject) => void;
  report: (asset: string, error: unknown) => void;
}

const isBaked = (bytes: Uint8Array): boolean => MAGIC.every((byte, at) => bytes[at] === byte);

/** A catalogue may also place sounds and other files, which are left to the game. */
export function isModel({ asset, bytes }: AssetLevelEvent): boolean {
  return isBaked(bytes) || textAt(bytes, 0, 4) === "glTF" || /\.(glb|gltf|hexnap)$/i.test(asset);
}

export class StreamedModel {
  /** Resolves when the first level's copies are in the scene, and rejects if it cannot be opened. */
  readonly placed: Promise<void>;
  /** Resolves when all that has been handed over so far is done with. */
  work: Promise<void>;
  readonly #path: string;
  readonly #context: ModelContext;
  readonly #aborter = new AbortController();
  /** The placements that have no copy yet. */
  readonly #waiting = new Map<number, Placement>();
  readonly #shown = new Map<number, StreamedObject>();
  #template: Template | undefined;

  constructor({ asset, bytes }: AssetLevelEvent, objects: Placement[], context: ModelContext) {
    this.#path = asset;
    this.#context = context;
    for (const placement of objects) this.#waiting.set(placement.id, placement);
    this.placed = this.#open(bytes).catch((error: unknown) => {
      if (!this.#isDisposed) throw error;
    });
    this.work = this.placed.then(() => this.#measure()).catch((error) => this.#report(error));
  }

  /** Refines every copy. */
  append(bytes: Uint8Array): void {
    this.work = this.work
      .then(async () => {
        // A failure of the bytes goes to `onError`.
        await this.#template?.model.append?.(bytes).catch(() => {});
        await this.#measure();
      })
      .catch((error) => this.#report(error));
  }

  add(placement: Placement): void {
    if (this.#template) this.#show(this.#template, placement);
    else this.#waiting.set(placement.id, placement);
  }

  remove(id: number): void {
    this.#waiting.delete(id);
    const shown = this.#shown.get(id);
    if (!shown) return;
    // A listener may dispose of this model, so the template is taken first.
    const template = this.#template!;
    this.#shown.delete(id);
    this.#context.hide(shown);
    template.discard(shown.object);
  }

  dispose(): void {
    this.#waiting.clear();
    for (const id of this.#shown.keys()) this.remove(id);
    this.#aborter.abort();
    this.#template?.model.dispose();
    this.#template = undefined;
  }

  get #isDisposed(): boolean {
    return this.#aborter.signal.aborted;
  }

  async #open(bytes: Uint8Array): Promise<void> {
    const { lod, tools, neededFiles } = this.#context;
    const needs = neededFiles.of(this.#path);
    const { gltfLoader: loader, clone } = await tools;
    const onError = (error: Error): void => this.#report(error);
    const model: OpenModel = isBaked(bytes)
      ? await loadScene(bytes, { lod, loader, signal: this.#aborter.signal, onError })
      : await openPlainModel(this.#path, bytes, needs, loader);
    if (this.#isDisposed) return model.dispose();
    const template = (this.#template = new Template(model, lod, clone));
    for (const [id, placement] of this.#waiting) {
      await pause();
      // The placement may have been removed during the pause.
      if (this.#waiting.get(id) !== placement) continue;
      this.#waiting.delete(id);
      this.#show(template, placement);
    }
  }

  #show(template: Template, placement: Placement): void {
    const object = template.copy();
    const shown = { id: placement.id, placement, object, animations: template.model.animations };
    this.#shown.set(shown.id, shown);
    this.#context.show(shown);
  }

  async #measure(): Promise<void> {
    const { loader, neededFiles } = this.#context;
    // A first level may bring later ones with it, which `loadScene` is still decoding.
    await this.#template?.model.done?.catch(() => {});
    await neededFiles.measureFor(this.#path);
    const model = this.#template?.model;
    if (!model) return;
    const clips = model.animations.filter((clip) => model.hasClip?.(clip) ?? true);
    loader.setMemoryCost(this.#path, modelBytes(model.scene, clips, neededFiles.sharedSources));
  }

  #report(error: unknown): void {
    if (!this.#isDisposed) this.#context.report(this.#path, error);
  }
}
