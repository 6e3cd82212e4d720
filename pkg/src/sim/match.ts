import { checkArray, checkIndex, checkNumber, checkOptions } from "../check.js";
import { Owned } from "../owned.js";
import { schedulerOptions } from "../radio/options.js";
import type { Explanation, SchedulerOptions } from "../radio/types.js";
import { RawMatch } from "../wasm/sim.js";
import { loader } from "./load.js";

/** Walkers follow shortest paths and pause. Erratic players stand, dash and respawn. */
export type Movement = "walkers" | "erratic";

export interface MatchOptions {
  /** `toBytes()` of a world over a grid. */
  world: Uint8Array;
  /** From 1 to 4,096. They are numbered from 0, and move at the scheduler's `maxSpeed`. */
  players: number;
  /** Default "walkers". */
  movement?: Movement;
  /** A whole number. The same seed gives the same match; by default, a random one. */
  seed?: number;
  scheduler: SchedulerOptions;
}

/** The latest tick, with one entry for each player. */
export interface MatchSnapshot {
  /** Two numbers for each. */
  xy: Float32Array;
  heading: Float32Array;
  /** 0 awake, 1 quiet, 2 quiet while in contact: a missed update. */
  link: Uint8Array;
  /** 1 where the player could see somebody. */
  inContact: Uint8Array;
}

/** How a schedule did. Shares run from 0 to 1; `docs/radio.md` defines them. */
export interface Score {
  quietShare: number;
  dozeShare: number;
  missedShare: number;
  unexcusedMisses: number;
  worstDelayMs: number;
}

/** Bots on a grid, each with a link under one scheduler, stepped by hand. */
export class Match {
  readonly #owned: Owned<RawMatch>;

  /** Places the bots and plays the first tick. */
  constructor(options: MatchOptions) {
    checkOptions("Match options", options, {
      world: "any",
      players: "number",
      movement: "string?",
      seed: "number?",
      scheduler: "object",
    });
    checkIndex("seed", options.seed ?? 0);
    loader.assertReady();
    const raw = new RawMatch(
      checkArray("world", options.world, Uint8Array),
      schedulerOptions(options.scheduler),
      options.movement ?? "walkers",
      checkIndex("players", options.players),
      options.seed,
    );
    this.#owned = new Owned("Match", raw);
  }

  /** Plays one tick. */
  step(): void {
    this.#owned.get().step();
  }

  /** The time of the latest tick. */
  get nowMs(): number {
    return this.#owned.get().now_ms();
  }

  snapshot(): MatchSnapshot {
    const raw = this.#owned.get();
    return { xy: raw.xy(), heading: raw.heading(), link: raw.link(), inContact: raw.in_contact() };
  }

  /** Pins a player to a place from the next tick, until `release`. A long move is a jump. */
  hold(id: number, x: number, y: number): void {
    this.#owned.get().hold(checkIndex("id", id), checkNumber("x", x), checkNumber("y", y));
  }

  release(id: number): void {
    this.#owned.get().release(checkIndex("id", id));
  }

  /** Changes the scheduler and starts the report afresh. The bots carry on as they were. */
  setScheduler(options: SchedulerOptions): void {
    this.#owned.get().set_scheduler(schedulerOptions(options));
  }

  /** From 0 to 1. */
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
