// A hedge garden. The server and the page each work out the same one.

import { type Point, TICK_MS } from "./rules.js";

const PLOT = 12;
const PLOTS = 9;
const IMP_RADIUS = 0.4;

export const SIZE = PLOT * PLOTS + 1;
export const CENTER: Point = { x: SIZE / 2, y: SIZE / 2 };
export const HEDGE = 1;
const PROP = 2;

/** Row by row. Any value but 0 stops both feet and sight. */
export const blocked = new Uint8Array(SIZE * SIZE);
export const props: (Point & { id: number; kind: "tree" | "statue"; asset: string })[] = [];

export const CROWN_ASSET = "treasure-0.hexnap";
export const IMP_ASSETS = [0, 1, 2, 3].map((variant) => `enemy-${variant}.hexnap`);

let seed = 7;
function randomBelow(limit: number): number {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

function plant(kind: "tree" | "statue", column: number, row: number): void {
  // Each ninth of the garden has its own kinds, so there is more to fetch as a player explores.
  const region = 3 * Math.floor((3 * row) / SIZE) + Math.floor((3 * column) / SIZE);
  const asset = `${kind}-${kind === "tree" ? region + randomBelow(2) : region % 4}.hexnap`;
  blocked[row * SIZE + column] = PROP;
  props.push({ id: props.length, kind, asset, x: column + 0.5, y: row + 0.5 });
}

// Each side of a plot is a hedge with a gate. Around the middle plot the gates line up.
for (let line = 0; line <= PLOTS; line++) {
  for (let plot = 0; plot < PLOTS; plot++) {
    for (const isUpright of [false, true]) {
      const isRim = line === 0 || line === PLOTS;
      const gate = plot === (PLOTS - 1) / 2 ? 6 : 3 + 3 * randomBelow(3);
      for (let step = 0; step <= PLOT; step++) {
        const [across, along] = [line * PLOT, plot * PLOT + step];
        const cell = isUpright ? along * SIZE + across : across * SIZE + along;
        if (isRim || Math.abs(step - gate) > 1) blocked[cell] = HEDGE;
      }
    }
  }
}

for (let top = 0; top < SIZE - 1; top += PLOT) {
  for (let left = 0; left < SIZE - 1; left += PLOT) {
    for (const column of [left + 2, left + 10]) {
      for (const row of [top + 2, top + 10]) {
        if (randomBelow(5) > 0) plant(randomBelow(4) > 0 ? "tree" : "statue", column, row);
      }
    }
  }
}

export function cellOf({ x, y }: Point): number {
  return Math.floor(y) * SIZE + Math.floor(x);
}

export function middleOf(cell: number): Point {
  return { x: (cell % SIZE) + 0.5, y: Math.floor(cell / SIZE) + 0.5 };
}

function hasRoom(x: number, y: number): boolean {
  const sides = [-IMP_RADIUS, IMP_RADIUS];
  return sides.every((dx) => sides.every((dy) => blocked[cellOf({ x: x + dx, y: y + dy })] === 0));
}

/** Where one tick's walk toward `way` ends. It slides along hedges. */
export function stride({ x, y }: Point, way: Point, speed: number): Point {
  const scale = (speed * TICK_MS) / 1000 / Math.max(1, Math.hypot(way.x, way.y));
  if (hasRoom(x + scale * way.x, y)) x += scale * way.x;
  if (hasRoom(x, y + scale * way.y)) y += scale * way.y;
  return { x, y };
}
