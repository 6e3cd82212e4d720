// The corner of any page that says what is going on, and what went wrong.

import { create } from "./dom.js";
import "./messages.css";

interface Problem {
  what: string;
  cause: string;
  lasting: boolean;
}

let problems: Problem[] = [];
const alert = create("p", { role: "alert" });
const dismiss = create(
  "button",
  { type: "button", onclick: () => removeProblems(() => true) },
  "Dismiss",
);
// Screen readers announce only changes to regions that were already there.
const messages = create(
  "aside",
  { id: "messages", ariaLabel: "Messages" },
  create("div", { id: "problem" }, alert, dismiss),
);
document.body.append(messages);

/** Shows an element among the messages, until it is removed. */
export function showMessage(element: HTMLElement): void {
  messages.prepend(element);
}

/** Writes a note in its place on the page. One that is out of view floats into view for a while. */
export function setNote(note: HTMLElement, text: string): void {
  if (note.textContent === text) return;
  note.textContent = text;
  note.classList.remove("floating");
  if (text === "" || note.getBoundingClientRect().bottom <= innerHeight) return;
  note.classList.add("floating");
  note.onanimationend = () => note.classList.remove("floating");
}

export function causeInWords(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}

/**
 * Adds a line to the alert: what failed, and why. It replaces an older line on the same thing.
 * A `lasting` problem stays true whatever the viewer does next, so `clearProblems` leaves it.
 */
export function showProblem(what: string, cause: unknown, { lasting = false } = {}): void {
  const others = problems.filter((problem) => problem.what !== what);
  show([...others, { what, cause: causeInWords(cause), lasting }]);
}

/** Takes away the failures of earlier attempts, once the viewer has moved on. */
export function clearProblems(): void {
  removeProblems(({ lasting }) => !lasting);
}

/** Takes away the line on one thing, which has now succeeded. */
export function clearProblem(what: string): void {
  removeProblems((problem) => problem.what === what);
}

function removeProblems(isOver: (problem: Problem) => boolean): void {
  if (problems.some(isOver)) show(problems.filter((problem) => !isOver(problem)));
}

function show(current: Problem[]): void {
  problems = current;
  alert.textContent = problems.map(({ what, cause }) => `${what}: ${cause}`).join("\n");
}
