/** The rule that decides when a link may be quiet. */
export type Policy = "guaranteed" | "balanced" | "paper-fps" | "paper-mmorpg";

/** Settings of the two paper policies. */
export interface PaperOptions {
  /** Replaces the policy's rule for a client with nobody inside its vision radius. */
  macro?: "single-ring" | "dual-ring";
  /** Replaces the policy's rule for a client with somebody inside it. */
  micro?: "visibility" | "orientation";
  /** How many of the nearest entities the single ring weighs; 8. With 0, the recent ones alone. */
  nearest?: number;
  /** Entries in each client's recent-interaction table; 16. */
  recent?: number;
  /** The closing speed that spaces the dual ring; twice `maxSpeed`. */
  speedEstimate?: number;
  /** Radians a second, for the orientation rule; the running mean of awake clients. */
  turnRate?: number;
}

/** An upright box round an entity's position. Seeing any part of it counts as seeing the entity. */
export interface Body {
  /** How far it reaches to each side. */
  radius: number;
  /** The height of its feet over the position; 0. Heights count only in a world of triangles. */
  bottom?: number;
  /** The height of its head over the position; 0. A body always reaches the eye. */
  top?: number;
}

/** What a camera shows from above: a rectangle on the ground that follows the client. */
export interface CameraView {
  /** Along x, in world units. */
  width: number;
  /** Along the other axis of the ground. */
  height: number;
  /** From the client to the middle of the rectangle, along the same two axes; [0, 0]. */
  offset?: readonly [number, number];
  /** Whether all that is on the screen is seen; true. If not, walls and the vision radius hide. */
  overWalls?: boolean;
  /** Whether the camera stops at the edges of the world; false. */
  staysInWorld?: boolean;
}

/** How an entity sees and is seen. A scheduler's hold for each entity that is not given its own. */
export interface Looks {
  /** How far the eye is above the position, in a world of triangles; 0. */
  eyeHeight?: number;
  /** What there is to see of the entity; its eye alone. */
  body?: Body;
  /** A client's camera, in place of the vision radius; none. */
  view?: CameraView;
}

export interface SchedulerOptions extends Looks {
  /** Default "guaranteed". */
  policy?: Policy;
  /** World units a second. A faster move is counted and treated as a jump, never refused. */
  maxSpeed: number;
  /** The time between ticks; 50. */
  tickMs?: number;
  /** Shorter windows are not granted; 100. */
  minSleepMs?: number;
  /** The longest window; 1000. */
  maxSleepMs?: number;
  /** How late a packet reaches a quiet client; 100. Infinity: it cannot be woken. */
  wakeLatencyMs?: number;
  /** An upper bound on each client's round trip, until `setRoundTrip` gives its own; 500. */
  roundTripMs?: number;
  /**
   * The share of contact pair-ticks that `balanced` may sleep through; 0.01. Overdrawn by ten
   * misses at that default, it falls back to the test of `guaranteed`.
   */
  missBudget?: number;
  /**
   * The longest that `balanced` leaves a client quiet while in contact; 300. If a wake call cannot
   * arrive within it, no window is longer. After a speed breach, its guard allows for up to 60%
   * more speed.
   */
  maxDelayMs?: number;
  /**
   * Whether entities go through walls only when they jump. If so, walls limit their reach, and
   * links stay quiet for longer. By default, true on triangles and false on an engine's areas.
   */
  solidWalls?: boolean;
  /**
   * How far past its range an entity goes before it leaves a set, as a share of the range; 0.1. At
   * that default, its margin past the PVS is half a tile, a level's `smallestGap`, or on an engine's
   * areas two ticks of travel.
   */
  hysteresis?: number;
  /** Keeps only this many of the nearest entities in sight in each set; no limit. */
  maxRelevant?: number;
  paper?: PaperOptions;
}

