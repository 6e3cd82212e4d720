// Draws a `BatchedMesh` through a second one, which holds every rung of every geometry. The two
// share their matrices and colours, so instances keep their ids.

import { BatchedMesh, type Camera, Matrix4, type Mesh, type Sphere } from "three";

import { editCount } from "../geometry/read.js";
import type { Driver, Frame } from "../lod/driver.js";
import type { ModelRegistry } from "../lod/registry.js";
import type { CameraView } from "../view/camera-view.js";
import { type Batch, type Build, type Part, partsOf } from "./batch-parts.js";
import { BINS, NONE } from "./bins.js";
import { Passes } from "./passes.js";
import { Rungs } from "./rungs.js";
import { StandIn } from "./stand-in.js";

/** The second batch, and what chooses its instances' geometries. It lasts until the parts change. */
class Drawing {
  drawnTriangles = 0;
  readonly #batch: Batch;
  readonly #parts: (Part | undefined)[];
  readonly #view: CameraView;
  readonly #proxy: Batch;
  /** By the game's geometry id: its rungs, and the proxy's id for the lowest of them. */
  readonly #ladders: ({ rungs: Rungs; firstId: number } | undefined)[];
  readonly #passes: Passes;
  readonly #standIn: StandIn;
  readonly #ownMatrices: Batch["_matricesTexture"];
  readonly #toWorld = new Matrix4();
  #matricesVersion = -1;
  #isInView = false;

  constructor(
    registry: ModelRegistry,
    batch: Batch,
    parts: (Part | undefined)[],
    view: CameraView,
  ) {
    this.#batch = batch;
    this.#parts = parts;
    this.#view = view;
    let [vertices, corners] = [0, 0];
    for (const geometry of parts.flatMap((part) => part?.geometries ?? [])) {
      vertices += geometry.attributes.position.count;
      corners += geometry.index!.count;
    }
    const { material } = batch;
    const proxy = new BatchedMesh(batch.maxInstanceCount, vertices, corners, material) as Batch;
    this.#proxy = proxy;
    this.#ownMatrices = proxy._matricesTexture;
    this.#ladders = parts.map((part) => {
      if (!part) return undefined;
      const [firstId] = part.geometries.map((geometry) => proxy.addGeometry(geometry));
      return { rungs: new Rungs(registry, part.levels), firstId };
    });
    proxy.perObjectFrustumCulled = false;
    proxy.onBeforeRender = (...args) => {
      if (Object.hasOwn(batch, "onBeforeRender")) batch.onBeforeRender(...args);
      this.#choose(args[2], false);
      BatchedMesh.prototype.onBeforeRender.apply(proxy, args);
    };
    proxy.onAfterRender = (...args) => batch.onAfterRender(...args);
    proxy.onBeforeShadow = (...args) => {
      this.#choose(args[3], true);
      BatchedMesh.prototype.onBeforeShadow.apply(proxy, args);
    };
    this.#passes = new Passes(batch, view);
    this.#standIn = new StandIn(batch, () => this.#copySettings());
    this.#standIn.adopt(proxy);
  }

  get capacity(): number {
    return this.#proxy.maxInstanceCount;
  }

  measure(frame: Frame): void {
    const passes = this.#passes;
    const instances = this.#batch._instanceInfo;
    this.#standIn.hold();
    this.#isInView = false;
    for (const ladder of this.#ladders) ladder?.rungs.clear();
    if (passes.begin()) {
      this.#follow();
      passes.look();
      this.#isInView = this.#batch.layers.test(this.#view.camera.layers);
      const tally = this.#isInView ? "inView" : "outOfView";
      const { bins, rest } = passes.main.selection;
      for (let id = 0; id < bins.length; id++) {
        if (bins[id] === NONE) continue;
        this.#ladders[instances[id].geometryIndex]!.rungs[tally].copies[bins[id]]++;
      }
      // Which geometries were left out is not known, so each stands for an equal share.
      for (const ladder of this.#ladders) {
        for (let bin = 0; ladder && bin < BINS; bin++) {
          ladder.rungs.outOfView.copies[bin] += rest[bin] / this.#ladders.length;
        }
      }
    }
    for (const ladder of this.#ladders) ladder?.rungs.claim(frame);
  }

  step(frame: Frame): boolean {
    const before = this.drawnTriangles;
    this.drawnTriangles = 0;
    for (const { rungs } of this.#ladders.filter((ladder) => ladder !== undefined)) {
      rungs.settle(frame);
      rungs.inView.copies.forEach((copies, bin) => {
        this.drawnTriangles += copies * rungs.triangles[rungs.tables.view[bin]];
      });
    }
    return this.drawnTriangles !== before;
  }

  free(): void {
    this.#standIn.release();
    for (const ladder of this.#ladders) ladder?.rungs.free();
    this.#proxy._matricesTexture = this.#ownMatrices;
    this.#proxy._colorsTexture = null;
    this.#proxy.dispose();
    this.#batch._visibilityChanged = true;
  }

  #follow(): void {
    const batch = this.#batch;
    const { _matricesTexture: matrices, _instanceInfo: instances, matrixWorld } = batch;
    const isSame = matrices.version === this.#matricesVersion && matrixWorld.equals(this.#toWorld);
    if (isSame && !batch._visibilityChanged) return;
    this.#matricesVersion = matrices.version;
    batch._visibilityChanged = false;
    const boundsOf = (id: number): Sphere | undefined => {
      const { active, visible, geometryIndex } = instances[id];
      return active && visible ? this.#parts[geometryIndex]?.bounds : undefined;
    };
    this.#passes.spheres.fill({
      count: Math.min(instances.length, this.capacity),
      matrices: matrices.image.data as Float32Array,
      toWorld: this.#toWorld.copy(matrixWorld),
      boundsOf,
    });
  }

  #copySettings(): void {
    const [batch, proxy] = [this.#batch, this.#proxy];
    this.#standIn.copySettingsTo(proxy);
    proxy._matricesTexture = batch._matricesTexture;
    proxy._colorsTexture = batch._colorsTexture;
    proxy.sortObjects = batch.sortObjects;
    proxy.customSort = batch.customSort;
  }

  /** Gives each instance the geometry of its rung, just before three lists what to draw. */
  #choose(camera: Camera, isShadow: boolean): void {
    this.#follow();
    const { purpose, selection } = this.#passes.passFor(camera, isShadow);
    const instances = this.#batch._instanceInfo;
    const drawn = this.#proxy._instanceInfo;
    for (const instance of drawn) instance.visible = false;
    while (drawn.length < Math.min(instances.length, this.capacity)) {
      drawn.push({ active: true, visible: false, geometryIndex: 0 });
    }
    for (let id = 0; id < selection.bins.length; id++) {
      if (selection.bins[id] === NONE) continue;
      const { rungs, firstId } = this.#ladders[instances[id].geometryIndex]!;
      drawn[id].visible = true;
      drawn[id].geometryIndex = firstId + rungs.tables[purpose][selection.bins[id]];
    }
    this.#proxy._visibilityChanged = true;
  }
}

