import { create } from "../../shared/dom.js";
import type { Playground } from "../map/playground.js";

const MAX_NAME_LENGTH = 80;

/** The box that names the scenario, and so its files, its pictures and its frame in a course page. */
export function nameBox(playground: Playground): HTMLElement {
  const input = create("input", { type: "text", maxLength: MAX_NAME_LENGTH, autocomplete: "off" });
  let shown = (input.value = playground.scenario.name);
  input.addEventListener("change", () => {
    const name = input.value.trim();
    if (name && name !== shown) playground.rename(name);
    input.value = shown;
  });
  playground.onChange(() => {
    if (playground.scenario.name !== shown) input.value = shown = playground.scenario.name;
  });
  return create("label", { className: "keep-name" }, "Name", input);
}
