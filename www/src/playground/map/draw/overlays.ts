// What the server weighed when it decided about the selected player.

import { type Context, circle, fill, polyline, stroke } from "../../../shared/canvas.js";
import type { Palette } from "../../../shared/palette.js";
import { clipToFloor } from "../floors/draw.js";
import { areaUnder } from "../level.js";
import { screenOf } from "../sight.js";
import type { State } from "../state.js";
import { boxes, hexagons } from "./outlines.js";

/** The field of view's length where sight has no limit. */
const ENDLESS_VIEW_PX = 70;

/** The selected player's area or, with no match, the one under the cursor; -1 if none. */
export function viewpointOf({ playback, settings }: State): number {
  const recorded = playback.game?.at(playback.tick).area?.[playback.selected];
  const place = playback.selectedPose ?? settings.cursor;
  return recorded ?? (place ? areaUnder(playback.level, place) : -1);
}

export function drawPvs(context: Context, state: State, palette: Palette, area: number): void {
  if (area < 0) return;
  const { camera, playback } = state;
  const { map, world } = playback.level;
  const outlines = (areas: Iterable<number>): Path2D => {
    if (!("areas" in map)) return hexagons(playback.level, camera, areas);
    return boxes(
      camera,
      Array.from(areas, (each) => map.areas.areas[each]),
    );
  };
  fill(context, outlines(world.visibleFrom(area)), palette.pvs, 0.36);
  fill(context, outlines([area]), palette.pvs, 0.8);
}

export function drawRanges(context: Context, state: State, palette: Palette, side: number): void {
  const { camera, playback, settings } = state;
  const { game, selected, selectedPose: pose, tick } = playback;
  if (!game || !pose) return;
  const center = camera.toScreen(pose);
  const { rings = [], fieldOfView, rule, limitedBy } = game.explain(tick, side, selected) ?? {};
  const screen = screenOf(playback.scenario);
  const { world, visionRadius } = playback.level;
  // A camera over the walls sees as far in a zone as anywhere.
  const vision = screen?.overWalls ? visionRadius : world.visionRadiusAt(pose.x, pose.y, pose.z);
  const visionPx = vision * camera.cellPx;
  const isLimited = Number.isFinite(visionPx);

  context.save();
  if (pose.z !== undefined) clipToFloor(context, camera, pose.z);
  if (settings.overlays.view && fieldOfView) {
    const cone = polyline([center]);
    const [half, lengthPx] = [fieldOfView / 2, isLimited ? visionPx : ENDLESS_VIEW_PX];
    cone.arc(center.x, center.y, lengthPx, pose.heading - half, pose.heading + half);
    cone.closePath();
    fill(context, cone, palette.accent, 0.12);
    stroke(context, cone, palette.accent, { alpha: 0.55 });
  }
  if (settings.overlays.rings) {
    rings.forEach((radius, index) => {
      const metSomeone = limitedBy !== undefined && index === rings.length - 1;
      const style = metSomeone ? { width: 1.5, dash: [5, 4] } : { alpha: 0.5 };
      stroke(context, circle(center, radius * camera.cellPx), palette.ring, style);
    });
  }
  if (settings.overlays.vision && isLimited) {
    stroke(context, circle(center, visionPx), palette.accent, { width: screen ? 1 : 2.5 });
  }
  if (settings.overlays.vision && screen) {
    const [width, height] = [screen.width * camera.cellPx, screen.height * camera.cellPx];
    const frame = new Path2D();
    frame.rect(center.x - width / 2, center.y - height / 2, width, height);
    if (screen.overWalls) fill(context, frame, palette.pvs, 0.3);
    stroke(context, frame, palette.accent, { width: 2.5 });
  }
  context.restore();
  if (limitedBy !== undefined) {
    const other = game.pose(limitedBy, playback.time);
    const isSeen =
      "areas" in playback.level.map
        ? rule === "contact" || rule === "visibility"
        : world.lineIsClear(pose.x, pose.y, pose.z ?? 0, other.x, other.y, other.z ?? 0);
    const inSight =
      (screen?.overWalls || isSeen) && game.linkAt(tick, side, selected) === "contact";
    const line = polyline([center, camera.toScreen(other)]);
    stroke(context, line, palette.ink, { width: 1.5, alpha: 0.7, dash: inSight ? [] : [2, 4] });
  }
}
