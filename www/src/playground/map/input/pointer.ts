// Mouse and touch on a view of the map.

import { type Point, clamp, distance } from "../../../shared/geometry.js";
import type { Camera } from "../camera.js";
import { objectAt } from "../edit/pick.js";
import { type Stroke, TOOLS, canGrab, press, tap, toolOf } from "../edit/tools.js";
import type { State } from "../state.js";

/** A press that strays less than this is a tap. */
const SLOP_PX = { mouse: 4, finger: 12 };

interface Pointer {
  at: Point;
  /** Where the press went down. It is forgotten once the pointer strays too far for a tap. */
  resting: Point | undefined;
  stroke: Required<Stroke> | undefined;
}

/** Two fingers: the place on the map between them, and its scale for each pixel of their spread. */
interface Pinch {
  held: Point;
  cellPxPerSpread: number;
}

const placeOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });

export function listenToPointers(canvas: HTMLCanvasElement, state: State): void {
  const pointers = new Map<number, Pointer>();
  const fingers = (): Point[] => Array.from(pointers.values(), ({ at }) => at);
  let pinch: Pinch | undefined;

  canvas.addEventListener("pointerdown", (event) => {
    // The middle button pans, whatever the tool.
    if (event.button > 1) return;
    const at = placeOf(event);
    const isFirst = event.button === 0 && pointers.size === 0;
    // A second finger means that the first was the start of a pinch.
    for (const other of pointers.values()) {
      if (toolOf(state) === "move") other.stroke?.end();
      else if (other.stroke) state.cancelGesture();
      other.stroke = other.resting = undefined;
    }
    const place = state.camera.toMap(at);
    const stroke = isFirst ? press(state, place, event.pointerType === "touch") : undefined;
    pointers.set(event.pointerId, { at, stroke, resting: isFirst ? at : undefined });
    canvas.setPointerCapture(event.pointerId);
    pinch = beginPinch(state.camera, fingers());
    pointAt(state, place);
  });

  canvas.addEventListener("pointermove", (event) => {
    const at = placeOf(event);
    const place = state.camera.toMap(at);
    const pointer = pointers.get(event.pointerId);
    if (!pointer) {
      canvas.style.cursor = canGrab(state, place) ? "grab" : "";
      return pointAt(state, place);
    }
    const slopPx = SLOP_PX[event.pointerType === "mouse" ? "mouse" : "finger"];
    if (pointer.resting && distance(pointer.resting, at) < slopPx) return;
    const from = pointer.at;
    [pointer.at, pointer.resting] = [at, undefined];
    if (pointer.stroke) pointer.stroke.move(place);
    else if (pinch) followPinch(state.camera, pinch, fingers());
    else state.camera.pan(at.x - from.x, at.y - from.y);
    state.change({ inspected: undefined, ...(pointer.stroke && { cursor: place }) });
  });

  for (const type of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(type, (event) => {
      const { stroke, resting } = pointers.get(event.pointerId) ?? {};
      pointers.delete(event.pointerId);
      pinch = beginPinch(state.camera, fingers());
      if (stroke) stroke.end();
      // The browser cancels a finger that has begun to scroll the page.
      else if (type === "pointercancel") state.change({ inspected: undefined });
      else if (resting) tap(state, state.camera.toMap(resting));
    });
  }
  canvas.addEventListener("pointerleave", (event) => {
    if (state.settings.cursor && state.playback.game) state.change({ cursor: undefined });
    // A finger leaves as it lifts, and the tip that it asked for must stay.
    if (event.pointerType === "mouse") state.change({ inspected: undefined });
  });

  // A finger or a wheel that has nothing to do on the map scrolls the page as usual.
  const active = { passive: false };
  const keepFingers = (event: TouchEvent): void => {
    const isBusy = [...pointers.values()].some(({ stroke }) => stroke);
    // A browser may begin to scroll within a tap's slop, which would cancel the tap.
    const isPlacing = TOOLS[toolOf(state)].tap !== undefined;
    const isOurs = isBusy || isPlacing || state.camera.zoomed || pointers.size > 1;
    if (isOurs && event.cancelable) event.preventDefault();
  };
  canvas.addEventListener("touchstart", keepFingers, active);
  canvas.addEventListener("touchmove", keepFingers, active);
  canvas.addEventListener(
    "wheel",
    (event) => {
      const isHeld = document.activeElement === canvas && event.cancelable;
      const hasRoom = event.deltaY < 0 || state.camera.zoomed;
      if (!event.ctrlKey && !event.metaKey && !(isHeld && hasRoom)) return;
      event.preventDefault();
      state.camera.zoomBy(2 ** (-clamp(event.deltaY, -40, 40) / 100), placeOf(event));
      state.redraw();
    },
    active,
  );
}

const middleOf = ([a, b]: Point[]): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
const spreadOf = ([a, b]: Point[]): number => Math.max(distance(a, b), 1);

function beginPinch(camera: Camera, fingers: Point[]): Pinch | undefined {
  if (fingers.length < 2) return undefined;
  const held = camera.toMap(middleOf(fingers));
  return { held, cellPxPerSpread: camera.cellPx / spreadOf(fingers) };
}

/**
 * Fingers report their moves one at a time, and the camera's limits may cut either move short. So
 * the view follows from where the pinch began, and not from the move before.
 */
function followPinch(camera: Camera, { held, cellPxPerSpread }: Pinch, fingers: Point[]): void {
  const middle = middleOf(fingers);
  camera.zoomBy((cellPxPerSpread * spreadOf(fingers)) / camera.cellPx, middle);
  const shown = camera.toScreen(held);
  camera.pan(middle.x - shown.x, middle.y - shown.y);
}

/** Draws again only if the place shows: as a tool's cursor, an area's PVS or an object's tip. */
function pointAt(state: State, cursor: Point): void {
  const isMoving = toolOf(state) === "move";
  const inspected = isMoving ? objectAt(state, cursor) : undefined;
  if (!isMoving || !state.playback.game || inspected !== state.settings.inspected) {
    state.change({ cursor, inspected });
  }
}
