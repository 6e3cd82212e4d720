import type { StreamStatus } from "hexnap";

import { type Context, circle, fill, stroke } from "../../../shared/canvas.js";
import { type Point, clamp } from "../../../shared/geometry.js";
import type { Palette } from "../../../shared/palette.js";
import type { State } from "../state.js";
import { pictureOf } from "./pictures.js";

/** Each kind's outline, within 6 of the origin. */
const SHAPES = new Map(
  Object.entries({
    enemy: new Path2D("M-5.5-5.5L-2-2.5H2L5.5-5.5V1L0 6L-5.5 1Z"),
    weapon: new Path2D(
      "M6-6L5.3-2L0 2.5L1.5 4.5L0 5.5L-2.3 3.8L-4.5 6L-6 4.5L-3.8 2.3L-5.5 0L-4.5-1.5L-2.5 0L2-5.3Z",
    ),
    health: new Path2D("M-2-5.5H2V-2H5.5V2H2V5.5H-2V2H-5.5V-2H-2Z"),
    treasure: new Path2D("M-3-4.5H3L6-1L0 5.5L-6-1Z"),
    tree: new Path2D("M0-6L5.5 3.5H1.3V6H-1.3V3.5H-5.5Z"),
    statue: new Path2D("M-4.5-6H4.5V-3.5H2.3V3.5H4.5V6H-4.5V3.5H-2.3V-3.5H-4.5Z"),
  }),
);
/** With more objects than this on screen, they are drawn as dots. */
const MAX_SHAPES = 1500;
const MODEL_SIDE = 28;
const ORIGIN = { x: 0, y: 0 };
const OTHER_SHAPE = circle(ORIGIN, 5);
const HALO = circle(ORIGIN, 10);
const SLASH = new Path2D("M-6-6L6 6");

export function drawObjects(context: Context, state: State, palette: Palette): void {
  const { camera, playback, settings, drawn } = state;
  const { streamer, level, scenario } = playback;
  // While a world is being built, the eraser is ahead of the catalogue.
  const left = drawn.objects === scenario.objects ? undefined : new Set(drawn.objects);
  const shown = streamer.objectList.objects.filter((object) => {
    const { x, y } = camera.toScreen(object);
    const isOnScreen = Math.min(x, y, camera.width - x, camera.height - y) > -MODEL_SIDE;
    return isOnScreen && (left?.has(scenario.objects[object.id]) ?? true);
  });
  const reach = "grid" in level.map ? level.tileRadius : level.floors?.lattice.spacing;
  const size = reach ? clamp((reach * camera.cellPx) / 10, 0.7, 1.6) : 1;
  const models: { image: HTMLCanvasElement; place: Point; side: number }[] = [];
  shown.forEach((object) => {
    const place = camera.toScreen(object);
    const grown = object.id === settings.inspected ? 1.6 * size : size;
    const status = streamer.status(object);
    if (shown.length > MAX_SHAPES) return drawDot(context, palette, status, place);
    const picture =
      status !== "unseen" && object.asset && pictureOf(streamer.download, object.asset);
    if (!picture) return drawObject(context, palette, object.kind, status, place, grown);
    const side = MODEL_SIDE * grown;
    if (status === "chosen") stroke(context, circle(place, side / 2), palette.object, { width: 2 });
    models.push({ image: side > picture.small.width ? picture.large : picture.small, place, side });
  });
  // Models stand up from the floor, so the lower hides the higher.
  for (const { image, place, side } of models.sort((a, b) => a.place.y - b.place.y)) {
    context.drawImage(image, place.x - side / 2, place.y - side / 2, side, side);
  }
}

function drawDot(context: Context, palette: Palette, status: StreamStatus, { x, y }: Point): void {
  const side = { unseen: 1, skipped: 2, chosen: 4, streamed: 4 }[status];
  context.fillStyle = {
    unseen: palette.muted,
    skipped: palette.warn,
    chosen: palette.object,
    streamed: palette.object,
  }[status];
  context.fillRect(x - side / 2, y - side / 2, side, side);
}

/** Statuses differ in form as well as colour. The legend draws with this too. */
export function drawObject(
  context: Context,
  palette: Palette,
  kind: string,
  status: StreamStatus,
  place: Point,
  size: number,
): void {
  const shape = SHAPES.get(kind) ?? OTHER_SHAPE;
  context.save();
  context.translate(place.x, place.y);
  context.scale(size, size);
  if (status === "chosen") {
    fill(context, HALO, palette.floor, 0.8);
    stroke(context, HALO, palette.object, { width: 2 });
  }
  if (status === "unseen") {
    fill(context, shape, palette.muted, 0.3);
  } else if (status === "skipped") {
    stroke(context, shape, palette.muted, { alpha: 0.8 });
    stroke(context, SLASH, palette.warn, { width: 1.2 });
  } else {
    fill(context, shape, palette.object);
  }
  context.restore();
}
