import type { Block, Report, Table } from "./document.js";

const COLUMNS = 80;

/** File names and files' contents may hold line breaks and terminal escapes. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}

/** Lines after the first are indented; the caller has already used that much of the first. */
export function wrap(text: string, indent = 0): string {
  const lines: string[] = [];
  for (const word of printable(text).split(" ")) {
    const last = lines.length - 1;
    if (last >= 0 && indent + lines[last].length + word.length < COLUMNS) lines[last] += ` ${word}`;
    else lines.push(word);
  }
  return lines.join(`\n${" ".repeat(indent)}`);
}

export function alignedPairs(pairs: string[][]): string {
  const width = Math.max(...pairs.map(([label]) => label.length));
  return pairs
    .map(([label, value]) => `  ${label.padEnd(width)}  ${wrap(value, width + 4)}`)
    .join("\n");
}

function alignedTable({ header, rows }: Table): string {
  const cells = [header, ...rows].map((row) => row.map(printable));
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const rule = widths.map((width) => "-".repeat(width));
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]);
  return [cells[0], rule, ...cells.slice(1)].map((row) => row.map(pad).join("  ")).join("\n");
}

function blockText(block: Block): string {
  if ("heading" in block) return `== ${printable(block.heading)} ==`;
  if ("text" in block) return wrap(block.text);
  if ("facts" in block) return alignedPairs(block.facts);
  return "table" in block ? alignedTable(block.table) : "";
}

export function terminalText({ title, blocks }: Report): string {
  return [printable(title), ...blocks.map(blockText)].filter(Boolean).join("\n\n");
}
