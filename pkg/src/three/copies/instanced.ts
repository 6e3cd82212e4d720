// Draws one of the game's `InstancedMesh`es as a mesh for each rung, in each pass.

import { type BufferGeometry, type Camera, type InstancedMesh, Matrix4, type Sphere } from "three";

import { bufferOf } from "../geometry/read.js";
import { hasFlag, materialsOf } from "../objects.js";
import type { CameraView } from "../view/camera-view.js";
import { shadingOf } from "./materials.js";
import { type Pass, Passes } from "./passes.js";
import { instanceAttributes, RungMesh } from "./rung-mesh.js";
import type { Rungs } from "./rungs.js";
import { Slots } from "./slots.js";
import { StandIn } from "./stand-in.js";

/** A mesh has room for at least this many instances, and for twice what it is made for. */
const LEAST_CAPACITY = 64;

/** What the objects of one model have in common. */
export interface Shared {
  rungs: Rungs;
  /** Around every primitive of the model, so that those of one copy take one rung. */
  bounds: Sphere;
  geometryAt(rung: number, base: BufferGeometry): BufferGeometry;
}

/** The slots of one pass, and the versions of what they were filled from. */
interface Drawing {
  slots: Slots;
  versions: number[];
  edits: number;
  /** Whether an instance has moved to another rung since the last `step`. */
  hasMoved: boolean;
}

const isSame = (a: unknown[], b: unknown[]): boolean =>
  a.length === b.length && a.every((value, at) => value === b[at]);

/** Whether the picture stays the same when instances are drawn in other slots than their own. */
export function canRegroup(object: InstancedMesh): boolean {
  const attributes = instanceAttributes(object).map(([, each]) => each);
  const buffers = [object.instanceMatrix, object.instanceColor, ...attributes];
  const isOnGpu = buffers.some(
    (each) => each && hasFlag(each, "isStorageInstancedBufferAttribute"),
  );
  return !isOnGpu && !materialsOf(object).some((each) => shadingOf(each).readsInstanceNumber);
}

export class InstancedCopies {
  /** What the last `step` left for the camera. */
  drawnTriangles = 0;
  readonly #object: InstancedMesh;
  /** The game may give the object another geometry between an update and a render. */
  readonly #base: BufferGeometry;
  readonly #shared: Shared;
  readonly #view: CameraView;
  readonly #passes: Passes;
  readonly #standIn: StandIn;
  readonly #drawings = new Map<Pass, Drawing>();
  readonly #toWorld = new Matrix4();
  /** The game's buffers, their versions, and what the spheres were made from, as last seen. */
  #buffers: unknown[] = [];
  #versions: number[] = [];
  #placing: unknown[] = [];
  #edits = 0;
  #isInView = false;

