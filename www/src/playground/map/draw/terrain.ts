// What changes only with the level, the camera or the theme. Tiles go between these two layers.

import type { Box, CameraView, Grid } from "hexnap";

import { type Context, circle, contextOf, fill, label, stroke } from "../../../shared/canvas.js";
import type { Palette } from "../../../shared/palette.js";
import type { Zone } from "../../scenario/scenario.js";
import { type Camera, markScale } from "../camera.js";
import { type Level, isOpen } from "../level.js";
import { boxes, hexagons } from "./outlines.js";

/** Tiles and cells below this size get no outline, which would hide them. */
const MIN_OUTLINED_PX = 3;
/** A smaller zone has room for its name alone. */
const MIN_EXPLAINED_ZONE_PX = 50;
/** A cell that only blocks, as water does, or only hides, is drawn between wall and floor. */
const HALF_WALL_ALPHA = 130;
const ZONE_WORDS = { safe: ["Safe", "short sight"], hostile: ["Hostile", "long sight"] };

export function drawFloor(
  context: Context,
  level: Level,
  zones: Zone[],
  camera: Camera,
  palette: Palette,
): void {
  context.fillStyle = palette.floor;
  context.fillRect(0, 0, camera.width, camera.height);
  for (const zone of zones) {
    const disc = circle(camera.toScreen(zone), zone.radius * camera.cellPx);
    fill(context, disc, palette[zone.kind], 0.16);
  }
  if (level.tileRadius * camera.cellPx < MIN_OUTLINED_PX) return;
  const tiles = new Uint8Array(level.world.areaCount).keys();
  stroke(context, hexagons(level, camera, tiles), palette["tile-edge"], { alpha: 0.5 });
}

export function drawAreas(context: Context, areas: Box[], camera: Camera, palette: Palette): void {
  context.fillStyle = palette.wall;
  context.fillRect(0, 0, camera.width, camera.height);
  // Areas are filled one by one, since a single path of thousands of overlapping boxes is slow.
  const outlines = areas.map((area) => boxes(camera, [area]));
  for (const outline of outlines) fill(context, outline, palette.floor);
  for (const outline of outlines) stroke(context, outline, palette["wall-edge"], { alpha: 0.16 });
}

/** `mask` is from `floorMask`. */
export function drawWalls(
  context: Context,
  grid: Grid,
  camera: Camera,
  palette: Palette,
  mask: HTMLCanvasElement,
): void {
  const { origin, cellPx } = camera;
  context.fillStyle = palette.wall;
  context.fillRect(0, 0, camera.width, camera.height);
  context.globalCompositeOperation = "destination-out";
  context.imageSmoothingEnabled = cellPx < MIN_OUTLINED_PX;
  context.drawImage(mask, origin.x, origin.y, mask.width * cellPx, mask.height * cellPx);
  context.globalCompositeOperation = "source-over";
  if (cellPx >= 1) {
    const width = cellPx < MIN_OUTLINED_PX ? 0.6 : 1.5;
    stroke(context, wallEdges(grid, camera), palette["wall-edge"], { width });
  }
}

export function drawZoneRims(
  context: Context,
  zones: Zone[],
  screen: CameraView | undefined,
  camera: Camera,
  palette: Palette,
): void {
  for (const zone of zones) {
    const center = camera.toScreen(zone);
    const radius = zone.radius * camera.cellPx;
    stroke(context, circle(center, radius), palette[zone.kind], { alpha: 0.7, dash: [2, 4] });
    const [name, effect] = ZONE_WORDS[zone.kind];
    // Nobody sees past its screen, and a camera over the walls sees all of it.
    const isIdle = screen && (screen.overWalls || zone.kind === "hostile");
    const meaning = isIdle ? "no effect on a screen" : effect;
    const text = radius < MIN_EXPLAINED_ZONE_PX ? name : `${name}: ${meaning}`;
    label(context, text, { x: center.x, y: center.y + radius }, palette[zone.kind], {
      halo: palette.floor,
      scale: markScale(camera),
    });
  }
}

/** One pixel for each cell, whose alpha is how much of the floor shows. */
export function floorMask(grid: Grid): HTMLCanvasElement {
  const { width, height, blocked, opaque = blocked } = grid;
  const image = new ImageData(width, height);
  blocked.forEach((wall, cell) => {
    const hides = opaque[cell];
    image.data[4 * cell + 3] = wall && hides ? 0 : wall || hides ? HALF_WALL_ALPHA : 255;
  });
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}

/** The borders between floor and wall that are on screen. */
function wallEdges(grid: Grid, camera: Camera): Path2D {
  const path = new Path2D();
  const { origin, cellPx } = camera;
  const first = camera.toMap({ x: 0, y: 0 });
  const last = camera.toMap({ x: camera.width, y: camera.height });
  for (let y = Math.max(0, Math.floor(first.y)); y <= Math.min(last.y, grid.height); y++) {
    for (let x = Math.max(0, Math.floor(first.x)); x <= Math.min(last.x, grid.width); x++) {
      const open = isOpen(grid, x, y);
      const left = origin.x + x * cellPx;
      const top = origin.y + y * cellPx;
      if (open !== isOpen(grid, x - 1, y)) {
        path.moveTo(left, top);
        path.lineTo(left, top + cellPx);
      }
      if (open !== isOpen(grid, x, y - 1)) {
        path.moveTo(left, top);
        path.lineTo(left + cellPx, top);
      }
    }
  }
  return path;
}
