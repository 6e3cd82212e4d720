// The keyboard: on a view of the map, and undo anywhere on the page.

import type { Place, Point } from "../../../shared/geometry.js";
import { type Stroke, TOOLS, dragPlayer, onMap, press, tap, toolOf } from "../edit/tools.js";
import { placeAbove } from "../floors/floors.js";
import { keysOf } from "../policies.js";
import type { State } from "../state.js";
import { ZOOM_STEP, selectAndShow, stepBy, togglePause, zoomIn } from "./commands.js";

/** The cursor moves by whole cells, and at least this far. */
const CURSOR_STEP_PX = 6;
const ARROWS: Partial<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const CLIMBS: Partial<Record<string, number>> = { PageUp: 1, PageDown: -1 };

export function listenToKeys(canvas: HTMLCanvasElement, state: State): void {
  /** Shift with the arrows holds the tool down, as a mouse button does. */
  let stroke: Required<Stroke> | undefined;
  const lift = (): void => {
    stroke?.end();
    stroke = undefined;
  };

  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [arrow, climb] = [ARROWS[event.key], CLIMBS[event.key]];
    const { floors } = state.playback.level;
    const hasCursor = toolOf(state) !== "move" || !state.playback.game;
    if (!arrow || !event.shiftKey) lift();
    if (arrow && hasCursor) {
      const from = cursorOf(state);
      if (event.shiftKey) stroke ??= press(state, from);
      const cursor = onMap(state, stepped(state, from, arrow, CURSOR_STEP_PX));
      stroke?.move(cursor);
      state.camera.reveal(cursor);
      state.change({ cursor });
    } else if (arrow) {
      nudgePlayer(state, (from) => stepped(state, from, arrow));
    } else if (floors && climb) {
      const above = (from: Place): Place => placeAbove(floors, from, climb) ?? from;
      if (hasCursor) state.change({ cursor: above(cursorOf(state)) });
      else nudgePlayer(state, above);
    } else if (event.key === "Enter" && hasCursor) {
      const cursor = cursorOf(state);
      press(state, cursor)?.end();
      tap(state, cursor);
      state.change({ cursor });
    } else if (!obey(state, event.key)) {
      return;
    }
    event.preventDefault();
  });
  canvas.addEventListener("keyup", (event) => event.key === "Shift" && lift());
  canvas.addEventListener("blur", lift);
}

export function listenForUndo(state: State): void {
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
    // A text box has its own undo.
    if (event.target instanceof Element && event.target.matches(":read-write, dialog *")) return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) state.redo();
    else state.undo();
  });
}

/** The cursor's place, always the middle of a grid's cell. It starts in the middle of the view. */
function cursorOf({ settings, camera }: State): Place {
  const at = settings.cursor ?? camera.toMap({ x: camera.width / 2, y: camera.height / 2 });
  return at.z === undefined ? { x: Math.floor(at.x) + 0.5, y: Math.floor(at.y) + 0.5 } : at;
}

/** Goes one cell, since a longer step could pass over a wall, or as many as cover `leastPx`. */
function stepped({ playback, camera }: State, from: Place, arrow: Point, leastPx = 0): Place {
  const cell = playback.level.floors?.lattice.spacing ?? 1;
  const length = cell * Math.max(1, Math.ceil(leastPx / (cell * camera.cellPx)));
  return { x: from.x + arrow.x * length, y: from.y + arrow.y * length, z: from.z };
}

function nudgePlayer(state: State, target: (from: Place) => Place): void {
  const { selectedPose: from, selected } = state.playback;
  if (!from) return;
  state.beginGesture();
  const drag = dragPlayer(state, selected);
  drag.move(target(from));
  drag.end();
  state.endGesture();
  selectAndShow(state, selected);
}

/** Returns whether the key means anything. */
function obey(state: State, key: string): boolean {
  const { selected, game } = state.playback;
  const players = game?.players ?? 1;
  const tool = /^[1-9]$/.test(key) ? keysOf(TOOLS).at(Number(key) - 1) : undefined;
  if (tool) state.change({ tool, cursor: cursorOf(state) });
  else if (key === "Escape") state.change({ tool: "move" });
  else if (/^n$/i.test(key)) selectAndShow(state, (selected + 1) % players);
  else if (/^p$/i.test(key)) selectAndShow(state, (selected + players - 1) % players);
  else if (key === "+" || key === "=") zoomIn(state, ZOOM_STEP);
  else if (key === "-") zoomIn(state, 1 / ZOOM_STEP);
  else if (key === "," || key === ".") stepBy(state, key === "," ? -1 : 1);
  else if (key === " ") togglePause(state);
  else return false;
  return true;
}
