// What each tool does with a press, whether from a mouse, a finger or the keyboard.

import { type Place, type Point, clamp, distance } from "../../../shared/geometry.js";
import { visionIn } from "../../scenario/defaults.js";
import type { Scenario, Zone } from "../../scenario/scenario.js";
import { doorAt, isInShutDoor, pressDoor, removeDoors, toggleDoor } from "../doors/edits.js";
import { holds } from "../doors/shapes.js";
import { kindsOf } from "../download/objects.js";
import { placeNear } from "../floors/floors.js";
import { gridOf, isOpen } from "../level.js";
import type { ToolName } from "../settings.js";
import { botsOf, tidy } from "../starts.js";
import type { State } from "../state.js";
import { addPlayer, keepStarts, removePlayer, setStart } from "./bots.js";
import { type Edit, addObject, painted, sweep } from "./edits.js";
import { handleAt, objectAt, playerAt } from "./pick.js";

/** A press that a tool has taken. All that it does is one step to undo. */
export interface Stroke {
  move(to: Place): void;
  end?(): void;
}

interface Tool {
  /** The hint under the toolbar: what to do, then more about it. */
  hint: [string, string];
  /** The control that is shown with the tool. */
  option?: "brush" | "kind";
  suits(scenario: Scenario): boolean;
  /** Starts a stroke. If the tool gives none, the drag pans the map or scrolls the page. */
  press?(state: State, at: Point, isFinger: boolean): Stroke | undefined;
  /** Handles a press that was let go where it began. */
  tap?(state: State, at: Point): Edit;
}

const PLAYER_REACH_PX = { mouse: 16, finger: 26, eraser: 12, atDoor: 9 };
/** The radius of a new zone, in tile radii. */
const ZONE_RADIUS = { least: 1, usual: 6 };

const onGrid = (scenario: Scenario): boolean => "grid" in scenario.map;

export const TOOLS: Record<ToolName, Tool> = {
  move: {
    hint: ["Drag any player.", "Try hiding one behind a wall."],
    suits: () => true,
    press: grab,
    tap: (state, at) => toggleDoor(state, doorAt(state, at)),
  },
  wall: {
    hint: ["Drag to draw a wall.", "Try cutting a line of sight."],
    option: "brush",
    suits: onGrid,
    press: (state, at) => brush(state, at, (places) => paint(state, places, true)),
  },
  erase: {
    hint: ["Rub out walls, doors and objects.", "Press a player or a zone's middle to remove it."],
    option: "brush",
    suits: () => true,
    press: erase,
  },
  safe: zoneTool("safe", "Players in it see less far."),
  hostile: zoneTool("hostile", "Players in it see farther."),
  player: {
    hint: ["Press the floor to add a player.", "A crowd leaves little time to sleep."],
    suits: (scenario) => !("areas" in scenario.map) && botsOf(scenario) !== undefined,
    tap: onFloor(addPlayer),
  },
  object: {
    hint: ["Press the floor to add an object.", "It competes for the budget."],
    option: "kind",
    suits: (scenario) => kindsOf(scenario).length > 0,
    tap: onFloor((state, place) => addObject(state.scenario, kindToAdd(state), place)),
  },
  door: {
    hint: ["Press a gap or a wall to add a door.", "Press a door to open or shut it."],
    suits: onGrid,
    press: pressDoor,
  },
};

/** The chosen tool, unless this scenario has no use for it. */
export function toolOf({ settings, drawn }: State): ToolName {
  return TOOLS[settings.tool].suits(drawn) ? settings.tool : "move";
}

export function kindToAdd({ settings, scenario }: State): string {
  const kinds = kindsOf(scenario);
  return kinds.includes(settings.kind) ? settings.kind : kinds[0];
}

/** Starts the tool's stroke. One that an undo or an opened file cuts short does nothing more. */
export function press(state: State, at: Point, isFinger = false): Required<Stroke> | undefined {
  if (state.drawn !== state.scenario || state.gesture) return undefined;
  const gesture = state.beginGesture();
  const stroke = TOOLS[toolOf(state)].press?.(state, at, isFinger);
  if (!stroke) return void state.endGesture();
  return {
    move(to) {
      if (state.gesture === gesture) stroke.move(to);
    },
    end() {
      if (state.gesture !== gesture) return;
      stroke.end?.();
      state.endGesture();
    },
  };
}

export function tap(state: State, at: Point): void {
  if (state.drawn === state.scenario) state.edit(TOOLS[toolOf(state)].tap?.(state, at) ?? {});
}

/** Whether a mouse here would take hold of something. */
export function canGrab(state: State, at: Point): boolean {
  const found = playerAt(state, at, PLAYER_REACH_PX.mouse) ?? handleAt(state, at);
  return (
    toolOf(state) === "move" && (found ?? doorAt(state, at) ?? objectAt(state, at)) !== undefined
  );
}

/** Moves a bot in the running match. One that is asked into a wall stays where it is. */
export function dragPlayer(state: State, id: number): Required<Stroke> {
  let last: Place | undefined;
  return {
    move(at) {
      const { playback } = state;
      const to = floorAt(state, at);
      if (state.isWaiting || !to || !playback.place(id, to, Infinity)) return;
      last = to;
      state.redraw();
    },
    end() {
      const { playback, settings } = state;
      if (!last || !playback.place(id, last)) return;
      // A paused match shows the effect too: it is played afresh if all stand still, or else on.
      const isAfresh = settings.paused && playback.game?.isStill;
      state.edit(setStart(state, id, last), !isAfresh);
      if (settings.paused && !isAfresh) playback.playMove();
    },
  };
}

