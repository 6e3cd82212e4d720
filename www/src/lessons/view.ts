import { create } from "../shared/dom.js";
import { embedControl } from "../shared/embed.js";
import { isEmbedded } from "../shared/site.js";
import { Board } from "./kit/board.js";
import { prose } from "./kit/prose.js";
import type { Lesson, LessonId, Mounted } from "./lesson.js";
import { progressOf, setTicks } from "./progress.js";
import { Steps } from "./steps.js";

/** What the course shows under its list: a lesson, or the summary. */
export interface View {
  readonly element: HTMLElement;
  readonly title: HTMLElement;
  /** Called once the view is on the page. */
  start?(): Promise<void>;
  showProgress(): void;
  close?(): void;
}

/** One lesson on the page: its prose around a board that can be started afresh. */
export class LessonView implements View {
  readonly element: HTMLElement;
  readonly title: HTMLElement;
  readonly #slot = create("div");
  readonly #answer = create("p", { className: "answer" });
  readonly #fold = create("details", {}, create("summary", {}, "Show the answer"), this.#answer);
  readonly #clear = create("button", { type: "button", className: "clear" }, "Clear the ticks");
  readonly #steps: Steps;
  #board?: Board;
  #mounted?: Mounted;
  #answered = "";

  constructor(
    private readonly id: LessonId,
    private readonly lesson: Lesson,
    private readonly fail: (cause: unknown) => void,
  ) {
    this.#steps = new Steps(id, lesson.steps);
    this.title = create("h2", { tabIndex: -1 }, lesson.title);
    const reset = create("button", { type: "button" }, "Reset");
    reset.addEventListener("click", () => void this.start().catch(fail));
    this.#clear.addEventListener("click", () => {
      // The figure starts again too, or its state would tick the same steps at the next draw.
      void this.start().catch(fail);
      setTicks(id, []);
      reset.focus();
    });
    this.#fold.addEventListener("toggle", () => this.#board?.redraw());
    const playground = create("a", { href: "./" }, "Try it in the playground");
    if (isEmbedded) playground.target = "_blank";
    const embed = embedControl("The whole course", (isWhole) =>
      isWhole
        ? { address: "?embed", title: "hexnap lessons" }
        : { address: `?embed#${id}`, title: lesson.title },
    );

    this.element = create(
      "article",
      { className: "lesson panel" },
      create("div", { className: "idea" }, this.title, create("p", {}, ...prose(lesson.idea))),
      create(
        "div",
        { className: "work" },
        create("div", { className: "lead" }, this.#steps.prompt, reset),
        this.#slot,
      ),
      create(
        "div",
        { className: "guide" },
        this.#steps.list,
        create(
          "div",
          { className: "question" },
          create("h3", {}, "A question to try"),
          create("p", {}, ...prose(lesson.question)),
          this.#fold,
        ),
        create("p", { className: "source" }, ...prose(lesson.source), " ", playground, "."),
        create("div", { className: "extras" }, embed, this.#clear),
      ),
    );
    this.element.dataset.lesson = id;
  }

  /** Mounts the lesson from its beginning. Steps that are done stay so. */
  async start(): Promise<void> {
    this.close();
    const board = new Board({
      onDone: (step) => this.#steps.tick(step),
      onDrawn: () => this.#showAnswer(),
      onError: this.fail,
    });
    this.#board = board;
    this.#slot.replaceChildren(board.element);
    const mounted = await this.lesson.mount(board);
    if (this.#board !== board) return mounted.free?.();
    this.#mounted = mounted;
    board.redraw();
    board.flush();
  }

  showProgress(): void {
    this.#steps.show();
    this.#clear.disabled = progressOf(this.id).share === 0;
  }

  close(): void {
    this.#board?.close();
    this.#mounted?.free?.();
    this.#board = this.#mounted = undefined;
  }

  #showAnswer(): void {
    if (!this.#fold.open || !this.#mounted) return;
    const text = this.#mounted.answer();
    if (text !== this.#answered) this.#answer.replaceChildren(...prose(text));
    this.#answered = text;
  }
}
