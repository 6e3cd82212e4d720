// Brings models to their targets: smoothly, without dithering, and a bounded amount each frame.

import type { Blend, Model } from "./model.js";

/** Triangles of bare positions that may be appearing or leaving in one frame, over all meshes. */
const WORK_PER_UPDATE = 16_000;
/** A ramp is booked as if it took this many frames, so that those begun together keep time. */
const RAMP_FRAMES = 8;
/** What touching a mesh at all counts as. */
const WORK_PER_MESH = 200;
/** What uploading one vertex of one morph target again counts as. */
const WORK_PER_MORPH_VERTEX = 1 / 8;
/** A target nearer than this share of the level is not worth a change. */
const HYSTERESIS = 0.1;
/** Touching a mesh costs more than this many triangles, so a small one waits for a larger share. */
const SMALL_STEP = 32;
const SMALL_HYSTERESIS = 0.25;
/** Fewer triangles than this may not reach the next level. */
const MIN_STEP = 16;
/** With morph targets a change uploads the whole mesh, so it is made more rarely. */
const MORPH_HYSTERESIS = 0.25;
/** Each step uploads a mesh with morph targets whole, so its change takes only this many. */
const MORPH_STEPS = 3;
/** A jump between levels whose errors are this close cannot be seen, and needs no smoothing. */
const UNSEEN_ERROR_PX = 0.01;
/**
 * Each change under way adds that much again, up to this. Smoothing costs a write in every frame,
 * so a large scene that smoothed every small jump would fall behind its budget.
 */
const BUSY_UNSEEN_ERROR_PX = 0.5;
/** After a stall or a hidden tab a change goes on from where it was. */
const MAX_FRAME_MS = 100;

function isFarFrom({ live }: Model, level: number): boolean {
  const share = live.morphCount > 0 ? MORPH_HYSTERESIS : HYSTERESIS;
  const smallStep = Math.min(SMALL_STEP, SMALL_HYSTERESIS * live.triangles);
  return Math.abs(level - live.triangles) > Math.max(share * live.triangles, smallStep);
}

function wantsMore(model: Model): boolean {
  const { target, live } = model;
  if (model.blend || target <= live.triangles) return false;
  return model.isDue || isFarFrom(model, target) || target === live.maxTriangles;
}

function sortedBy(models: Model[], urgency: (model: Model) => number): Model[] {
  return models
    .map((model) => ({ model, isInView: model.copiesInView > 0 ? 1 : 0, score: urgency(model) }))
    .sort((a, b) => b.isInView - a.isInView || b.score - a.score)
    .map(({ model }) => model);
}

/** Triangles in view once every refinement under way has ended. */
function trianglesReserved(models: Model[]): number {
  let triangles = 0;
  for (const { blend, copiesInView, live } of models) {
    triangles += copiesInView * (blend?.isRefining ? blend.fine : live.triangles);
  }
  return triangles;
}

/** The level that a ramp should have reached. */
function rampLevel({ live }: Model, { coarse, fine, isRefining, progress }: Blend): number {
  if (progress >= 1) return isRefining ? fine : coarse;
  const done = live.morphCount > 0 ? Math.floor(progress * MORPH_STEPS) / MORPH_STEPS : progress;
  // The level moves by ratio, since each of a coarse mesh's splits shows more.
  return Math.round(coarse * (fine / coarse) ** (isRefining ? done : 1 - done));
}

export class LevelTransitions {
  readonly #geomorphMs: number;
  #lastMs = 0;
  #workLeft = 0;
  #hasChanged = false;
  /** How many changes are being smoothed. */
  #blends = 0;

  constructor(geomorphMs: number) {
    this.#geomorphMs = geomorphMs;
  }

  /** Returns whether anything changed. `budget` is for `shown` alone. */
  step(shown: Model[], budget: number, nowMs: number): boolean {
    const elapsedMs = Math.min(nowMs - this.#lastMs, MAX_FRAME_MS);
    this.#lastMs = nowMs;
    this.#workLeft = WORK_PER_UPDATE;
    this.#hasChanged = false;
    this.#blends = 0;
    // Only the models that are away from their targets need any more thought.
    const models: Model[] = [];
    for (const model of shown) {
      if (model.isNew) this.#place(model);
      else if (model.blend?.isGeomorph) this.#geomorph(model, model.blend, elapsedMs);
      if (model.blend || model.target !== model.live.triangles) {
        models.push(model);
        if (model.blend) this.#blends++;
      } else {
        model.isDue = false;
        budget -= model.copiesInView * model.target;
      }
    }
    for (const model of models) {
      if (model.blend?.isGeomorph === false) this.#ramp(model, model.blend, elapsedMs);
    }
    if (this.#workLeft <= 0) return true;
    const refining = models.filter(wantsMore);
    this.#coarsen(models, refining, budget);
    if (refining.length > 0) this.#refine(refining, budget - trianglesReserved(models));
    return this.#hasChanged;
  }

  /** The budget holds from a mesh's first frame, at a cost in line with its first upload. */
  #place(model: Model): void {
    model.isNew = false;
    if (model.target !== model.live.triangles) model.live.setTriangles(model.target);
    this.#hasChanged = true;
  }

  #progress(model: Model, blend: Blend, elapsedMs: number): void {
    const isTimed = model.isWatched && this.#geomorphMs > 0;
    blend.progress += isTimed ? elapsedMs / this.#geomorphMs : 1;
    this.#hasChanged = true;
  }

