import { type Context, circle, label, stroke } from "../../../shared/canvas.js";
import { clamp } from "../../../shared/geometry.js";
import type { Palette } from "../../../shared/palette.js";
import { markScale } from "../camera.js";
import { type Game, LINKS } from "../game.js";
import type { State } from "../state.js";

/** A miss may last one tick; it stays marked for this many so that the eye can catch it. */
const MISS_MARK_TICKS = 16;
const MISSED = LINKS.indexOf("missed");
const RADIUS_PX = { least: 3.5, labelled: 9, selected: 11.5 };
const MAX_ALWAYS_LABELLED = 12;
/** More discs shrink so that together they cover no more than this share of the map. */
const MAX_COVER = 0.03;
/** A longer name is written under the disc. */
export const MAX_TAG_LETTERS = 3;

export function drawPlayers(context: Context, state: State, palette: Palette, side: number): void {
  const { camera, playback } = state;
  const { game, selected, tick, time } = playback;
  if (!game) return;
  const mapPx = camera.sheet.width * camera.sheet.height * camera.cellPx ** 2;
  const fitting = Math.sqrt((MAX_COVER * mapPx) / game.players / Math.PI);
  const least = game.players > MAX_ALWAYS_LABELLED ? RADIUS_PX.least : RADIUS_PX.labelled;
  const usual = clamp(fitting, least, RADIUS_PX.labelled);
  const scale = markScale(camera);
  const outside = { halo: palette.floor, scale };
  const missTicks = latestMisses(game, tick, side);
  // The one update between two sleeps would make the disc flicker.
  const sleeps = (id: number): boolean => {
    const link = game.linkAt(tick, side, id);
    return link === "quiet" || (link === "awake" && game.linkAt(tick - 1, side, id) === "quiet");
  };

  // Ends with the selected player, which then lies on top.
  for (let turn = 1; turn <= game.players; turn++) {
    const id = (selected + turn) % game.players;
    const pose = game.pose(id, time);
    const { x, y } = camera.toScreen(pose);
    const isLabelled = id === selected || usual === RADIUS_PX.labelled;
    const radius = (id === selected ? RADIUS_PX.selected : usual) * (isLabelled ? scale : 1);
    if (Math.min(x, y, camera.width - x, camera.height - y) < -3 * radius) continue;
    const [missTick, asleep] = [missTicks.get(id), sleeps(id)];
    const color = missTick !== undefined ? palette.warn : asleep ? palette.accent : palette.ink;

    // A drop whose point shows the heading. With no room for a badge, a sleeper is hollow.
    const isHollow = asleep && !isLabelled;
    context.beginPath();
    context.arc(x, y, radius, pose.heading + 0.85, pose.heading - 0.85);
    const tip = 1.7 * radius;
    context.lineTo(x + Math.cos(pose.heading) * tip, y + Math.sin(pose.heading) * tip);
    context.closePath();
    context.fillStyle = isHollow ? palette.floor : color;
    context.strokeStyle = isHollow ? color : palette.panel;
    context.lineWidth = isLabelled ? 3.5 : 2.5;
    if (isLabelled || isHollow) context.stroke();
    context.fill();

    if (missTick !== undefined) {
      const age = clamp((time + 1 - missTick) / MISS_MARK_TICKS, 0, 1);
      const ripple = circle({ x, y }, radius * (1.45 + 1.5 * age));
      stroke(context, ripple, color, { width: radius / 3, alpha: 1 - age });
    }
    if (!isLabelled) continue;
    const tag = game.tagOf(id);
    if (tag.length <= MAX_TAG_LETTERS) {
      label(context, tag, { x, y: y + 0.5 }, palette.panel, { scale });
    } else label(context, tag, { x, y: y + radius + 9 * scale }, palette.ink, outside);
    const badge = missTick !== undefined ? "missed!" : asleep && "z z";
    if (badge) label(context, badge, { x, y: y - radius - 8 * scale }, color, outside);
  }
}

/** By player, of those who have missed an update lately. */
function latestMisses(game: Game, now: number, side: number): Map<number, number> {
  const ticks = new Map<number, number>();
  for (let tick = Math.max(now - MISS_MARK_TICKS + 1, game.firstTick); tick <= now; tick++) {
    const { links } = game.at(tick).sides[side];
    for (let id = links.indexOf(MISSED); id >= 0; id = links.indexOf(MISSED, id + 1)) {
      ticks.set(id, tick);
    }
  }
  return ticks;
}
