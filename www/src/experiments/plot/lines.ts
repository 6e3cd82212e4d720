import type { LineChart } from "../findings.js";
import { type Box, type Key, type Sheet, scale, ticksFor, withUnit } from "./sheet.js";

/** Each series has a dash and a mark of its own, so that colour is never needed. In ems. */
const LOOKS = [
  { dash: [], corners: 16, size: 0.27, turn: 0 },
  { dash: [0.55, 0.3], corners: 4, size: 0.36, turn: 1 / 8 },
  { dash: [0.15, 0.22], corners: 3, size: 0.4, turn: -1 / 4 },
  { dash: [0.9, 0.25, 0.15, 0.25], corners: 4, size: 0.42, turn: 0, hollow: true },
];
const MOST_MARKS = 8;

export function drawLines(sheet: Sheet, chart: LineChart, box: Box): void {
  const { em, line } = sheet.style;
  const { x, y, at, series, band } = chart;
  const keys = series.map(({ name }, index): Key => ({
    name,
    draw(left, middle, width) {
      drawSeries(
        sheet,
        index,
        [0, 0.5, 1].map((share) => [left + share * width, middle]),
        (at) => at === 1,
      );
    },
  }));
  if (band) {
    keys.push({
      name: band.name,
      draw: (left, middle, width) => shade(sheet, left, middle - em / 2, width, em),
    });
  }
  const below = sheet.paragraph(y.label, sheet.legend(keys, box));
  const xTicks = ticksFor(x, at);
  const yTicks = ticksFor(y, [...series.flatMap(({ values }) => values), band?.to ?? 0]);
  const area = sheet.plotArea(
    { ...below, top: below.top + 0.7 * em },
    sheet.widthOf(...yTicks.map((tick) => withUnit(tick, y))),
    withUnit(xTicks[xTicks.length - 1], x),
  );
  const toX = scale(xTicks, area.left, area.right, x.logarithmic ? Math.log : undefined);
  const toY = scale(yTicks, area.bottom, area.top);

  if (band) {
    shade(sheet, area.left, toY(band.to), area.right - area.left, toY(band.from) - toY(band.to));
  }
  for (const tick of yTicks) {
    sheet.stroke(
      [area.left, area.right].map((end) => [end, toY(tick)]),
      line,
    );
    sheet.text(withUnit(tick, y), area.left - 0.6 * em, toY(tick), "right");
  }
  sheet.axisBelow(x, xTicks, toX, area);
  // On a long series the marks take turns, so that lines which coincide can all be seen.
  const every = Math.ceil(at.length / MOST_MARKS);
  series.forEach(({ values }, index) => {
    const points = values.map((value, place) => [toX(at[place]), toY(value)]);
    drawSeries(sheet, index, points, (place) => place % every === index % every);
  });
}

function shade({ pen, style }: Sheet, x: number, y: number, width: number, height: number): void {
  pen.fillStyle = style.muted;
  pen.globalAlpha = 0.25;
  pen.fillRect(x, y, width, height);
  pen.globalAlpha = 1;
}

function drawSeries(
  sheet: Sheet,
  index: number,
  points: number[][],
  isMarked: (place: number) => boolean,
): void {
  const { pen, style } = sheet;
  const { dash, corners, size, turn, hollow } = LOOKS[index];
  const colour = style.series[index];
  sheet.stroke(
    points,
    colour,
    0.15 * style.em,
    dash.map((length) => length * style.em),
  );
  for (const [x, y] of points.filter((_, place) => isMarked(place))) {
    pen.beginPath();
    for (let corner = 0; corner < corners; corner++) {
      const angle = 2 * Math.PI * (turn + corner / corners);
      pen.lineTo(x + size * style.em * Math.cos(angle), y + size * style.em * Math.sin(angle));
    }
    pen.closePath();
    pen.fillStyle = colour;
    if (hollow) pen.stroke();
    else pen.fill();
  }
}
