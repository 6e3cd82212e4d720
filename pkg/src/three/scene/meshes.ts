// Turns a scene's mesh parts into geometry. A Worker decodes them, and the page copies the pieces.

import type { GLTF } from "three/addons/loaders/GLTFLoader.js";

import { damaged, type Part } from "../../assets/container/format.js";
import { addPiece, meshFromPiece } from "../../frames/mesh/progressive-mesh.js";
import { LiveGeometry } from "../geometry/live-geometry.js";
import type { Model } from "../lod/model.js";
import type { ModelRegistry } from "../lod/registry.js";
import { MeshDecoder } from "../workers/decoder.js";
import { watchClones } from "../wrap/stray-copies.js";
import { type Placeholders, placeholdersOf } from "./placeholders.js";
import type { LoadContext } from "./types.js";

/** The progressive meshes of one loaded scene. */
export class SceneMeshes {
  readonly #registry: ModelRegistry;
  readonly #context: LoadContext;
  /** The decoders of the streams that have more to come, and the model of every stream. */
  readonly #decoders = new Map<number, MeshDecoder>();
  readonly #models = new Map<number, Model>();
  readonly #pieces = new WeakMap<Part, Promise<ArrayBuffer[]>>();
  #isFilled = false;

  constructor(registry: ModelRegistry, context: LoadContext) {
    this.#registry = registry;
    this.#context = context;
    context.signal.addEventListener("abort", () => this.stopDecoding());
  }

  /** Starts to decode the meshes among `parts`, so that they are ready when their turn comes. */
  expect(parts: Part[]): void {
    for (const part of parts.filter(({ kind }) => kind === "mesh")) {
      if (!this.#isFilled && !this.#decoders.has(part.index)) {
        this.#decoders.set(part.index, new MeshDecoder());
      }
      const pieces = this.#decoders.get(part.index)?.decode(part.bytes);
      // After a failure, nothing awaits the parts that follow.
      pieces?.catch(() => {});
      if (pieces) this.#pieces.set(part, pieces);
    }
  }

  /** Fills the placeholders from the base's parts, which `expect` has been given. */
  async fill(gltf: GLTF, parts: Part[]): Promise<void> {
    const byStream = await placeholdersOf(gltf);
    const piecesOf = new Map<number, ArrayBuffer[]>();
    for (const part of parts) {
      if (part.kind !== "mesh" || !byStream.has(part.index)) continue;
      piecesOf.set(part.index, [...(piecesOf.get(part.index) ?? []), ...(await this.#claim(part))]);
    }
    for (const [stream, placeholders] of byStream) {
      this.#models.set(stream, await this.#makeModel(placeholders, piecesOf.get(stream) ?? []));
    }
    this.#isFilled = true;
    for (const stream of this.#decoders.keys()) this.#closeIfDone(stream);
  }

  /** Adds a later part, which `expect` has been given, to its mesh. */
  async take(part: Part): Promise<void> {
    for (const piece of await this.#claim(part)) {
      await this.#context.pause();
      const model = this.#heldModel(part.index);
      if (!model) break;
      addPiece(model.live.mesh, new Uint8Array(piece));
      this.#registry.refresh(model);
    }
    // A decoder that an abort has closed gives no pieces, and the level must not count as shown.
    this.#context.signal.throwIfAborted();
    this.#closeIfDone(part.index);
  }

  /** Frees the decoders. The meshes stay as they are. */
  stopDecoding(): void {
    for (const decoder of this.#decoders.values()) decoder.close();
    this.#decoders.clear();
  }

  dispose(): void {
    this.stopDecoding();
    for (const model of this.#models.values()) this.#registry.drop(model);
    this.#models.clear();
  }

  async #claim(part: Part): Promise<ArrayBuffer[]> {
    const pieces = this.#pieces.get(part);
    this.#pieces.delete(part);
    return pieces ?? [];
  }

  async #makeModel({ objects, groups }: Placeholders, pieces: ArrayBuffer[]): Promise<Model> {
    const { pause } = this.#context;
    await pause();
    if (pieces.length === 0) throw damaged();
    const mesh = meshFromPiece(new Uint8Array(pieces[0]));
    try {
      await pause();
      const live = new LiveGeometry(mesh, groups);
      for (const steps = live.start(); !steps.next().done;) await pause();
      for (const piece of pieces.slice(1)) {
        await pause();
        addPiece(mesh, new Uint8Array(piece));
        live.setTriangles(Infinity);
      }
      for (const object of objects) watchClones(object, this.#registry.onClone);
      return this.#registry.adopt(objects, live);
    } catch (error) {
      mesh.free();
      throw error;
    }
  }

  /** A mesh whose objects have left the `SceneLod` has been freed. */
  #heldModel(stream: number): Model | undefined {
    const model = this.#models.get(stream);
    return model && this.#registry.models.has(model) ? model : undefined;
  }

  #closeIfDone(stream: number): void {
    const mesh = this.#heldModel(stream)?.live.mesh;
    if (mesh && mesh.maxTriangles < mesh.fullTriangles) return;
    this.#decoders.get(stream)?.close();
    this.#decoders.delete(stream);
  }
}
