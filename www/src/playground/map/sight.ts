// What a player can see: a circle, or a screen whose camera may look over walls.

import type { CameraView } from "hexnap";

import type { Scenario } from "../scenario/scenario.js";

/** The shape of a phone that is held sideways. */
const SCREEN = { width: 16, height: 9 };

export const SIGHTS = {
  radius: { label: "Vision radius", view: undefined },
  screen: { label: "Screen, walls hide", view: { overWalls: false } },
  "over-walls": { label: "Screen, over walls", view: { overWalls: true } },
} satisfies Record<string, { label: string; view: Scenario["view"] }>;

/** A screen looks straight down on a flat map, and needs a size. */
export function canHaveScreen({ map, visionRadius }: Scenario): boolean {
  return "grid" in map && Number.isFinite(visionRadius);
}

/** Each player's screen, if it has one. Its corners lie on the vision ring. */
export function screenOf(scenario: Scenario): CameraView | undefined {
  const { view, visionRadius } = scenario;
  if (!view || !canHaveScreen(scenario)) return undefined;
  const scale = (2 * visionRadius) / Math.hypot(SCREEN.width, SCREEN.height);
  return { width: scale * SCREEN.width, height: scale * SCREEN.height, ...view };
}

export function sightOf(scenario: Scenario): keyof typeof SIGHTS {
  const screen = screenOf(scenario);
  if (!screen) return "radius";
  return screen.overWalls ? "over-walls" : "screen";
}
