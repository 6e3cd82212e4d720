// One budget, shared among models from frame to frame.
//
// Sharing a budget finds a threshold of error on screen, and costs far more than looking at a mesh.
// So a large scene keeps its threshold while that still fits the budget, and only the models that
// have changed on screen ask for a level again.

import type { TriangleBudget } from "../../frames/mesh/index.js";
import { Claims, type Limits } from "./claims.js";
import type { Model } from "./model.js";

/** A budget of this few models is shared exactly in every update. */
const FEW_MODELS = 128;
/** A change of less than this share, in size on screen or in the least error, is let pass. */
const DRIFT = 0.05;
/** A threshold is kept while its triangles stay within this share of what they were. */
const SLACK = 0.03;
/** A budget that is spent to less than this share is not what limits detail. */
export const SPENT = 0.9;

export class Allowance {
  /** Drivers add their claims here, in every update. */
  readonly claims = new Claims();
  /** The triangles of all targets, with copies counted. */
  total = 0;
  /** The worst error on screen among the targets. */
  errorPx = 0;
  /** Whether the last update gave any model another target. */
  hasChanged = false;
  /** The first `#count` are this update's. The list is kept, to spare the garbage collector. */
  readonly #models: Model[] = [];
  #count = 0;
  #asking: Model[] = [];
  /** The triangles of the models that keep their targets. */
  #held = 0;
  /** The threshold, the least error that it was found under, and the totals for which it holds. */
  #kept: { errorPx: number; minErrorPx: number; least: number; most: number } | undefined;

  /** Starts an update. */
  clear(): void {
    this.claims.clear();
    this.#asking = [];
    this.#count = this.#held = 0;
  }

  /** Makes the next update share the whole budget. */
  forget(): void {
    this.#kept = undefined;
  }

  /** Enters a model that has not been measured since it last entered. */
  keep(model: Model): void {
    this.#models[this.#count++] = model;
    this.#held += model.claimedCopies * model.target;
  }

  enter(model: Model, copies: number): void {
    this.#models[this.#count++] = model;
    const isSame =
      model.allowance === this &&
      model.claimedCopies === copies &&
      Math.abs(model.pixelsPerUnit - model.claimedPixels) <= DRIFT * model.claimedPixels;
    model.allowance = this;
    model.claimedCopies = copies;
    if (isSame) this.#held += copies * model.target;
    else this.#asking.push(model);
  }

  /** Gives every claim its level, and every model its target. */
  share(budget: TriangleBudget | undefined, limits: Limits): void {
    const models = this.#models;
    models.length = this.#count;
    this.hasChanged = false;
    const kept = this.#kept;
    let { triangles } = limits;
    const firstTicket = this.claims.count;
    if (kept && Math.abs(limits.minErrorPx - kept.minErrorPx) <= DRIFT * kept.minErrorPx) {
      this.#grant(this.#asking, budget, {
        ...limits,
        triangles: Infinity,
        minErrorPx: kept.errorPx,
      });
      this.total = this.#held + this.claims.total;
      if (this.total >= kept.least && this.total <= kept.most) return;
      // A scene that has outgrown its budget would do so again in the next frame.
      if (this.total > kept.most) triangles = Math.floor(triangles * (1 - SLACK));
      this.claims.count = firstTicket;
    }
    this.#grant(models, budget, { ...limits, triangles });
    const { total, errorPx } = this.claims;
    this.total = total;
    this.errorPx = errorPx;
    this.#kept = undefined;
    if (models.length <= FEW_MODELS) return;
    const isSpent = total > SPENT * triangles;
    const { minErrorPx, maxErrorPx } = limits;
    this.#kept = {
      errorPx: isSpent ? Math.max(Math.min(this.#threshold(), maxErrorPx), minErrorPx) : minErrorPx,
      minErrorPx,
      least: isSpent ? total * (1 - SLACK) : 0,
      most: total > limits.triangles ? total * (1 + SLACK) : limits.triangles,
    };
  }

  /** That is the worst error, unless a mesh that is still arriving has it for want of levels. */
  #threshold(): number {
    const models = this.#models;
    if (!models.some(({ live }) => live.maxTriangles < live.fullTriangles)) return this.errorPx;
    let errorPx = 0;
    for (const { live, target, pixelsPerUnit } of models) {
      if (target === live.maxTriangles) continue;
      errorPx = Math.max(errorPx, live.mesh.errorAt(target) * pixelsPerUnit);
    }
    return errorPx;
  }

  #grant(models: Model[], budget: TriangleBudget | undefined, limits: Limits): void {
    const { claims } = this;
    let ticket = claims.count;
    for (const model of models) {
      model.claimedPixels = model.pixelsPerUnit;
      claims.add(model.id, model.pixelsPerUnit, model.claimedCopies);
    }
    claims.share(budget, limits);
    for (const model of models) {
      const target = claims.granted(ticket++);
      this.hasChanged ||= target !== model.target;
      model.target = target;
    }
  }
}
