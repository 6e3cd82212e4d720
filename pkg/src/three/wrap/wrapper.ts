import type { BufferGeometry, Mesh, Object3D } from "three";

import type { ProgressiveMesh } from "../../frames/mesh/index.js";
import { callGame } from "../../runtime/callbacks.js";
import { laddersReady, reviewCopies } from "../copies/on-demand.js";
import { LiveGeometry } from "../geometry/live-geometry.js";
import { drawnBy, editCount } from "../geometry/read.js";
import { ownObjects } from "../lod/driver.js";
import type { Model } from "../lod/model.js";
import { type ModelRegistry, modelsByGeometry, originals } from "../lod/registry.js";
import type { SceneLodAddOptions, SceneLodOptions, SkippedObject } from "../lod/types.js";
import { hasFlag } from "../objects.js";
import { Builds, type Job } from "./builds.js";
import { Follower } from "./follower.js";
import { type Refusal, refusalOf, refusalOfKind } from "./refusals.js";
import { Shelf } from "./shelf.js";
import { StrayCopies } from "./stray-copies.js";

/** A mesh that appears is built after this long, in case its geometry is replaced in every frame. */
const SETTLE_MS = 100;
/** How many originals one update checks for edits. */
const EDIT_CHECKS = 8;

const sourceOf = ({ geometry }: Mesh): BufferGeometry => originals.get(geometry) ?? geometry;

