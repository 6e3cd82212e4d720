// The match's tables as CSV, and its pictures as PNG.

import { create, setText } from "../../shared/dom.js";
import { runJob } from "../../shared/jobs.js";
import { causeInWords } from "../../shared/messages.js";
import { fileName, saveCsv, savePng } from "../../shared/save.js";
import type { Playground, Results } from "../map/playground.js";
import { showDialog } from "./dialog.js";

export function exportResults(playground: Playground): Promise<boolean> {
  return runJob("Catching up with the match", async (job) => {
    offer(playground.scenario.name, await playground.results(job));
  });
}

function offer(scenarioName: string, { clock, tables, pictures }: Results): void {
  const outcome = create("p", { className: "note", role: "status" });
  const button = (title: string, kind: string, save: (name: string) => unknown): HTMLElement => {
    const name = fileName(scenarioName, title);
    const attempt = async (): Promise<void> => {
      try {
        await save(name);
        setText(outcome, `Saved ${name}.${kind.toLowerCase()}`);
      } catch (cause) {
        setText(outcome, `Could not save it: ${causeInWords(cause)}`);
      }
    };
    return create("button", { type: "button", onclick: attempt }, `${title} (${kind})`);
  };
  const group = (about: string, buttons: HTMLElement[]): HTMLElement[] =>
    buttons.length > 0
      ? [create("p", {}, about), create("div", { className: "keep-buttons" }, ...buttons)]
      : [];
  const content = [
    ...group(
      `The match is paused at ${clock}. Tables for a spreadsheet, up to then:`,
      tables.map(({ title, rows }) => button(title, "CSV", (name) => saveCsv(name, rows))),
    ),
    ...group(
      "Pictures:",
      pictures.map((each) => button(each.title, "PNG", (name) => savePng(name, each.draw()))),
    ),
  ];
  showDialog("Export the results", ...content, outcome);
}
