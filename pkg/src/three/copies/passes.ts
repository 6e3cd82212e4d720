// Keeps a selection of an object's instances for each camera and light that draws it.

import type { Camera, Mesh } from "three";

import { isVisible, materialsOf, rootOf } from "../objects.js";
import type { CameraView, Occluder } from "../view/camera-view.js";
import { showsThroughWalls } from "../walls/materials.js";
import { shadingOf } from "./materials.js";
import type { Purpose } from "./rungs.js";
import { Selection } from "./selection.js";
import { Sight } from "./sight.js";
import { Spheres } from "./spheres.js";

/** A camera or light that has not drawn for this many updates loses its buffers. */
const IDLE_UPDATES = 120;

function isShown(object: Mesh): boolean {
  return isVisible(object) && materialsOf(object).some(({ visible }) => visible);
}

export class Pass {
  readonly purpose: Purpose;
  readonly selection = new Selection();
  lastUpdate = 0;

  constructor(purpose: Purpose) {
    this.purpose = purpose;
  }
}

export class Passes {
  readonly spheres = new Spheres();
  readonly main = new Pass("view");
  readonly #object: Mesh;
  readonly #view: CameraView;
  readonly #others = new Map<Camera, Pass>();
  readonly #onDrop: (pass: Pass) => void;
  #updates = 0;
  #wasInScene = false;

  constructor(object: Mesh, view: CameraView, onDrop: (pass: Pass) => void = () => {}) {
    this.#object = object;
    this.#view = view;
    this.#onDrop = onDrop;
  }

  /** Starts an update. Returns whether anything may draw the object. */
  begin(): boolean {
    this.#updates++;
    for (const [camera, pass] of this.#others) {
      if (this.#updates - pass.lastUpdate <= IDLE_UPDATES) continue;
      this.#others.delete(camera);
      this.#onDrop(pass);
    }
    const root = rootOf(this.#object);
    this.#wasInScene ||= "isScene" in root;
    if (!isShown(this.#object) || this.#wasInScene !== "isScene" in root) return false;
    this.#view.prepare(root);
    return true;
  }

  /** Selects for the update's camera, which alone knows what the walls hide. */
  look(): void {
    const { camera, hasChanged, occluder } = this.#view;
    this.#select(this.main, camera, occluder, hasChanged);
  }

  /** The pass that is about to be drawn. The camera may have moved since the update. */
  passFor(camera: Camera, isShadow: boolean): Pass {
    let pass = camera === this.#view.camera ? this.main : this.#others.get(camera);
    if (!pass) this.#others.set(camera, (pass = new Pass(isShadow ? "shadow" : "camera")));
    pass.lastUpdate = this.#updates;
    this.#select(pass, camera);
    return pass;
  }

  #select(pass: Pass, camera: Camera, occluder?: Occluder, isStale = false): void {
    const object = this.#object;
    const materials = materialsOf(object);
    // Games also turn culling off just to spare themselves updating the bounds of the whole.
    const isAsked = object.frustumCulled && Reflect.get(object, "perObjectFrustumCulled") !== false;
    const isCulled = isAsked || !materials.some((each) => shadingOf(each).mayMoveVertices);
    const isWalled = isCulled && !materials.some(showsThroughWalls);
    const sight = new Sight(camera, pass.purpose, this.#view, isCulled);
    if (!isStale && pass.selection.isFor(this.spheres, sight)) return;
    pass.selection.select(this.spheres, sight, isWalled ? occluder : undefined);
  }
}
