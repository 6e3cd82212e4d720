import type { BufferGeometry, Camera, Mesh, Object3D } from "three";

import { checkOptions, describe, invalid } from "../check.js";
import { HexnapError } from "../errors.js";
import { loader } from "../load.js";
import { type MeshData, type ProgressiveMesh, TriangleBudget } from "../mesh/index.js";
import { Builder } from "./builder.js";
import { Model } from "./model.js";
import {
  ADD_SHAPE,
  checkLodOptions,
  checkObject,
  checkUpTo,
  heightOf,
  LOD_SHAPE,
} from "./options.js";
import { Pacer, trianglesInView } from "./pacer.js";
import { type Drawn, drawnBy, editCount, readGeometry, type Refusal, refusalOf } from "./read.js";
import type { AddOptions, SceneLodOptions, SkippedObject, Viewport, WrapOptions } from "./types.js";
import { View } from "./view.js";

const DEFAULT_GEOMORPH_MS = 250;
const DEFAULT_MIN_ERROR_PX = 0.05;

/** The model behind each live geometry, whichever `SceneLod` it belongs to. */
const modelsByGeometry = /* @__PURE__ */ new WeakMap<BufferGeometry, Model>();

/** A build under way, and the objects that wait for it. */
interface Job {
  objects: Set<Mesh>;
  done: Promise<void>;
}

/** Gives every mesh under `scene` levels of detail. Call `update` on the result once a frame. */
export async function wrapScene(scene: Object3D, options: WrapOptions = {}): Promise<SceneLod> {
  checkObject("wrapScene", scene);
  checkOptions("wrapScene", options, { ...LOD_SHAPE, ...ADD_SHAPE });
  const { signal, onProgress, ...settings } = options;
  const lod = new SceneLod(settings);
  try {
    await lod.add(scene, { signal, onProgress });
  } catch (error) {
    lod.undo();
    throw error;
  }
  return lod;
}

/** Shares a triangle budget among three.js meshes by their error on screen. */
export class SceneLod {
  readonly #filter: SceneLodOptions["filter"];
  readonly #builder: Builder;
  readonly #pacer: Pacer;
  /** Made with the first model, when the wasm is sure to be there. */
  #budget: TriangleBudget | undefined;
  /** By the geometry and the part of it that was built, or by the adopted mesh. */
  readonly #models = new Map<string | ProgressiveMesh, Model>();
  readonly #keys = new Map<Model, string | ProgressiveMesh>();
  readonly #wrapped = new Map<Object3D, Model>();
  readonly #jobs = new Map<string, Job>();
  readonly #skipped = new Map<Object3D, Refusal>();
  #limit: { triangles: number } | { quality: number } = { triangles: Infinity };
  #minErrorPx = DEFAULT_MIN_ERROR_PX;
  #nextId = 0;
  #isUndone = false;

  /** An empty one, to `add` to. */
  constructor(options: SceneLodOptions = {}) {
    checkLodOptions(options);
    const { lockBorder = true, changeTopology, attributeWeights, worker = true } = options;
    this.triangles = options.triangles ?? Infinity;
    this.minErrorPx = options.minErrorPx ?? DEFAULT_MIN_ERROR_PX;
    this.#filter = options.filter;
    this.#builder = new Builder({ lockBorder, changeTopology, attributeWeights }, worker);
    this.#pacer = new Pacer(options.geomorphMs ?? DEFAULT_GEOMORPH_MS);
  }

  /** The budget: the most triangles that the wrapped meshes in view may have together. */
  get triangles(): number {
    const limit = this.#limit;
    return "triangles" in limit ? limit.triangles : Math.floor(limit.quality * this.fullTriangles);
  }

  set triangles(triangles: number) {
    this.#setLimit({ triangles: Math.floor(checkUpTo("triangles", triangles, Infinity)) });
  }

  /** The budget as a share of `fullTriangles`, from 0 to 1. Once set, it follows that total. */
  get quality(): number {
    const limit = this.#limit;
    if ("quality" in limit) return limit.quality;
    const { fullTriangles } = this;
    return limit.triangles >= fullTriangles ? 1 : limit.triangles / fullTriangles;
  }

  set quality(quality: number) {
    this.#setLimit({ quality: checkUpTo("quality", quality, 1) });
  }

  /** Detail stops where a mesh's RMS error on screen is this small, whatever the budget. */
  get minErrorPx(): number {
    return this.#minErrorPx;
  }

