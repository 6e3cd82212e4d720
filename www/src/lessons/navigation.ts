// The list of lessons over the page, and the links to the previous and next under it.

import { create } from "../shared/dom.js";
import { COURSE, LESSON_IDS, type LessonId } from "./lesson.js";
import { progressOf } from "./progress.js";

export const SUMMARY = "summary";
export type PageId = LessonId | typeof SUMMARY;
export const PAGE_IDS: PageId[] = [...LESSON_IDS, SUMMARY];

const NAMES = { ...COURSE, [SUMMARY]: "Summary" };

/** A lesson's number, which becomes a tick when all its steps are done. */
export function badge(id: LessonId): HTMLElement {
  const isDone = progressOf(id).share === 1;
  const mark = isDone ? "✓" : String(LESSON_IDS.indexOf(id) + 1);
  return create("i", { className: isDone ? "done" : "", ariaHidden: "true" }, mark);
}

export function courseLinks(shown: PageId): HTMLElement[] {
  return PAGE_IDS.map((id) => {
    const link = create("a", { href: `#${id}`, ariaCurrent: id === shown ? "page" : null });
    const name = create("span", {}, NAMES[id]);
    if (id === SUMMARY) {
      link.append(create("i", { ariaHidden: "true" }, "★"), name);
    } else {
      const { share, inWords } = progressOf(id);
      link.append(badge(id), name, create("small", { className: "unseen" }, ` (${inWords})`));
      link.title = `${NAMES[id]}: ${inWords}`;
      link.style.setProperty("--done", `${100 * share}%`);
    }
    return link;
  });
}

export function pagerLinks(shown: PageId): HTMLElement[] {
  const at = PAGE_IDS.indexOf(shown);
  const [previous, next] = [at - 1, at + 1].map((index): PageId | undefined => PAGE_IDS[index]);
  const link = (id: PageId, text: string): HTMLElement => create("a", { href: `#${id}` }, text);
  return [
    previous ? link(previous, `← Previous: ${NAMES[previous]}`) : create("span"),
    next ? link(next, `Next: ${NAMES[next]} →`) : create("span"),
  ];
}
