// Brings models to their targets: smoothly, without dithering, and a bounded amount each frame.

import type { Model } from "./model.js";

/** Triangles that may be appearing or leaving in one frame, over all meshes. */
const WORK_PER_UPDATE = 40_000;
/** What touching a mesh at all counts as. */
const WORK_PER_MESH = 200;
/** A target nearer than this share of the level is not worth a change. */
const HYSTERESIS = 0.1;
/** With morph targets a change uploads the whole mesh, so it is made more rarely. */
const MORPH_HYSTERESIS = 0.25;
/** A jump between levels this good cannot be seen, and needs no geomorph. */
const UNSEEN_ERROR_PX = 0.01;
/** After a stall or a hidden tab a geomorph goes on from where it was. */
const MAX_FRAME_MS = 100;

function isFarFrom({ live }: Model, level: number): boolean {
  const share = live.morphCount > 0 ? MORPH_HYSTERESIS : HYSTERESIS;
  return Math.abs(level - live.triangles) > share * live.triangles;
}

function wantsMore(model: Model): boolean {
  const { target, live } = model;
  if (model.blend || target <= live.triangles) return false;
  return model.isDue || isFarFrom(model, target) || target === live.mesh.maxTriangles;
}

function sortedBy(models: Model[], urgency: (model: Model) => number): Model[] {
  return models
    .map((model) => ({ model, isInView: model.copiesInView > 0 ? 1 : 0, score: urgency(model) }))
    .sort((a, b) => b.isInView - a.isInView || b.score - a.score)
    .map(({ model }) => model);
}

export function trianglesInView(models: Iterable<Model>): number {
  let triangles = 0;
  for (const model of models) triangles += model.copiesInView * model.live.triangles;
  return triangles;
}

export class Pacer {
  readonly #geomorphMs: number;
  #lastMs = 0;
  #workLeft = 0;
  #hasChanged = false;

  constructor(geomorphMs: number) {
    this.#geomorphMs = geomorphMs;
  }

  /** Returns whether anything changed. */
  step(models: Model[], budget: number, nowMs: number): boolean {
    const elapsedMs = Math.min(nowMs - this.#lastMs, MAX_FRAME_MS);
    this.#lastMs = nowMs;
    this.#workLeft = WORK_PER_UPDATE;
    this.#hasChanged = false;
    for (const model of models) {
      if (model.isNew) this.#place(model);
      else if (model.blend) this.#advance(model, elapsedMs);
      if (model.target === model.live.triangles && !model.blend) model.isDue = false;
    }
    const refining = models.filter(wantsMore);
    this.#coarsen(models, refining, budget);
    this.#refine(refining, budget - trianglesInView(models));
    return this.#hasChanged;
  }

  /** The budget holds from a mesh's first frame, at a cost in line with its first upload. */
  #place(model: Model): void {
    model.isNew = false;
    model.live.setTriangles(model.target);
    this.#hasChanged = true;
  }

  #advance(model: Model, elapsedMs: number): void {
    const { live } = model;
    const blend = model.blend!;
    blend.progress += model.isWatched ? elapsedMs / this.#geomorphMs : 1;
    this.#workLeft -= blend.fine - blend.coarse + WORK_PER_MESH;
    this.#hasChanged = true;
    if (blend.progress < 1) {
      live.blendToward(blend.coarse, blend.isRefining ? 1 - blend.progress : blend.progress);
      return;
    }
    live.setTriangles(blend.isRefining ? blend.fine : blend.coarse);
    model.blend = undefined;
  }

  /** Hysteresis gives way where a mesh holds triangles that the budget or another mesh needs. */
  #coarsen(models: Model[], refining: Model[], budget: number): void {
    const surplus = (model: Model): number =>
      model.copiesInView * (model.live.triangles - model.target);
    let excess = trianglesInView(models) - budget;
    for (const model of refining) excess -= surplus(model);
    for (const { blend, copiesInView } of models) {
      if (blend && !blend.isRefining) excess -= copiesInView * (blend.fine - blend.coarse);
    }
    const above = models.filter((model) => !model.blend && model.target < model.live.triangles);
    for (const model of sortedBy(above, surplus)) {
      const isNeeded = excess > 0 && model.copiesInView > 0;
      if (!isNeeded && !model.isDue && !isFarFrom(model, model.target)) continue;
      excess -= surplus(model);
      this.#move(model, model.target);
    }
  }

  /** New triangles are drawn at once, so they wait until those that make room have gone. */
  #refine(models: Model[], room: number): void {
    const errorPx = ({ live, pixelsPerUnit }: Model): number => live.mesh.error * pixelsPerUnit;
    for (const model of sortedBy(models, errorPx)) {
      const { copiesInView, target, live } = model;
      const before = live.triangles;
      const most = copiesInView > 0 ? before + Math.floor(room / copiesInView) : Infinity;
      if (most < target && (most <= before || !isFarFrom(model, most))) continue;
      this.#move(model, Math.min(target, most));
      room -= copiesInView * (live.triangles - before);
    }
  }

  #move(model: Model, goal: number): void {
    const { live } = model;
    const from = live.triangles;
    const distance = Math.abs(goal - from);
    if (this.#workLeft < Math.min(distance, WORK_PER_UPDATE / 4)) return;
    const step = Math.min(distance, this.#workLeft);
    const isRefining = goal > from;
    const to = isRefining ? from + step : from - step;
    model.isDue = to !== model.target;

    const coarse = Math.min(from, to);
    const wouldShow =
      this.#geomorphMs > 0 &&
      model.isWatched &&
      live.mesh.errorAt(coarse) * model.pixelsPerUnit > UNSEEN_ERROR_PX;
    if (!wouldShow) live.setTriangles(to);
    else if (isRefining) live.split(to);
    if (isRefining && live.triangles === from) return;
    if (wouldShow) model.blend = { coarse, fine: live.triangles, isRefining, progress: 0 };
    this.#workLeft -= step + WORK_PER_MESH + (live.morphCount * live.mesh.fullVertices) / 8;
    this.#hasChanged = true;
  }
}
