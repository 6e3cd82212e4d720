import { contextOf } from "../../../shared/canvas.js";
import { create, find, setData, setText } from "../../../shared/dom.js";
import type { Size } from "../../../shared/geometry.js";
import { counted } from "../../../shared/words.js";
import { mapPainter } from "../draw/index.js";
import { floorTitles } from "../floors/draw.js";
import { selectedSight } from "../floors/viewpoint.js";
import { listenToKeys } from "../input/keys.js";
import { listenToPointers } from "../input/pointer.js";
import type { Level } from "../level.js";
import { keysOf } from "../policies.js";
import type { Overlay } from "../settings.js";
import type { State } from "../state.js";
import { type Render, renderAll, whenChanged } from "./controls.js";

const OVERLAYS: Record<Overlay, { name: string; meaning: string }> = {
  pvs: { name: "PVS", meaning: "tiles it could see" },
  vision: { name: "Vision ring", meaning: "area of interest" },
  rings: { name: "Look-ahead", meaning: "100 ms a ring" },
  view: { name: "Field of view", meaning: "where it faces" },
};

const PVS_ON_FLOORS = "faint: could see; strong: sees";

/** The map, once for each policy, and its legend, whose entries switch the overlays. */
export function viewsPanel(state: State): Render {
  const playground = find("#playground", HTMLElement);
  const views = find("#views", HTMLElement);
  const canvases = [find("#map", HTMLCanvasElement), find("#map-b", HTMLCanvasElement)];
  const contexts = canvases.map(contextOf);
  const paint = mapPainter(state);
  for (const canvas of canvases) {
    listenToPointers(canvas, state);
    listenToKeys(canvas, state);
  }
  const sides = (): number => state.playback.game?.policies.length ?? 1;
  // A small screen shows one of two policies at a time, and the other's canvas then has no size.
  let shownSides = [0];
  const measure = (): void => {
    views.classList.toggle("stacked", fitsBetterStacked(state.camera.bounds, views));
    shownSides = [0, 1].filter((side) => side < sides() && canvases[side].clientWidth > 0);
    const { width, height } = canvases[shownSides.at(0) ?? 0].getBoundingClientRect();
    state.camera.resize(width, height);
  };
  const observer = new ResizeObserver(() => {
    measure();
    state.redraw();
  });
  for (const canvas of canvases) observer.observe(canvas);

  const layOut: Render = () => {
    playground.classList.toggle("comparing", sides() > 1);
    playground.classList.toggle("matchless", !state.playback.game);
    measure();
  };
  return renderAll([
    whenChanged(() => [state.camera, sides(), !state.playback.game], layOut),
    ...keysOf(OVERLAYS).map((overlay) => overlaySwitch(state, overlay)),
    whenChanged(
      () => [state.playback.level, state.playback.scenario.name],
      () => describe(state),
    ),
    (palette) => {
      for (const side of shownSides) paint(contexts[side], palette, side);
      const { cellPx, origin } = state.camera;
      const { name } = state.playback.scenario;
      setData(canvases[0], { map: name, cellPx, originX: origin.x, originY: origin.y });
      describeFloors(canvases[0], state);
      canvases[0].toggleAttribute("data-building", state.isWaiting);
    },
  ]);
}

/** Whether two views of the map are larger one above the other than side by side. */
function fitsBetterStacked(map: Size, room: HTMLElement): boolean {
  return map.width / map.height > room.clientWidth / room.clientHeight;
}

function describe({ playback: { level, scenario } }: State): void {
  setText(find("#map-name", HTMLElement), `${scenario.name}: ${sizeOf(level)}.`);
}

/** The floors' titles are only painted, so the canvas tells them too, with where each floor lies. */
function describeFloors(canvas: HTMLCanvasElement, state: State): void {
  const { camera, playback, settings } = state;
  const { floors } = playback.level;
  const sight = settings.overlays.pvs ? selectedSight(state) : undefined;
  const origins = floors?.list.map(({ usualHeight: z }) => camera.toScreen({ x: 0, y: 0, z }));
  canvas.ariaDescription = floors ? floorTitles(floors, sight).join(". ") : null;
  setData(canvas, { floorOrigins: JSON.stringify(origins ?? []) });
}

function sizeOf({ map, world, floors }: Level): string {
  if ("areas" in map) return `${world.areaCount} of an engine's areas, seen from above`;
  if ("grid" in map) {
    return `${map.grid.width} × ${map.grid.height} cells, ${world.areaCount} hex tiles`;
  }
  const triangles = counted(map.level.positions.length / 9, "triangle");
  return `${triangles}, ${counted(floors!.list.length, "floor")}, ${counted(map.level.doors.length, "door")}`;
}

function overlaySwitch(state: State, overlay: Overlay): Render {
  const { name, meaning } = OVERLAYS[overlay];
  const input = create("input", { type: "checkbox" });
  input.addEventListener("change", () => {
    state.change({ overlays: { ...state.settings.overlays, [overlay]: input.checked } });
  });
  const swatch = create("i", { className: `swatch ${overlay}` });
  const explained = create("span");
  const words = create("span", {}, create("b", {}, name), " ", explained);
  find("#overlays", HTMLElement).append(
    create("li", {}, create("label", {}, input, swatch, words)),
  );
  return () => {
    input.checked = state.settings.overlays[overlay];
    setText(explained, overlay === "pvs" && state.playback.level.floors ? PVS_ON_FLOORS : meaning);
  };
}
