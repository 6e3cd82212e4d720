// What every kind of plot is drawn with. Lengths are in CSS pixels.

import type { Axis } from "../findings.js";

export interface Style {
  /** The height of a letter; every other length follows it. */
  em: number;
  family: string;
  ground: string;
  ink: string;
  muted: string;
  line: string;
  series: string[];
}

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** One entry of a legend. `draw` is given the left end and the middle of its swatch. */
export interface Key {
  name: string;
  draw(x: number, y: number, width: number): void;
}

export const LINE_EM = 1.4;

export function styleOf(element: Element): Style {
  const css = getComputedStyle(element);
  const colour = (name: string): string => css.getPropertyValue(`--${name}`).trim();
  return {
    em: parseFloat(css.fontSize),
    family: css.fontFamily,
    ground: colour("panel"),
    ink: colour("ink"),
    muted: colour("muted"),
    line: colour("line"),
    series: [1, 2, 3, 4].map((number) => colour(`series-${number}`)),
  };
}

/** The axis's own ticks, or else four to six round ones that cover 0 and the values. */
export function ticksFor(axis: Axis, values: number[]): number[] {
  if (axis.ticks) return axis.ticks;
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (most - least || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  const last = Math.max(Math.ceil(most / step), first + 1);
  return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
}

export function withUnit(value: number, { unit = "" }: Axis): string {
  return value.toLocaleString("en-GB", { maximumSignificantDigits: 3 }) + unit;
}

export class Sheet {
  readonly pen: CanvasRenderingContext2D;
  readonly style: Style;

  constructor(pen: CanvasRenderingContext2D, style: Style) {
    this.pen = pen;
    this.style = style;
    pen.textBaseline = "middle";
    pen.lineJoin = "round";
    this.setBold(false);
  }

  setBold(bold: boolean): void {
    this.pen.font = `${bold ? 600 : 400} ${this.style.em}px ${this.style.family}`;
  }

  widthOf(...texts: string[]): number {
    return Math.max(...texts.map((text) => this.pen.measureText(text).width));
  }

  text(
    text: string,
    x: number,
    y: number,
    align: CanvasTextAlign,
    colour = this.style.muted,
  ): void {
    this.pen.textAlign = align;
    this.pen.fillStyle = colour;
    this.pen.fillText(text, x, y);
  }

  wrap(text: string, width: number): string[] {
    const lines: string[] = [];
    for (const word of text.split(" ")) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length > 0 && this.widthOf(longer) <= width) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    return lines;
  }

  /** Writes at the top of `box`, and returns what is left of it. */
  paragraph(text: string, box: Box, colour?: string): Box {
    const step = LINE_EM * this.style.em;
    const lines = this.wrap(text, box.right - box.left);
    lines.forEach((line, at) =>
      this.text(line, box.left, box.top + (at + 0.5) * step, "left", colour),
    );
    return { ...box, top: box.top + lines.length * step };
  }

  /** In as many even columns as fit, at the top of `box`. Returns what is left of it. */
  legend(keys: Key[], box: Box): Box {
    if (keys.length < 2) return box;
    const { em, ink } = this.style;
    const swatch = 2 * em;
    const column = swatch + 0.4 * em + this.widthOf(...keys.map(({ name }) => name));
    const gap = 0.8 * em;
    const fit = Math.max(1, Math.floor((box.right - box.left + gap) / (column + gap)));
    const rows = Math.ceil(keys.length / fit);
    const columns = Math.ceil(keys.length / rows);
    keys.forEach((key, at) => {
      const x = box.left + (at % columns) * (column + gap);
      const y = box.top + (Math.floor(at / columns) + 0.6) * LINE_EM * em;
      key.draw(x, y, swatch);
      this.text(key.name, x + swatch + 0.4 * em, y, "left", ink);
    });
    return { ...box, top: box.top + (rows + 0.3) * LINE_EM * em };
  }

  stroke(points: number[][], colour: string, width = 1, dash: number[] = []): void {
    const { pen } = this;
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.setLineDash(dash);
    pen.stroke();
    pen.setLineDash([]);
  }

  /** The part of `box` that leaves room for labels of `leftWidth`, and for an axis below. */
  plotArea(box: Box, leftWidth: number, lastTick: string): Box {
    const { em } = this.style;
    return {
      ...box,
      left: box.left + leftWidth + 0.6 * em,
      right: box.right - Math.max(0.5 * em, this.widthOf(lastTick) / 2),
      bottom: box.bottom - 2.2 * LINE_EM * em,
    };
  }

  axisBelow(axis: Axis, ticks: number[], toX: (value: number) => number, area: Box): void {
    const step = LINE_EM * this.style.em;
    for (const tick of ticks) {
      const x = toX(tick);
      this.stroke(
        [
          [x, area.top],
          [x, area.bottom],
        ],
        this.style.line,
      );
      this.text(withUnit(tick, axis), x, area.bottom + 0.7 * step, "center");
    }
    this.text(axis.label, (area.left + area.right) / 2, area.bottom + 1.7 * step, "center");
  }
}

/** Maps the first tick to `from`, and the last to `to`. */
export function scale(
  ticks: number[],
  from: number,
  to: number,
  warp = (value: number): number => value,
): (value: number) => number {
  const [first, last] = [warp(ticks[0]), warp(ticks[ticks.length - 1])];
  return (value) => from + ((to - from) * (warp(value) - first)) / (last - first);
}
