import { writeOutput } from "../files.js";
import { type Values, anyText, option, toggle } from "../flags.js";
import type { Report } from "./document.js";
import { htmlPage } from "./page.js";
import { printable, terminalText } from "./terminal.js";

/** The flags of every command that makes a report. Pass `html` to `checkOutput` early. */
export const OUTPUT_FLAGS = {
  json: toggle("Print JSON, and nothing else, on stdout"),
  html: option("FILE", anyText, "Also write a self-contained report with plots"),
};

export interface Findings {
  /** What `--json` prints. */
  data: object;
  terminal: Report;
  page: Report;
}

export function publish({ data, terminal, page }: Findings, to: Values<typeof OUTPUT_FLAGS>): void {
  console.log(to.json ? JSON.stringify(data, null, 2) : terminalText(terminal));
  if (to.html === undefined) return;
  writeOutput(to.html, htmlPage(page));
  console.error(`\nWrote ${printable(to.html)}`);
}
