import type { Camera, Object3D } from "three";

import type { World } from "../../links/world/index.js";
import { checkOptions, checkRange } from "../../runtime/check.js";
import {
  ADD_SHAPE,
  checkCamera,
  checkLodOptions,
  checkObject,
  checkSignal,
  heightOf,
  LOD_SHAPE,
} from "../options.js";
import { checkRenderer } from "../versions.js";
import { WallsSlot } from "../walls/slot.js";
import { Wrapper } from "../wrap/wrapper.js";
import { LateLevels } from "./late-levels.js";
import { ModelRegistry } from "./registry.js";
import type {
  SceneLodAddOptions,
  SceneLodOptions,
  SkippedObject,
  Viewport,
  WrapOptions,
} from "./types.js";
import { Updater } from "./updater.js";

const DEFAULT_GEOMORPH_MS = 250;
const DEFAULT_MIN_ERROR_PX = 0.05;
const DEFAULT_MAX_ERROR_PX = 2;

/** @internal A budget in the form in which it was set. */
export type BudgetLimit = { triangles: number } | { quality: number };

const registries = /* @__PURE__ */ new WeakMap<SceneLod, ModelRegistry>();
const wallSlots = /* @__PURE__ */ new WeakMap<SceneLod, WallsSlot>();

/** @internal For `loadScene`, whose meshes need no build. */
export function registryOf(lod: SceneLod): ModelRegistry {
  return registries.get(lod)!;
}

/** @internal For `streamScene`, whose world lies in the coordinates of its group. */
export function wallsOf(lod: SceneLod): WallsSlot {
  return wallSlots.get(lod)!;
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
    lod.free();
    throw error;
  }
  return lod;
}

