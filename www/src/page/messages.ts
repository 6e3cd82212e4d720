import { find, setText } from "./dom.js";

const status = find("#status", HTMLElement);
const problem = find("#problem [role=alert]", HTMLElement);

find("#problem button", HTMLButtonElement).addEventListener("click", clearProblems);

/** Says what the page is busy with; the empty string hides it. */
export function showStatus(text: string): void {
  setText(status, text);
}

export function causeInWords(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}

/** Adds a line to the alert: what failed, and why. */
export function showProblem(what: string, cause: unknown): void {
  problem.append(`${problem.hasChildNodes() ? "\n" : ""}${what}: ${causeInWords(cause)}`);
}

export function clearProblems(): void {
  problem.replaceChildren();
}
