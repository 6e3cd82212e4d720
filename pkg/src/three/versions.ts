// What differs between releases of three.

import { REVISION } from "three";

import { HexnapError } from "../runtime/errors.js";
import { hasFlag } from "./objects.js";

/** Before this, `WebGPURenderer` cannot be initialised twice, and misplaces partial uploads. */
const OLDEST_WEBGPU = 181;
/** Before this, `WebGPURenderer` writes every partial upload at the start of its buffer. */
const OLDEST_WITH_OFFSETS = 175;

const revision = /* @__PURE__ */ parseInt(REVISION);
let hasSeenWebGl = false;

/** Refuses a renderer that would draw wrongly. Anything else passes. */
export function checkRenderer(renderer: object): void {
  hasSeenWebGl ||= hasFlag(renderer, "isWebGLRenderer");
  if (revision >= OLDEST_WEBGPU || !hasFlag(renderer, "isWebGPURenderer")) return;
  throw new HexnapError(
    "unsupported",
    `WebGPURenderer needs three r${OLDEST_WEBGPU} or later, and this is r${revision}; upgrade three, or use WebGLRenderer`,
  );
}

/** A scene can stream with no word of its renderer, which may be one that cannot. */
export function canUploadAtOffset(): boolean {
  return revision >= OLDEST_WITH_OFFSETS || hasSeenWebGl;
}
