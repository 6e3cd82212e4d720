// Builds a world from a level's file, with the user's flags before the rules.

import { basename } from "node:path";

import { type World, init } from "../../index.js";
import { buildLevel } from "../../links/level/build.js";
import { type SortedScene, isMarked, sortScene } from "../../links/level/rules.js";
import type { LevelSummary } from "../../links/level/types.js";
import { invalid } from "../../runtime/check.js";
import { readGltfGeometry } from "../bake/gltf/read.js";
import { isGltfFile, modelFailure } from "../bake/model-file.js";
import { Sources } from "../bake/sources.js";
import { withProgress } from "../progress.js";
import { printable } from "../report/terminal.js";
import { type NumberedScene, gltfScene } from "./gltf-scene.js";
import { meshScene } from "./mesh-scene.js";
import type { LevelOptions } from "./usage.js";

const NO_DOORS = "none";

export interface LevelFile {
  world: World;
  summary: LevelSummary;
  /** The other files that the level named. */
  sources: Sources;
}

/** Whether a name fits a pattern in which `*` stands for any text. */
function fits(name: string, pattern: string): boolean {
  const [first, ...pieces] = pattern.toLowerCase().split("*");
  const text = name.toLowerCase();
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let end = first.length;
  for (const piece of pieces) {
    const at = text.indexOf(piece, end);
    if (at < 0) return false;
    end = at + piece.length;
  }
  return text.slice(end).endsWith(last);
}

function sortByFlags({ roots, describe }: NumberedScene, options: LevelOptions): SortedScene {
  const picksDoors = options.door !== undefined || options["door-extra"] !== undefined;
  const unused = new Set<string>();
  const matcher = <Subject>(
    flag: "door" | "door-extra" | "ignore" | "keep",
    test: (subject: Subject, value: string) => boolean,
  ): ((subject: Subject) => boolean) => {
    const values = (options[flag] ?? []).filter((each) => flag !== "door" || each !== NO_DOORS);
    for (const value of values) unused.add(`--${flag} ${value}`);
    return (subject) => {
      const matches = values.filter((value) => test(subject, value));
      for (const value of matches) unused.delete(`--${flag} ${value}`);
      return matches.length > 0;
    };
  };
  const [isNamedDoor, isMarkedDoor] = [matcher("door", fits), matcher("door-extra", isMarked)];
  const [isIgnored, isKept] = [matcher("ignore", fits), matcher("keep", fits)];

  const sorted = sortScene(roots, (node) => {
    const thing = describe(node);
    const [named, marked] = [isNamedDoor(thing.name), isMarkedDoor(thing.extras)];
    const [ignored, kept] = [isIgnored(thing.name), isKept(thing.name)];
    return {
      ...thing,
      isDoor: picksDoors ? named || marked : undefined,
      blocksSight: ignored || kept ? !ignored : undefined,
    };
  });
  // A misspelt name would leave a door as a wall, which hides players.
  if (unused.size > 0) throw invalid(`no node matches ${[...unused].join(" or ")}`);
  return sorted;
}

export async function readLevelFile(
  path: string,
  bytes: Uint8Array,
  options: LevelOptions,
): Promise<LevelFile> {
  const sources = new Sources();
  await init();
  try {
    const scene = isGltfFile(path, bytes)
      ? gltfScene(await readGltfGeometry(path, bytes, sources))
      : await meshScene(path, bytes, sources);
    const sorted = sortByFlags(scene, options);
    const { up, "smallest-gap": smallestGap, vision: visionRadius } = options;
    const { world, summary } = withProgress(printable(`Building ${basename(path)}`), (onProgress) =>
      buildLevel(sorted, { up, smallestGap, visionRadius, onProgress }),
    );
    for (const warning of sources.warnings) {
      console.error(printable(`hexnap: warning: ${path}: ${warning}`));
    }
    return { world, summary, sources };
  } catch (cause) {
    const failure = modelFailure("make a world of", path, cause);
    failure.message = failure.message
      .replace("smallestGap", "--smallest-gap")
      .replace("visionRadius", "--vision");
    throw failure;
  }
}
