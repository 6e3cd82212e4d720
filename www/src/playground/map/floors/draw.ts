// The floors of a 3D level: their ground, what the selected player sees of it, and their walls.

import {
  type Context,
  circle,
  contextOf,
  fill,
  label,
  polyline,
  stroke,
} from "../../../shared/canvas.js";
import { create } from "../../../shared/dom.js";
import { type Palette, rgbOf } from "../../../shared/palette.js";
import { percent } from "../../../shared/words.js";
import type { Door } from "../../scenario/scenario.js";
import { type Camera, markScale } from "../camera.js";
import { type Doorway, outlineOnScreen } from "./doors.js";
import type { Floor, Floors } from "./floors.js";
import { type FloorSight, HIDDEN } from "./sight.js";

/** For each of `HIDDEN`, `IN_PVS` and `IN_SIGHT`. */
const SIGHT_ALPHA = [0, 60, 190];
/** The other floors show faintly under each, so that the eye can match them up. */
const GHOST_ALPHA = 0.18;
/** Ground darkens by this much for each eye height from its floor's usual height, up to a limit. */
const SHADE = { rate: 0.1, most: 0.16 };
/** In eye heights: a little more than a usual wall, whose two faces then merge. */
const WALL_WIDTH = 0.14;
const DOOR_HANDLE_PX = 4;
/** A narrower floor has no room for its whole title. */
const TITLE_PX = 150;

export function drawGround(
  context: Context,
  floors: Floors,
  camera: Camera,
  palette: Palette,
): void {
  context.fillStyle = palette.wall;
  context.fillRect(0, 0, camera.width, camera.height);
  const shades = floors.list.map(({ ground }) =>
    ground.map(({ height, corners }) => ({ height, path: pathOf(corners, 3) })),
  );
  onEachFloor(context, floors, camera, ({ usualHeight }, index) => {
    for (const { path } of shades.flat()) fill(context, path, palette.floor, GHOST_ALPHA);
    for (const { height, path } of shades[index]) {
      const shade = (SHADE.rate * Math.abs(height - usualHeight)) / floors.eyeHeight;
      fill(context, path, palette.floor);
      fill(context, path, palette["wall-edge"], Math.min(shade, SHADE.most));
    }
  });
}

export function drawSight(
  context: Context,
  floors: Floors,
  sight: FloorSight[],
  camera: Camera,
  palette: Palette,
): void {
  const { x, y, spacing, columns, rows } = floors.lattice;
  const color = rgbOf(palette.pvs).map((share) => 255 * share);
  const sheet = contextOf(create("canvas", { width: columns, height: rows }));
  onEachFloor(context, floors, camera, (_, index) => {
    const image = new ImageData(columns, rows);
    sight[index].cells.forEach((state, cell) => {
      if (state === HIDDEN) return;
      image.data.set(color, 4 * cell);
      image.data[4 * cell + 3] = SIGHT_ALPHA[state];
    });
    sheet.putImageData(image, 0, 0);
    context.drawImage(sheet.canvas, x, y, columns * spacing, rows * spacing);
  });
}

export function drawSections(
  context: Context,
  floors: Floors,
  camera: Camera,
  palette: Palette,
): void {
  const pixel = 1 / camera.cellPx;
  const width = Math.max(WALL_WIDTH * floors.eyeHeight, 1.2 * pixel);
  onEachFloor(context, floors, camera, ({ walls, barriers }) => {
    stroke(context, pathOf(barriers, 2), palette["wall-edge"], { width: 0.7 * pixel, alpha: 0.7 });
    stroke(context, pathOf(walls, 2), palette["wall-edge"], { width });
  });
}

/** Doors are solid while they are shut, and dashed while they are open. */
export function drawDoorways(
  context: Context,
  doorways: Map<string, Doorway>,
  doors: Door[],
  camera: Camera,
  palette: Palette,
): void {
  const shut = new Set(doors.flatMap((door) => ("name" in door && !door.isOpen ? door.name : [])));
  for (const [name, doorway] of doorways) {
    const leaf = polyline(outlineOnScreen(doorway, camera));
    const handle = circle(camera.toScreen(doorway.middle), DOOR_HANDLE_PX);
    stroke(
      context,
      leaf,
      palette.door,
      shut.has(name) ? { width: 4 } : { width: 1.5, dash: [3, 3] },
    );
    fill(context, handle, shut.has(name) ? palette.door : palette.floor);
    stroke(context, handle, palette.door, { width: 1.5 });
  }
}

/** Each floor's name, with the share of it that the selected player has in plain sight. */
export function floorTitles(
  floors: Floors,
  sight: FloorSight[] | undefined,
  isShort = false,
): string[] {
  return floors.list.map((_, index) => {
    const share = sight?.[index].share;
    const words = share ? `${percent(share)} in sight` : "out of sight";
    const seen = isShort ? percent(share ?? 0) : words;
    return sight ? `Floor ${index + 1}: ${seen}` : `Floor ${index + 1}`;
  });
}

/** Names each floor, and marks where its stairs lead up or down. */
export function drawLabels(
  context: Context,
  floors: Floors,
  sight: FloorSight[] | undefined,
  camera: Camera,
  palette: Palette,
): void {
  const { x, y, width } = camera.bounds;
  const scale = markScale(camera);
  floorTitles(floors, sight, width * camera.cellPx < TITLE_PX * scale).forEach((title, index) => {
    const { usualHeight: z, stairs } = floors.list[index];
    for (const { isUp, ...place } of stairs) {
      const at = camera.toScreen({ ...place, z });
      label(context, isUp ? "up" : "down", at, palette.ink, {
        halo: palette.floor,
        scale: 0.85 * scale,
      });
    }
    const top = camera.toScreen({ x: x + width / 2, y, z });
    label(context, title, { x: top.x, y: top.y - 6 * scale }, palette.ink, {
      halo: palette.wall,
      scale,
    });
  });
}

/** Draws each floor in the level's own units, and within its own part of the view. */
function onEachFloor(
  context: Context,
  { list }: Floors,
  camera: Camera,
  draw: (floor: Floor, index: number) => void,
): void {
  list.forEach((floor, index) => {
    const origin = camera.toScreen({ x: 0, y: 0, z: floor.usualHeight });
    context.save();
    clipToFloor(context, camera, floor.usualHeight);
    context.transform(camera.cellPx, 0, 0, camera.cellPx, origin.x, origin.y);
    draw(floor, index);
    context.restore();
  });
}

/** Keeps what is drawn next off the floors that lie beside the one at this height. */
export function clipToFloor(context: Context, camera: Camera, z: number): void {
  const { bounds, cellPx } = camera;
  const corner = camera.toScreen({ ...bounds, z });
  context.beginPath();
  context.rect(corner.x, corner.y, bounds.width * cellPx, bounds.height * cellPx);
  context.clip();
}

/** One figure for every so many points. */
function pathOf(points: Float32Array, pointsEach: number): Path2D {
  const path = new Path2D();
  for (let at = 0; at < points.length / 2; at++) {
    if (at % pointsEach === 0) path.moveTo(points[2 * at], points[2 * at + 1]);
    else path.lineTo(points[2 * at], points[2 * at + 1]);
  }
  return path;
}