  #geomorph(model: Model, blend: Blend, elapsedMs: number): void {
    this.#progress(model, blend, elapsedMs);
    const { coarse, fine, isRefining, progress } = blend;
    this.#workLeft -= (fine - coarse) * model.live.weight + WORK_PER_MESH;
    if (progress < 1) return model.live.blendToward(coarse, isRefining ? 1 - progress : progress);
    model.live.setTriangles(isRefining ? fine : coarse);
    model.blend = undefined;
  }

  #ramp(model: Model, blend: Blend, elapsedMs: number): void {
    if (this.#workLeft <= 0) return;
    this.#progress(model, blend, elapsedMs);
    const hasArrived = this.#stepToward(model, rampLevel(model, blend));
    if (hasArrived && blend.progress >= 1) model.blend = undefined;
  }

  /** Goes as far as the frame's work allows, and returns whether that was all the way. */
  #stepToward({ live }: Model, goal: number): boolean {
    const from = live.triangles;
    const most = Math.ceil(this.#workLeft / live.weight);
    const to = Math.min(Math.max(goal, from - most), from + most);
    live.setTriangles(to);
    // One level may be a longer step than a frame's work.
    const isStuck = live.triangles === from;
    if (isStuck && to !== goal && this.#workLeft === WORK_PER_UPDATE) live.setTriangles(goal);
    const reupload = isStuck ? 0 : live.morphCount * live.mesh.fullVertices * WORK_PER_MORPH_VERTEX;
    this.#workLeft -= Math.abs(live.triangles - from) * live.weight + WORK_PER_MESH + reupload;
    return to === goal;
  }

  /** Hysteresis gives way where a mesh holds triangles that the budget or another mesh needs. */
  #coarsen(models: Model[], refining: Model[], budget: number): void {
    const surplus = (model: Model): number =>
      model.copiesInView * (model.live.triangles - model.target);
    let excess = trianglesReserved(models) - budget;
    for (const model of refining) excess -= surplus(model);
    for (const { blend, copiesInView, live } of models) {
      if (blend && !blend.isRefining) excess -= copiesInView * (live.triangles - blend.coarse);
    }
    const mayGo = (model: Model): boolean =>
      (excess > 0 && model.copiesInView > 0) || model.isDue || isFarFrom(model, model.target);
    const above = models.filter(
      (model) => !model.blend && model.target < model.live.triangles && mayGo(model),
    );
    for (const model of sortedBy(above, surplus)) {
      if (!mayGo(model)) continue;
      excess -= surplus(model);
      this.#move(model, model.target);
    }
  }

  /** New triangles wait until those that make room have gone. */
  #refine(models: Model[], room: number): void {
    const errorPx = ({ live, pixelsPerUnit }: Model): number =>
      live.mesh.errorAt(live.triangles) * pixelsPerUnit;
    const mostOf = ({ copiesInView, live }: Model): number =>
      copiesInView > 0 ? live.triangles + Math.floor(room / copiesInView) : Infinity;
    const mayGo = (model: Model): boolean => {
      const most = mostOf(model);
      const isWorthIt = most >= model.live.triangles + MIN_STEP && isFarFrom(model, most);
      return most >= model.target || isWorthIt;
    };
    for (const model of sortedBy(models.filter(mayGo), errorPx)) {
      if (!mayGo(model)) continue;
      const { copiesInView, target, live } = model;
      const before = live.triangles;
      this.#move(model, Math.min(target, mostOf(model)));
      room -= copiesInView * ((model.blend?.fine ?? live.triangles) - before);
    }
  }

  #move(model: Model, to: number): void {
    if (this.#workLeft <= 0) return;
    const { live } = model;
    const from = live.triangles;
    const [coarse, fine] = [Math.min(from, to), Math.max(from, to)];
    const isRefining = to > from;
    // A change that the budget cut short goes on when there is room.
    model.isDue = to !== model.target;
    this.#hasChanged = true;

    const unseenPx = Math.min(UNSEEN_ERROR_PX * (1 + this.#blends), BUSY_UNSEEN_ERROR_PX);
    const wouldShow =
      this.#geomorphMs > 0 &&
      model.isWatched &&
      (live.mesh.errorAt(coarse) - live.mesh.errorAt(fine)) * model.pixelsPerUnit > unseenPx;
    if (!wouldShow && this.#stepToward(model, to)) return;
    // A geomorph rewrites the whole change in every frame, and a ramp only that frame's part.
    const work = (fine - coarse) * live.weight;
    const isGeomorph = wouldShow && live.canGeomorph && work <= this.#workLeft;
    model.blend = { coarse, fine, isRefining, isGeomorph, progress: wouldShow ? 0 : 1 };
    this.#blends++;
    if (isGeomorph && isRefining) live.split(to);
    this.#workLeft -= work / (isGeomorph ? 1 : RAMP_FRAMES) + WORK_PER_MESH;
  }
}
