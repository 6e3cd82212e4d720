import {
  checkData,
  checkFinite,
  checkOptions,
  checkTime,
  describe,
  invalid,
} from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
import type { Governor } from "../governor/governor.js";
import { checkSample, type FrameSample } from "../governor/options.js";
import { type KnobRow, Panel, PLOT_FRAMES, type Reading } from "./panel.js";
import { reasonInWords, valueInWords } from "./words.js";

/** A `Governor`, or anything with these members of it. */
export type OverlaySource = Pick<
  Governor,
  "quality" | "reason" | "knobs" | "targetFps" | "capFps" | "saverFps"
>;

export interface OverlayOptions {
  /** The corner of the window. Default "top-left". */
  corner?: "top-left" | "top-right" | "bottom-left" | "bottom-right";
  /** Default `document.body`. In full screen, only what is inside that element is seen. */
  parent?: Element;
}

export interface Overlay {
  readonly element: HTMLElement;
  /**
   * The overlay times the display's refreshes by itself. Call this for each drawn frame to have it
   * show those instead, as in saver mode, and their work time.
   */
  frame(nowMs: number, sample?: FrameSample): void;
  /** Removes the overlay, as freeing its governor also does. Safe to call twice. */
  remove(): void;
}

const CORNERS = ["top-left", "top-right", "bottom-left", "bottom-right"];
const REDRAW_EVERY_MS = 250;
/** A longer wait was a hidden tab. */
const MAX_INTERVAL_MS = 900;
/** The headline is the mean of this many frames. */
const MEAN_FRAMES = 15;

/** Shows frame time, each knob and the reason for the last change, in a corner of the page. */
export function showOverlay(governor: OverlaySource, options: OverlayOptions = {}): Overlay {
  checkData("showOverlay: governor", governor, { targetFps: "number", knobs: "array" });
  checkOptions("showOverlay", options, { corner: "string?", parent: "object?" });
  const { corner = "top-left", parent = globalThis.document?.body } = options;
  if (!CORNERS.includes(corner)) {
    throw invalid(`corner must be one of ${CORNERS.join(", ")}, got ${describe(corner)}`);
  }
  if (!parent) throw new HexnapError("unsupported", "the overlay needs a page with a body");
  if (parent.nodeType !== 1) throw invalid(`parent must be an element, got ${describe(parent)}`);
  return new GovernorOverlay(governor, new Panel(parent, corner));
}

class GovernorOverlay implements Overlay {
  readonly #governor: OverlaySource;
  readonly #panel: Panel;
  readonly #intervalsMs: number[] = [];
  #workMs: number | undefined;
  #lastMs = NaN;
  #shownMs = -Infinity;
  /** The overlay's own animation frame, which it requests until the game reports frames. */
  #request: number | undefined;
  #isRemoved = false;

  constructor(governor: OverlaySource, panel: Panel) {
    this.#governor = governor;
    this.#panel = panel;
    const onRefresh = (nowMs: number): void => {
      this.#request = requestAnimationFrame(onRefresh);
      this.#record(nowMs);
    };
    this.#request = requestAnimationFrame(onRefresh);
    this.#show();
  }

  get element(): HTMLElement {
    return this.#panel.element;
  }

  frame(nowMs: number, sample: FrameSample = {}): void {
    checkSample(sample);
    checkFinite("workMs", sample.workMs ?? 0);
    // The game's clock need not be that of the overlay's own loop.
    checkTime(nowMs, this.#request === undefined ? this.#lastMs : undefined);
    this.#endLoop();
    this.#workMs = sample.workMs;
    this.#record(nowMs);
  }

  remove(): void {
    this.#isRemoved = true;
    this.#endLoop();
    this.element.remove();
  }

  #endLoop(): void {
    if (this.#request === undefined) return;
    cancelAnimationFrame(this.#request);
    this.#request = undefined;
    this.#lastMs = NaN;
    this.#shownMs = -Infinity;
  }

  #record(nowMs: number): void {
    const intervalMs = nowMs - this.#lastMs;
    this.#lastMs = nowMs;
    if (intervalMs > 0 && intervalMs < MAX_INTERVAL_MS) this.#intervalsMs.push(intervalMs);
    if (this.#intervalsMs.length > PLOT_FRAMES) this.#intervalsMs.shift();
    if (this.#isRemoved || nowMs < this.#shownMs + REDRAW_EVERY_MS) return;
    this.#shownMs = nowMs;
    this.#show();
  }

  #show(): void {
    try {
      this.#panel.show(this.#read());
    } catch (error) {
      this.remove();
      if ((error as HexnapError).code !== "freed") throw error;
    }
  }

  #read(): Reading {
    const { targetFps, saverFps = Infinity, capFps = Infinity, reason } = this.#governor;
    const fps = Math.min(targetFps, saverFps, capFps);
    const limit = fps === targetFps ? "budget" : fps === saverFps ? "saver" : "capped at";
    const recentMs = this.#intervalsMs.slice(-MEAN_FRAMES);
    const meanMs = recentMs.reduce((sum, each) => sum + each, 0) / recentMs.length;
    const workMs = this.#workMs ?? -1;
    const work = workMs >= 0 ? ` · work ${workMs.toFixed(1)}` : "";
    return {
      headline: meanMs ? `${meanMs.toFixed(1)} ms · ${Math.round(1000 / meanMs)} fps` : "No frames",
      detail: `${limit} ${(1000 / fps).toFixed(1)} ms${work}`,
      intervalsMs: this.#intervalsMs,
      budgetMs: 1000 / fps,
      knobs: this.#knobRows(),
      reason: reasonInWords(reason),
    };
  }

  #knobRows(): KnobRow[] {
    const { knobs, quality } = this.#governor;
    if (knobs.length === 0) {
      return [{ name: "quality", value: valueInWords(quality, 1), level: quality }];
    }
    return knobs.map(({ name, value, range, level }) => ({
      name,
      value: valueInWords(value, range[1]),
      level,
    }));
  }
}
