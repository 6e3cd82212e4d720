import { create, setData } from "../../shared/dom.js";
import type { Point } from "../../shared/geometry.js";

export interface HandleOptions {
  /** The handle's name, for a screen reader and for tests. */
  label: string;
  /** Where the handle is now. The lesson holds the state, and is asked at each redraw. */
  at(): Point;
  /** Told where the learner wants the handle, inside the figure. A redraw follows. */
  move(to: Point): void;
  /** Replaces the arrow keys' step across the figure; `x` and `y` are -1, 0 or 1. */
  nudge?(direction: Point): void;
  /** Tells a screen reader what the arrow keys do, where they do not just move it. */
  keys?: string;
  /** A letter or two to show on the handle. Without one it is a small knob. */
  text?: string;
  /** The name of a CSS colour variable; "accent" by default. */
  color?: string;
}

/** What a handle needs of its figure. */
export interface Surface {
  pointAt(event: PointerEvent): Point;
  inside(point: Point): Point;
  /** How far an arrow key moves a handle. */
  keyStep(): number;
  /** Called after the learner has moved the handle. */
  moved(): void;
}

const ARROWS: Partial<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const SHIFT_STEPS = 5;

/** Something to drag. Only it takes touches, so the rest of the figure still scrolls the page. */
export class Handle {
  readonly element: HTMLElement;
  readonly #options: HandleOptions;

  constructor(options: HandleOptions, surface: Surface) {
    this.#options = options;
    const { label, text = "", color = "accent" } = options;
    this.element = create(
      "div",
      { className: "handle", tabIndex: 0, role: "application", ariaLabel: label },
      create("span", { ariaHidden: "true" }, text),
    );
    this.element.ariaRoleDescription = "handle";
    if (options.keys) this.element.setAttribute("aria-description", options.keys);
    else this.element.setAttribute("aria-describedby", "handle-keys");
    this.setColor(color);
    this.#followPointer(surface);
    this.#followKeys(surface);
  }

  setColor(name: string): void {
    this.element.style.setProperty("--handle", `var(--${name})`);
  }

  /** `px` is one CSS pixel in the figure's units. */
  place(px: number): void {
    const { x, y } = this.#options.at();
    this.element.style.translate = `${x / px}px ${y / px}px`;
    setData(this.element, { x, y });
  }

  #followPointer(surface: Surface): void {
    const { element } = this;
    let grip: Point = { x: 0, y: 0 };
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      const [at, pointer] = [this.#options.at(), surface.pointAt(event)];
      grip = { x: at.x - pointer.x, y: at.y - pointer.y };
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
      if (!element.hasPointerCapture(event.pointerId)) return;
      const { x, y } = surface.pointAt(event);
      this.#options.move(surface.inside({ x: x + grip.x, y: y + grip.y }));
      surface.moved();
    });
  }

  #followKeys(surface: Surface): void {
    this.element.addEventListener("keydown", (event) => {
      const direction = ARROWS[event.key];
      if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      for (let left = event.shiftKey ? SHIFT_STEPS : 1; left > 0; left--) {
        const [{ x, y }, step] = [this.#options.at(), surface.keyStep()];
        const to = surface.inside({ x: x + direction.x * step, y: y + direction.y * step });
        if (this.#options.nudge) this.#options.nudge(direction);
        else this.#options.move(to);
      }
      surface.moved();
    });
  }
}
