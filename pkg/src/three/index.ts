export * from "./govern/index.js";
export * from "./scene/index.js";
export { SceneLod, wrapScene } from "./scene-lod.js";
export type {
  AddOptions,
  SceneLodOptions,
  SkippedObject,
  SkipReason,
  Viewport,
  WrapOptions,
  WrapProgress,
} from "./types.js";
