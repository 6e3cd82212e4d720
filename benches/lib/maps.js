import { readFileSync } from "node:fs";

import { readMovingAi } from "hexnap/import";

import { dataPath } from "../../tests/support/data.js";

export const readMap = (name) =>
  readMovingAi(readFileSync(dataPath("maps/movingai", `${name}.map`)));

export function tiled(grid, times) {
  const [width, height] = [grid.width * times, grid.height * times];
  const blocked = new Uint8Array(width * height);
  for (let start = 0; start < blocked.length; start += grid.width) {
    const row = Math.floor(start / width) % grid.height;
    blocked.set(grid.blocked.subarray(row * grid.width, (row + 1) * grid.width), start);
  }
  return { width, height, blocked };
}
