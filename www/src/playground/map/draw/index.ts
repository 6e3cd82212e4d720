import type { Grid } from "hexnap";

import { type Context, contextOf, fit } from "../../../shared/canvas.js";
import type { Palette } from "../../../shared/palette.js";
import type { Camera } from "../camera.js";
import { drawDoors } from "../doors/draw.js";
import { doorsOnShow } from "../doors/edits.js";
import { drawDoorways, drawGround, drawSections, drawSight, drawLabels } from "../floors/draw.js";
import { selectedSight } from "../floors/viewpoint.js";
import { gridOf } from "../level.js";
import { screenOf } from "../sight.js";
import type { State } from "../state.js";
import { drawCursor, drawHandles } from "./marks.js";
import { drawObjects } from "./objects.js";
import { drawPvs, drawRanges, viewpointOf } from "./overlays.js";
import { drawPlayers } from "./players.js";
import { drawAreas, drawFloor, drawWalls, drawZoneRims, floorMask } from "./terrain.js";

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
      this.#context.clearRect(0, 0, camera.width, camera.height);
      draw(this.#context);
      this.#inputs = inputs;
    }
    // The layer is copied pixel for pixel, since the least scaling would blur all of it.
    target.save();
    target.resetTransform();
    target.drawImage(this.#context.canvas, 0, 0);
    target.restore();
  }
}

/** Draws the match as one of its policies plays it. */
export type MapPainter = (context: Context, palette: Palette, side: number) => void;

/** Two policies that are compared share the layers under the rings and the players. */
export function mapPainter(state: State): MapPainter {
  const [floor, walls, backdrop] = [new Layer(), new Layer(), new Layer()];
  let mask: { grid: Grid; image: HTMLCanvasElement } | undefined;
  const maskOf = (grid: Grid): HTMLCanvasElement => {
    if (mask?.grid !== grid) mask = { grid, image: floorMask(grid) };
    return mask.image;
  };

  return (context, palette, side) => {
    const { camera, playback, settings, drawn } = state;
    const { level, streamer } = playback;
    const { origin, cellPx, width, height } = camera;
    const { map, zones, objects } = drawn;
    const grid = gridOf(drawn);
    const view = [palette, origin.x, origin.y, cellPx, width, height, devicePixelRatio];
    const [doors, screen] = [doorsOnShow(state), screenOf(drawn)];
    const area = settings.overlays.pvs && !screen?.overWalls ? viewpointOf(state) : -1;
    const { floors, doorways } = level;
    const sight = settings.overlays.pvs ? selectedSight(state) : undefined;
    const things = [
      level,
      map,
      zones,
      objects,
      area,
      sight,
      streamer.download.look,
      settings.inspected,
    ];

    fit(context, camera);
    backdrop.paint(context, camera, [...view, ...things, doors, drawn.view], (back) => {
      floor.paint(back, camera, [...view, level, zones], (layer) => {
        if (floors) drawGround(layer, floors, camera, palette);
        else if ("areas" in map) drawAreas(layer, map.areas.areas, camera, palette);
        else drawFloor(layer, level, zones, camera, palette);
      });
      drawPvs(back, state, palette, area);
      if (grid) {
        walls.paint(back, camera, [...view, grid], (layer) => {
          drawWalls(layer, grid, camera, palette, maskOf(grid));
        });
      }
      if (floors && doorways) {
        if (sight) drawSight(back, floors, sight, camera, palette);
        walls.paint(back, camera, [...view, floors], (layer) =>
          drawSections(layer, floors, camera, palette),
        );
        drawDoorways(back, doorways, doors, camera, palette);
        drawLabels(back, floors, sight, camera, palette);
      }
      drawDoors(back, doors, camera, palette);
      drawZoneRims(back, zones, screen, camera, palette);
      drawObjects(back, state, palette);
    });
    drawHandles(context, state, palette);
    drawRanges(context, state, palette, side);
    drawPlayers(context, state, palette, side);
    drawCursor(context, state, palette);
  };
}
