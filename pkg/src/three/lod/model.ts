// One progressive mesh, and every object that draws it.

import type { BufferGeometry, Mesh } from "three";

import type { Ladder } from "../copies/ladder.js";
import type { LiveGeometry } from "../geometry/live-geometry.js";
import type { CameraView } from "../view/camera-view.js";
import { Placement } from "../view/placement.js";
import type { Allowance } from "./allowance.js";
import type { Driver } from "./driver.js";

/** A change of level under way. */
export interface Blend {
  coarse: number;
  fine: number;
  isRefining: boolean;
  /** False for a ramp, which passes through the levels between. */
  isGeomorph: boolean;
  /** How much of the change is done, from 0 to 1. */
  progress: number;
}

export class Model {
  readonly id: number;
  readonly live: LiveGeometry;
  /** What `free` puts back. A streamed mesh has none. */
  readonly original: BufferGeometry | undefined;
  readonly placements = new Map<Mesh, Placement>();
  /** Draws the model's objects in its stead. The model is then neither measured nor counted. */
  driver: Driver | undefined;
  /** The coarser geometries that its copies draw, if it has ever had copies. */
  ladder: Ladder | undefined;

  /** Copies that the camera draws. The primitives of a copy count as one, if any is drawn. */
  copiesInView = 0;
  /** Copies that something may draw, in view or not. */
  copiesShown = 0;
  /** The scale on screen of the largest copy, among those in view if there are any. */
  pixelsPerUnit = 0;
  /** Whether it, or its shadow, was on screen in the last frame and still is: a jump would show. */
  isWatched = false;
  /** Whether the model has yet to be given a level. */
  isNew = true;
  /** The level that the budget gives it. */
  target = 0;
  /** The budget that gave it that level, and for what size and copies. */
  allowance: Allowance | undefined;
  claimedPixels = 0;
  claimedCopies = 0;
  /** Its triangles in view after the last update that measured it. */
  restingTriangles = 0;
  /** Whether the model moves to its target even if hysteresis would hold it back. */
  isDue = false;
  blend: Blend | undefined;
  /** The placement, if there is just one. Most models have one, and a map is slow to walk. */
  #sole: Placement | undefined;

  constructor(id: number, live: LiveGeometry, original?: BufferGeometry) {
    this.id = id;
    this.original = original;
    this.live = live;
    live.onGrow = (geometry, distance) => {
      for (const placement of this.placements.values()) {
        if (placement.object.geometry === geometry) placement.growBounds(distance);
      }
    };
    // WebGPURenderer builds the texture of morph targets into its shader, and looks for another
    // only when the material asks. WebGLRenderer finds the program that it already has.
    live.onMorphsChange = () => {
      for (const { material } of this.placements.keys()) {
        for (const each of [material].flat()) each.needsUpdate = true;
      }
    };
  }

  get fullTriangles(): number {
    return (this.#sole?.copies ?? this.#copies(() => true)) * this.live.fullTriangles;
  }

  /** The triangles of the objects that were in view when last measured. */
  get drawnTriangles(): number {
    if (this.copiesInView === 0) return 0;
    if (this.#sole && this.live.geometries.size === 1) {
      return this.#sole.copies * this.live.triangles;
    }
    let triangles = 0;
    for (const { object, isInView, copies } of this.placements.values()) {
      if (isInView && this.isDrawnBy(object)) {
        triangles += (copies * object.geometry.drawRange.count) / 3;
      }
    }
    return triangles;
  }

  isDrawnBy(object: Mesh): boolean {
    const { geometry } = object;
    return this.live.geometries.has(this.ladder?.baseOf(geometry) ?? geometry);
  }

  attach(object: Mesh): void {
    object.geometry = this.ladder?.baseOf(object.geometry) ?? object.geometry;
    if (!this.isDrawnBy(object)) [object.geometry] = this.live.geometries.keys();
    if (!object.morphTargetInfluences) object.updateMorphTargets();
    if (!this.placements.has(object)) this.placements.set(object, new Placement(object));
    this.#recount();
  }

  detach(object: Mesh): void {
    this.placements.delete(object);
    this.#recount();
    if (this.original && this.isDrawnBy(object)) object.geometry = this.original;
  }

  /** Adds to `objects` those that the game has given another geometry. */
  listReplaced(objects: Mesh[]): void {
    if (this.#sole && this.#sole.geometry === this.#sole.object.geometry) return;
    for (const placement of this.placements.values()) {
      const { object } = placement;
      if (placement.geometry === object.geometry) continue;
      if (this.isDrawnBy(object)) placement.forgetBounds();
      else objects.push(object);
    }
  }

  measure(view: CameraView): void {
    const wasInView = this.copiesInView > 0;
    const sole = this.#sole;
    if (!sole) return this.#measureMany(view, wasInView);
    sole.measure(view);
    this.copiesShown = sole.isShown ? sole.copies : 0;
    this.copiesInView = sole.isInView ? this.copiesShown : 0;
    this.pixelsPerUnit = sole.pixelsPerUnit;
    this.isWatched = (wasInView && sole.isInView) || sole.object.castShadow;
  }

  #recount(): void {
    this.#sole = this.placements.size === 1 ? [...this.placements.values()][0] : undefined;
  }

  #measureMany(view: CameraView, wasInView: boolean): void {
    let [largestInView, largest] = [0, 0];
    let castsShadow = false;
    for (const placement of this.placements.values()) {
      placement.measure(view);
      if (!placement.isShown) continue;
      castsShadow ||= placement.object.castShadow;
      largest = Math.max(largest, placement.pixelsPerUnit);
      if (placement.isInView) largestInView = Math.max(largestInView, placement.pixelsPerUnit);
    }
    this.copiesShown = this.#copies(({ isShown }) => isShown);
    this.copiesInView = this.#copies(({ isInView }) => isInView);
    const isInView = this.copiesInView > 0;
    this.pixelsPerUnit = isInView ? largestInView : largest;
    this.isWatched = castsShadow || (wasInView && isInView);
  }

  /** The copies of the primitive that has the most, so that a budget is never exceeded. */
  #copies(counts: (placement: Placement) => boolean): number {
    const byGroup: number[] = [];
    let most = 0;
    for (const placement of this.placements.values()) {
      if (!counts(placement)) continue;
      const { geometry } = placement.object;
      const group = this.live.geometries.get(this.ladder?.baseOf(geometry) ?? geometry) ?? 0;
      byGroup[group] = (byGroup[group] ?? 0) + placement.copies;
      most = Math.max(most, byGroup[group]);
    }
    return most;
  }
}
