// Ties form controls to settings. Each returns the function that shows the setting again.

import { create, find, setText } from "../../../shared/dom.js";
import { haveSameItems } from "../../../shared/lists.js";
import type { Palette } from "../../../shared/palette.js";
import type { Scenario } from "../../scenario/scenario.js";
import { keysOf } from "../policies.js";
import type { Settings } from "../settings.js";
import type { State } from "../state.js";

export type Render = (palette: Palette) => void;

export interface Setting<T> {
  get(): T;
  set(value: T): void;
}

export function settingOf<Name extends keyof Settings>(
  state: State,
  name: Name,
): Setting<Settings[Name]> {
  return { get: () => state.settings[name], set: (value) => state.change({ [name]: value }) };
}

/** A setting that is part of the scenario, so that its changes can be undone. */
export function fieldOf<Name extends keyof Scenario>(
  state: State,
  name: Name,
): Setting<Scenario[Name]> {
  return { get: () => state.scenario[name], set: (value) => state.edit({ [name]: value }) };
}

/** Runs `render` only when one of the things it depends on has changed. */
export function whenChanged(inputs: () => unknown[], render: Render): Render {
  let known: unknown[] = [];
  return (palette) => {
    const now = [palette, ...inputs()];
    if (haveSameItems(now, known)) return;
    known = now;
    render(palette);
  };
}

/** Controls that are made again when `keys` gives another list, as when a catalogue is opened. */
export function listOf(
  parent: HTMLElement,
  keys: () => string[],
  make: (key: string) => { item: HTMLElement; render: Render },
): Render {
  let known: string[] = [];
  let entries: ReturnType<typeof make>[] = [];
  return (palette) => {
    const now = keys();
    if (!haveSameItems(now, known)) {
      for (const { item } of entries) item.remove();
      [known, entries] = [now, now.map(make)];
      parent.append(...entries.map(({ item }) => item));
    }
    for (const { render } of entries) render(palette);
  };
}

export function button(id: string, act: () => void): HTMLButtonElement {
  const element = find(`#${id}`, HTMLButtonElement);
  element.addEventListener("click", act);
  return element;
}

/** The range input `#id`, with its value in words in `#id-value`. One drag is one step to undo. */
export function slider(
  state: State,
  id: string,
  setting: Setting<number>,
  words: (value: number) => string,
): Render {
  const input = find(`#${id}`, HTMLInputElement);
  const output = find(`#${id}-value`, HTMLElement);
  input.addEventListener("input", () => {
    state.beginGesture();
    setting.set(input.valueAsNumber);
  });
  // A drag that ends where it began sends no "change".
  for (const type of ["change", "pointerup", "pointercancel"]) {
    input.addEventListener(type, () => state.endGesture());
  }
  return whenChanged(
    () => [setting.get(), words(setting.get()), input.value],
    () => {
      input.valueAsNumber = setting.get();
      input.ariaValueText = words(setting.get());
      setText(output, input.ariaValueText);
    },
  );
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
): { item: HTMLLabelElement; render: Render } {
  const input = create("input", { type: "radio", name, value });
  input.addEventListener("change", () => setting.set(value));
  return {
    item: create("label", {}, input, text),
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
