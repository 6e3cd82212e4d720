import { find, reducedMotionQuery, setText } from "../../shared/dom.js";
import { type Controller, createController } from "./controllers.js";
import { copiesWanted } from "./load.js";

/** A software renderer cannot reach 60 frames a second with a mesh worth seeing. */
const SOFTWARE_TARGET_FPS = 15;

const input = (id: string): HTMLInputElement => find(`#${id}`, HTMLInputElement);

/** The panel's inputs, and the controller that they describe. */
export class Controls {
  controller: Controller;
  readonly wireframe = input("wireframe");
  readonly geomorph = input("geomorph");
  readonly turn = input("turn");
  readonly #load = input("load");
  readonly #detail = input("detail");
  readonly #gains = [input("kp"), input("ki"), input("kd")];
  readonly #kind = find("#controller", HTMLSelectElement);
  readonly #target = find("#target-fps", HTMLSelectElement);

  /** `onChange` is called after any input has changed. */
  constructor(onChange: () => void) {
    const calm = reducedMotionQuery();
    this.turn.checked = !calm.matches;
    calm.addEventListener("change", () => (this.turn.checked = !calm.matches));

    this.controller = this.#describe(1);
    for (const control of [this.#kind, this.#target, ...this.#gains]) {
      control.addEventListener("input", () => this.restart(this.controller.detail));
    }
    this.#detail.addEventListener("input", () => this.restart(this.#detail.valueAsNumber));
    find(".frames-panel", HTMLElement).addEventListener("input", onChange);
  }

  get kind(): string {
    return this.#kind.value;
  }

  get targetFps(): number {
    return Number(this.#target.value);
  }

  get copies(): number {
    return copiesWanted(this.#load.valueAsNumber / 100);
  }

  /** Lowers the target frame rate to suit a software renderer, from the next restart. */
  suitSoftware(): void {
    this.#target.value = String(SOFTWARE_TARGET_FPS);
  }

  /** Replaces the controller with a new one that starts from this detail. */
  restart(detail: number): void {
    this.controller.free();
    this.controller = this.#describe(detail);
  }

  #describe(detail: number): Controller {
    const { kind } = this;
    for (const part of document.querySelectorAll<HTMLElement>("#frames [data-controller]")) {
      part.hidden = part.dataset.controller !== kind;
    }
    for (const gain of this.#gains) showValue(gain, gain.valueAsNumber.toFixed(2));
    this.#detail.valueAsNumber = detail;
    showValue(this.#detail, `${Math.round(detail * 100)}%`);
    const [kp, ki, kd] = this.#gains.map((gain) => gain.valueAsNumber);
    return createController({ kind, targetFps: this.targetFps, gains: { kp, ki, kd }, detail });
  }
}

function showValue(slider: HTMLInputElement, text: string): void {
  setText(find(`#${slider.id}-value`, HTMLOutputElement), text);
}