export class BatchedCopies implements Driver {
  readonly #registry: ModelRegistry;
  readonly #batch: Batch;
  readonly #build: Build;
  #parts: (Part | undefined)[] = [];
  /** The state of the batch's geometry that the parts were read from. */
  #edition = "";
  #isBuilding = false;
  #drawing: Drawing | undefined;

  constructor(registry: ModelRegistry, batch: Mesh, build: Build) {
    this.#registry = registry;
    this.#batch = batch as Batch;
    this.#build = build;
    registry.drivers.add(this);
    batch.geometry.addEventListener("dispose", this.#dropDrawing);
  }

  get fullTriangles(): number {
    const { _instanceInfo: instances, _geometryInfo: geometries } = this.#batch;
    let corners = 0;
    for (const { active, geometryIndex } of instances) {
      if (active) corners += geometries[geometryIndex].count;
    }
    return corners / 3;
  }

  get drawnTriangles(): number {
    return this.#drawing?.drawnTriangles ?? 0;
  }

  /** Builds the geometries that are new or changed. The batch draws itself meanwhile. */
  async rebuild(): Promise<void> {
    this.#dropDrawing();
    this.#edition = this.#readEdition();
    this.#isBuilding = true;
    this.#parts = await partsOf(this.#batch, this.#parts, this.#build);
    this.#isBuilding = false;
  }

  measure(frame: Frame): void {
    const batch = this.#batch;
    if (this.#isBuilding) return;
    if (this.#edition !== this.#readEdition()) return void this.rebuild();
    // A batch that was disposed of has no matrices.
    if (this.#drawing?.capacity !== batch.maxInstanceCount || !batch._matricesTexture) {
      this.#dropDrawing();
    }
    if (!batch._matricesTexture || !this.#parts.some(Boolean)) return;
    this.#drawing ??= new Drawing(this.#registry, batch, this.#parts, frame.view);
    this.#drawing.measure(frame);
  }

  step(frame: Frame): boolean {
    return this.#drawing?.step(frame) ?? false;
  }

  release(object: Mesh): void {
    if (object === this.#batch && this.#registry.drivers.delete(this)) this.free();
  }

  free(): void {
    this.#dropDrawing();
    this.#batch.geometry.removeEventListener("dispose", this.#dropDrawing);
  }

  #readEdition(): string {
    const { geometry } = this.#batch;
    return `${geometry.id} ${editCount(geometry)}`;
  }

  readonly #dropDrawing = (): void => {
    this.#drawing?.free();
    this.#drawing = undefined;
  };
}