  set minErrorPx(errorPx: number) {
    if (checkUpTo("minErrorPx", errorPx, 1e6) !== this.#minErrorPx) this.#followExactly();
    this.#minErrorPx = errorPx;
  }

  /** Every wrapped mesh at full detail, in view or not, with each copy and instance counted. */
  get fullTriangles(): number {
    let triangles = 0;
    for (const model of this.#keys.keys()) triangles += model.fullTriangles;
    return triangles;
  }

  /** What the wrapped meshes in view have, as of the last `update`. Shadow passes are not counted. */
  get drawnTriangles(): number {
    return trianglesInView(this.#keys.keys());
  }

  /** What was left alone, and why. */
  get skipped(): SkippedObject[] {
    return Array.from(this.#skipped, ([object, refusal]) => ({ object, ...refusal }));
  }

  /**
   * Wraps every mesh under `object`. Each draws its own geometry until its build is done. Copies
   * and clones of what is already wrapped need no build, and are wrapped before this returns.
   */
  async add(object: Object3D, options: AddOptions = {}): Promise<void> {
    this.#assertLive();
    checkObject("add", object);
    checkOptions("add", options, ADD_SHAPE);
    const { signal, onProgress } = options;
    if (signal && typeof signal.throwIfAborted !== "function") {
      throw invalid(`signal must be an AbortSignal, got ${describe(signal)}`);
    }
    signal?.throwIfAborted();

    const found: Mesh[] = [];
    object.traverse((each) => {
      if ("geometry" in each && !this.#isWrapped(each as Mesh)) found.push(each as Mesh);
    });
    let onAbort = (): void => {};
    try {
      const jobs = new Set(found.flatMap((each) => this.#enlist(each) ?? []));
      const aborted = new Promise<void>((resolve) => (onAbort = resolve));
      signal?.addEventListener("abort", onAbort);
      await Promise.race([loader.load(), aborted]);
      let done = 0;
      for (const job of jobs) {
        await Promise.race([job.done, aborted]);
        signal?.throwIfAborted();
        if (this.#isUndone) return;
        onProgress?.({ done: ++done, total: jobs.size });
      }
      signal?.throwIfAborted();
    } catch (error) {
      for (const each of found) this.#release(each);
      throw error;
    } finally {
      signal?.removeEventListener("abort", onAbort);
    }
  }

  /** Puts back the geometry of every mesh under `object`, and frees what nothing else uses. */
  remove(object: Object3D): void {
    checkObject("remove", object);
    object.traverse((each) => this.#release(each as Mesh));
  }

  /**
   * Call once a frame, before rendering. Returns whether a geometry changed: a page that renders
   * on demand should go on until it is false.
   */
  update(camera: Camera, viewport: Viewport): boolean {
    this.#assertLive();
    if (!camera?.isCamera) throw invalid(`update needs a three.js Camera, got ${describe(camera)}`);
    const heightPx = heightOf(viewport);
    // A collapsed canvas says nothing of what will be needed when it opens.
    if (heightPx === 0) return false;
    for (const [object, model] of this.#wrapped) {
      if ((object as Mesh).geometry !== model.live.geometry) this.#release(object as Mesh);
    }

    const view = new View(camera, heightPx);
    const inView: Model[] = [];
    const outOfView: Model[] = [];
    for (const model of this.#keys.keys()) {
      model.measure(view);
      if (model.copiesShown > 0) (model.copiesInView > 0 ? inView : outOfView).push(model);
    }
    const { triangles } = this;
    const errorPx = this.#share(inView, "copiesInView", triangles, this.#minErrorPx);
    // The rest still cast shadows and may be turned to, so they get a budget of their own.
    this.#share(outOfView, "copiesShown", triangles, Math.max(errorPx, this.#minErrorPx));
    return this.#pacer.step([...inView, ...outOfView], triangles, performance.now());
  }

  /** Puts back the very same geometries, stops any build and frees everything. Safe to call twice. */
  undo(): void {
    this.#isUndone = true;
    for (const job of this.#jobs.values()) job.objects.clear();
    this.#builder.stop();
    for (const object of this.#wrapped.keys()) this.#release(object as Mesh);
    this.#skipped.clear();
    this.#budget?.free();
  }

  /**
   * Gives `objects` a geometry that follows `mesh`, which may still be arriving. The mesh is freed
   * with the last of them, and they then keep the finest level that had come.
   * @internal
   */
  adopt(objects: Mesh[], mesh: ProgressiveMesh): void {
    this.#assertLive();
    const model = this.#models.get(mesh) ?? this.#createModel(mesh, mesh);
    for (const object of objects) this.#attach(object, model);
    if (model.placements.size === 0) this.#freeModel(model);
  }

  /**
   * Takes in the levels that `mesh.append` brought. Returns false if the mesh is no longer held.
   * @internal
   */
  refresh(mesh: ProgressiveMesh): boolean {
    const model = this.#models.get(mesh);
    if (!model) return false;
    this.#budget?.set(model.id, mesh);
    // A page that never calls `update` should still see the detail arrive.
    if (model.isNew) model.live.setTriangles(Infinity);
    return true;
  }

  #assertLive(): void {
    if (this.#isUndone) throw new HexnapError("freed", "this SceneLod was undone; make a new one");
  }

  #setLimit(limit: { triangles: number } | { quality: number }): void {
    const before = this.triangles;
    this.#limit = limit;
    if (this.triangles !== before) this.#followExactly();
  }

  /** Hysteresis is for the camera's wobbles, not for what the caller asks. */
  #followExactly(): void {
    for (const model of this.#keys.keys()) model.isDue = true;
  }

  /** Sets the models' targets, and returns the error that they are left with. */
  #share(
    models: Model[],
    copies: "copiesInView" | "copiesShown",
    triangles: number,
    minErrorPx: number,
  ): number {
    if (!this.#budget || models.length === 0) return 0;
    const meshes = {
      ids: new Uint32Array(models.map((model) => model.id)),
      pixelsPerUnit: new Float32Array(models.map((model) => model.pixelsPerUnit)),
      copies: new Uint32Array(models.map((model) => model[copies])),
    };
    const shares = this.#budget.share(triangles, meshes, { minErrorPx });
    models.forEach((model, place) => (model.target = shares.triangles[place]));
    return shares.errorPx;
  }

  #isWrapped(object: Mesh): boolean {
    return this.#wrapped.get(object)?.live.geometry === object.geometry;
  }

  /** Wraps the object now, or lists it as skipped, or returns the build that it waits for. */
  #enlist(object: Mesh): Job | undefined {
    this.#release(object);
    const { geometry } = object;
    const owner = modelsByGeometry.get(geometry);
    const refusal = this.#refusalOf(object, owner);
    if (refusal) return void this.#skipped.set(object, refusal);
    if (owner) return void this.#attach(object, owner);

    const drawn = drawnBy(object);
    const key = JSON.stringify([geometry.id, editCount(geometry), drawn]);
    const model = this.#models.get(key);
    if (model) return void this.#attach(object, model);
    let job = this.#jobs.get(key);
    if (!job) {
      const objects = new Set<Mesh>();
      job = { objects, done: this.#build(key, geometry, drawn, objects) };
      this.#jobs.set(key, job);
    }
    job.objects.add(object);
    return job;
  }

  #refusalOf(object: Mesh, owner: Model | undefined): Refusal | undefined {
    if (owner && !this.#keys.has(owner)) {
      return { reason: "already-wrapped", message: "another SceneLod drives its geometry" };
    }
    if (object.isMesh && this.#filter && !this.#filter(object)) {
      return { reason: "filtered", message: "the filter turned it down" };
    }
    return owner && object.isMesh ? undefined : refusalOf(object);
  }

  /** Never rejects: a mesh that cannot be built is listed, and the scene goes on without it. */
  async #build(
    key: string,
    geometry: BufferGeometry,
    drawn: Drawn,
    objects: Set<Mesh>,
  ): Promise<void> {
    const edits = editCount(geometry);
    const read = (): MeshData | undefined => {
      if (objects.size > 0) return readGeometry(geometry, drawn);
      // From here on, an object that wants this geometry needs a new job.
      this.#jobs.delete(key);
      return undefined;
    };
    let refusal: Refusal | undefined;
    const mesh = await this.#builder.build(read).catch((error: Error) => {
      refusal = { reason: "build-failed", message: error.message };
    });
    if (this.#jobs.get(key)?.objects === objects) this.#jobs.delete(key);
    if (editCount(geometry) !== edits) {
      refusal = { reason: "dynamic", message: "its geometry was edited while it was being built" };
    }
    const waiting = [...objects].filter((object) => object.geometry === geometry);
    if (mesh && !refusal && waiting.length > 0) {
      const model = this.#createModel(key, mesh, geometry);
      for (const object of waiting) this.#attach(object, model);
      return;
    }
    mesh?.free();
    if (refusal) for (const object of waiting) this.#skipped.set(object, refusal);
  }

  #createModel(
    key: string | ProgressiveMesh,
    mesh: ProgressiveMesh,
    original?: BufferGeometry,
  ): Model {
    const model = new Model(this.#nextId++, mesh, original);
    (this.#budget ??= new TriangleBudget()).set(model.id, mesh);
    this.#models.set(key, model);
    this.#keys.set(model, key);
    modelsByGeometry.set(model.live.geometry, model);
    return model;
  }

  #freeModel(model: Model): void {
    this.#models.delete(this.#keys.get(model)!);
    this.#keys.delete(model);
    modelsByGeometry.delete(model.live.geometry);
    this.#budget?.remove(model.id);
    model.free();
  }

  #attach(object: Mesh, model: Model): void {
    if (this.#wrapped.get(object) !== model) this.#unwrap(object);
    this.#wrapped.set(object, model);
    model.attach(object);
  }

  #unwrap(object: Mesh): void {
    const model = this.#wrapped.get(object);
    if (!model) return;
    this.#wrapped.delete(object);
    model.detach(object);
    if (model.placements.size === 0) this.#freeModel(model);
  }

  /** Forgets the object, whatever became of it. */
  #release(object: Mesh): void {
    this.#skipped.delete(object);
    for (const job of this.#jobs.values()) job.objects.delete(object);
    this.#unwrap(object);
  }
}
