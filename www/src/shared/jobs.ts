import { create } from "./dom.js";
import type { Job } from "./job.js";
import { clearProblem, showMessage, showProblem } from "./messages.js";

/** The progress bar waits this long, since quicker work would only make it flash. */
const SHOW_AFTER_MS = 300;

/**
 * Runs work under a progress bar with a Cancel button, and shows the cause if it fails.
 * `label` says what is going on, as in "Building the map". True if the work was done.
 * Work that rejects with an `AbortError` counts as cancelled, and nothing is shown.
 */
export async function runJob(label: string, work: (job: Job) => Promise<void>): Promise<boolean> {
  const failure = `${label} failed`;
  const controller = new AbortController();
  const bar = create("progress", { ariaLabel: label });
  const cancel = create(
    "button",
    { type: "button", ariaLabel: `Cancel: ${label}`, onclick: () => controller.abort() },
    "Cancel",
  );
  const row = create("div", { className: "job" }, create("p", {}, `${label}…`), bar, cancel);
  const timer = setTimeout(showMessage, SHOW_AFTER_MS, row);
  try {
    await work({
      signal: controller.signal,
      onProgress(share) {
        if (Number.isFinite(share)) bar.value = share;
      },
    });
    clearProblem(failure);
    return true;
  } catch (cause) {
    if (!isCancel(cause)) showProblem(failure, cause);
    return false;
  } finally {
    clearTimeout(timer);
    row.remove();
  }
}

export function isCancel(cause: unknown): boolean {
  return cause instanceof DOMException && cause.name === "AbortError";
}
