// Holds a `SceneLod`'s world, and fetches the code for walls when there first is one.

import type { Object3D } from "three";

import type { World } from "../../links/world/index.js";
import { describe, invalid } from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
import type { ModelRegistry } from "../lod/registry.js";
import type { CameraView } from "../view/camera-view.js";
import type { Walls } from "./walls.js";

/** The class is not imported, so that a page with no world does not fetch it. */
export function isWorld(value: unknown): value is World {
  return typeof (value as Partial<World> | null)?.lineIsClear === "function";
}

export class WallsSlot {
  world: World | undefined;
  /** Resolves once the world is in use. */
  ready: Promise<void> = Promise.resolve();
  readonly #registry: ModelRegistry;
  readonly #view: CameraView;
  #walls: Walls | undefined;
  #changes = 0;

  constructor(registry: ModelRegistry, view: CameraView) {
    this.#registry = registry;
    this.#view = view;
  }

  /** The world lies in the coordinates of `space`, or else in the scene's. */
  use(world: World | undefined, space?: Object3D): void {
    if (world !== undefined && !isWorld(world)) {
      throw invalid(`world must be a World, such as World.fromBytes gives, got ${describe(world)}`);
    }
    if (world === this.world) return;
    // The walls of other worlds have no height, so a camera may see over them.
    const smallestGap = world?.smallestGap;
    const change = ++this.#changes;
    this.world = world;
    this.#walls?.free();
    this.#walls = undefined;
    if (!world || smallestGap === undefined) return;
    this.ready = import("./walls.js").then(
      ({ Walls, DepthMap }) => {
        if (change !== this.#changes || this.#registry.isFreed) return;
        const map = new DepthMap(world, smallestGap, space);
        this.#walls = new Walls(map, this.#registry, this.#view);
      },
      (cause: unknown) => {
        throw new HexnapError(
          "load-failed",
          `could not load the code for walls: ${String(cause)}`,
          { cause },
        );
      },
    );
  }
}
