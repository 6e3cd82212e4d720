// What the server and the page agree on. Units are metres, and y is up, as in three.js.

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
export const EARSHOT = 14;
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

/** What is replicated of an entity, besides its pose. */
export const FIELDS = {
  kind: { type: "enum", values: ["imp", "crown", "door"] },
  isOpen: "flag",
} as const;

export interface Score {
  id: number;
  name: string;
  crowns: number;
  isBot: boolean;
}

export interface Sound {
  type: "stomp" | "grab" | "door";
  /** The imp or the door that made it. */
  id: number;
  at: Place;
}

/** From the server. Each one matters, so they come in order, exactly once. */
export type News =
  | Sound
  | { type: "scores"; scores: Score[] }
  | { type: "round"; isOver: boolean; leftMs: number }
  | { type: "robbed"; by: number };

/** From a player. */
export type Action =
  | { type: "hello"; secret: string }
  | { type: "name"; name: string }
  | { type: "stomp" }
  | { type: "hexnap"; isOn: boolean };

/** What a page knows of at one moment. */
export interface View {
  me: Pose & { id: number };
  /** The rivals. */
  imps: (Pose & { id: number; name: string })[];
  crowns: (Place & { id: number })[];
  /** The names of the doors that are open, or swinging open. */
  openDoors: Set<string>;
}

export function distance(from: Place, to: Place): number {
  return Math.hypot(to.x - from.x, to.y - from.y, to.z - from.z);
}

export function eyeOf({ x, y, z }: Place): Place {
  return { x, y: y + EYE_HEIGHT, z };
}
