// What a command has to say, once, for both the terminal and the HTML page.

import type { Markup } from "./markup.js";

/** The first column names the row. The others hold figures, and align to the right. */
export interface Table {
  header: string[];
  rows: string[][];
}

export type Block =
  | { heading: string }
  | { text: string; tone?: "lead" | "warning" | "note" }
  /** Each is a label and its value. */
  | { facts: string[][] }
  | { table: Table }
  /** Left out in a terminal. */
  | { markup: Markup };

export interface Report {
  title: string;
  blocks: Block[];
  /** CSS for the command's own markup. */
  style?: string;
}
