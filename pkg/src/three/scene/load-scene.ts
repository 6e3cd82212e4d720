import { checkOptions, describe, invalid } from "../../runtime/check.js";
import { SceneLod } from "../lod/scene-lod.js";
import { checkLoader, checkSignal } from "../options.js";
import { SceneLoad } from "./scene-load.js";
import type { LoadedScene, LoadSceneOptions, SceneSource } from "./types.js";

/**
 * Loads what `hexnap bake` wrote. Resolves as soon as the base can be drawn, and goes on refining
 * the scene as the rest arrives.
 */
export async function loadScene(
  source: SceneSource,
  options: LoadSceneOptions = {},
): Promise<LoadedScene> {
  checkOptions("loadScene", options, {
    lod: "object?",
    loader: "object?",
    signal: "object?",
    firstClip: "any?",
    onClip: "function?",
    onProgress: "function?",
    onError: "function?",
  });
  if (options.lod && !(options.lod instanceof SceneLod)) {
    throw invalid(`loadScene: lod must be a SceneLod, got ${describe(options.lod)}`);
  }
  checkLoader("loadScene: loader", options.loader);
  checkSignal(options.signal);
  return new SceneLoad(source, options).start(source);
}
