import type { Place } from "../../shared/geometry.js";

export type ToolName =
  "move" | "wall" | "erase" | "safe" | "hostile" | "player" | "object" | "door";
export type Overlay = "pvs" | "vision" | "rings" | "view";

/** How the viewer looks at a scenario. None of it is saved or undone. */
export interface Settings {
  paused: boolean;
  /** How many times as fast as the real clock the match plays. */
  speed: number;
  overlays: Record<Overlay, boolean>;
  tool: ToolName;
  brushCells: number;
  /** What the object tool adds; the first kind if this one is not in the scenario. */
  kind: string;
  /** Where the pointer or the keyboard's cursor is on the map. */
  cursor: Place | undefined;
  /** The id of the object under the pointer. */
  inspected: number | undefined;
}

export const DEFAULT_SETTINGS: Settings = {
  paused: false,
  speed: 1,
  overlays: { pvs: true, vision: true, rings: true, view: true },
  tool: "move",
  brushCells: 2,
  kind: "",
  cursor: undefined,
  inspected: undefined,
};
