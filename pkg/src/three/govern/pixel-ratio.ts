import { Vector4 } from "three";

import { callGame } from "../../runtime/callbacks.js";
import { unlessFreed } from "../../runtime/owned.js";
import { ResizeWatch } from "./resize-watch.js";
import type { RendererKnob, GovernorLike, PixelRatioOptions, ThreeRenderer } from "./types.js";

const NAME = "pixelRatio";
const LOOP_WARNING =
  "hexnap: this page resizes its canvas in every frame at a lower pixel ratio, so the ratio is " +
  "left alone. To let it be governed, compare clientWidth with renderer.getSize(), not with " +
  "canvas.width, and call setPixelRatio only when the ratio changes.";

/** The renderer's pixel ratio, up to whatever the game last set. */
export class PixelRatioKnob implements RendererKnob {
  readonly #governor: GovernorLike;
  readonly #renderer: ThreeRenderer;
  readonly #options: PixelRatioOptions;
  readonly #watch: ResizeWatch;
  #hasYielded = false;
  #deviceRatio = globalThis.devicePixelRatio;
  #full: number;
  #wanted: number;
  #applied: number;
  #hasKnob = false;
  #unpin: (() => void) | undefined;

  constructor(governor: GovernorLike, renderer: ThreeRenderer, options: PixelRatioOptions) {
    this.#governor = governor;
    this.#renderer = renderer;
    this.#options = options;
    this.#full = this.#wanted = this.#applied = renderer.getPixelRatio();
    this.#addKnob();
    this.#watch = new ResizeWatch(renderer);
  }

  apply(): boolean {
    // In a WebXR session the headset sets the size.
    if (this.#renderer.xr?.isPresenting || this.#hasYielded) return false;
    const wasUndone = this.#renderer.getPixelRatio() !== this.#applied;
    if (this.#watch.isLooping(this.#applied < this.#full, wasUndone)) {
      console.warn(LOOP_WARNING);
      this.restore();
      this.#hasYielded = true;
      return true;
    }
    const full = this.#fullNow();
    if (full !== this.#full) {
      this.#removeKnob();
      this.#full = this.#wanted = full;
      this.#addKnob();
    }
    return this.#resize(this.#wanted);
  }

  restore(): void {
    if (this.#hasYielded) return;
    this.#watch.stop();
    this.#removeKnob();
    try {
      this.#resize(this.#fullNow());
    } finally {
      this.#unpin?.();
    }
  }

  /**
   * Finds the full ratio. One that the game has set wins. A ratio that was the display's follows it
   * to a new zoom or screen.
   */
  #fullNow(): number {
    const deviceRatioBefore = this.#deviceRatio;
    this.#deviceRatio = globalThis.devicePixelRatio;
    const current = this.#renderer.getPixelRatio();
    if (current !== this.#applied) return current;
    if (this.#deviceRatio === deviceRatioBefore) return this.#full;
    // A game that capped the ratio keeps its cap, but has no use for more than the display shows.
    if (this.#full < deviceRatioBefore) return Math.min(this.#full, this.#deviceRatio);
    return this.#full === deviceRatioBefore ? this.#deviceRatio : this.#full;
  }

  #addKnob(): void {
    const full = this.#full;
    const { floor = Math.min(1, full / 2), weight = 2 } = this.#options;
    const { step = full < 2 ? 0.125 : 0.25 } = this.#options;
    if (floor >= full) return;
    this.#governor.addKnob(NAME, {
      range: [floor, full],
      step: Math.min(step, full - floor),
      weight,
      write: (ratio) => (this.#wanted = ratio),
    });
    this.#hasKnob = true;
  }

  #removeKnob(): void {
    if (this.#hasKnob) unlessFreed(() => this.#governor.removeKnob(NAME));
    this.#hasKnob = false;
  }

  /** Resizing clears the canvas, so a draw must follow before the browser paints. */
  #resize(ratio: number): boolean {
    const renderer = this.#renderer;
    this.#applied = ratio;
    if (renderer.getPixelRatio() === ratio) return false;
    const canvas = renderer.domElement as HTMLCanvasElement;
    const { clientWidth, clientHeight } = canvas;
    const viewport = renderer.getViewport(new Vector4());
    renderer.setPixelRatio(ratio);
    renderer.setViewport(viewport);
    // A canvas that CSS does not size follows its buffer. Rounding alone may move it by a pixel.
    if (Math.abs(canvas.clientWidth - clientWidth) > 1) {
      this.#pin(canvas, clientWidth, clientHeight);
    }
    callGame("pixelRatio.onChange", () => this.#options.onChange?.(ratio));
    this.#watch.forget();
    return true;
  }

  #pin({ style }: HTMLCanvasElement, widthPx: number, heightPx: number): void {
    const before = { width: style.width, height: style.height };
    const pinned = { width: `${widthPx}px`, height: `${heightPx}px` };
    Object.assign(style, pinned);
    this.#unpin = () => {
      if (style.width === pinned.width) Object.assign(style, before);
    };
  }
}