/** Shares a triangle budget among three.js meshes by their error on screen. */
export class SceneLod {
  readonly #registry = new ModelRegistry();
  readonly #wrapper: Wrapper;
  readonly #updater: Updater;
  readonly #walls: WallsSlot;
  readonly #lateLevels = new LateLevels(this.#registry, (order) =>
    this.#wrapper.builds.build(order),
  );
  #limit: BudgetLimit = { triangles: Infinity };
  #minErrorPx = DEFAULT_MIN_ERROR_PX;
  #maxErrorPx = DEFAULT_MAX_ERROR_PX;

  /** Makes an empty `SceneLod`. Call `add` to wrap meshes. */
  constructor(options: SceneLodOptions = {}) {
    checkLodOptions(options);
    this.#wrapper = new Wrapper(options, this.#registry);
    this.#updater = new Updater(this.#registry, options.geomorphMs ?? DEFAULT_GEOMORPH_MS);
    registries.set(this, this.#registry);
    this.triangles = options.triangles ?? Infinity;
    this.minErrorPx = options.minErrorPx ?? DEFAULT_MIN_ERROR_PX;
    this.maxErrorPx = options.maxErrorPx ?? DEFAULT_MAX_ERROR_PX;
    this.#walls = new WallsSlot(this.#registry, this.#updater.view);
    wallSlots.set(this, this.#walls);
    this.world = options.world;
  }

  /** The budget: the most triangles that the wrapped meshes in view may have together. */
  get triangles(): number {
    const limit = this.#limit;
    return "triangles" in limit ? limit.triangles : Math.floor(limit.quality * this.fullTriangles);
  }

  set triangles(triangles: number) {
    this.#setLimit({ triangles: Math.floor(checkRange("triangles", triangles, { min: 0 })) });
  }

  /** The budget as a share of `fullTriangles`, from 0 to 1. Once set, it follows that total. */
  get quality(): number {
    const limit = this.#limit;
    if ("quality" in limit) return limit.quality;
    const { fullTriangles } = this;
    return limit.triangles >= fullTriangles ? 1 : limit.triangles / fullTriangles;
  }

  set quality(quality: number) {
    this.#setLimit({ quality: checkRange("quality", quality, { min: 0, max: 1 }) });
  }

  /** Detail stops where a mesh's RMS error on screen is this small, whatever the budget. */
  get minErrorPx(): number {
    return this.#minErrorPx;
  }

  set minErrorPx(errorPx: number) {
    if (checkRange("minErrorPx", errorPx, { min: 0, max: 1e6 }) !== this.#minErrorPx) {
      this.#followExactly();
    }
    this.#minErrorPx = errorPx;
  }

  /** No mesh in view gets an RMS error on screen above this, even if the budget is then missed. */
  get maxErrorPx(): number {
    return this.#maxErrorPx;
  }

  set maxErrorPx(errorPx: number) {
    if (checkRange("maxErrorPx", errorPx, { min: 0 }) !== this.#maxErrorPx) this.#followExactly();
    this.#maxErrorPx = errorPx;
  }

  /** What this 3D level's walls and shut doors hide is not drawn. Other worlds hide nothing. */
  get world(): World | undefined {
    return this.#walls.world;
  }

  set world(world: World | undefined) {
    this.#walls.use(world);
  }

  /** Every wrapped mesh at full detail, in view or not, with each copy and instance counted. */
  get fullTriangles(): number {
    let triangles = 0;
    for (const model of this.#registry.models) if (!model.driver) triangles += model.fullTriangles;
    for (const driver of this.#registry.drivers) triangles += driver.fullTriangles;
    return triangles;
  }

  /**
   * What the wrapped meshes in view have, as of the last `update`. Shadow passes are not counted.
   */
  get drawnTriangles(): number {
    let triangles = 0;
    for (const model of this.#registry.models) if (!model.driver) triangles += model.drawnTriangles;
    for (const driver of this.#registry.drivers) triangles += driver.drawnTriangles;
    return triangles;
  }

  /** How far the last `update` had to go past the budget, to keep the picture whole. */
  get excessTriangles(): number {
    return this.#updater.excessTriangles;
  }

  /** The worst RMS error on screen among the levels that the last `update` chose. */
  get errorPx(): number {
    return this.#updater.errorPx;
  }

  /** What was left alone, and why. */
  get skipped(): SkippedObject[] {
    return this.#wrapper.skipped;
  }

  /**
   * Wraps every mesh under `object`, and later ones as `update` notices them. Each draws its own
   * geometry until its build is done. Copies of what is wrapped are wrapped before this returns.
   */
  async add(object: Object3D, options: SceneLodAddOptions = {}): Promise<void> {
    this.#registry.assertLive();
    checkObject("add", object);
    checkOptions("add", options, ADD_SHAPE);
    checkSignal(options.signal);
    await Promise.all([this.#wrapper.add(object, options), this.#walls.ready]);
  }

  /** Puts back the geometry of every mesh under `object`, and ignores it until it is added again. */
  remove(object: Object3D): void {
    checkObject("remove", object);
    this.#wrapper.remove(object);
  }

  /**
   * Call once a frame, before rendering. Returns whether a geometry changed: a page that renders
   * on demand should go on until it is false.
   */
  update(camera: Camera, viewport: Viewport): boolean {
    this.#registry.assertLive();
    checkCamera(camera);
    const heightPx = heightOf(viewport);
    checkRenderer(viewport);
    // A collapsed canvas says nothing of what will be needed when it opens.
    if (heightPx === 0) return false;
    this.#wrapper.follow();
    const { triangles, minErrorPx, maxErrorPx } = this;
    const updater = this.#updater;
    const hasChanged = updater.update(camera, heightPx, { triangles, minErrorPx, maxErrorPx });
    this.#lateLevels.review(updater.isBound, minErrorPx);
    return hasChanged;
  }

  /**
   * Puts back the very same geometries, stops any build and frees everything. Safe to call twice.
   */
  free(): void {
    this.#wrapper.stop();
    this.#registry.free();
  }

  #setLimit(limit: BudgetLimit): void {
    const before = this.triangles;
    this.#limit = limit;
    if (this.triangles !== before) this.#followExactly();
  }

  /** Hysteresis is for the camera's wobbles, not for what the caller asks. */
  #followExactly(): void {
    for (const model of this.#registry.models) model.isDue = true;
  }
}
