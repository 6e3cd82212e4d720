// Measures the way to each placement round the walls of the game's world.

import { checkData, invalid } from "../../../runtime/check.js";
import { unlessFreed } from "../../../runtime/owned.js";
import type { Placement } from "../manifest.js";
import type { LoaderWorld } from "../types.js";
import { STRAIGHT, straightDistance, type Distances, type Point } from "./distances.js";

/** Walks are followed for this many vision radii. The loader looks no farther ahead than three. */
const WALK_RADII = 4;
/** Lengths are kept well within those that a world takes. */
const [MIN_LENGTH, MAX_LENGTH] = [1e-6, 1e11];

function checkWorld(what: string, world: LoaderWorld): LoaderWorld {
  checkData(what, world, {});
  if (typeof world.walkingDistances === "function") return world;
  throw invalid(`${what} must be a World, such as World.fromBytes gives`);
}

/**
 * A point in the world's axes. One with no `z` is on the ground, which in a world with y up is x
 * and z, and is taken to be at the given height.
 */
function positionOf({ x, y, z }: Point, isYUp: boolean, height: number): [number, number, number] {
  const bounded = (value: number): number => Math.max(-MAX_LENGTH, Math.min(value, MAX_LENGTH));
  if (z !== undefined) return [bounded(x), bounded(y), bounded(z)];
  return isYUp ? [bounded(x), height, bounded(y)] : [bounded(x), bounded(y), height];
}

/** Gives straight distances until it has a world, and again if that world is freed. */
export class Walks implements Distances {
  readonly #visionRadius: number;
  #world: LoaderWorld | undefined;
  /** The last world or promise that was given, which a slower promise must not replace. */
  #given: unknown;

  constructor(visionRadius: number) {
    this.#visionRadius = visionRadius;
  }

  /** `what` names the argument in messages. */
  use(what: string, world: LoaderWorld | Promise<LoaderWorld> | undefined): void {
    if (!(world instanceof Promise)) {
      this.#world = world === undefined ? undefined : checkWorld(what, world);
      this.#given = world;
      return;
    }
    this.#given = world;
    world
      .then((opened) => this.#given === world && this.use(what, opened))
      // Downloads go on by straight distances, so a missing world must not stop the game.
      .catch((error: unknown) => console.error(`hexnap: ${what} could not be used:`, error));
  }

  from(player: Point, objects: readonly Placement[]): ArrayLike<number> {
    const world = this.#world;
    let walks: ArrayLike<number> | undefined;
    if (world && objects.length > 0) unlessFreed(() => (walks = this.#ask(world, player, objects)));
    return walks ?? STRAIGHT.from(player, objects);
  }

  #ask(world: LoaderWorld, player: Point, objects: readonly Placement[]): Float32Array {
    const isYUp = world.up === "y";
    const from = positionOf(player, isYUp, 0);
    const height = from[isYUp ? 1 : 2];
    const points = new Float32Array(3 * objects.length);
    objects.forEach((object, at) => points.set(positionOf(object, isYUp, height), 3 * at));
    return world.walkingDistances(from, points, this.#radiusFor(player, objects));
  }

  /** The radius seldom changes, since a world goes on with its last search only if it is the same. */
  #radiusFor(player: Point, objects: readonly Placement[]): number {
    let scale = this.#visionRadius;
    if (scale === Infinity) {
      const farthest = objects.reduce((far, it) => Math.max(far, straightDistance(player, it)), 0);
      scale = 2 ** Math.ceil(Math.log2(farthest));
    }
    return Math.max(MIN_LENGTH, Math.min(WALK_RADII * scale, MAX_LENGTH));
  }
}
