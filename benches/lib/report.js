// What a benchmark prints: regions of Markdown, which `npm run bench` puts in docs/benchmarks.md.

import { SKIPPED_STATUS } from "../../scripts/lib/bench/catalogue.js";
import { marked } from "../../scripts/lib/bench/regions.js";

/** A short run, to see that a benchmark works. Its figures mean little. */
export const isQuick = process.argv.includes("--quick");

/**
 * Ends the benchmark if its data is missing.
 * @param {{ skip: string | false }} need
 */
export function skipWithout({ skip }) {
  if (!skip) return;
  console.error(`hexnap: ${skip}`);
  process.exit(SKIPPED_STATUS);
}

const MISSED = "**missed**";

const flow = (block) => (block.startsWith("|") ? block : block.replace(/\s+/g, " "));
const textOf = (row) => Object.values(row).join(" ");
const isMissed = (row) => textOf(row).includes(MISSED);

/**
 * @param {string} name
 * @param {string[]} blocks Tables, and paragraphs whose line breaks do not count.
 */
export function region(name, ...blocks) {
  console.log(`${marked(name, blocks.map(flow).join("\n\n"))}\n`);
}

/**
 * @param {Record<string, string | number>[]} rows The first one's keys are the header.
 * @returns {string}
 */
export function table(rows) {
  const header = Object.keys(rows[0]);
  const line = (cells) => `| ${cells.join(" | ")} |`;
  const body = rows.map((row) => line(header.map((key) => row[key] ?? "")));
  return [line(header), `|${"---|".repeat(header.length)}`, ...body].join("\n");
}

/**
 * Prints a block for whoever runs the benchmark, and not for the page.
 * @param {string} block
 */
export function aside(block) {
  console.error(`${flow(block)}\n`);
}

/**
 * Prints a whole table aside, and gives the part that the page shows. A missed target's row stays.
 * @param {Record<string, string | number>[]} all
 * @param {{ rows?: RegExp, without?: string[] }} part What a row must contain, and columns to drop.
 * @returns {string}
 */
export function excerpt(all, { rows = /./, without = [] }) {
  aside(table(all));
  const shown = all.filter((row) => rows.test(textOf(row)) || isMissed(row));
  const narrowed = (row) => Object.entries(row).filter(([column]) => !without.includes(column));
  // A quick run may have none of the page's rows.
  return table((shown.length > 0 ? shown : all).map((row) => Object.fromEntries(narrowed(row))));
}

/**
 * Prints a table of targets aside, and gives the page their count and each one that is missed.
 * @param {Record<string, string>[]} all Rows from `target`, `atMost` and `atLeast`.
 * @returns {string}
 */
export function targets(all) {
  aside(table(all));
  const missed = all.filter(isMissed).map((row) => `${row.Target}, measured ${row.Measured}.`);
  return [`Targets met: ${all.length - missed.length} of ${all.length}.`, ...missed].join(" ");
}

/** @type {(value: number, digits?: number) => string} To significant digits. */
export const rounded = (value, digits = 3) =>
  value.toLocaleString("en-US", { maximumSignificantDigits: digits });

/** @type {(value: number) => string} */
export const whole = (value) => Math.round(value).toLocaleString("en-US");

/** @type {(share: number, decimals?: number) => string} */
export const percent = (share, decimals = 1) => `${(100 * share).toFixed(decimals)}%`;

/** @type {(ms: number) => string} */
export function duration(ms) {
  if (ms < 0.1) return `${rounded(1000 * ms, 2)} µs`;
  return ms < 1000 ? `${rounded(ms, ms < 10 ? 2 : 3)} ms` : `${rounded(ms / 1000, 2)} s`;
}

/** @type {(bytes: number) => string} */
export const size = (bytes) =>
  bytes < 1e6 ? `${rounded(bytes / 1e3)} kB` : `${rounded(bytes / 1e6)} MB`;

/** @type {(values: number[], show?: (value: number) => string) => string} */
export const span = (values, show = rounded) =>
  `${show(Math.min(...values))} to ${show(Math.max(...values))}`;

/** @type {(isMet: boolean) => string} */
export const verdict = (isMet) => (isMet ? "met" : MISSED);

/**
 * A row of a table of targets.
 * @type {(what: string, figure: string | number, isMet: boolean) => Record<string, string>}
 */
export const target = (what, figure, isMet) => ({
  Target: what,
  Measured: `${figure}, ${verdict(isMet)}`,
});

/** @type {(what: string, value: number, most: number) => Record<string, string>} */
export const atMost = (what, value, most) =>
  target(`${what}: at most ${most}`, rounded(value), value <= most);

/** @type {(what: string, value: number, least: number) => Record<string, string>} */
export const atLeast = (what, value, least) =>
  target(`${what}: at least ${least}`, rounded(value), value >= least);
