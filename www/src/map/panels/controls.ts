// Ties form controls to settings. Each returns the function that shows the setting again.

import { create, find, setText } from "../../page/dom.js";
import type { Palette } from "../palette.js";
import { keysOf } from "../policies.js";
import type { Settings, State } from "../state.js";

export type Render = (palette: Palette) => void;

interface Setting<T> {
  get(): T;
  set(value: T): void;
}

export function settingOf<Name extends keyof Settings>(
  state: State,
  name: Name,
): Setting<Settings[Name]> {
  return { get: () => state.settings[name], set: (value) => state.change({ [name]: value }) };
}

/** The range input `#id`, with its value in words in `#id-value`. */
export function slider(
  id: string,
  setting: Setting<number>,
  words: (value: number) => string,
): Render {
  const input = find(`#${id}`, HTMLInputElement);
  const output = find(`#${id}-value`, HTMLElement);
  input.addEventListener("input", () => setting.set(input.valueAsNumber));
  return () => {
    const text = words(setting.get());
    if (output.textContent === text && input.valueAsNumber === setting.get()) return;
    input.valueAsNumber = setting.get();
    input.ariaValueText = text;
    setText(output, text);
  };
}

export function menu<Key extends string>(
  id: string,
  table: Record<Key, { label: string }>,
  setting: Setting<Key>,
): Render {
  const select = find(`#${id}`, HTMLSelectElement);
  select.append(...keysOf(table).map((key) => new Option(table[key].label, key)));
  select.addEventListener("change", () => setting.set(select.value as Key));
  return () => {
    if (select.value !== setting.get()) select.value = setting.get();
  };
}

/** One of a group of radio buttons, in its label. */
export function choice<Key extends string>(
  name: string,
  value: Key,
  text: string,
  setting: Setting<Key>,
): { label: HTMLLabelElement; render: Render } {
  const input = create("input", { type: "radio", name, value });
  input.addEventListener("change", () => setting.set(value));
  return {
    label: create("label", {}, input, text),
    render: () => (input.checked = setting.get() === value),
  };
}

export function renderAll(renders: Render[]): Render {
  return (palette) => renders.forEach((render) => render(palette));
}

/** Writes `text` over a bar that is `share` full. */
export function showShare(bar: HTMLElement, text: string, share: number): void {
  setText(bar, text);
  bar.style.setProperty("--share", `${(100 * share || 0).toFixed(1)}%`);
}

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

export function bytesInWords(bytes: number): string {
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
