// One update of a `SceneLod`: measure, share the budget, and step toward the levels.

import type { Camera, Mesh } from "three";

import { CameraView } from "../view/camera-view.js";
import { Allowance, SPENT } from "./allowance.js";
import type { Limits } from "./claims.js";
import type { Frame } from "./driver.js";
import type { Model } from "./model.js";
import type { ModelRegistry } from "./registry.js";
import { LevelTransitions } from "./transitions.js";

/** An update measures about this many models, which take turns. Reading an object is the cost. */
const MODELS_PER_UPDATE = 500;
/** No model waits longer than this many updates for its turn. */
const MOST_TURNS = 8;
/** A page whose updates are this far apart renders on demand, so one update must see everything. */
const PAUSE_MS = 100;

export class Updater {
  readonly view = new CameraView();
  excessTriangles = 0;
  /** Whether the budget, and not the least error, is what limits detail. */
  isBound = false;
  readonly #registry: ModelRegistry;
  readonly #transitions: LevelTransitions;
  readonly #inView = new Allowance();
  /** Meshes out of view still cast shadows and may come into view, so they get a second budget. */
  readonly #outOfView = new Allowance();
  readonly #frame: Frame = {
    view: this.view,
    inView: this.#inView.claims,
    outOfView: this.#outOfView.claims,
    nowMs: 0,
    isDue: true,
  };
  /** The models that this update has measured, and those that are changing level. */
  #awake: Model[] = [];
  /** The triangles that the other models have in view. */
  #resting = 0;
  #limits: Limits | undefined;
  #updates = 0;
  /** How many more updates it takes until every model has had its turn since the last change. */
  #turnsOwed = 0;

  constructor(registry: ModelRegistry, geomorphMs: number) {
    this.#registry = registry;
    this.#transitions = new LevelTransitions(geomorphMs);
  }

  get errorPx(): number {
    return this.#inView.errorPx;
  }

  /** Returns whether a geometry changed, or may yet. */
  update(camera: Camera, heightPx: number, limits: Limits): boolean {
    const { drivers } = this.#registry;
    const [frame, inView, outOfView] = [this.#frame, this.#inView, this.#outOfView];
    const nowMs = performance.now();
    const hasPaused = nowMs - frame.nowMs > PAUSE_MS;
    frame.nowMs = nowMs;
    this.view.look(camera, heightPx);
    const runs = Math.ceil(this.#registry.models.size / MODELS_PER_UPDATE);
    const turns = hasPaused ? 1 : Math.min(runs || 1, MOST_TURNS);
    this.#measure(turns);
    for (const driver of drivers) driver.measure(frame);
    this.#share(limits);

    let hasChanged = false;
    let room = Math.max(limits.triangles, inView.total) - this.#resting;
    for (const driver of drivers) {
      hasChanged = driver.step(frame) || hasChanged;
      room -= driver.drawnTriangles;
    }
    hasChanged = this.#transitions.step(this.#awake, room, nowMs) || hasChanged;
    for (const model of this.#awake) {
      model.restingTriangles = model.copiesInView * model.live.triangles;
    }

    const isNews = hasChanged || this.view.hasChanged || inView.hasChanged || outOfView.hasChanged;
    this.#turnsOwed = isNews ? turns - 1 : Math.max(Math.min(this.#turnsOwed, turns) - 1, 0);
    return hasChanged || this.#turnsOwed > 0;
  }

  #measure(turns: number): void {
    const [view, inView, outOfView] = [this.view, this.#inView, this.#outOfView];
    inView.clear();
    outOfView.clear();
    const awake: Model[] = (this.#awake = []);
    const replaced: Mesh[] = [];
    let resting = 0;
    // Neighbours in the list are neighbours in memory, so a turn is one run of them.
    const run = Math.ceil(this.#registry.models.size / turns);
    let place = -run * (this.#updates++ % turns);
    for (const model of this.#registry.models) {
      const isTurn = place >= 0 && place < run;
      place++;
      if (!isTurn && model.allowance && !model.driver && !model.blend) {
        resting += model.restingTriangles;
        model.allowance.keep(model);
        continue;
      }
      model.listReplaced(replaced);
      if (replaced.length > 0) {
        for (const object of replaced.splice(0)) this.#registry.detach(object);
        if (model.placements.size === 0) continue;
      }
      if (!model.driver) model.measure(view);
      if (model.driver || model.copiesShown === 0) {
        model.allowance = undefined;
        continue;
      }
      awake.push(model);
      if (model.copiesInView > 0) inView.enter(model, model.copiesInView);
      else outOfView.enter(model, model.copiesShown);
    }
    this.#resting = resting;
  }

  #share(limits: Limits): void {
    const { triangles, minErrorPx, maxErrorPx } = limits;
    const [last, inView, outOfView] = [this.#limits, this.#inView, this.#outOfView];
    const isSame =
      last?.triangles === triangles &&
      last.minErrorPx === minErrorPx &&
      last.maxErrorPx === maxErrorPx;
    if (!isSame) for (const allowance of [inView, outOfView]) allowance.forget();
    this.#limits = limits;
    this.#frame.isDue = !isSame;

    const { budget } = this.#registry;
    inView.share(budget, limits);
    const least = Math.max(inView.errorPx, minErrorPx);
    outOfView.share(budget, { triangles, minErrorPx: least, maxErrorPx: Infinity });
    this.excessTriangles = Math.max(inView.total - triangles, 0);
    const isSpent = inView.total > SPENT * triangles && inView.errorPx > minErrorPx;
    this.isBound = isSpent || this.excessTriangles > 0;
  }
}
