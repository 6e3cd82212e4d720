// The scores, and a map of what the server has told this player.

import { SIZE, blocked, middleOf } from "../shared/level.js";
import { type Point, type Score, type View, VISION_RADIUS } from "../shared/rules.js";
import { element, make } from "./dom.js";

const LEADERS = 4;
const CELL_PX = 3;

export function showScores(scores: Score[], myId: number): void {
  const rows = scores
    .toSorted((a, b) => b.crowns - a.crowns)
    .filter(({ id }, rank) => rank < LEADERS || id === myId)
    .map(({ id, name, crowns }) => {
      const row = make("li", make("bdi", name), make("b", `${crowns}`));
      row.classList.toggle("me", id === myId);
      return row;
    });
  element("#scores").replaceChildren(...rows);
}

const hint = [...element("#hint").childNodes];
let hintTimer: ReturnType<typeof setTimeout> | undefined;

/** Takes the hint's place for a moment, unless it `stays`. */
export function announce(text: string, stays = false): void {
  element("#hint").replaceChildren(make("b", text));
  clearTimeout(hintTimer);
  if (!stays) hintTimer = setTimeout(() => element("#hint").replaceChildren(...hint), 3000);
}

const canvas = element<HTMLCanvasElement>("#map canvas");
canvas.width = canvas.height = SIZE * CELL_PX;
const pen = canvas.getContext("2d", { willReadFrequently: true })!;
pen.scale(CELL_PX, CELL_PX);
const hedges = new Path2D();
blocked.forEach((isBlocked, cell) => {
  const { x, y } = middleOf(cell);
  if (isBlocked) hedges.rect(x - 0.5, y - 0.5, 1, 1);
});
pen.fillStyle = "#4b7d62";
pen.fill(hedges);
const background = pen.getImageData(0, 0, canvas.width, canvas.height);

function dot(x: number, y: number, radius: number, color: string): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

export function showMap(me: Point, { imps, crowns }: View): void {
  pen.putImageData(background, 0, 0);
  dot(me.x, me.y, VISION_RADIUS, "#ffffff20");
  for (const [, x, y] of crowns) dot(x, y, 1.2, "#ffcf4d");
  for (const [, x, y] of imps) dot(x, y, 2, "#ff6a00");
  dot(me.x, me.y, 2, "#5fe6ff");
}