/** Finds or builds a model for each object under a `SceneLod`'s roots, or lists it as skipped. */
export class Wrapper {
  readonly builds: Builds;
  readonly #options: SceneLodOptions;
  readonly #registry: ModelRegistry;
  /** The models that were built here, keyed by the geometry and the part of it that was built. */
  readonly #built = new Map<string, Model>();
  readonly #sources = new WeakMap<Model, { key: string; edits: number }>();
  #editChecks: Iterator<Model, undefined> = this.#built.values();
  readonly #skipped = new Map<Object3D, Refusal>();
  /** The objects that were registered here. A loaded scene looks after its own. */
  readonly #registered = new WeakSet<Mesh>();
  /** The newcomers whose seams are yet to be found, and the geometry that each was searched with. */
  readonly #newcomers = new Set<Mesh>();
  readonly #searched = new WeakMap<Mesh, BufferGeometry>();
  readonly #shelf = new Shelf();
  readonly #follower = new Follower({
    notice: (object) => this.#notice(object),
    leave: (object) => this.#registered.has(object) && this.#release(object),
  });
  readonly #strays = new StrayCopies({
    isSettled: (copy) => this.#follower.knows(copy),
    enter: (copy) => modelsByGeometry.has(copy.geometry) && this.#notice(copy),
    leave: (copy) => this.#release(copy),
  });

  constructor(options: SceneLodOptions, registry: ModelRegistry) {
    this.#options = { ...options };
    this.#registry = registry;
    this.builds = new Builds(this.#options, registry, {
      built: (objects, geometry, key, mesh) => {
        if (objects.length > 0) this.#adopt(objects, geometry, key, mesh);
        else this.#shelf.put(geometry, key, mesh);
      },
      refused: (object, refusal) => this.#skipped.set(object, refusal),
    });
    registry.onChange = (model) => reviewCopies(registry, model);
    registry.onDrop = (model) => this.#onDrop(model);
    registry.onClone = (copy) => registry.isFreed || this.#strays.add(copy);
  }

  get skipped(): SkippedObject[] {
    return Array.from(this.#skipped, ([object, refusal]) => ({ object, ...refusal }));
  }

  async add(object: Object3D, { signal, onProgress }: SceneLodAddOptions): Promise<void> {
    signal?.throwIfAborted();
    const found: Mesh[] = [];
    object.traverse((each) => {
      const isNew = !ownObjects.has(each) && !this.#registry.drives(each as Mesh);
      if ("geometry" in each && isNew) found.push(each as Mesh);
    });
    const wasFollowed = this.#follower.add(object);
    let onAbort = (): void => {};
    try {
      const jobs = new Set(found.flatMap((each) => this.#register(each) ?? []));
      const aborted = new Promise<void>((resolve) => (onAbort = resolve));
      signal?.addEventListener("abort", onAbort);
      if (this.builds.hasStarted) {
        await Promise.race([this.#prepare(found, jobs), aborted]);
      }
      let done = 0;
      for (const job of jobs) {
        await Promise.race([job.done, aborted]);
        signal?.throwIfAborted();
        if (this.#registry.isFreed) return;
        callGame("onProgress", () => onProgress?.({ done: ++done, total: jobs.size }));
      }
      await laddersReady();
      signal?.throwIfAborted();
    } catch (error) {
      for (const each of found) this.#putBack(each);
      if (!wasFollowed) this.#follower.remove(object);
      throw error;
    } finally {
      signal?.removeEventListener("abort", onAbort);
    }
  }

  remove(object: Object3D): void {
    this.#follower.remove(object);
    // A driver may take its own objects out of the tree as the game's are released.
    const objects: Mesh[] = [];
    object.traverse((each) => objects.push(each as Mesh));
    for (const each of objects) this.#putBack(each);
  }

  /** Takes in what the game has done to the scene since the last call. */
  follow(): void {
    this.#checkEdits();
    this.#follower.look();
    this.#strays.look();
  }

  /** Ends the builds under way. */
  stop(): void {
    this.builds.stop();
    this.#skipped.clear();
    this.#follower.clear();
    this.#strays.clear();
    this.#newcomers.clear();
    this.#shelf.clear();
  }

  /** Readies the builder, and adds to `jobs` the meshes whose free borders the new objects meet. */
  async #prepare(objects: Mesh[], jobs: Set<Job>): Promise<void> {
    const builder = await this.builds.loadBuilder();
    if (this.#registry.isFreed) return;
    for (const object of objects) this.#searched.set(object, sourceOf(object));
    for (const geometry of builder.findSeams(objects)) {
      const users = [...this.#built.values()]
        .filter(({ original }) => original === geometry)
        .flatMap(({ placements }) => [...placements.keys()])
        .concat(this.builds.cancel(geometry));
      for (const object of users) this.#release(object);
      this.#shelf.discard(geometry.id);
      for (const job of users.flatMap((object) => this.#register(object) ?? [])) jobs.add(job);
    }
    await builder.prepare();
  }

  #notice(object: Mesh): void {
    if (this.#registry.drives(object)) return;
    // This timer is set first, so that seams are found before the newcomers' builds start.
    if (this.#newcomers.size === 0) setTimeout(() => this.#searchNewcomers(), SETTLE_MS);
    this.#newcomers.add(object);
    try {
      this.#register(object, SETTLE_MS);
    } catch (error) {
      // A filter that throws must not end the frame, or hide the other newcomers.
      this.#skipped.set(object, { reason: "filtered", message: (error as Error).message });
    }
  }

  /** A search walks the whole scene, so newcomers share one, and a pooled mesh has had its own. */
  #searchNewcomers(): void {
    const objects = [...this.#newcomers].filter(
      (object) => this.#registered.has(object) && this.#searched.get(object) !== sourceOf(object),
    );
    this.#newcomers.clear();
    if (objects.length === 0 || !this.builds.hasStarted) return;
    // If the builder cannot be loaded, each build fails too and lists its meshes.
    this.#prepare(objects, new Set()).catch(() => {});
  }

  /** Wraps an edited original afresh. If the wrapped geometry is edited, the original stays. */
  #checkEdits(): void {
    for (let checks = 0; checks < EDIT_CHECKS; checks++) {
      const model = this.#editChecks.next().value;
      if (!model) return void (this.#editChecks = this.#built.values());
      const isDynamic = model.live.isEdited;
      if (!isDynamic && !this.#isEdited(model)) continue;
      for (const object of [...model.placements.keys()]) {
        if (isDynamic) {
          this.#putBack(object);
          this.#registered.add(object);
          this.#skipped.set(object, { reason: "dynamic", message: "a script edits its vertices" });
        } else {
          this.#release(object);
          this.#notice(object);
        }
      }
    }
  }

  #isEdited(model: Model): boolean {
    return editCount(model.original!) !== this.#sources.get(model)!.edits;
  }

  #onDrop(model: Model): void {
    const { mesh } = model.live;
    const key = this.#sources.get(model)?.key;
    if (key !== undefined) this.#built.delete(key);
    if (key === undefined || this.#registry.isFreed || this.#isEdited(model)) mesh.free();
    else this.#shelf.put(model.original!, key, mesh);
  }

  #attach(object: Mesh, model: Model): void {
    this.#registry.attach(object, model);
    this.#follower.accept(object);
  }

  #adopt(objects: Mesh[], geometry: BufferGeometry, key: string, mesh: ProgressiveMesh): void {
    const live = LiveGeometry.like(geometry, mesh);
    for (const standIn of live.geometries.keys()) originals.set(standIn, geometry);
    const model = this.#registry.adopt(objects, live, geometry);
    for (const object of objects) this.#follower.accept(object);
    this.#built.set(key, model);
    this.#sources.set(model, { key, edits: editCount(geometry) });
  }

  /** Wraps the object now, or lists it as skipped, or returns the build that it waits for. */
  #register(object: Mesh, delayMs = 0): Job | undefined {
    this.#release(object);
    this.#registered.add(object);
    const owner = modelsByGeometry.get(object.geometry);
    const original = owner ? undefined : originals.get(object.geometry);
    if (original) object.geometry = original;
    const { geometry } = object;
    const refusal = this.#refusalOf(object, owner);
    // The game's filter may have freed the `SceneLod`.
    if (this.#registry.isFreed) return undefined;
    if (refusal?.reason === "too-small") this.#registry.addPlain(object);
    if (refusal) return void this.#skipped.set(object, refusal);
    if (owner) return void this.#attach(object, owner);
    if (hasFlag(object, "isBatchedMesh")) return this.builds.joinBatch(object);

    const drawn = drawnBy(object);
    const key = JSON.stringify([geometry.id, editCount(geometry), drawn]);
    const model = this.#built.get(key);
    if (model) return void this.#attach(object, model);
    const shelved = this.#shelf.take(geometry, key);
    if (shelved) return void this.#adopt([object], geometry, key, shelved);
    return this.builds.join(object, key, drawn, delayMs);
  }

  #refusalOf(object: Mesh, owner: Model | undefined): Refusal | undefined {
    if (owner && !this.#registry.models.has(owner)) {
      return { reason: "already-wrapped", message: "another SceneLod drives its geometry" };
    }
    const { filter } = this.#options;
    if (object.isMesh && !callGame("filter", () => !filter || filter(object))) {
      return { reason: "filtered", message: "the filter turned it down" };
    }
    return owner ? refusalOfKind(object) : refusalOf(object);
  }

  /** Releases an object that the game does not want wrapped, and keeps no build for it. */
  #putBack(object: Mesh): void {
    this.#release(object);
    this.#follower.accept(object);
    if (object.geometry) this.#shelf.discard(object.geometry.id);
  }

  /** Forgets the object, whatever became of it. */
  #release(object: Mesh): void {
    this.#registered.delete(object);
    this.#skipped.delete(object);
    this.builds.leave(object);
    this.#registry.detach(object);
  }
}
