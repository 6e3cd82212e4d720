import { type Context, fill, stroke } from "../../../shared/canvas.js";
import type { Palette } from "../../../shared/palette.js";
import type { Door } from "../../scenario/scenario.js";
import type { Camera } from "../camera.js";

/** A door stays this thick when its cells are smaller, so that it can be found. */
const LEAST_PX = 5;

/** A grid's doors: solid while they are shut, and a dashed outline while they are open. */
export function drawDoors(context: Context, doors: Door[], camera: Camera, palette: Palette): void {
  for (const door of doors) {
    if (!("cells" in door)) continue;
    const { x, y, width, height } = door.cells;
    const middle = camera.toScreen({ x: x + width / 2, y: y + height / 2 });
    const [wide, tall] = [width, height].map((cells) => Math.max(cells * camera.cellPx, LEAST_PX));
    const outline = new Path2D();
    outline.rect(middle.x - wide / 2, middle.y - tall / 2, wide, tall);
    fill(context, outline, palette.door, door.isOpen ? 0.12 : 1);
    stroke(context, outline, palette.door, { width: 1.5, dash: door.isOpen ? [3, 3] : [] });
  }
}
