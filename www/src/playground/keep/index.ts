// The shelf under the map: the ready scenarios, and the ways to keep and share one's own.

import { create, setData } from "../../shared/dom.js";
import { setNote } from "../../shared/messages.js";
import { isEmbedded } from "../../shared/site.js";
import type { Playground } from "../map/playground.js";
import { readyFragment } from "../scenario/link.js";
import { READY, type Ready } from "../scenario/ready.js";
import { showPart } from "../tabs.js";
import { Address } from "./address.js";
import { exportResults } from "./export.js";
import { nameBox } from "./name.js";
import { saveScenario, shareScenario } from "./share.js";
import "./keep.css";

export { scenarioInAddress } from "./address.js";

export function mountKeep(host: HTMLElement, playground: Playground): void {
  const address = new Address(playground, render);
  const menu = create(
    "select",
    {},
    create("option", { value: "", disabled: true }, "Choose one…"),
    ...READY.map(({ id, name }) => create("option", { value: readyFragment(id) }, name)),
  );
  const watch = create("p", { className: "keep-watch", role: "status" });
  const button = (text: string, act: () => unknown): HTMLElement =>
    create("button", { type: "button", onclick: act }, text);
  let choices = 0;
  let shownReady: Ready | undefined;

  function render(): void {
    if (choices === 0) {
      menu.value = address.fragment;
      if (menu.selectedIndex < 0) menu.value = "";
    }
    const { displaced, isKept } = address.works;
    const ready = READY.find(({ name }) => name === playground.scenario.name);
    if (ready && ready !== shownReady) showPart(ready.part ?? "radio");
    shownReady = ready;
    const undoNote = displaced && `Your work “${displaced.name}” is one Undo away.`;
    setNote(watch, [undoNote, ready?.watch].filter(Boolean).join(" "));
    setData(host, { kept: String(isKept) });
  }

  menu.addEventListener("change", () => {
    choices++;
    void address.follow(menu.value, "Opening the scenario").then(() => {
      choices--;
      render();
    });
  });
  playground.onChange(render);
  host.classList.add("keep");
  host.replaceChildren(
    create("label", { hidden: isEmbedded }, "Ready scenario", menu),
    nameBox(playground),
    create(
      "div",
      { className: "keep-buttons" },
      button("Save file", () => saveScenario(playground.scenario)),
      button("Share link…", () => shareScenario(playground.scenario)),
      button("Export…", () => exportResults(playground)),
    ),
    watch,
  );
  render();
}