function grab(state: State, at: Point, isFinger: boolean): Stroke | undefined {
  // Bots gather at shut doors, so only a press right on one takes it from the door's tap.
  const isAtDoor = doorAt(state, at) !== undefined;
  const reachPx = PLAYER_REACH_PX[isAtDoor ? "atDoor" : isFinger ? "finger" : "mouse"];
  const player = playerAt(state, at, reachPx);
  if (player !== undefined) {
    state.select(player);
    return dragPlayer(state, player);
  }
  const handle = handleAt(state, at);
  if (handle) return dragZone(state, handle.zone, handle.part);
  if (isAtDoor) return undefined;
  // Only a mouse drags objects: they lie so thick that a finger could hardly find floor to scroll
  // by.
  const index = isFinger ? undefined : objectAt(state, at);
  if (index === undefined) return undefined;
  return {
    move(to) {
      const place = floorAt(state, to);
      if (place) state.edit({ objects: replaced(state.scenario.objects, index, tidy(place)) });
    },
  };
}

function erase(state: State, at: Point): Stroke {
  const { zones, objects } = state.scenario;
  const player = botsOf(state.scenario) && playerAt(state, at, PLAYER_REACH_PX.eraser);
  const handle = handleAt(state, at);
  if (player !== undefined || handle?.part === "middle") {
    const rest = zones.filter((_, index) => index !== handle?.zone);
    state.edit(player === undefined ? { zones: rest } : removePlayer(state, player));
    return { move: () => undefined };
  }
  if (state.playback.level.floors) return eraseObjects(state, at);
  const pressed = objects[objectAt(state, at) ?? -1];
  return brush(state, at, (places) => {
    const isUnder = (object: Point): boolean => places.some((box) => holds(box, object));
    const before = state.scenario.objects;
    const left = before.filter((object) => object !== pressed && !isUnder(object));
    return {
      ...paint(state, places, false),
      ...(left.length < before.length && { objects: left }),
    };
  });
}

/** A 3D level has no cells for a brush, so only the objects under the pointer go. */
function eraseObjects(state: State, at: Place): Stroke {
  const move = (to: Place): void => {
    const index = objectAt(state, to);
    if (index !== undefined) state.edit({ objects: state.scenario.objects.toSpliced(index, 1) });
  };
  move(at);
  return { move };
}

function brush(state: State, at: Point, apply: (places: ReturnType<typeof sweep>) => Edit): Stroke {
  let last = at;
  const move = (to: Point): void => {
    state.edit(apply(sweep(last, to, state.settings.brushCells)));
    last = to;
  };
  move(at);
  return { move };
}

function paint(state: State, places: ReturnType<typeof sweep>, wall: boolean): Edit {
  const old = gridOf(state.scenario);
  const grid = old && painted(old, places, wall);
  const walls = grid && { ...keepStarts(state), map: { grid } };
  return { ...walls, ...removeDoors(state.scenario, places) };
}

function zoneTool(kind: Zone["kind"], effect: string): Tool {
  return {
    hint: [`Drag out a ${kind} zone.`, `${effect} Its handles move and resize it.`],
    suits: onGrid,
    press(state, at) {
      const handle = handleAt(state, at, kind);
      if (handle) return dragZone(state, handle.zone, handle.part);
      const { zones, tileRadius, visionRadius } = state.scenario;
      const radius = ZONE_RADIUS.usual * tileRadius;
      const zone = {
        ...onMap(state, at),
        kind,
        radius,
        visionRadius: visionIn(kind, visionRadius),
      };
      state.edit({ zones: [...zones, zone] });
      const resize = dragZone(state, zones.length, "rim");
      // A very short drag counts as a tap, so that a shaking hand still gets a zone of the usual
      // size.
      return { move: (to) => distance(at, to) >= tileRadius && resize.move(to) };
    },
  };
}

function dragZone(state: State, index: number, part: "middle" | "rim"): Stroke {
  return {
    move(to) {
      const { zones, tileRadius } = state.scenario;
      const radius = Math.max(
        distance(zones[index], onMap(state, to)),
        ZONE_RADIUS.least * tileRadius,
      );
      state.edit({ zones: replaced(zones, index, part === "rim" ? { radius } : onMap(state, to)) });
    },
  };
}

function replaced<T>(items: T[], index: number, changes: NoInfer<Partial<T>>): T[] {
  return items.map((item, at) => (at === index ? { ...item, ...changes } : item));
}

/** The nearest place that is on the map. */
export function onMap({ camera: { bounds } }: State, { x, y, z }: Place): Place {
  return tidy({
    x: clamp(x, bounds.x, bounds.x + bounds.width),
    y: clamp(y, bounds.y, bounds.y + bounds.height),
    z,
  });
}

/** Where somebody who is put at a place stands, if anywhere. */
function floorAt(state: State, at: Place): Place | undefined {
  const [grid, { floors }] = [gridOf(state.scenario), state.playback.level];
  if (floors) return placeNear(floors, at);
  const isFloor = grid
    ? isOpen(grid, at.x, at.y) && !isInShutDoor(state, at)
    : distance(tidy(at), onMap(state, at)) === 0;
  return isFloor ? at : undefined;
}

/** A tap that counts only on the floor. */
function onFloor(add: (state: State, place: Place) => Edit): Tool["tap"] {
  return (state, at) => {
    const place = floorAt(state, at);
    return place ? add(state, place) : {};
  };
}
