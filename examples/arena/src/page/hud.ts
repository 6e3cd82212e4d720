// The scores, the clock, and a map of what the server has told this player.

import { CELL, COLUMNS, PLANS, ROWS, STOREY, cells } from "../shared/level.js";
import type { Entity, Place } from "../shared/rules.js";
import { element, make } from "./dom.js";
import type { View } from "./stage.js";

const BOARD_ROWS = 5;
const METRE_PX = 5;
const INKS: Record<string, string> = { "#": "#5d7386", " ": "#0000", D: "#d5e2ec" };

/** Every person has a row, and the best bots take those that are left. */
export function showScores(scores: Entity[], myId: number): void {
  const ranked = scores.toSorted((a, b) => b.count - a.count);
  const bots = ranked.filter(({ isBot }) => isBot);
  const spareRows = BOARD_ROWS - (ranked.length - bots.length);
  const rows = ranked
    .filter((score) => !score.isBot || bots.indexOf(score) < Math.max(1, spareRows))
    .map(({ impId, name, count }) => {
      const row = make("li", make("bdi", name), make("b", `${count}`));
      row.classList.toggle("me", impId === myId);
      return row;
    });
  element("#scores").replaceChildren(...rows);
}

export function showClock(seconds: number): void {
  const twoDigits = `${seconds % 60}`.padStart(2, "0");
  element("#clock").textContent = `${Math.floor(seconds / 60)}:${twoDigits}`;
}

const hint = [...element("#hint").childNodes];
let hintTimer: ReturnType<typeof setTimeout> | undefined;

/** Takes the hint's place for a moment, unless it `stays`. */
export function announce(text: string, stays = false): void {
  element("#hint").replaceChildren(make("b", text));
  clearTimeout(hintTimer);
  if (!stays) hintTimer = setTimeout(() => element("#hint").replaceChildren(...hint), 4000);
}

const canvas = element<HTMLCanvasElement>("#map canvas");
[canvas.width, canvas.height] = [COLUMNS * CELL * METRE_PX, ROWS * CELL * METRE_PX];
const pen = canvas.getContext("2d", { willReadFrequently: true })!;
pen.scale(METRE_PX, METRE_PX);
const plans = PLANS.map((_, floor) => {
  pen.clearRect(0, 0, canvas.width, canvas.height);
  for (const { sign, x, z } of cells.filter((cell) => cell.floor === floor)) {
    pen.fillStyle = INKS[sign] ?? (/\d/.test(sign) ? "#3f8f7a" : "#1c2c3a");
    pen.fillRect(x - CELL / 2, z - CELL / 2, CELL, CELL);
  }
  return pen.getImageData(0, 0, canvas.width, canvas.height);
});

/** Shows the player's floor. What is on the other one is faint. */
export function showMap({ me, rivals, crowns }: View): void {
  const floorOf = ({ y }: Place): number => Math.round(y / STOREY);
  const mark = (at: Place, radius: number, color: string, from = 0, to = 2 * Math.PI): void => {
    pen.globalAlpha = floorOf(at) === floorOf(me) ? 1 : 0.25;
    pen.fillStyle = color;
    pen.beginPath();
    pen.arc(at.x, at.z, radius, from, to);
    pen.lineTo(at.x, at.z);
    pen.fill();
  };
  pen.putImageData(plans[floorOf(me)], 0, 0);
  mark(me, 7, "#5fe6ff50", me.heading - 0.6, me.heading + 0.6);
  for (const crown of crowns) mark(crown, 0.9, "#ffcf4d");
  for (const rival of rivals) mark(rival, 1.3, "#ff6a00");
  mark(me, 1.3, "#5fe6ff");
}
