import { setData } from "../../page/dom.js";
import type { Camera } from "../camera.js";
import type { Level } from "../level.js";
import type { Palette } from "../palette.js";
import type { State } from "../state.js";
import { drawObjects } from "./objects.js";
import { drawPvs, drawRanges } from "./overlays.js";
import { type Context, contextOf, fit } from "./pen.js";
import { drawPlayers } from "./players.js";
import { drawFloor, drawWalls, floorMask } from "./terrain.js";

/** A picture that is drawn again only when one of the things it depends on changes. */
class Layer {
  readonly #context = contextOf(document.createElement("canvas"));
  #inputs: unknown[] = [];

  paint(
    target: Context,
    camera: Camera,
    inputs: unknown[],
    draw: (context: Context) => void,
  ): void {
    if (inputs.some((input, index) => input !== this.#inputs[index])) {
      fit(this.#context, camera);
      draw(this.#context);
      this.#inputs = inputs;
    }
    target.drawImage(this.#context.canvas, 0, 0, camera.width, camera.height);
  }
}

/** Returns the function that draws the state on `canvas`. */
export function mapView(canvas: HTMLCanvasElement): (state: State, palette: Palette) => void {
  const context = contextOf(canvas);
  const [floor, walls, backdrop] = [new Layer(), new Layer(), new Layer()];
  let mask: { level: Level; image: HTMLCanvasElement } | undefined;

  return (state, palette) => {
    const { camera, scene, settings } = state;
    const { level } = scene;
    const { origin, cellPx, width, height } = camera;
    if (mask?.level !== level) mask = { level, image: floorMask(level) };
    const { image } = mask;
    const view = [level, palette, origin.x, origin.y, cellPx, width, height, devicePixelRatio];
    const { x, y } = scene.game.pose(settings.selected);
    const area = settings.overlays.pvs ? level.world.areaAt(x, y) : -1;
    const { look } = scene.download;

    fit(context, camera);
    backdrop.paint(context, camera, [...view, area, look, settings.inspected], (back) => {
      floor.paint(back, camera, view, (layer) => drawFloor(layer, level, camera, palette));
      drawPvs(back, state, palette, area);
      walls.paint(back, camera, view, (layer) => drawWalls(layer, level, camera, palette, image));
      drawObjects(back, state, palette);
    });
    drawRanges(context, state, palette);
    drawPlayers(context, state, palette);
    setData(canvas, { map: level.name, cellPx, originX: origin.x, originY: origin.y });
  };
}
