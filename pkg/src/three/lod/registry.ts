import type { BufferGeometry, Mesh } from "three";

import { type ProgressiveMesh, TriangleBudget } from "../../frames/mesh/index.js";
import { setLevels } from "../../frames/mesh/triangle-budget.js";
import { HexnapError } from "../../runtime/errors.js";
import type { LiveGeometry } from "../geometry/live-geometry.js";
import type { Driver } from "./driver.js";
import { Model } from "./model.js";

/** The model behind each live geometry, whichever `SceneLod` it belongs to. */
export const modelsByGeometry = /* @__PURE__ */ new WeakMap<BufferGeometry, Model>();

/** The original behind each live geometry. A clone may still draw one whose model has gone. */
export const originals = /* @__PURE__ */ new WeakMap<BufferGeometry, BufferGeometry>();

/** The models of one `SceneLod`, the objects that draw each, and their budget. */
export class ModelRegistry {
  /** The budget comes and goes with the models, so it needs no wasm before there is a mesh. */
  #budget: TriangleBudget | undefined;
  readonly #models = new Set<Model>();
  readonly #modelOf = new Map<Mesh, Model>();
  /** Called when a model leaves, which it does with the last of its objects. It takes the mesh. */
  onDrop: (model: Model) => void = ({ live }) => live.mesh.free();
  /** Called when a model has gained or lost an object, or gained levels. */
  onChange: (model: Model) => void = () => {};
  /** Called when the game clones a mesh of a loaded scene. */
  onClone: (copy: Mesh) => void = () => {};
  readonly drivers = new Set<Driver>();
  /** Meshes that are too small for levels. Walls still hide them. */
  readonly plain = new Set<Mesh>();
  /** Rises whenever a mesh joins or leaves, or a model gains levels. */
  revision = 0;
  #nextId = 0;
  #budgetMeshes = 0;
  #isFreed = false;

  get budget(): TriangleBudget | undefined {
    return this.#budget;
  }

  get models(): ReadonlySet<Model> {
    return this.#models;
  }

  get isFreed(): boolean {
    return this.#isFreed;
  }

  assertLive(): void {
    if (this.#isFreed) throw new HexnapError("freed", "this SceneLod was freed; make a new one");
  }

  /** Gives the budget a mesh's levels or a ladder's, and returns the id that claims name it by. */
  addLevels(levels: ProgressiveMesh | Float64Array): number {
    this.#budget ??= new TriangleBudget();
    if (levels instanceof Float64Array) setLevels(this.#budget, this.#nextId, levels);
    else this.#budget.set(this.#nextId, levels);
    this.#budgetMeshes++;
    return this.#nextId++;
  }

  removeLevels(id: number): void {
    this.#budget!.remove(id);
    if (--this.#budgetMeshes > 0) return;
    this.#budget!.free();
    this.#budget = undefined;
  }

  /** Takes over a mesh, which may still be arriving. There must be an object to draw it. */
  adopt(objects: Mesh[], live: LiveGeometry, original?: BufferGeometry): Model {
    this.assertLive();
    const model = new Model(this.addLevels(live.mesh), live, original);
    this.#models.add(model);
    for (const geometry of live.geometries.keys()) modelsByGeometry.set(geometry, model);
    for (const object of objects) this.attach(object, model);
    return model;
  }

  /** Takes in the levels that the model's mesh has gained. */
  refresh(model: Model): void {
    this.#budget?.set(model.id, model.live.mesh);
    model.live.maxTriangles = model.live.mesh.maxTriangles;
    model.allowance = undefined;
    // A page that never calls `update` should still see the detail arrive.
    if (model.isNew) model.live.setTriangles(Infinity);
    this.revision++;
    this.onChange(model);
  }

  addPlain(object: Mesh): void {
    this.plain.add(object);
    this.revision++;
  }

  /** Gives a model another mesh of the same triangles, and frees the one that it had. */
  replaceMesh(model: Model, mesh: ProgressiveMesh): void {
    this.#freeDriver(model);
    model.live.replaceMesh(mesh);
    model.blend = undefined;
    this.refresh(model);
  }

  drives(object: Mesh): boolean {
    return this.#modelOf.get(object)?.isDrawnBy(object) ?? false;
  }

  attach(object: Mesh, model: Model): void {
    if (this.#modelOf.get(object) !== model) this.detach(object);
    this.#modelOf.set(object, model);
    model.attach(object);
    this.revision++;
    this.onChange(model);
  }

  detach(object: Mesh): void {
    this.#release(object);
    const model = this.#modelOf.get(object);
    if (!model) return;
    this.#modelOf.delete(object);
    model.detach(object);
    if (model.placements.size > 0) return this.onChange(model);
    // A clone or a streamed object may go on drawing the geometry, so it is left at its best.
    model.live.setTriangles(Infinity);
    this.drop(model);
  }

  /** Frees a model as it stands, whatever still draws it. */
  drop(model: Model): void {
    if (!this.#models.delete(model)) return;
    for (const object of model.placements.keys()) this.#release(object);
    this.#freeDriver(model);
    for (const object of model.placements.keys()) this.#modelOf.delete(object);
    for (const geometry of model.live.geometries.keys()) modelsByGeometry.delete(geometry);
    this.removeLevels(model.id);
    model.live.dispose();
    this.onDrop(model);
  }

  free(): void {
    this.#isFreed = true;
    for (const object of this.#modelOf.keys()) this.detach(object);
    for (const driver of this.drivers) driver.free();
    this.drivers.clear();
    this.plain.clear();
  }

  #freeDriver(model: Model): void {
    if (model.driver && this.drivers.delete(model.driver)) model.driver.free();
    model.driver = undefined;
    model.ladder?.free();
    model.ladder = undefined;
  }

  #release(object: Mesh): void {
    this.plain.delete(object);
    this.revision++;
    for (const driver of this.drivers) driver.release(object);
  }
}
