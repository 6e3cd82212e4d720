// Checks what `governRenderer` is given, before anything is changed.

import {
  checkData,
  checkOptions,
  checkRange,
  describe,
  invalid,
  type Shape,
} from "../../runtime/check.js";
import { SceneLod } from "../lod/scene-lod.js";
import { checkObject } from "../options.js";
import { checkRenderer } from "../versions.js";
import type { GovernRendererOptions, PixelRatioOptions, ThreeRenderer } from "./types.js";

const SHAPE: Shape = {
  lod: "any?",
  scene: "object?",
  targetFps: "number?",
  drawsOnDemand: "boolean?",
  profile: "string?",
  governor: "object?",
  triangles: "any?",
  pixelRatio: "any?",
  shadows: "any?",
  saver: "any?",
  overlay: "any?",
  timestamps: "boolean?",
};
const GOVERNOR_SHAPE: Shape = {
  frame: "function",
  shouldDraw: "function",
  addKnob: "function",
  removeKnob: "function",
  targetFps: "number",
};
const KNOB_SHAPE: Shape = { floor: "number?", weight: "number?" };

export function checkGovernOptions(renderer: ThreeRenderer, options: GovernRendererOptions): void {
  if (typeof renderer?.setPixelRatio !== "function" || !renderer.domElement) {
    throw invalid(`governRenderer needs a three.js renderer, got ${describe(renderer)}`);
  }
  checkRenderer(renderer);
  checkOptions("governRenderer", options, SHAPE);
  const { lod, scene, governor, saver, overlay, triangles, shadows } = options;
  if (lod !== undefined && !(lod instanceof SceneLod)) {
    throw invalid(`lod must be the SceneLod that wrapScene resolves with, got ${describe(lod)}`);
  }
  if (scene) checkObject("governRenderer: scene", scene);
  if (triangles && !lod) throw invalid("the triangles knob needs the option lod");
  if (shadows && !scene) throw invalid("the shadows knob needs the option scene");
  if (saver !== undefined && saver !== "auto" && typeof saver !== "number") {
    throw invalid(`saver must be a frame rate or "auto", got ${describe(saver)}`);
  }
  if (governor) {
    checkData("governor", governor, GOVERNOR_SHAPE);
    if (options.targetFps !== undefined || options.drawsOnDemand !== undefined) {
      throw invalid("give targetFps and drawsOnDemand to your governor, not to governRenderer");
    }
  }
  if (overlay !== undefined && typeof overlay !== "boolean") checkData("overlay", overlay, {});
  checkKnob("triangles", triangles, KNOB_SHAPE, 1);
  checkKnob("shadows", shadows, KNOB_SHAPE, 1);
  const ratioShape: Shape = { ...KNOB_SHAPE, step: "number?", onChange: "function?" };
  checkKnob("pixelRatio", options.pixelRatio, ratioShape, Infinity);
}

// A knob may be added only later, in the frame loop, which is no place for the governor's refusal.
function checkKnob(
  name: string,
  knob: boolean | PixelRatioOptions | undefined,
  shape: Shape,
  floorBelow: number,
): void {
  if (knob === undefined || typeof knob === "boolean") return;
  checkOptions(name, knob, shape);
  const { floor = 0.5, weight = 1, step = 1 } = knob;
  checkRange(`${name}: floor`, floor, { above: 0, below: floorBelow });
  checkRange(`${name}: weight`, weight, { min: 0.001, max: 1000 });
  checkRange(`${name}: step`, step, { above: 0, below: Infinity });
}

/** A knob's settings, unless it is turned off. */
export function settingsOf<T>(knob: boolean | T | undefined): Partial<T> | undefined {
  if (knob === false) return undefined;
  return knob === true || knob === undefined ? {} : knob;
}
