import type { AnimationClip, Object3D } from "three";

import type { BuiltWorld, LeftOut, LeftOutReason, LevelSummary } from "../../links/level/types.js";
import { checkData, checkOptions, describe, invalid } from "../../runtime/check.js";

export type { BuiltWorld, LeftOut, LeftOutReason, LevelSummary };

export interface BuildWorldOptions {
  /** Sight through an opening this wide is never hidden. By default, chosen from the level. */
  smallestGap?: number;
  /** By default "y", unless the level's floors plainly face along z. */
  up?: "y" | "z";
  /** Unlimited by default. */
  visionRadius?: number;
  /** Clips besides those that the objects hold. Whatever they move blocks nothing. */
  animations?: AnimationClip[];
  /** Whether an object, with its children, is a door. `undefined` leaves it to the rules. */
  isDoor?: (object: Object3D) => boolean | undefined;
  /** Whether an object, with its children, blocks sight. `undefined` leaves it to the rules. */
  blocksSight?: (object: Object3D) => boolean | undefined;
  /** Called with the share done, rising from 0 to 1. Throw to stop the build. */
  onProgress?: (share: number) => void;
}

/**
 * Makes a `World` of an object and its children as they stand, in world space, by the rules of
 * `hexnap world`. Give what `GLTFLoader` loaded, not only its scene, so that its animations count.
 */
export async function buildWorld(
  level: Object3D | { scene: Object3D; animations?: AnimationClip[] },
  options: BuildWorldOptions = {},
): Promise<BuiltWorld> {
  checkData("buildWorld: level", level, { animations: "array?" });
  const root = "isObject3D" in level ? level : level.scene;
  if (root?.isObject3D !== true) {
    throw invalid(`buildWorld: level must be an Object3D or a loaded glTF, got ${describe(level)}`);
  }
  checkOptions("buildWorld options", options, {
    smallestGap: "number?",
    up: "string?",
    visionRadius: "number?",
    animations: "array?",
    isDoor: "function?",
    blocksSight: "function?",
    onProgress: "function?",
  });
  const animations = [...(level.animations ?? []), ...(options.animations ?? [])];
  for (const clip of animations) checkData("each of animations", clip, { tracks: "array" });
  // The rules and the core are fetched only by a page that comes here.
  const { buildFromObject } = await import("./scene.js");
  return buildFromObject(root, { ...options, animations });
}
