import type { Trace } from "../import/trace.js";
import type { Explanation, SchedulerOptions } from "../links/scheduler/types.js";
import { checkArray, checkData, checkIndex, checkNumber, checkOptions } from "../runtime/check.js";
import { Owned } from "../runtime/owned.js";
import { simWasm } from "../runtime/sim-wasm.js";
import { RawMatch } from "../wasm/sim.js";
import { checkTrace, enterTrace, eyeHeightOf, withDefaults } from "./recording.js";

/** Walkers follow shortest paths and pause. Erratic players stand, dash and respawn. */
export type Movement = "walkers" | "erratic";

/** A match of bots. */
export interface MatchOptions {
  /** `toBytes()` of a world over a grid, or of triangles. */
  world: Uint8Array;
  /** From 1 to 4,096. They are numbered from 0, and move at the scheduler's `maxSpeed`. */
  players: number;
  /** Default "walkers". */
  movement?: Movement;
  /** A whole number. The same seed gives the same match; by default, a random one. */
  seed?: number;
  /** Above the floor of a level. By default a person's, in the units that `maxSpeed` suggests. */
  eyeHeight?: number;
  /** Where some bots begin. A start moves to the nearest place where a bot can stand. */
  starts?: { player: number; x: number; y: number; z?: number }[];
  /** Its `roundTripMs` is the delay of every simulated link; 100. */
  scheduler: SchedulerOptions;
}

/** A recorded match. Players are numbered from 0, in the order of the trace's `names`. */
export interface ReplayOptions {
  /** `toBytes()` of any world. */
  world: Uint8Array;
  trace: Trace;
  /** The trace supplies `tickMs`, and its top speed as `maxSpeed`. `roundTripMs` is 100. */
  scheduler?: Partial<SchedulerOptions>;
}

/** The latest tick, with one entry for each player. */
export interface MatchSnapshot {
  /** x and y for each player. */
  xy: Float32Array;
  /** Absent for bots on a grid with z up. */
  z?: Float32Array;
  /** On an engine's areas: the latest that the player was known to be in, or -1. */
  area?: Int32Array;
  heading: Float32Array;
  /** 0 awake, 1 quiet, 2 quiet while in contact: a missed update. */
  link: Uint8Array;
  /** 1 where the player could see somebody. */
  inContact: Uint8Array;
  /** After `replicate`: the length of the packet that the player was sent, or 0. */
  sentBytes?: Uint32Array;
}

/** How a schedule did. Shares run from 0 to 1; `docs/radio.md` defines them. */
export interface Score {
  quietShare: number;
  dozeShare: number;
  missedShare: number;
  unexcusedMisses: number;
  worstDelayMs: number;
}

/** Bots or recorded players, each with a link under one scheduler, stepped by hand. */
export class Match {
  readonly #owned: Owned<RawMatch>;
  #maxSpeed: number;

  /** Plays the first tick. */
  constructor(options: MatchOptions | ReplayOptions) {
    const isReplay = (options as Partial<ReplayOptions> | undefined)?.trace !== undefined;
    const [raw, { maxSpeed }] = isReplay
      ? startReplay(options as ReplayOptions)
      : startBots(options as MatchOptions);
    this.#owned = new Owned("Match", raw);
    this.#maxSpeed = maxSpeed;
  }

  /** Plays one tick. Once a recording has ended, it does nothing. */
  step(): void {
    this.#owned.get().step();
  }

  /** Whether a recording's last tick has been played. Bots never end. */
  get hasEnded(): boolean {
    return this.#owned.get().has_ended();
  }

  /** The length of all of a recording's ticks; the last begins one tick sooner. Bots: `Infinity`. */
  get durationMs(): number {
    return this.#owned.get().duration_ms();
  }

  get tickMs(): number {
    return this.#owned.get().tick_ms();
  }

  /** The top speed that the scheduler was given. */
  get maxSpeed(): number {
    return this.#maxSpeed;
  }

  /** The time of the latest tick. */
  get nowMs(): number {
    return this.#owned.get().now_ms();
  }

