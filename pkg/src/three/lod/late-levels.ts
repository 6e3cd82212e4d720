// Gives levels to meshes that were baked without any, once fewer triangles are called for.

import type { ProgressiveMesh } from "../../frames/mesh/index.js";
import { hasCopies } from "../copies/on-demand.js";
import { MIN_TRIANGLES } from "../geometry/read.js";
import type { BuildOrder } from "../workers/builder.js";
import type { Model } from "./model.js";
import type { ModelRegistry } from "./registry.js";

/** With no budget to meet, fewer triangles than this are not worth the builder's download. */
const WORTHWHILE_TRIANGLES = 20_000;
/** The meshes are reviewed once in this many updates, and whenever the budget starts to bind. */
const REVIEW_UPDATES = 30;

/** A ball of n triangles has an RMS error near its radius over n, and twice that at half. */
function isTooFine(model: Model, minErrorPx: number): boolean {
  // Copies are all over the scene, and the farthest could do with less.
  if (hasCopies(model)) return true;
  let radius = 0;
  for (const { boundingSphere } of model.live.geometries.keys()) {
    radius = Math.max(radius, boundingSphere?.radius ?? Infinity);
  }
  const errorPx = (2 * radius * model.pixelsPerUnit) / model.live.fullTriangles;
  return errorPx < minErrorPx;
}

export class LateLevels {
  readonly #registry: ModelRegistry;
  readonly #build: (order: BuildOrder) => Promise<ProgressiveMesh | undefined>;
  /** The models that have been built, or have failed to be. */
  readonly #tried = new WeakSet<Model>();
  #updates = 0;
  #wasBound = false;

  constructor(
    registry: ModelRegistry,
    build: (order: BuildOrder) => Promise<ProgressiveMesh | undefined>,
  ) {
    this.#registry = registry;
    this.#build = build;
  }

  /** Call after each update. `isBound` says that the budget is what limits detail. */
  review(isBound: boolean, minErrorPx: number): void {
    const isDue = this.#updates++ % REVIEW_UPDATES === 0 || (isBound && !this.#wasBound);
    this.#wasBound = isBound;
    if (!isDue) return;
    const wanted: Model[] = [];
    let triangles = 0;
    for (const model of this.#registry.models) {
      if (model.original || !model.live.lacksLevels || this.#tried.has(model)) continue;
      if (model.live.fullTriangles < MIN_TRIANGLES) continue;
      // A level that walls cut into parts is held at full detail.
      if (model.driver && !model.ladder) continue;
      const isShown = model.driver !== undefined || model.copiesShown > 0;
      if (!isShown || !(isBound || isTooFine(model, minErrorPx))) continue;
      wanted.push(model);
      triangles += model.fullTriangles;
    }
    if (!isBound && triangles < WORTHWHILE_TRIANGLES) return;
    wanted.sort((a, b) => b.fullTriangles - a.fullTriangles);
    for (const model of wanted) void this.#giveLevels(model);
  }

  async #giveLevels(model: Model): Promise<void> {
    this.#tried.add(model);
    const [geometry] = model.live.geometries.keys();
    const { groups, fullTriangles } = model.live.mesh;
    const whole = { start: 0, count: 3 * fullTriangles };
    const isWanted = (): boolean => this.#registry.models.has(model);
    const mesh = await this.#build({
      geometry,
      drawn:
        groups.length > 0 ? { runs: groups, kind: "grouped" } : { runs: [whole], kind: "whole" },
      isWanted,
      hasUnknownNeighbours: true,
    }).catch((error: unknown) => {
      // The mesh is still drawn whole, and `excessTriangles` counts what that costs.
      if (isWanted()) console.warn(error);
    });
    if (mesh && isWanted()) this.#registry.replaceMesh(model, mesh);
    else mesh?.free();
  }
}
