import { create, reducedMotionQuery, setText } from "../../shared/dom.js";
import {
  type ChoiceOptions,
  type Control,
  type SliderOptions,
  type ToggleOptions,
  choice,
  slider,
  toggle,
} from "./controls.js";
import { Figure, type FigureOptions } from "./figure.js";
import type { Handle } from "./handle.js";
import { type LegendEntry, legend } from "./legend.js";
import { prose } from "./prose.js";

/** The longest step that an animation is told of, so that a hidden tab does not leap. */
const MAX_FRAME_MS = 100;

/** Something that the learner can change. */
type Part = Handle | Control<unknown>;

/** What a board tells the page around it. */
export interface BoardListener<Step> {
  onDone(step: Step): void;
  onDrawn(): void;
  /** Told what a draw has thrown. */
  onError(cause: unknown): void;
}

/**
 * The working part of a lesson: figures, a caption, readouts and controls, in that order. Handles
 * and controls change state, and `onDraw` shows it, once in a frame and only after a change.
 */
export class Board<Step extends string = string> {
  readonly element: HTMLElement;
  readonly #pictures = create("div", { className: "pictures" });
  readonly #caption = create("p", { className: "caption", role: "status" });
  readonly #readouts = create("dl", { className: "readouts" });
  readonly #controls = create("div", { className: "knobs" });
  readonly #figures: Figure[] = [];
  readonly #changed = new Set<Part>();
  readonly #resizes: ResizeObserver;
  #draw = (): void => {};
  #advance?: (elapsedMs: number) => boolean;
  #frame = 0;
  #lastFrameMs?: number;
  #said = "";
  #closed = false;

  constructor(private readonly listener: BoardListener<Step>) {
    const parts = [this.#pictures, this.#caption, this.#readouts, this.#controls];
    this.element = create("div", { className: "board" }, ...parts);
    for (const type of ["input", "click"]) this.#controls.addEventListener(type, this.redraw);
    let widthPx = 0;
    this.#resizes = new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width !== widthPx) this.redraw();
      widthPx = contentRect.width;
    });
    this.#resizes.observe(this.element);
  }

  /** Whether the learner has asked that nothing move by itself. */
  get reducedMotion(): boolean {
    return reducedMotionQuery().matches;
  }

  /** Ticks off a step. */
  done(step: Step): void {
    this.listener.onDone(step);
  }

  /**
   * Whether the learner has changed this handle or control since the last draw. A step that names
   * one asks this, because the others can often bring the figure to the same state.
   */
  changed(part: Part): boolean {
    return this.#changed.has(part);
  }

  figure(options: FigureOptions): Figure {
    const figure = new Figure(options, (handle) => {
      this.#changed.add(handle);
      this.redraw();
    });
    this.#figures.push(figure);
    this.#pictures.append(figure.element);
    return figure;
  }

  /** Says what the colours mean, under the figures made so far. */
  legend(entries: LegendEntry[]): void {
    this.#pictures.append(legend(entries));
  }

  slider(options: SliderOptions): Control<number> {
    return this.#add(slider(options));
  }

  choice<Key extends string>(options: ChoiceOptions<Key>): Control<Key> {
    return this.#add(choice(options));
  }

  toggle(options: ToggleOptions): Control<boolean> {
    return this.#add(toggle(options));
  }

  button(label: string, onClick: () => void): HTMLButtonElement {
    const button = create("button", { type: "button", onclick: onClick }, label);
    this.#controls.append(button);
    return button;
  }

  /** A named value. The function returned sets its text, and its colour by a variable's name. */
  readout(label: string): (text: string, color?: string) => void {
    const value = create("dd");
    this.#readouts.append(create("div", {}, create("dt", {}, label), value));
    return (text, color = "ink") => {
      setText(value, text);
      // A little ink gives every colour enough contrast on the readout's grey.
      value.style.color = `color-mix(in srgb, var(--${color}) 85%, var(--ink))`;
    };
  }

  /** One sentence under the figure on what it shows now. Keep it under 110 letters for a phone. */
  say(text: string): void {
    if (text !== this.#said) this.#caption.replaceChildren(...prose(text));
    this.#said = text;
  }

  onDraw(draw: () => void): void {
    this.#draw = draw;
    this.redraw();
  }

  readonly redraw = (): void => {
    if (this.#frame || this.#closed) return;
    this.element.ariaBusy = "true";
    this.#frame = requestAnimationFrame((nowMs) => this.#paint(nowMs));
  };

  /** Calls `advance` and draws in each frame, until it returns false. Start it only when asked. */
  animate(advance: (elapsedMs: number) => boolean): void {
    this.#advance = advance;
    this.#lastFrameMs = undefined;
    this.redraw();
  }

  /** Ends an animation early. */
  stop(): void {
    this.#advance = undefined;
  }

  /** Draws what is pending at once. */
  flush(): void {
    if (!this.#frame) return;
    cancelAnimationFrame(this.#frame);
    this.#paint(performance.now());
  }

  close(): void {
    this.#closed = true;
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    this.#resizes.disconnect();
  }

  #add<Value>(control: Control<Value>): Control<Value> {
    control.element.addEventListener("input", () => this.#changed.add(control));
    this.#controls.append(control.element);
    return control;
  }

  #paint(nowMs: number): void {
    this.#frame = 0;
    const elapsedMs = Math.min(nowMs - (this.#lastFrameMs ?? nowMs), MAX_FRAME_MS);
    this.#lastFrameMs = nowMs;
    try {
      if (this.#advance?.(Math.max(elapsedMs, 0))) this.redraw();
      else this.#advance = undefined;
      this.#draw();
      for (const figure of this.#figures) figure.placeHandles();
      this.listener.onDrawn();
    } catch (cause) {
      this.#advance = undefined;
      this.listener.onError(cause);
    }
    this.#changed.clear();
    if (!this.#frame) this.element.ariaBusy = "false";
  }
}
