// Imports the code for ladders when a scene first has copies, so that other pages do not fetch it.

import type { Mesh } from "three";

import type { Model } from "../lod/model.js";
import type { ModelRegistry } from "../lod/registry.js";
import { isInstanced } from "../objects.js";

let loaded: typeof import("./copy-set.js") | undefined;
let loading: Promise<void> | undefined;

export function hasCopies({ placements, live }: Model): boolean {
  const isCrowd = (object: Mesh): boolean => isInstanced(object) && object.instanceMatrix.count > 1;
  return placements.size > live.geometries.size || [...placements.keys()].some(isCrowd);
}

/** Resolves once every model that has copies has been given its ladder. */
export async function laddersReady(): Promise<void> {
  await loading;
}

/** Call when a model has gained or lost an object, or gained levels. */
export function reviewCopies(registry: ModelRegistry, model: Model): void {
  if (!registry.models.has(model)) return;
  if (loaded) return loaded.review(registry, model);
  if (!hasCopies(model)) return;
  // If the import fails the copies go on sharing one level, and the next change tries again.
  loading ??= import("./copy-set.js").then(
    (module) => void (loaded = module),
    () => (loading = undefined),
  );
  void loading.then(() => loaded && reviewCopies(registry, model));
}
