import type { Object3D, Vector4 } from "three";

import type { Governor, GovernorOptions } from "../../frames/governor/index.js";
import type { OverlayOptions } from "../../frames/overlay/index.js";
import type { SceneLod } from "../lod/scene-lod.js";

/** A `WebGLRenderer` or a `WebGPURenderer`. */
export interface ThreeRenderer {
  domElement: HTMLCanvasElement | OffscreenCanvas;
  getPixelRatio(): number;
  setPixelRatio(ratio: number): void;
  setSize: (width: number, height: number, updateStyle?: boolean) => void;
  getViewport(target: Vector4): Vector4;
  setViewport(viewport: Vector4): void;
  setAnimationLoop(callback: ((nowMs: number, xrFrame?: XRFrame) => void) | null): unknown;
  shadowMap: { enabled: boolean; needsUpdate?: boolean };
  xr?: { isPresenting: boolean };
}

/** A `Governor`, or anything with these members of it. */
export type GovernorLike = Pick<
  Governor,
  | "frame"
  | "shouldDraw"
  | "addKnob"
  | "removeKnob"
  | "knobs"
  | "quality"
  | "reason"
  | "profile"
  | "targetFps"
  | "capFps"
  | "saverFps"
>;

export interface KnobOptions {
  /** The lowest that the governor may go. */
  floor?: number;
  /** How much a player would miss it, against the other knobs. */
  weight?: number;
}

export interface PixelRatioOptions extends KnobOptions {
  /** Resizing is dear, so the ratio moves in steps. Default 0.25, or 0.125 below a ratio of 2. */
  step?: number;
  /** Called after each resize and before the draw: resize post-processing targets here. */
  onChange?: (pixelRatio: number) => void;
}

export interface GovernRendererOptions {
  /** Its budget becomes the knob `triangles`. */
  lod?: SceneLod;
  /** The size of its lights' shadow maps becomes the knob `shadows`. */
  scene?: Object3D;
  /** Default 60. */
  targetFps?: number;
  /** Whether frames are drawn only when something changes. Default false. */
  drawsOnDemand?: boolean;
  profile?: GovernorOptions["profile"];
  /** Your own, in place of a new `Governor`. It keeps its target, and `stop` does not free it. */
  governor?: GovernorLike;
  /** `floor` is a share of the triangles, 0.05 by default; `weight` is 1. */
  triangles?: boolean | KnobOptions;
  /** `floor` is a ratio, by default half the renderer's and at most 1; `weight` is 2. */
  pixelRatio?: boolean | PixelRatioOptions;
  /** `floor` is a share of each map's width, 0.25 by default; `weight` is 0.5. */
  shadows?: boolean | KnobOptions;
  /** A frame rate starts saver mode; "auto" follows the battery and `saveData`. */
  saver?: number | "auto";
  /** Shows frame time, the knobs and the reason for the last change. */
  overlay?: boolean | OverlayOptions;
  /** Use the GPU's own clock where it is offered. Default true. */
  timestamps?: boolean;
}

/** What `governRenderer` returns. */
export interface Steering {
  /** Add your own knobs to it, or set its `profile` and `saverFps`. */
  readonly governor: GovernorLike;
  /** Whether the GPU's clock is read, or the governor goes by the time between frames. */
  readonly timing: "timestamps" | "intervals";
  /** The greater of CPU and GPU time for a recent frame, where it is known. */
  readonly workMs: number | undefined;
  /** As the renderer's own, with each call made through `frame`. */
  setAnimationLoop(callback: ((nowMs: number, xrFrame?: XRFrame) => void) | null): void;
  /**
   * For a loop of your own: applies the knobs, and calls and times `draw`, which does all of a
   * frame's work before it returns. Returns false if saver mode skipped the frame. What `draw`
   * throws comes out unchanged, as it would from the renderer's own loop.
   */
  frame(nowMs: number, draw: () => void): boolean;
  /** Puts back every setting that it changed. The loop goes on, ungoverned. Safe to call twice. */
  stop(): void;
}

/** @internal Carries a knob to three.js. Writes wait for `apply`, as they may come at any time. */
export interface RendererKnob {
  /** Called before each draw. Returns whether a change makes this frame unlike those to come. */
  apply(nowMs: number): boolean;
  /** Removes the knob, and puts back what the game had set. */
  restore(): void;
}