export interface EntityOptions extends Looks {
  /** False for what the server moves itself, such as monsters. */
  client?: boolean;
  /** Members of a team, a whole number, are relevant to each other anywhere. */
  team?: number;
  /** Relevant to every client anywhere, as a flag is, even while either has no position. */
  alwaysRelevant?: boolean;
  /**
   * How far away it is relevant; the viewer's vision radius by default. Past the world's own radius,
   * walls do not hide it.
   */
  range?: number;
  /**
   * Scenery or a pick-up: each client is told of it once, and again after each `update`. It is in
   * `relevant` only in the tick in which it enters, and is never reported as `left`. Its removal is
   * reported when the client next has its place in sight, or anywhere once over 1,024 removed ones
   * wait and they outnumber the live entities.
   */
  still?: boolean;
}

export interface EntityState {
  x: number;
  y: number;
  z?: number;
  /** Radians from +x toward the other axis of the ground: +y, or +z where y is up. */
  heading?: number;
  /** The engine's own area, where the world came from `fromAreas`; -1 if unknown. */
  area?: number;
  /** Respawned or teleported since the last update. */
  jumped?: boolean;
  /**
   * The last window that the client knew of when it sent this, or 0. An update sent before the
   * current grant reached the client does not end that window. Omitted: it does.
   */
  afterWindow?: number;
}

/** The rest of an `EntityState`, with one entry for each id. */
export interface MoreStates {
  z?: Float32Array;
  heading?: Float32Array;
  area?: Int32Array;
  jumped?: Uint8Array;
  afterWindow?: Uint32Array;
}

/** One entry for each window granted in this tick; `wake` lists clients to call back early. */
export interface TickResult {
  ids: Uint32Array;
  /** Each window's number, never 0. */
  window: Uint32Array;
  durationMs: Float32Array;
  /** A client that gets farther than this from `from` ends its window. May be infinite. */
  leash: Float32Array;
  /** The leash's origin, three numbers for each: the last position that the server had. */
  from: Float32Array;
  wake: Uint32Array;
}

/** Apply `removed` and `left` first: an id that was removed and added again is in `entered` too. */
export interface InterestChanges {
  entered: Uint32Array;
  /** No longer relevant, and still in the game. */
  left: Uint32Array;
  /** Gone from the game. */
  removed: Uint32Array;
}

export type Rule =
  | "no-update"
  | "forced"
  | "contact"
  | "reach"
  | "likely-reach"
  | "single-ring"
  | "dual-ring"
  | "visibility"
  | "orientation";

/** The latest decision about a client. */
export interface Explanation {
  rule: Rule;
  /** The window that the rule granted; 0 if it kept the client awake. */
  sleepMs: number;
  leash: number;
  /** Whether another entity was inside the vision radius: ARIVU's critical state. */
  critical: boolean;
  /** The entity that set the limit. */
  limitedBy?: number;
  visionRadius: number;
  /** The radii that the dual ring tried, from the inside out. */
  rings: number[];
  /** The field of view of the orientation rule, in radians. */
  fieldOfView: number;
  /** What the client's battery level selects for the paper policies. */
  aggressiveness: "low" | "medium" | "high";
}

/** Running totals since the scheduler was made. */
export interface SchedulerStats {
  windows: number;
  wakes: number;
  /** Unmarked moves faster than `maxSpeed`. The guarantee does not cover them. */
  speedBreaches: number;
  /** The fastest breach, in units a second. */
  fastestBreach: number;
  /** The entity that made the latest breach. */
  lastBreachId?: number;
  /** Whether an unmarked move went through a solid wall. An engine's walls then count no more. */
  wallCrossed: boolean;
  /** The number of such moves in a world of triangles, where each counts as a jump. */
  wallCrossings: number;
  /**
   * How most positions failed to fit the world when they were last checked, if they did. `outside`
   * suggests other units or another origin, `up-axis` that y and z are swapped, and `in-cells` cells
   * on a world in pixels.
   */
  misplacement?: "outside" | "up-axis" | "in-cells";
  /** Interest sets that `maxRelevant` or the fixed limit cut to their nearest members. */
  cutSets: number;
}
