import { create, setData } from "../../shared/dom.js";
import { type Point, type Size, clamp, within } from "../../shared/geometry.js";
import { Handle, type HandleOptions } from "./handle.js";
import { Pen, createSvg } from "./pen.js";

export interface FigureOptions {
  /** What it shows, for a screen reader. */
  label: string;
  /**
   * In its own units, y down; it is scaled to the board's width. A plot that wants CSS pixels
   * returns `{ width: widthPx, height }` from a function.
   */
  size: Size | ((widthPx: number, emPx: number) => Size);
  /** A CSS variable's name; "floor". */
  background?: string;
}

const KEY_STEPS_ACROSS = 60;
/** Keeps a handle whole, and away from a phone's edge gestures. */
const HANDLE_MARGIN_PX = 12;

/** An SVG picture that is drawn anew at each redraw, under handles that stay. */
export class Figure {
  readonly element = create("div", { className: "figure" });
  readonly #svg: SVGElement;
  readonly #options: FigureOptions;
  readonly #onMove: (handle: Handle) => void;
  readonly #handles: Handle[] = [];
  #size: Size = { width: 1, height: 1 };
  #px = 1;

  constructor(options: FigureOptions, onMove: (handle: Handle) => void) {
    this.#options = options;
    this.#onMove = onMove;
    this.#svg = createSvg("svg", { role: "img", "aria-label": options.label });
    this.element.style.setProperty("--figure", `var(--${options.background ?? "floor"})`);
    this.element.append(this.#svg);
  }

  handle(options: HandleOptions): Handle {
    const handle: Handle = new Handle(options, {
      pointAt: (event) => this.pointAt(event),
      inside: (point) => within(point, this.#size, HANDLE_MARGIN_PX * this.#px),
      keyStep: () => this.#size.width / KEY_STEPS_ACROSS,
      moved: () => this.#onMove(handle),
    });
    this.#handles.push(handle);
    this.element.append(handle.element);
    return handle;
  }

  /** Where a pointer is, in the figure's units. */
  pointAt({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: (clientX - left) * this.#px, y: (clientY - top) * this.#px };
  }

  /** Wipes the picture, and gives the pen for the next. Call it from the board's `onDraw`. */
  begin(): Pen {
    const widthPx = Math.max(this.element.clientWidth, 1);
    const emPx = clamp(8.5 + widthPx / 105, 12, 20);
    const { size } = this.#options;
    this.#size = typeof size === "function" ? size(widthPx, emPx) : size;
    this.#px = this.#size.width / widthPx;
    this.element.style.fontSize = `${emPx}px`;
    this.#svg.style.height = `${this.#size.height / this.#px}px`;
    this.#svg.replaceChildren();
    setData(this.element, { px: this.#px });
    return new Pen(this.#svg, this.#size.width, this.#size.height, this.#px, emPx * this.#px);
  }

  placeHandles(): void {
    for (const handle of this.#handles) handle.place(this.#px);
  }
}
