import { create, setText } from "../shared/dom.js";
import { isEmbedded } from "../shared/site.js";
import { prose } from "./kit/prose.js";
import { LESSON_IDS, type Lesson } from "./lesson.js";
import { SUMMARY, badge } from "./navigation.js";
import { progressOf, setTicks } from "./progress.js";
import type { View } from "./view.js";

const pageLink = (href: string, text: string): HTMLElement =>
  create("a", { href, target: isEmbedded ? "_blank" : "" }, text);

/** The course's last page: what each lesson shows, what is left to do, and where to go next. */
export class SummaryView implements View {
  readonly element: HTMLElement;
  readonly title = create("h2", { tabIndex: -1 });
  readonly #list = create("ol");
  readonly #clear = create("button", { type: "button" }, "Clear every tick");

  /** `lessons` are in the course's order. */
  constructor(private readonly lessons: Lesson[]) {
    this.#clear.addEventListener("click", () => {
      if (!confirm("Clear the ticks of every lesson?")) return;
      for (const id of LESSON_IDS) setTicks(id, []);
      this.title.focus();
    });
    this.element = create(
      "article",
      { className: "summary panel" },
      this.title,
      create("p", {}, "A phone saves the most on work that its player would never have noticed."),
      this.#list,
      create(
        "p",
        {},
        "Next, build a level of your own in the ",
        pageLink("./", "playground"),
        ", or repeat the papers' ",
        pageLink("./experiments.html", "experiments"),
        ".",
      ),
      this.#clear,
    );
    this.element.dataset.lesson = SUMMARY;
  }

  showProgress(): void {
    const progress = LESSON_IDS.map(progressOf);
    const done = progress.filter(({ share }) => share === 1).length;
    setText(
      this.title,
      done === progress.length
        ? "You have finished the course"
        : `You have done ${done} of the ${progress.length} lessons`,
    );
    this.#clear.disabled = progress.every(({ share }) => share === 0);
    const items = LESSON_IDS.map((id, index) => {
      const { title, takeaway } = this.lessons[index];
      const words = create(
        "div",
        {},
        create("a", { href: `#${id}` }, title),
        " ",
        create("small", {}, progress[index].inWords),
        create("p", {}, ...prose(takeaway)),
      );
      return create("li", {}, badge(id), words);
    });
    this.#list.replaceChildren(...items);
  }
}
