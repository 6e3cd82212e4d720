// The way from the camera to the poster, with the size that is downloaded on each stretch.

import { type Point, type Size, clamp } from "../../shared/geometry.js";
import type { Pen } from "../kit/pen.js";
import { SIDES, STOPS, type TextureSize } from "./choice.js";

/** The figure is 100 units wide. Every stop is as far from the next, so distance doubles along it. */
const [NEAR_X, FAR_X] = [17, 95];
const LABEL_X = 7;
const STOP_WIDTH = (FAR_X - NEAR_X) / (STOPS.length - 1);
const HEIGHT_EM = 7.4;
/** The heights of the figure's rows, as shares of its own. */
const ROWS = { poster: 0.26, bandTop: 0.52, bandBottom: 0.78, distances: 0.89 };

export const roadSize = (widthPx: number, emPx: number): Size => ({
  width: 100,
  height: (100 * HEIGHT_EM * emPx) / widthPx,
});

const xOf = (stop: number): number => NEAR_X + stop * STOP_WIDTH;

export const placeOf = (stop: number, height: number): Point => ({
  x: xOf(stop),
  y: ROWS.poster * height,
});

export const nearestStop = (stop: number): number => clamp(Math.round(stop), 0, STOPS.length - 1);

export const stopAt = ({ x }: Point): number => nearestStop((x - NEAR_X) / STOP_WIDTH);

/** `along` has the size for each stop. */
export function drawRoad(pen: Pen, along: TextureSize[], stop: number): void {
  const [top, bottom] = [ROWS.bandTop * pen.height, ROWS.bandBottom * pen.height];
  const middle = (top + bottom) / 2;
  for (const size of new Set(along)) {
    const [left, right] = [xOf(along.indexOf(size) - 0.5), xOf(along.lastIndexOf(size) + 0.5)];
    const fillAlpha = 0.1 * (SIDES.indexOf(size.side) + 1);
    const ink = { fill: "accent", fillAlpha, stroke: "accent", width: 1 };
    pen.rect({ x: left, y: top }, right - left, bottom - top, ink);
    const text = { halo: "", bold: size === along[stop] };
    pen.text(String(size.side), { x: (left + right) / 2, y: middle }, text);
  }
  const note = { small: true, color: "muted" };
  pen.text("Texels", { x: LABEL_X, y: middle }, note);
  pen.text("Metres", { x: LABEL_X, y: ROWS.distances * pen.height }, note);
  STOPS.forEach((distance, at) => {
    if (!Number.isInteger(Math.log2(distance))) return;
    pen.text(String(distance), { x: xOf(at), y: ROWS.distances * pen.height }, note);
  });

  const poster = placeOf(stop, pen.height);
  pen.line([poster, { x: poster.x, y: top }], { stroke: "accent" });
  pen.line([{ x: LABEL_X + 1.4 * pen.em, y: poster.y }, poster], { stroke: "muted", dash: [2, 4] });
  pen.text("Eye", { x: LABEL_X, y: poster.y }, { bold: true });
}