  snapshot(): MatchSnapshot {
    const raw = this.#owned.get();
    const [area, sentBytes] = [raw.area(), raw.sent_bytes()];
    return {
      xy: raw.xy(),
      ...(raw.uses_z() && { z: raw.z() }),
      ...(area && { area }),
      heading: raw.heading(),
      link: raw.link(),
      inContact: raw.in_contact(),
      ...(sentBytes && { sentBytes }),
    };
  }

  /**
   * From the latest tick on, a `Replicator` of this precision writes positions and headings to
   * each player. The match plays as it would without.
   */
  replicate(options: { precision: number }): void {
    checkOptions("replicate", options, { precision: "number" });
    this.#owned.get().replicate(options.precision);
  }

  /**
   * Pins a bot to a place from the next tick, until `release`. A long move is a jump. On a level,
   * the bot stands wherever on the floors its eye is nearest to the place.
   */
  hold(id: number, x: number, y: number, z = 0): void {
    const raw = this.#owned.get();
    raw.hold(checkIndex("id", id), checkNumber("x", x), checkNumber("y", y), checkNumber("z", z));
  }

  /** Opens or shuts a door from the next tick. Bots do not pass a shut door. */
  setDoor(name: string, isOpen: boolean): void {
    checkData("setDoor", { name, isOpen }, { name: "string", isOpen: "boolean" });
    this.#owned.get().set_door(name, isOpen);
  }

  /** Builds or destroys one cell of a grid from the next tick. Bots find another way. */
  setBlocked(column: number, row: number, isBlocked: boolean): void {
    checkData("setBlocked", { isBlocked }, { isBlocked: "boolean" });
    this.#owned.get().set_blocked(checkIndex("column", column), checkIndex("row", row), isBlocked);
  }

  release(id: number): void {
    this.#owned.get().release(checkIndex("id", id));
  }

  /**
   * Changes the scheduler and starts the report afresh. The players carry on as they were.
   * `maxSpeed` and `tickMs` stay as they are if left out.
   */
  setScheduler(options: Partial<SchedulerOptions>): void {
    const scheduler = withDefaults(options, this);
    this.#owned.get().set_scheduler(scheduler);
    this.#maxSpeed = scheduler.maxSpeed;
  }

  /** Sets a player's battery level, from 0 to 1. */
  setBattery(id: number, level: number): void {
    this.#owned.get().set_battery_level(checkIndex("id", id), checkNumber("level", level));
  }

  /** The latest decision about a player. */
  explain(id: number): Explanation {
    return this.#owned.get().explain(checkIndex("id", id)) as Explanation;
  }

  /** The score since the scheduler was last set. */
  report(): Score {
    return this.#owned.get().score() as Score;
  }

  /** Safe to call twice. */
  free(): void {
    this.#owned.free();
  }
}

function startBots(options: MatchOptions): [RawMatch, SchedulerOptions] {
  checkOptions("Match options", options, {
    world: "any",
    players: "number",
    movement: "string?",
    seed: "number?",
    eyeHeight: "number?",
    starts: "array?",
    scheduler: "object",
  });
  const { world, players, movement = "walkers", seed, starts = [] } = options;
  checkArray("world", world, Uint8Array);
  checkIndex("players", players);
  checkIndex("seed", seed ?? 0);
  for (const start of starts) {
    checkData("each of starts", start, {
      player: "number",
      x: "number",
      y: "number",
      z: "number?",
    });
    checkIndex("a start's player", start.player);
  }
  const scheduler = withDefaults(options.scheduler, {});
  const eyeHeight = eyeHeightOf(options, scheduler);
  const places = starts.map(({ player, x, y, z = 0 }) => ({ player, x, y, z }));
  simWasm.assertReady();
  return [new RawMatch(world, scheduler, movement, players, seed, eyeHeight, places), scheduler];
}

function startReplay(options: ReplayOptions): [RawMatch, SchedulerOptions] {
  checkOptions("Match options with a trace", options, {
    world: "any",
    trace: "object",
    scheduler: "object?",
  });
  const world = checkArray("world", options.world, Uint8Array);
  checkTrace(options.trace);
  simWasm.assertReady();
  const { recording, scheduler } = enterTrace(options.trace, options.scheduler ?? {});
  return [RawMatch.replay(recording, world, scheduler), scheduler];
}
