// A scenario leaves the page: as a file, a link or a frame for a course page.

import { create, setText } from "../../shared/dom.js";
import { runJob } from "../../shared/jobs.js";
import { fileName, saveFile } from "../../shared/save.js";
import { wholeNumber } from "../../shared/words.js";
import { SCENARIO_ENDING, writeScenario } from "../scenario/format.js";
import { fragmentOf } from "../scenario/link.js";
import type { Scenario } from "../scenario/scenario.js";
import { showDialog } from "./dialog.js";

/** Chat programs and course systems begin to cut links about here. */
const SAFE_LINK_LENGTH = 2000;
const MAX_LINK_LENGTH = 32_000;

export function saveScenario(scenario: Scenario): Promise<boolean> {
  return runJob("Saving the scenario", async ({ signal }) => {
    const bytes = await writeScenario(scenario);
    signal.throwIfAborted();
    const file = new Blob([bytes], { type: "application/octet-stream" });
    saveFile(fileName(scenario.name) + SCENARIO_ENDING, file);
  });
}

export function shareScenario(scenario: Scenario): Promise<boolean> {
  return runJob("Making the link", async ({ signal }) => {
    const fragment = await fragmentOf(scenario);
    signal.throwIfAborted();
    const page = location.href.replace(/[?#].*/s, "");
    const link = page + fragment;
    const length = `${wholeNumber(link.length)} characters`;
    const offerFile = (why: string): HTMLElement => {
      const onclick = (): void => {
        dialog.close();
        void saveScenario(scenario);
      };
      const button = create("button", { type: "button", onclick }, "Save the file instead");
      return create("div", { className: "keep-warning" }, create("p", {}, why), button);
    };
    const content =
      link.length > MAX_LINK_LENGTH
        ? [offerFile(`This scenario is too large to share as a link: it would take ${length}.`)]
        : [
            note("The link holds the whole scenario as it is now. Nothing is uploaded."),
            copyField("Link", link),
            ...(link.length > SAFE_LINK_LENGTH
              ? [offerFile(`The link has ${length}, and some chat programs cut one so long.`)]
              : []),
            copyField("HTML for a course page", frameFor(`${page}?embed${fragment}`, scenario)),
            ...(isLoopback(location.hostname) ? [onlyHere()] : []),
          ];
    const dialog = showDialog("Share this scenario", ...content);
  });
}

const onlyHere = (): HTMLElement =>
  note(
    "This address works on this computer only. For a class, serve the demo with ",
    create("code", {}, "npm start -- --host"),
    " or from any web server, and make the link there.",
  );

const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host);

const note = (...parts: (Node | string)[]): HTMLElement =>
  create("p", { className: "note" }, ...parts);

function frameFor(address: string, { name }: Scenario): string {
  const escaped = (text: string): string =>
    text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return (
    `<iframe src="${escaped(address)}" title="hexnap: ${escaped(name)}" ` +
    `width="100%" height="720" style="border: 0" loading="lazy"></iframe>`
  );
}

function copyField(name: string, value: string): HTMLElement {
  const field = create("textarea", { value, readOnly: true, rows: 3, spellcheck: false });
  field.addEventListener("focus", () => field.select());
  const outcome = create("span", { role: "status" });
  const onclick = (): void =>
    void copy(field).then((done) => setText(outcome, done ? "Copied." : "Selected: now copy it."));
  return create(
    "div",
    { className: "keep-copy" },
    create("label", {}, name, field),
    create("button", { type: "button", ariaLabel: `Copy: ${name}`, onclick }, "Copy"),
    outcome,
  );
}

async function copy(field: HTMLTextAreaElement): Promise<boolean> {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // Plain http has no `navigator.clipboard`, and a frame may not be allowed it.
    return document.execCommand("copy");
  }
}
