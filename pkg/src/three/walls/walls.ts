// Draws only what a world's walls let through.

import { Box3, type BufferGeometry, type Mesh } from "three";

import type { Driver, Frame } from "../lod/driver.js";
import type { Model } from "../lod/model.js";
import { type ModelRegistry, modelsByGeometry } from "../lod/registry.js";
import { hasFlag, rootOf } from "../objects.js";
import type { CameraView, Occluder } from "../view/camera-view.js";
import { CulledMesh, isReached } from "./culled-mesh.js";
import type { DepthMap } from "./depth-map.js";
import { Openings } from "./openings.js";
import { WholeModel } from "./whole-model.js";

export { DepthMap } from "./depth-map.js";

/** A level is wider than this many times the world's `smallestGap`: 8 metres by default. */
const LEVEL_GAPS = 32;
/** With fewer triangles, parts would save too little. */
const MIN_LEVEL_TRIANGLES = 16;
/** With more, as in a scan or a terrain, levels of detail save more than parts. */
const MAX_LEVEL_TRIANGLES = 2 ** 18;
/** One update starts to cut no further mesh after this many triangles. */
const CUT_TRIANGLES = 2 ** 13;

const box = /* @__PURE__ */ new Box3();

export class Walls implements Driver, Occluder {
  /** The models count their own. */
  readonly fullTriangles = 0;
  readonly drawnTriangles = 0;
  readonly #registry: ModelRegistry;
  readonly #view: CameraView;
  readonly #map: DepthMap;
  readonly #openings: Openings;
  readonly #meshes = new Map<Mesh, CulledMesh>();
  readonly #held = new Map<Model, WholeModel>();
  /** Whether a large mesh is a level depends on which of them the renderer reaches. */
  #large: { mesh: Mesh; wasReached: boolean }[] = [];
  #revision = -1;

  constructor(map: DepthMap, registry: ModelRegistry, view: CameraView) {
    this.#registry = registry;
    this.#view = view;
    this.#map = map;
    this.#openings = new Openings(map);
    view.occluder = this;
    registry.drivers.add(this);
  }

  /** Levels are taken over here, since the models are measured next. */
  look(view: CameraView): boolean {
    const hasSwitched = this.#large.some(
      ({ mesh, wasReached }) => isReached(mesh, view.camera) !== wasReached,
    );
    if (hasSwitched || this.#revision !== this.#registry.revision) this.#gather(view);
    const openings: Mesh[] = [];
    for (const mesh of this.#meshes.keys()) {
      if (this.#openings.includes(mesh, view.camera)) openings.push(mesh);
    }
    return this.#map.look(view, openings);
  }

  hides(bounds: Box3): boolean {
    return this.#map.hides(bounds);
  }

  measure({ view, inView }: Frame): void {
    let cutTriangles = 0;
    for (const culled of this.#meshes.values()) {
      view.prepare(rootOf(culled.mesh));
      culled.update(view.camera);
      if (!culled.needsCutting || cutTriangles >= CUT_TRIANGLES) continue;
      culled.cut();
      cutTriangles += culled.wholeTriangles;
    }
    for (const held of this.#held.values()) inView.reserve(held.drawnTriangles);
  }

  step(): boolean {
    return false;
  }

  release(mesh: Mesh): void {
    this.#meshes.get(mesh)?.free();
    if (this.#meshes.delete(mesh)) this.#revision = -1;
  }

  free(): void {
    for (const mesh of this.#meshes.keys()) this.release(mesh);
    for (const model of this.#held.keys()) this.#letGo(model);
    this.#registry.drivers.delete(this);
    this.#view.occluder = undefined;
  }

  /** Takes in the meshes that the `SceneLod` now has, and decides which are levels. */
  #gather(view: CameraView): void {
    const { models, plain, drivers } = this.#registry;
    for (const [model, held] of this.#held) if (model.driver !== held) this.#held.delete(model);
    const all = [...plain, ...[...models].flatMap((model) => [...model.placements.keys()])];
    const meshes = new Set(all.filter(isSingle));
    for (const mesh of this.#meshes.keys()) if (!meshes.has(mesh)) this.release(mesh);

    // A geometry that several meshes draw is not cut: WebGPURenderer would miss a change of index.
    const users = new Map<BufferGeometry, number>();
    for (const mesh of all.filter((each) => isReached(each, view.camera))) {
      users.set(baseOf(mesh), (users.get(baseOf(mesh)) ?? 0) + 1);
    }
    this.#large = [];
    for (const mesh of meshes) {
      const culled = this.#meshes.get(mesh) ?? new CulledMesh(mesh, this.#map);
      this.#meshes.set(mesh, culled);
      view.prepare(rootOf(mesh));
      const isLarge = this.#isLarge(culled);
      culled.isLevel = isLarge && (users.get(baseOf(mesh)) ?? 0) <= 1;
      if (isLarge) this.#large.push({ mesh, wasReached: isReached(mesh, view.camera) });
    }

    for (const model of models) {
      const culled = [...model.placements.keys()].flatMap((mesh) => this.#meshes.get(mesh) ?? []);
      const isLevel =
        culled.length === model.placements.size && culled.some((each) => each.isLevel);
      if (!isLevel) {
        for (const each of culled) each.isLevel = false;
        this.#letGo(model);
      } else if (this.#held.has(model)) {
        this.#held.get(model)!.meshes = culled;
      } else {
        model.driver?.handBack?.();
        const held = new WholeModel(model, culled);
        this.#held.set(model, held);
        drivers.add((model.driver = held));
      }
    }
    this.#revision = this.#registry.revision;
  }

  #isLarge({ mesh, wholeTriangles }: CulledMesh): boolean {
    const { geometry } = mesh;
    const isRigid = !hasFlag(mesh, "isSkinnedMesh") && !geometry.morphAttributes.position;
    const full = modelsByGeometry.get(geometry)?.live.mesh.fullTriangles ?? wholeTriangles;
    const suitsParts = full >= MIN_LEVEL_TRIANGLES && full <= MAX_LEVEL_TRIANGLES;
    if (!isRigid || !mesh.frustumCulled || !suitsParts) return false;
    if (!geometry.boundingBox) geometry.computeBoundingBox();
    const { min, max } = box.copy(geometry.boundingBox!).applyMatrix4(mesh.matrixWorld);
    return min.distanceTo(max) > LEVEL_GAPS * this.#map.gap;
  }

  #letGo(model: Model): void {
    const held = this.#held.get(model);
    if (!held) return;
    held.free();
    this.#held.delete(model);
    this.#registry.drivers.delete(held);
    this.#registry.onChange(model);
  }
}

/** Instances are culled one by one, by the code for copies. */
function isSingle(mesh: Mesh): boolean {
  const isMany = hasFlag(mesh, "isInstancedMesh") || hasFlag(mesh, "isBatchedMesh");
  return !isMany && mesh.geometry.hasAttribute("position");
}

/** The geometry that a mesh has at full detail. */
function baseOf({ geometry }: Mesh): BufferGeometry {
  return modelsByGeometry.get(geometry)?.ladder?.baseOf(geometry) ?? geometry;
}
