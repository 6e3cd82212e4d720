// The moment on show, as pictures that explain themselves away from the page.

import { contextOf, sheet } from "../../../shared/canvas.js";
import { create } from "../../../shared/dom.js";
import type { Palette } from "../../../shared/palette.js";
import { percent } from "../../../shared/words.js";
import { mapPainter } from "../draw/index.js";
import { BARS, drawStrip } from "../draw/links.js";
import type { Link } from "../game.js";
import { type Playback, TIMELINE_TICKS } from "../playback.js";
import { SIDE_LETTERS, policyName } from "../policies.js";
import type { State } from "../state.js";

const MARGIN_PX = 12;
const LINE_PX = 24;
const TIMELINE = { namePx: 90, stripPx: 800, rowPx: 16, maxPlayers: 200 };
const LINK_WORDS: Record<Link, string> = {
  awake: "awake",
  contact: "awake, in sight",
  quiet: "asleep",
  missed: "missed",
};

export function mapPicture(state: State, palette: Palette): HTMLCanvasElement {
  const { camera, playback } = state;
  const sides = playback.game?.policies.length ?? 1;
  const columnPx = camera.width + MARGIN_PX;
  const top = MARGIN_PX + 2 * LINE_PX;
  const context = sheet(MARGIN_PX + sides * columnPx, top + camera.height + MARGIN_PX, palette);
  const [paint, view] = [mapPainter(state), contextOf(create("canvas"))];
  context.fillText(titleOf(playback), MARGIN_PX, LINE_PX, sides * columnPx - MARGIN_PX);
  for (let side = 0; side < sides; side++) {
    const left = MARGIN_PX + side * columnPx;
    paint(view, palette, side);
    context.drawImage(view.canvas, left, top, camera.width, camera.height);
    context.fillText(scoreOf(playback, side), left, 2 * LINE_PX, camera.width);
  }
  return context.canvas;
}

export function timelinePicture(playback: Playback, palette: Palette): HTMLCanvasElement {
  const { game, tick } = playback;
  if (!game) throw new Error("no match is playing");
  const { namePx, stripPx, rowPx, maxPlayers } = TIMELINE;
  const [sides, players] = [game.policies.length, Math.min(game.players, maxPlayers)];
  const [left, top] = [MARGIN_PX + namePx, MARGIN_PX + (1 + sides) * LINE_PX];
  const playerPx = sides * rowPx + 3;
  const bottom = top + players * playerPx;
  const context = sheet(left + stripPx + MARGIN_PX, bottom + 2 * LINE_PX, palette);
  const write = (text: string, x: number, y: number, mostPx = stripPx): void => {
    context.fillStyle = palette.ink;
    context.fillText(text, x, y, mostPx);
  };

  const seconds = Math.round((TIMELINE_TICKS * game.tickMs) / 1000);
  const cut = players < game.players ? `, for the first ${players} players` : "";
  write(`${titleOf(playback)}: each link over the last ${seconds} s${cut}`, MARGIN_PX, LINE_PX);
  for (let side = 0; side < sides; side++) {
    write(scoreOf(playback, side), MARGIN_PX, (2 + side) * LINE_PX);
    for (let id = 0; id < players; id++) {
      const y = top + id * playerPx + side * rowPx;
      const name = sides > 1 ? `${game.tagOf(id)} ${SIDE_LETTERS[side]}` : game.tagOf(id);
      write(name, MARGIN_PX, y + rowPx / 2, namePx - MARGIN_PX);
      const box = { x: left, y, width: stripPx, height: rowPx };
      drawStrip(context, palette, box, { game, lastTick: tick, side, id });
    }
  }
  BARS.forEach(([link, color, share], at) => {
    const [x, y] = [left + (at * stripPx) / BARS.length, bottom + LINE_PX];
    context.fillStyle = palette[color];
    context.fillRect(x, y - (share * rowPx) / 2, rowPx, share * rowPx);
    write(LINK_WORDS[link], x + 1.5 * rowPx, y);
  });
  return context.canvas;
}

function titleOf({ scenario: { name }, game, tick }: Playback): string {
  return game ? `${name} at ${game.clockAt(tick)}` : name;
}

function scoreOf({ game, tick }: Playback, side: number): string {
  if (!game) return "";
  const { quietShare, missedShare } = game.at(tick).sides[side].score;
  const letter = game.policies.length > 1 ? `${SIDE_LETTERS[side]}: ` : "";
  const label = policyName(game.policies[side]);
  return `${letter}${label}, ${percent(quietShare)} quiet, ${percent(missedShare)} missed`;
}
