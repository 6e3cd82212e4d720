// The settings live in the page's address, so that a reload or a link gives the same plots.

import { showProblem } from "../shared/messages.js";
import type { Choices } from "./findings.js";

/** A value that its control cannot take is reported, and leaves the default. */
export function choicesFromAddress(form: HTMLFormElement): void {
  for (const [name, value] of new URLSearchParams(location.search)) {
    const control = form.elements.namedItem(name);
    if (!(control instanceof HTMLInputElement || control instanceof HTMLSelectElement)) continue;
    const fallback = control.value;
    control.value = value;
    if (control.value === value && control.validity.valid && value !== "") continue;
    control.value = fallback;
    showProblem(
      `The link's "${name}" was not used`,
      `this page does not offer "${value.slice(0, 40)}"`,
    );
  }
}

export function choicesToAddress(choices: Choices, defaults: Choices): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(choices)) {
    if (value === defaults[name]) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  if (url.href !== location.href) history.replaceState(null, "", url);
}

/** The address of a frame that has this page's settings: those of `form`, or all. */
export function frameAddress(form?: HTMLFormElement): string {
  const forms = form ? [form] : [...document.forms];
  const settings = [...new URLSearchParams(location.search)].filter(([name]) =>
    forms.some(({ elements }) => elements.namedItem(name)),
  );
  return settings.length > 0 ? `?embed&${new URLSearchParams(settings)}` : "?embed";
}
