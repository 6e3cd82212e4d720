export { HexnapError } from "../runtime/errors.js";
export * from "./govern/index.js";
export * from "./level/index.js";
export * from "./scene/index.js";
export * from "./stream/index.js";
export { SceneLod, wrapScene } from "./lod/scene-lod.js";
export type {
  SceneLodAddOptions,
  SceneLodOptions,
  SkippedObject,
  WrapSkipReason,
  Viewport,
  WrapOptions,
  WrapProgress,
} from "./lod/types.js";
