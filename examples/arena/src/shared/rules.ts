// What the server and the page agree on. Units are metres, and y is up, as in three.js.

import type { ReplicaState } from "hexnap/replica";

export const TICK_MS = 50;
export const RUN_SPEED = 5;
export const EYE_HEIGHT = 1.5;
/** All that can be seen of an imp or a crown fits in this. */
export const BODY = { radius: 0.6, top: 1.9 };
export const IMP_RADIUS = 0.4;
export const GRAB_RADIUS = 1.1;
export const STOMP_RADIUS = 3.5;
export const STOMP_COOLDOWN_MS = 1200;
/** A door opens for anybody this near, so it is never in the way and movement can ignore it. */
export const DOOR_REACH = 4;
export const DOOR_SWING_MS = 300;
/** How far each sound carries, through walls too. */
export const EARSHOT = { stomp: 14, grab: 8, door: 8 };
export const MAX_NAME_LENGTH = 16;

/** A point on a floor, such as an imp's feet. */
export interface Place {
  x: number;
  y: number;
  z: number;
}

/** A heading is in radians, from +x toward +z. */
export interface Pose extends Place {
  heading: number;
}

/** What is replicated of an entity, besides its pose. Each kind uses the fields that it needs. */
export const FIELDS = {
  kind: { type: "enum", values: ["imp", "crown", "door", "score", "clock"] },
  name: "text",
  /** A score's crowns, or the seconds that are left of the round. */
  count: "integer",
  /** Whose score it is. */
  impId: "integer",
  isBot: "flag",
  isOpen: "flag",
} as const;
export type Entity = ReplicaState<typeof FIELDS>;

export type Sound = { type: "grab" | "door"; at: Place } | { type: "stomp"; at: Place; id: number };

/** From the server: a sound, or a line to show. */
export type News = Sound | string;

/** From a player. */
export type Action =
  { type: "name"; name: string } | { type: "stomp" } | { type: "hexnap"; isOn: boolean };

/** The usual way to send a game, for the comparison: each imp's id, x, y, z and heading. */
export interface Snapshot {
  timeMs: number;
  rows: number[][];
}

export function distance(from: Place, to: Place): number {
  return Math.hypot(to.x - from.x, to.y - from.y, to.z - from.z);
}

export function eyeOf({ x, y, z }: Place): Place {
  return { x, y: y + EYE_HEIGHT, z };
}
