// What the server and the page agree on. Distances are in cells of the level.

export const TICK_MS = 50;
export const RUN_SPEED = 6;
export const VISION_RADIUS = 14;
export const GRAB_RADIUS = 1.1;
export const STOMP_RADIUS = 3.5;
export const STOMP_COOLDOWN_MS = 1200;
export const MAX_NAME_LENGTH = 16;

export interface Point {
  x: number;
  y: number;
}

export type Sighting = [id: number, x: number, y: number];

/** The other imps, as a player is told of them in a tick. Only the latest matters. */
export type State = Sighting[];

/** What a player knows of. */
export interface View {
  imps: Sighting[];
  crowns: Sighting[];
}

export interface Score {
  id: number;
  name: string;
  crowns: number;
}

/** From the server. Each one matters, so they come in order, exactly once. */
export type News =
  | { type: "scores"; scores: Score[] }
  | { type: "crowns"; added: Sighting[]; removed: number[] }
  | { type: "stomp"; id: number; at: Point; robbed: number[] };

/** From a player. */
export type Action =
  | { type: "stomp" }
  | { type: "grab"; id: number }
  | { type: "name"; name: string }
  | { type: "hexnap"; isOn: boolean };

export function distance(from: Point, to: Point): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}