  constructor(object: InstancedMesh, shared: Shared, view: CameraView) {
    this.#object = object;
    this.#base = object.geometry;
    this.#shared = shared;
    this.#view = view;
    this.#passes = new Passes(object, view, (pass) => this.#drop(pass));
    this.#standIn = new StandIn(object, (camera, isShadow) => this.#show(camera, isShadow));
    object.addEventListener("dispose", this.#dropAll);
  }

  /** Counts the instances in the rungs' tallies. `share` is this primitive's part of the model. */
  measure(share: number): void {
    const passes = this.#passes;
    this.#standIn.hold();
    this.#isInView = false;
    if (!passes.begin()) return;
    this.#follow();
    passes.look();
    const { counts, rest, lowest, highest } = passes.main.selection;
    this.#isInView = this.#object.layers.test(this.#view.camera.layers);
    const { rungs } = this.#shared;
    const tally = this.#isInView ? rungs.inView : rungs.outOfView;
    for (let bin = lowest; bin <= highest; bin++) {
      tally.copies[bin] += counts[bin] * share;
      rungs.outOfView.copies[bin] += rest[bin] * share;
    }
  }

  /** Returns whether the camera's meshes changed. */
  step(): boolean {
    this.drawnTriangles = 0;
    if (!this.#isInView) return false;
    const drawing = this.#fill(this.#passes.main);
    for (const mesh of drawing.slots.meshes) {
      if (mesh) this.drawnTriangles += (mesh.count * mesh.geometry.drawRange.count) / 3;
    }
    const { hasMoved } = drawing;
    drawing.hasMoved = false;
    return hasMoved;
  }

  free(): void {
    this.#dropAll();
    this.#object.removeEventListener("dispose", this.#dropAll);
    this.#standIn.release();
  }

  /** Notices what the game has changed through three's usual calls. */
  #follow(): void {
    const object = this.#object;
    const { instanceMatrix, instanceColor, morphTexture, matrixWorld } = object;
    const attributes = instanceAttributes(object).map(([, each]) => each);
    const owners = attributes.map(bufferOf);
    const buffers = [instanceMatrix, instanceColor, morphTexture, ...owners];
    const versions = buffers.map((buffer) => buffer?.version ?? 0);
    const isReplaced = !isSame(buffers, this.#buffers);
    if (isReplaced) this.#dropAll();
    if (isReplaced || !isSame(versions, this.#versions)) {
      this.#edits++;
      // three clears ranges as it uploads them, which it now may never do.
      for (const buffer of [instanceMatrix, instanceColor, ...owners]) buffer?.clearUpdateRanges();
    }
    this.#buffers = buffers;
    this.#versions = versions;

    const count = Math.min(object.count, instanceMatrix.count);
    const placing = [instanceMatrix, instanceMatrix.version, count];
    if (isSame(placing, this.#placing) && this.#toWorld.equals(matrixWorld)) return;
    // Instances that were past the count may have been written with no flag.
    this.#edits++;
    this.#placing = placing;
    const toWorld = this.#toWorld.copy(matrixWorld);
    const boundsOf = (): Sphere => this.#shared.bounds;
    const matrices = instanceMatrix.array;
    this.#passes.spheres.fill({ count, matrices, toWorld, boundsOf });
  }

  #show(camera: Camera, isShadow: boolean): void {
    for (const child of this.#standIn.children) child.visible = false;
    if (isShadow && !this.#object.castShadow && !this.#object.receiveShadow) return;
    this.#follow();
    for (const mesh of this.#fill(this.#passes.passFor(camera, isShadow)).slots.meshes) {
      if (mesh && mesh.count > 0) this.#standIn.copySettingsTo(mesh);
    }
  }

  /** Gives each rung's mesh its share of a pass's instances. */
  #fill(pass: Pass): Drawing {
    const { rungs } = this.#shared;
    const drawing = this.#drawings.get(pass) ?? this.#makeDrawing(pass);
    const { slots } = drawing;
    const versions = [pass.selection.version, rungs.version];
    if (!isSame(versions, drawing.versions)) {
      // Blending depends on the order, which the game may have chosen.
      const isOrdered = materialsOf(this.#object).some(({ transparent }) => transparent);
      if (isOrdered) slots.clear();
      if (slots.arrange(pass.selection, rungs.tables[pass.purpose])) drawing.hasMoved = true;
    }
    slots.copy(drawing.edits !== this.#edits);
    drawing.versions = versions;
    drawing.edits = this.#edits;
    return drawing;
  }

  #makeDrawing(pass: Pass): Drawing {
    const rungs = this.#shared.rungs.triangles.length;
    const instances = this.#object.instanceMatrix.count;
    const slots = new Slots(rungs, instances, (rung, count) => this.#makeMesh(rung, count));
    const drawing = { slots, versions: [], edits: this.#edits, hasMoved: false };
    this.#drawings.set(pass, drawing);
    return drawing;
  }

  #makeMesh(rung: number, count: number): RungMesh {
    const object = this.#object;
    const capacity = Math.min(Math.max(2 * count, LEAST_CAPACITY), object.instanceMatrix.count);
    const mesh = new RungMesh(object, this.#shared.geometryAt(rung, this.#base), capacity);
    mesh.visible = false;
    this.#standIn.adopt(mesh);
    return mesh;
  }

  #drop(pass: Pass): void {
    this.#drawings.get(pass)?.slots.free();
    this.#drawings.delete(pass);
  }

  readonly #dropAll = (): void => {
    for (const pass of this.#drawings.keys()) this.#drop(pass);
  };
}
