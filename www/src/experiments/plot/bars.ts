import type { BarChart } from "../findings.js";
import { type Box, type Key, type Sheet, scale, ticksFor, withUnit } from "./sheet.js";

export function drawBars(sheet: Sheet, { x, groups, series }: BarChart, box: Box): void {
  const { em, ink } = sheet.style;
  const keys = series.map(({ name }, index): Key => ({
    name,
    draw: (left, middle, width) =>
      drawBar(sheet, index, {
        left,
        right: left + width,
        top: middle - em / 2,
        bottom: middle + em / 2,
      }),
  }));
  const totals = groups.map((_, row) => series.reduce((sum, { values }) => sum + values[row], 0));
  const ticks = ticksFor(x, totals);
  const below = sheet.legend(keys, box);
  const area = sheet.plotArea(
    { ...below, top: below.top + 0.4 * em },
    sheet.widthOf(withUnit(ticks[0], x)) / 2 - 0.5 * em,
    withUnit(ticks[ticks.length - 1], x),
  );
  const toX = scale(ticks, area.left, area.right);
  sheet.axisBelow(x, ticks, toX, area);

  // Each name stands over its bar, which leaves the bars a phone's whole width.
  const rowHeight = (area.bottom - area.top) / groups.length;
  const barHeight = Math.min(1.5 * em, rowHeight - 1.6 * em);
  groups.forEach((name, row) => {
    const top = area.top + (row + 0.5) * rowHeight + 0.6 * em - barHeight / 2;
    const figures = series.map(({ values }) => withUnit(Math.round(values[row]), x)).join(" + ");
    sheet.text(`${name}: ${figures}`, area.left + 0.3 * em, top - 0.65 * em, "left", ink);
    let sum = 0;
    series.forEach(({ values }, index) => {
      const [left, right] = [toX(sum), toX((sum += values[row]))];
      drawBar(sheet, index, { left, right, top, bottom: top + barHeight });
    });
  });
}

/** Every second series is striped, so that colour is never needed. */
function drawBar(sheet: Sheet, index: number, { left, top, right, bottom }: Box): void {
  const { pen, style } = sheet;
  pen.save();
  pen.beginPath();
  pen.rect(left, top, right - left, bottom - top);
  pen.fillStyle = style.series[index];
  pen.fill();
  pen.clip();
  const height = bottom - top;
  for (let x = left - height; index % 2 === 1 && x < right; x += 0.5 * style.em) {
    sheet.stroke(
      [
        [x, bottom],
        [x + height, top],
      ],
      style.ground,
      0.12 * style.em,
    );
  }
  pen.restore();
}
