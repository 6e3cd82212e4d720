// Line and bar charts, as SVG text. They are drawn at a phone's width, and grow from there.

import { quantity } from "./format.js";
import { type Markup, html } from "./markup.js";

export interface Axis {
  label: string;
  /** How to print a value; as a plain number by default. */
  format?: (value: number) => string;
  /** By default, round numbers that cover the data and 0. */
  ticks?: number[];
  /** Needs `ticks`, all above 0. */
  logarithmic?: boolean;
}

export interface LineChart {
  title: string;
  x: Axis;
  y: Axis;
  series: { name: string; points: [x: number, y: number][] }[];
}

export interface BarChart {
  title: string;
  x: Axis;
  groups: string[];
  /** One value for each group. */
  series: { name: string; values: number[] }[];
  stacked?: boolean;
}

const WIDTH = 340;
const RIGHT = WIDTH - 18;
const TOP = 10;
const AXIS_HEIGHT = 38;
const COLOURS = 6;
/** Lines differ in dashes and markers too, so that colour is never the only cue. */
const DASHES = ["none", "6 3", "2 3", "8 3 2 3"];
const MARKERS = [
  "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  "m-3-3h6v6h-6z",
  "m0-4.5l4.5 8h-9z",
  "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
];
const MOST_MARKED_POINTS = 12;

/** For an axis of shares. */
export const asPercent = (share: number): string => `${quantity(share * 100)}%`;

/** About five round numbers that cover `values` and 0. */
export function roundTicks(values: number[]): number[] {
  const least = values.reduce((a, b) => Math.min(a, b), 0);
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  if (most - least < 1e-9) return [0, 1];
  const rough = (most - least) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(least / step + 1e-6);
  const count = Math.ceil(most / step - 1e-6) - first + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}

interface Scale {
  label: string;
  format: (value: number) => string;
  ticks: number[];
  place: (value: number) => number;
}

function scale(axis: Axis, values: number[], from: number, to: number): Scale {
  const { label, format = quantity, ticks = roundTicks(values) } = axis;
  const warp = axis.logarithmic ? Math.log : Number;
  const least = warp(ticks[0]);
  const span = warp(ticks[ticks.length - 1]) - least;
  const place = (value: number): number =>
    from + (to - from) * (span > 0 ? (warp(value) - least) / span : 0.5);
  return { label, format, ticks, place };
}

function bottomAxis({ label, format, ticks, place }: Scale, left: number, bottom: number): Markup {
  const marks = ticks.map(
    (tick) =>
      html`<path class="grid" d="M${place(tick)} ${TOP}V${bottom}" />
        <text x="${place(tick)}" y="${bottom + 16}" text-anchor="middle">${format(tick)}</text>`,
  );
  const middle = (left + RIGHT) / 2;
  return html`${marks}<text x="${middle}" y="${bottom + 34}" text-anchor="middle">${label}</text>`;
}

function inColour(series: number, shapes: Markup | Markup[]): Markup {
  return html`<g class="series" style="color: var(--s${series % COLOURS})">${shapes}</g>`;
}

function line(series: number, points: number[][], marked: number[][]): Markup {
  const style = series % DASHES.length;
  const route = points.map(([x, y]) => html`${x},${y} `);
  const markers = marked.map(([x, y]) => html`<path d="M${x} ${y}${MARKERS[style]}" />`);
  const path = html`<polyline points="${route}" stroke-dasharray="${DASHES[style]}" />`;
  return inColour(series, [path, ...markers]);
}

/** Each swatch is drawn in a box of 26 by 12. */
export function legend(entries: { name: string; swatch: Markup }[]): Markup {
  const items = entries.map(
    ({ name, swatch }) => html`<li><svg aria-hidden="true">${swatch}</svg>${name}</li>`,
  );
  return html`<ul class="legend">
    ${items}
  </ul>`;
}

function figure(title: string, bottom: number, shapes: Markup[], key: Markup): Markup {
  const box = `0 0 ${WIDTH} ${bottom + AXIS_HEIGHT}`;
  return html`<figure>
    <figcaption>${title}</figcaption>
    ${key}
    <svg class="chart" viewBox="${box}" role="img" aria-label="${title}">${shapes}</svg>
  </figure>`;
}

export function lineChart(chart: LineChart): Markup {
  const [left, bottom] = [58, 200];
  const column = (index: number): number[] =>
    chart.series.flatMap(({ points }) => points.map((point) => point[index]));
  const x = scale(chart.x, column(0), left, RIGHT);
  const y = scale(chart.y, column(1), bottom, TOP);
  const leftAxis = y.ticks.map(
    (tick) =>
      html`<path class="grid" d="M${left} ${y.place(tick)}H${RIGHT}" />
        <text x="${left - 6}" y="${y.place(tick) + 4}" text-anchor="end">${y.format(tick)}</text>`,
  );
  const turn = `translate(11 ${(TOP + bottom) / 2}) rotate(-90)`;
  leftAxis.push(html`<text transform="${turn}" text-anchor="middle">${y.label}</text>`);

  const isMarked = chart.series.every(({ points }) => points.length <= MOST_MARKED_POINTS);
  const lines = chart.series.map(({ points }, index) => {
    const placed = points.map((point) => [x.place(point[0]), y.place(point[1])]);
    return line(index, placed, isMarked ? placed : []);
  });
  const sample = [0, 26].map((end) => [end, 6]);
  const key = chart.series.map(({ name }, index) => ({
    name,
    swatch: line(index, sample, isMarked ? [[13, 6]] : []),
  }));
  const shapes = [bottomAxis(x, left, bottom), ...leftAxis, ...lines];
  return figure(chart.title, bottom, shapes, legend(key));
}

/** Horizontal, so that the groups' names have room. */
export function barChart({ title, x: axis, groups, series, stacked }: BarChart): Markup {
  const left = 16 + 7 * Math.min(18, Math.max(...groups.map((name) => name.length)));
  const rows = stacked ? 1 : series.length;
  const thickness = Math.max(7, Math.floor(26 / rows));
  const pitch = rows * thickness + 12;
  const bottom = TOP + groups.length * pitch;
  const start = (index: number, group: number): number =>
    series.slice(0, stacked ? index : 0).reduce((sum, { values }) => sum + values[group], 0);
  const ends = series.map(({ values }, index) =>
    values.map((value, group) => start(index, group) + value),
  );
  const x = scale(axis, ends.flat(), left, RIGHT);

  const names = groups.map((name, group) => {
    const y = TOP + (group + 0.5) * pitch + 4;
    return html`<text x="${left - 6}" y="${y}" text-anchor="end">${name}</text>`;
  });
  const bars = series.map(({ name, values }, index) => {
    const shapes = values.map((value, group) => {
      const [from, to] = [start(index, group), ends[index][group]].map(x.place);
      const y = TOP + group * pitch + 6 + (stacked ? 0 : index * thickness);
      const tip = html`<title>${groups[group]}, ${name}: ${x.format(value)}</title>`;
      return html`<path d="M${from} ${y}H${to}v${thickness - 1}H${from}z">${tip}</path>`;
    });
    return inColour(index, shapes);
  });
  const key = series.map(({ name }, index) => ({
    name,
    swatch: inColour(index, html`<rect width="26" height="12" />`),
  }));
  return figure(title, bottom, [bottomAxis(x, left, bottom), ...names, ...bars], legend(key));
}

/** Side by side where there is room. */
export function chartRow(...charts: Markup[]): { markup: Markup } {
  return { markup: html`<div class="charts">${charts}</div>` };
}
