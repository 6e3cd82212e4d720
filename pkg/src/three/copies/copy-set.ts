// Drives a model that several copies draw, each from its own rung.

import { type InstancedMesh, type Mesh, Sphere } from "three";

import type { Driver, Frame } from "../lod/driver.js";
import type { Model } from "../lod/model.js";
import type { ModelRegistry } from "../lod/registry.js";
import { isInstanced } from "../objects.js";
import { Clones } from "./clones.js";
import { canRegroup, InstancedCopies, type Shared } from "./instanced.js";
import { Ladder } from "./ladder.js";
import { hasCopies } from "./on-demand.js";
import { levelsOf, Rungs } from "./rungs.js";

/** A clone is a draw call whatever its rung, so only memory limits their number. */
const CLONE_RUNGS = 16;
/** Each rung of an `InstancedMesh` is a draw call for each material. */
const MOST_RUNGS = 8;
const LEAST_RUNGS = 4;
const MOST_DRAW_CALLS = 12;

/** Whether a model's copies can each take their own rung. */
function suitsLadder(model: Model): boolean {
  if (!hasCopies(model)) return false;
  const instanced = [...model.placements.keys()].filter(isInstanced);
  if (instanced.length > 0) return instanced.every(canRegroup);
  const { minTriangles, fullTriangles } = model.live.mesh;
  return minTriangles < fullTriangles;
}

class CopySet implements Driver {
  /** Whether the model has gained or lost objects or levels since the last update. */
  isStale = true;
  readonly #registry: ModelRegistry;
  readonly #model: Model;
  readonly #ladder: Ladder;
  readonly #clones = new Clones();
  readonly #instanced = new Map<Mesh, InstancedCopies>();
  #shared: Shared | undefined;
  #mostRungs = 0;

  constructor(registry: ModelRegistry, model: Model) {
    this.#registry = registry;
    this.#model = model;
    this.#ladder = model.ladder ??= new Ladder(model);
    model.driver = this;
    model.blend = undefined;
    model.live.setTriangles(Infinity);
    registry.drivers.add(this);
  }

  get fullTriangles(): number {
    return this.#model.fullTriangles;
  }

  get drawnTriangles(): number {
    let triangles = this.#clones.drawnTriangles;
    for (const copies of this.#instanced.values()) triangles += copies.drawnTriangles;
    return triangles;
  }

  measure(frame: Frame): void {
    // The game may have given an object a material that reads the instance's number.
    for (const object of this.#instanced.keys()) {
      if (!canRegroup(object as InstancedMesh)) return this.handBack();
    }
    if (this.isStale) this.#review(frame);
    const shared = this.#shared!;
    const corners = this.#model.live.triangles * 3;
    shared.rungs.clear();
    this.#clones.measure(frame.view, shared);
    for (const [{ geometry }, copies] of this.#instanced) {
      copies.measure(geometry.drawRange.count / corners);
    }
    shared.rungs.claim(frame);
  }

  step(frame: Frame): boolean {
    const shared = this.#shared!;
    shared.rungs.settle(frame);
    let hasChanged = this.#clones.step(shared);
    for (const copies of this.#instanced.values()) hasChanged = copies.step() || hasChanged;
    return hasChanged;
  }

  release(object: Mesh): void {
    this.#instanced.get(object)?.free();
    this.#instanced.delete(object);
    if (!this.#model.placements.has(object)) return;
    object.geometry = this.#ladder.baseOf(object.geometry) ?? object.geometry;
  }

  /** Leaves the model to its one continuous level. */
  handBack(): void {
    this.#registry.drivers.delete(this);
    this.free();
    this.#ladder.dispose();
    this.#model.isNew = true;
  }

  free(): void {
    for (const object of this.#model.placements.keys()) this.release(object);
    this.#shared?.rungs.free();
    this.#shared = undefined;
    this.#model.driver = undefined;
  }

  #review({ view }: Frame): void {
    this.isStale = false;
    const model = this.#model;
    const { mesh } = model.live;
    const instanced = [...model.placements.keys()].filter(isInstanced);
    const calls = Math.floor(MOST_DRAW_CALLS / Math.max(mesh.groups.length, 1));
    const isOneMaterial = instanced.every(({ material }) => !Array.isArray(material));
    const fewRungs = isOneMaterial
      ? MOST_RUNGS
      : Math.min(Math.max(calls, LEAST_RUNGS), MOST_RUNGS);
    const mostRungs = instanced.length > 0 ? fewRungs : CLONE_RUNGS;
    if (
      mostRungs !== this.#mostRungs ||
      this.#shared?.rungs.triangles.at(-1) !== mesh.maxTriangles
    ) {
      for (const object of this.#instanced.keys()) this.release(object);
      this.#shared?.rungs.free();
      this.#shared = this.#share(mostRungs);
      this.#mostRungs = mostRungs;
    }
    for (const object of instanced) {
      if (this.#instanced.has(object)) continue;
      this.#instanced.set(object, new InstancedCopies(object, this.#shared, view));
    }
    const others = [...model.placements.values()].filter(({ object }) => !isInstanced(object));
    this.#clones.gather(model, others);
  }

  #share(mostRungs: number): Shared {
    const { live } = this.#model;
    live.setTriangles(Infinity);
    const bounds = new Sphere();
    for (const geometry of live.geometries.keys()) {
      if (!geometry.boundingSphere) geometry.computeBoundingSphere();
      bounds.union(geometry.boundingSphere!);
    }
    const rungs = new Rungs(this.#registry, levelsOf(live.mesh, mostRungs));
    const geometryAt: Shared["geometryAt"] = (rung, base) =>
      this.#ladder.geometryAt(rungs.triangles[rung], base);
    return { rungs, bounds, geometryAt };
  }
}

/** Gives a model a ladder or takes it away, after it has gained or lost an object or levels. */
export function review(registry: ModelRegistry, model: Model): void {
  const { driver } = model;
  if (!driver) {
    if (suitsLadder(model)) new CopySet(registry, model);
  } else if (driver instanceof CopySet) {
    if (hasCopies(model)) driver.isStale = true;
    else driver.handBack();
  }
}
