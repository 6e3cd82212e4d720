// Mouse, touch and keyboard on the map.

import { find } from "../page/dom.js";
import { type Point, distance, isOpen } from "./level.js";
import type { State } from "./state.js";

const REACH_PX = { mouse: 16, touch: 26, object: 12 };
const ZOOM_STEP = 1.5;
const ARROWS: Partial<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

export function listenToMap(canvas: HTMLCanvasElement, state: State): void {
  listenToPointers(canvas, state);
  canvas.addEventListener("keydown", (event) => {
    const plain = !event.ctrlKey && !event.metaKey && !event.altKey;
    if (plain && pressKey(state, event.key)) event.preventDefault();
  });
  const factors = { "#zoom-in": ZOOM_STEP, "#zoom-out": 1 / ZOOM_STEP, "#zoom-fit": 0 };
  for (const [selector, factor] of Object.entries(factors)) {
    find(selector, HTMLButtonElement).addEventListener("click", () => zoomOnPlayer(state, factor));
  }
}

function listenToPointers(canvas: HTMLCanvasElement, state: State): void {
  /** Each pointer that is down: where it last was, and the player that it holds. */
  const pointers = new Map<number, { at: Point; player?: number }>();
  const placeOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });
  const holdsPlayer = (): boolean => [...pointers.values()].some((p) => p.player !== undefined);

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const at = placeOf(event);
    const player = playerAt(state, at, REACH_PX[event.pointerType === "mouse" ? "mouse" : "touch"]);
    pointers.set(event.pointerId, { at, player });
    canvas.setPointerCapture(event.pointerId);
    if (player === undefined) return inspect(state, at);
    state.change({ selected: player });
    move(state, player, state.scene.game.pose(player), Infinity);
  });

  canvas.addEventListener("pointermove", (event) => {
    const at = placeOf(event);
    const pointer = pointers.get(event.pointerId);
    if (!pointer) {
      canvas.style.cursor = playerAt(state, at, REACH_PX.mouse) === undefined ? "" : "grab";
      return inspect(state, at);
    }
    const other = [...pointers.values()].find((each) => each !== pointer);
    if (pointer.player !== undefined) {
      move(state, pointer.player, state.camera.toMap(at), Infinity);
    } else if (!other) {
      state.camera.pan(at.x - pointer.at.x, at.y - pointer.at.y);
    } else if (other.player === undefined) {
      const spread = (from: Point): number => Math.max(distance(from, other.at), 1);
      state.camera.zoomBy(spread(at) / spread(pointer.at), other.at);
    }
    pointer.at = at;
    state.redraw();
  });

  for (const type of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(type, (event) => {
      const player = pointers.get(event.pointerId)?.player;
      pointers.delete(event.pointerId);
      if (player !== undefined) move(state, player, state.scene.game.pose(player));
    });
  }

  // A finger or a wheel that has nothing to do on the map scrolls the page as usual.
  const active = { passive: false };
  canvas.addEventListener(
    "touchstart",
    (event) => {
      if (holdsPlayer() || state.camera.zoomed || pointers.size > 1) event.preventDefault();
    },
    active,
  );
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      state.camera.zoomBy(2 ** (-Math.max(-40, Math.min(event.deltaY, 40)) / 100), placeOf(event));
      state.redraw();
    },
    active,
  );
}

/** Returns whether the key means anything. */
function pressKey(state: State, key: string): boolean {
  const { selected, players, paused } = state.settings;
  const arrow = ARROWS[key];
  if (arrow) {
    const { x, y } = state.scene.game.pose(selected);
    // Never more than a cell, which could step over a wall.
    move(state, selected, { x: x + arrow.x, y: y + arrow.y });
    state.select(selected);
  } else if (/^n$/i.test(key)) state.select((selected + 1) % players);
  else if (/^p$/i.test(key)) state.select((selected + players - 1) % players);
  else if (key === "+" || key === "=") zoomOnPlayer(state, ZOOM_STEP);
  else if (key === "-") zoomOnPlayer(state, 1 / ZOOM_STEP);
  else if (key === " ") state.change({ paused: !paused });
  else return false;
  return true;
}

/** A player asked into a wall stays where it is. */
function move(state: State, id: number, to: Point, stayMs?: number): void {
  const { game, level } = state.scene;
  // The match may have restarted with fewer players during a drag.
  if (id >= game.players || !isOpen(level.grid, to.x, to.y)) return;
  game.place(id, to, stayMs);
}

function zoomOnPlayer(state: State, factor: number): void {
  const { camera, scene, settings } = state;
  const player = scene.game.pose(settings.selected);
  camera.zoomBy(factor, camera.toScreen(player));
  camera.reveal(player);
  state.redraw();
}

function inspect(state: State, at: Point): void {
  const inspected = nearest(state, state.scene.level.catalogue.objects, at, REACH_PX.object);
  if (inspected !== state.settings.inspected) state.change({ inspected });
}

function playerAt(state: State, at: Point, reachPx: number): number | undefined {
  const { game, blend } = state.scene;
  const poses = Array.from({ length: game.players }, (_, id) => game.pose(id, blend));
  return nearest(state, poses, at, reachPx);
}

function nearest(state: State, places: Point[], at: Point, reachPx: number): number | undefined {
  const gaps = places.map((place) => distance(state.camera.toScreen(place), at));
  const least = Math.min(...gaps);
  return least <= reachPx ? gaps.indexOf(least) : undefined;
}
