import { create } from "../shared/dom.js";
import { prose } from "./kit/prose.js";
import type { LessonId } from "./lesson.js";
import { setTicks, ticksOf } from "./progress.js";

const FINISHED = "**All done.** Now try the question.";

/** A lesson's steps: the whole list, and a prompt over the figure with the first still to do. */
export class Steps {
  readonly list = create("ol", { className: "steps" });
  readonly prompt = create("div", { className: "prompt", ariaHidden: "true" });
  readonly #keys: string[];

  constructor(
    private readonly id: LessonId,
    steps: Record<string, string>,
  ) {
    this.#keys = Object.keys(steps);
    for (const [key, text] of Object.entries(steps)) {
      const mark = create("span", { className: "unseen" }, " (done)");
      const item = create("li", {}, create("span", {}, ...prose(text)), mark);
      item.dataset.step = key;
      this.list.append(item);
    }
    // All the prompts lie in one cell, so that the figure stays put under a finger when they change.
    [...Object.values(steps), FINISHED].forEach((text, index) => {
      const badge = create("i", {}, index < this.#keys.length ? String(index + 1) : "✓");
      this.prompt.append(create("p", {}, badge, create("span", {}, ...prose(text))));
    });
  }

  tick(key: string): void {
    const [ticks, index] = [this.#ticks(), this.#keys.indexOf(key)];
    if (ticks[index]) return;
    ticks[index] = true;
    setTicks(this.id, ticks);
  }

  show(): void {
    const ticks = this.#ticks();
    ticks.forEach((isDone, index) => this.list.children[index].classList.toggle("done", isDone));
    const next = ticks.includes(false) ? ticks.indexOf(false) : ticks.length;
    [...this.prompt.children].forEach((p, index) => p.classList.toggle("now", index === next));
  }

  #ticks(): boolean[] {
    const ticks = ticksOf(this.id);
    return this.#keys.map((_, index) => ticks[index] ?? false);
  }
}
