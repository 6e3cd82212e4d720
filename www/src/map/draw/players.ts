import { type Game, linkOf } from "../game.js";
import type { Palette } from "../palette.js";
import type { State } from "../state.js";
import { type Context, circle, fill, label, polyline, stroke } from "./pen.js";

/** A miss may last one tick; it stays marked for this many so that the eye can catch it. */
const MISS_MARK_TICKS = 16;

export function drawPlayers(context: Context, state: State, palette: Palette): void {
  const { players } = state.scene.game;
  // Ends with the selected player, which then lies on top.
  for (let turn = 1; turn <= players; turn++) {
    drawPlayer(context, state, palette, (state.settings.selected + turn) % players);
  }
}

function drawPlayer(context: Context, state: State, palette: Palette, id: number): void {
  const { game, blend } = state.scene;
  const pose = game.pose(id, blend);
  const center = state.camera.toScreen(pose);
  const selected = id === state.settings.selected;
  const radius = selected ? 11.5 : 9;
  const sinceMiss = ticksSinceMiss(game, id);
  // The one update between two sleeps would make the disc flicker.
  const asleep = game.history.slice(-2).some((tick) => linkOf(tick, id) === "quiet");
  const missed = sinceMiss !== undefined;
  const color = missed ? palette.warn : asleep ? palette.accent : palette.ink;

  const around = (angle: number, reach: number): typeof center => ({
    x: center.x + Math.cos(pose.heading + angle) * reach,
    y: center.y + Math.sin(pose.heading + angle) * reach,
  });
  const disc = circle(center, radius);
  stroke(context, disc, palette.panel, { width: 3.5 });
  fill(
    context,
    polyline([around(-0.7, radius), around(0, radius + 7), around(0.7, radius)]),
    color,
  );
  fill(context, disc, color);
  label(context, String(id + 1), { x: center.x, y: center.y + 0.5 }, palette.panel);

  const badge = { x: center.x, y: center.y - radius - 8 };
  if (missed) {
    const age = (sinceMiss + blend) / MISS_MARK_TICKS;
    stroke(context, circle(center, radius + 4 + 14 * age), color, { width: 3, alpha: 1 - age });
    label(context, "missed!", badge, color, palette.floor);
  } else if (asleep) {
    label(context, "z z", badge, color, palette.floor);
  }
}

function ticksSinceMiss(game: Game, id: number): number | undefined {
  const recent = game.history.slice(-MISS_MARK_TICKS).reverse();
  const ticks = recent.findIndex((tick) => linkOf(tick, id) === "missed");
  return ticks < 0 ? undefined : ticks;
}
