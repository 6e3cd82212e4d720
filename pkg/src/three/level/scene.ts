// Describes a three.js scene to the rules for levels.

import { type AnimationClip, type LOD, type Object3D, PropertyBinding } from "three";

import { buildLevel } from "../../links/level/build.js";
import { type Thing, sortScene } from "../../links/level/rules.js";
import { callGame } from "../../runtime/callbacks.js";
import { coreWasm } from "../../runtime/core-wasm.js";
import { ownObjects } from "../lod/driver.js";
import { hasFlag } from "../objects.js";
import type { BuildWorldOptions, BuiltWorld } from "./index.js";
import { partsOf } from "./parts.js";

/** The names and ids of the objects that clips move, with `root`'s own clips and its children's. */
function animatedIn(root: Object3D, given: AnimationClip[]): Set<string> {
  const targets = new Set<string>();
  const add = (owner: Object3D, clips: AnimationClip[]): void => {
    for (const track of clips.flatMap((clip) => clip.tracks)) {
      targets.add(PropertyBinding.parseTrackName(track.name).nodeName || owner.uuid);
    }
  };
  add(root, given);
  root.traverse((object) => add(object, object.animations));
  return targets;
}

/** `GLTFLoader` changes a node's name, and keeps the file's in `userData`. */
function nameInFile({ userData }: Object3D): string | undefined {
  return typeof userData.name === "string" ? userData.name : undefined;
}

/** Whether the object is a glTF node that was split into one child for each material. */
function isSplitNode(object: Object3D): boolean {
  const isPiece = (child: Object3D): boolean =>
    hasFlag(child, "isMesh") && nameInFile(child) === undefined;
  return (
    hasFlag(object, "isGroup") && nameInFile(object) !== undefined && object.children.some(isPiece)
  );
}

/** Of a `LOD`'s levels only the finest counts, whichever is shown. */
function childrenOf(object: Object3D): Object3D[] {
  if (!("levels" in object && hasFlag(object, "isLOD"))) {
    return object.children.filter((child) => !ownObjects.has(child));
  }
  const coarser = (object as LOD).levels.slice(1).map((level) => level.object);
  return object.children.filter((child) => !coarser.includes(child));
}

function isHidden(object: Object3D): boolean {
  const levels = (object.parent as LOD | null)?.levels;
  return !object.visible && levels?.[0]?.object !== object;
}

export async function buildFromObject(
  root: Object3D,
  options: BuildWorldOptions,
): Promise<BuiltWorld> {
  await coreWasm.init();
  root.updateWorldMatrix(true, true);
  const animated = animatedIn(root, options.animations ?? []);
  const describe = (object: Object3D): Thing<Object3D> => {
    const parts = partsOf(object);
    return {
      name: nameInFile(object) ?? object.name,
      extras: object.userData,
      isHidden: isHidden(object),
      isAnimated:
        hasFlag(object, "isBone") || animated.has(object.name) || animated.has(object.uuid),
      hasMesh: parts.length > 0 || isSplitNode(object),
      parts,
      children: childrenOf(object),
      isDoor: callGame("isDoor", () => options.isDoor?.(object)),
      blocksSight: callGame("blocksSight", () => options.blocksSight?.(object)),
    };
  };
  const { summary, ...built } = buildLevel(sortScene([root], describe), options);
  return { ...built, ...summary };
}
