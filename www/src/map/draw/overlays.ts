// What the server weighed when it decided about the selected player.

import { distance } from "../level.js";
import type { Palette } from "../palette.js";
import type { State } from "../state.js";
import { type Context, circle, fill, hexagons, polyline, stroke } from "./pen.js";

export function drawPvs(context: Context, state: State, palette: Palette, area: number): void {
  if (area < 0) return;
  const { level } = state.scene;
  const tiles = hexagons(level, state.camera, level.world.visibleFrom(area));
  fill(context, tiles, palette.pvs, 0.36);
  fill(context, hexagons(level, state.camera, [area]), palette.pvs, 0.8);
}

export function drawRanges(context: Context, state: State, palette: Palette): void {
  const { camera, scene, settings } = state;
  const pose = scene.game.pose(settings.selected, scene.blend);
  const center = camera.toScreen(pose);
  const { rings, fieldOfView, sleepMs, limitedBy } = scene.game.explain(settings.selected);
  const visionPx = scene.level.world.visionRadiusAt(pose.x, pose.y) * camera.cellPx;

  if (settings.overlays.view) {
    const cone = polyline([center]);
    const half = fieldOfView / 2;
    cone.arc(center.x, center.y, visionPx, pose.heading - half, pose.heading + half);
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
  if (settings.overlays.vision) {
    stroke(context, circle(center, visionPx), palette.accent, { width: 2.5 });
  }
  if (limitedBy !== undefined) {
    const other = scene.game.pose(limitedBy, scene.blend);
    const inSight =
      sleepMs === 0 &&
      distance(pose, other) * camera.cellPx <= visionPx &&
      scene.level.world.lineIsClear(pose.x, pose.y, other.x, other.y);
    const line = polyline([center, camera.toScreen(other)]);
    stroke(context, line, palette.ink, { width: 1.5, alpha: 0.7, dash: inSight ? [] : [2, 4] });
  }
}
