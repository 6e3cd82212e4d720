import { init } from "hexnap";

import { find, setText } from "../shared/dom.js";
import { reportHeight } from "../shared/embed.js";
import { causeInWords } from "../shared/messages.js";
import { isEmbedded, mountSite } from "../shared/site.js";
import { LESSON_IDS, loadLesson } from "./lesson.js";
import { PAGE_IDS, type PageId, SUMMARY, courseLinks, pagerLinks } from "./navigation.js";
import { onTicksChange } from "./progress.js";
import { SummaryView } from "./summary.js";
import { LessonView, type View } from "./view.js";

const list = find("#course", HTMLElement);
const pager = find("#pager", HTMLElement);
const host = find("#lesson", HTMLElement);
const problem = find("#lesson-problem", HTMLElement);
/** An embedded page whose address names a lesson shows only that lesson. */
const alone = isEmbedded && location.hash !== "";

let shown = PAGE_IDS[0];
let view: View | undefined;
let visits = 0;

function fail(cause: unknown): void {
  setText(
    problem,
    `The lesson could not run: ${causeInWords(cause)}. Reload the page to try again.`,
  );
}

function showProgress(): void {
  list.replaceChildren(...courseLinks(shown));
  view?.showProgress();
}

async function loadView(id: PageId): Promise<View> {
  if (id === SUMMARY) return new SummaryView(await Promise.all(LESSON_IDS.map(loadLesson)));
  const [lesson] = await Promise.all([loadLesson(id), init()]);
  return new LessonView(id, lesson, fail);
}

async function open(): Promise<void> {
  const visit = ++visits;
  const asked = location.hash.slice(1);
  const id = PAGE_IDS.find((known) => known === asked.toLowerCase());
  shown = id ?? PAGE_IDS[0];
  setText(problem, id || !asked ? "" : `There is no lesson “${asked}”, so here is the first.`);
  pager.replaceChildren(...pagerLinks(shown));
  showProgress();
  const loaded = await loadView(shown);
  if (visit !== visits) return;

  const isFirst = !view;
  view?.close?.();
  view = loaded;
  view.showProgress();
  host.replaceChildren(view.element);
  document.title = `${shown === SUMMARY ? "Summary" : view.title.textContent} · hexnap lessons`;
  if (!isFirst) {
    view.title.focus({ preventScroll: true });
    list.scrollIntoView({ block: "nearest" });
  }
  await view.start?.();
}

mountSite();
list.hidden = pager.hidden = alone;
reportHeight();
onTicksChange(showProgress);
addEventListener("hashchange", () => void open().catch(fail));
open().catch(fail);
