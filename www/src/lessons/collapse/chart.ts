import type { Pen } from "../kit/pen.js";
import type { Area } from "./camera.js";
import type { Collapse } from "./history.js";

export const centimetres = (metres: number): string => `${(100 * metres).toFixed(1)}\u00a0cm`;

/** A bar for the error after each collapse. `current` counts from 0. */
export function drawErrors(pen: Pen, area: Area, collapses: Collapse[], current: number): void {
  const { em } = pen;
  const [left, right] = [area.x + 0.6 * em, area.x + area.width - 0.6 * em];
  const [top, floor] = [area.y + 2.4 * em, area.y + area.height - 1.7 * em];
  const text = { small: true, halo: "", color: "muted" };
  pen.text(
    "Error, step by step",
    { x: left, y: area.y + em },
    { ...text, color: "ink", anchor: "start", bold: true },
  );

  const most = Math.max(...collapses.map(({ error }) => error));
  const width = (right - left) / collapses.length;
  pen.line(
    [
      { x: left, y: top },
      { x: right, y: top },
    ],
    { stroke: "muted", width: 1, dash: [1, 4] },
  );
  pen.text(centimetres(most), { x: left, y: top }, { ...text, anchor: "start", dy: 0.7 });
  collapses.forEach(({ error }, index) => {
    const height = 1.5 * pen.px + ((floor - top) * error) / most;
    const ink = {
      fill: index === current ? "warn" : "muted",
      fillAlpha: index > current ? 0.35 : 1,
    };
    pen.rect({ x: left + index * width, y: floor - height }, 0.8 * width, height, ink);
    if (index !== current) return;
    const x = left + (index + 0.4) * width;
    const tip = floor - height - 0.25 * em;
    pen.arrow({ x, y: tip - em }, { x, y: tip }, { stroke: "warn", width: 2 });
  });
  pen.text("first", { x: left, y: floor }, { ...text, anchor: "start", dy: 0.85 });
  pen.text("last", { x: right, y: floor }, { ...text, anchor: "end", dy: 0.85 });
}
