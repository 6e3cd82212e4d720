import {
  checkArray,
  checkData,
  checkIndex,
  checkNumber,
  checkOptions,
  describe,
  invalid,
} from "../../runtime/check.js";
import { Owned } from "../../runtime/owned.js";
import { RawScheduler } from "../../wasm/core.js";
import type { Fields } from "../replica/types.js";
import type { ReplicatorOptions } from "../replicator/options.js";
import { Replicator } from "../replicator/replicator.js";
import { rawWorldOf, type World } from "../world/world.js";
import { LOOKS, checkLooks, checkView, schedulerOptions } from "./options.js";
import { MAKE_REPLICATOR } from "./replicating.js";
import type {
  EntityOptions,
  EntityState,
  Explanation,
  InterestChanges,
  MoreStates,
  SchedulerOptions,
  SchedulerStats,
  TickResult,
  CameraView,
} from "./types.js";

const DEFAULT_TICK_MS = 50;
const DEFAULT_NOTICE_MS = 1000;

const STATE = {
  x: "number",
  y: "number",
  z: "number?",
  heading: "number?",
  area: "number?",
  jumped: "boolean?",
  afterWindow: "number?",
} as const;

const MORE = {
  z: "any?",
  heading: "any?",
  area: "any?",
  jumped: "any?",
  afterWindow: "any?",
} as const;

const owners = /* @__PURE__ */ new WeakMap<Scheduler, Owned<RawScheduler>>();

/** @internal */
export function rawSchedulerOf(scheduler: Scheduler): RawScheduler {
  const owned = owners.get(scheduler);
  if (owned) return owned.get();
  throw invalid(`scheduler must be a Scheduler, got ${describe(scheduler)}`);
}

/** Decides when each client's link may be quiet, and what it should be told about. */
export class Scheduler {
  readonly #owned: Owned<RawScheduler>;
  readonly #maxSpeed: number;
  readonly #tickMs: number;

  /** The scheduler follows the world's doors and cells, and keeps working after `world.free()`. */
  constructor(world: World, options: SchedulerOptions) {
    const raw = new RawScheduler(rawWorldOf(world), schedulerOptions(options));
    this.#owned = new Owned("Scheduler", raw);
    owners.set(this, this.#owned);
    this.#maxSpeed = options.maxSpeed;
    this.#tickMs = options.tickMs ?? DEFAULT_TICK_MS;
  }

  /** The top speed that the options gave, in world units a second. */
  get maxSpeed(): number {
    return this.#maxSpeed;
  }

  /** The time between ticks, as it was given. */
  get tickMs(): number {
    return this.#tickMs;
  }

  /**
   * Adds an entity. Until its first update it is in a set only if it is `alwaysRelevant`, and its
   * own set holds only such entities.
   */
  add(id: number, options: EntityOptions = {}): void {
    checkOptions("add options", options, {
      client: "boolean?",
      team: "number?",
      alwaysRelevant: "boolean?",
      range: "number?",
      still: "boolean?",
      ...LOOKS,
    });
    const { client, team, alwaysRelevant = false, range, still = false } = options;
    checkIndex("team", team ?? 0);
    const hasLooks = (options.eyeHeight ?? options.body ?? options.view) !== undefined;
    const looks = hasLooks ? checkLooks(options) : undefined;
    this.#owned.get().add(checkIndex("id", id), client, team, alwaysRelevant, range, still, looks);
  }

  remove(id: number): void {
    this.#owned.get().remove(checkIndex("id", id));
  }

  /** Takes what a client has just sent, or where the server has moved an entity. */
  update(id: number, state: EntityState, nowMs: number): void {
    checkData("state", state, STATE);
    const { x, y, z = 0, heading, area, jumped = false, afterWindow } = state;
    if (area !== undefined && area !== (area | 0)) {
      throw invalid(`area must be a whole number, got ${area}`);
    }
    checkIndex("afterWindow", afterWindow ?? 0);
    checkNumber("nowMs", nowMs);
    this.#owned
      .get()
      .update(checkIndex("id", id), x, y, z, heading, area, jumped, afterWindow, nowMs);
  }

  /** Updates many entities: `xy` holds two numbers for each id. All are taken, or none. */
  updateMany(ids: Uint32Array, xy: Float32Array, nowMs: number, more: MoreStates = {}): void {
    checkOptions("updateMany", more, MORE);
    const optional = <T>(name: string, array: T, type: { name: string }): T =>
      array === undefined ? array : checkArray(name, array, type);
    this.#owned
      .get()
      .update_many(
        checkArray("ids", ids, Uint32Array),
        checkArray("xy", xy, Float32Array),
        optional("z", more.z, Float32Array),
        optional("heading", more.heading, Float32Array),
        optional("area", more.area, Int32Array),
        optional("jumped", more.jumped, Uint8Array),
        optional("afterWindow", more.afterWindow, Uint32Array),
        checkNumber("nowMs", nowMs),
      );
  }

  /** Call once a tick, after the updates. Throws if the positions have never fitted the world. */
  tick(nowMs: number): TickResult {
    const words = this.#owned.get().tick(checkNumber("nowMs", nowMs));
    const warning = this.#owned.get().take_warning();
    if (warning) console.warn(`hexnap: ${warning}`);
    const count = words[0];
    const part = (from: number, to: number): Uint32Array =>
      words.slice(1 + from * count, 1 + to * count);
    return {
      ids: part(0, 1),
      window: part(1, 2),
      durationMs: new Float32Array(part(2, 3).buffer),
      leash: new Float32Array(part(3, 4).buffer),
      from: new Float32Array(part(4, 7).buffer),
      wake: words.slice(1 + 7 * count),
    };
  }

  /** The entities that this client should be told about, as of the last tick, in no set order. */
  relevant(id: number): Uint32Array {
    return this.#owned.get().relevant(checkIndex("id", id));
  }

  /**
   * What entered and left a client's set in the last tick. A quiet client's changes wait, and come
   * as one net change when it is back.
   */
  changes(id: number): InterestChanges {
    const words = this.#owned.get().changes(checkIndex("id", id));
    const leftStart = 2 + words[0];
    const removedStart = leftStart + words[1];
    return {
      entered: words.slice(2, leftStart),
      left: words.slice(leftStart, removedStart),
      removed: words.slice(removedStart),
    };
  }

  /** The clients that had changes in the last tick. */
  changedClients(): Uint32Array {
    return this.#owned.get().changed_clients();
  }

  /**
   * The clients within `radius` of a place, in rising order. A quiet client counts if it may have
   * moved within earshot. With `throughWalls: false`, a client also needs a clear line to the place.
   */
  clientsNear(
    place: { x: number; y: number; z?: number },
    radius: number,
    options: { throughWalls?: boolean } = {},
  ): Uint32Array {
    checkData("place", place, { x: "number", y: "number", z: "number?" });
    checkOptions("clientsNear", options, { throughWalls: "boolean?" });
    const { x, y, z = 0 } = place;
    return this.#owned
      .get()
      .clients_near(x, y, z, checkNumber("radius", radius), options.throughWalls ?? true);
  }

  /**
   * Whether to send this client nothing in the last tick. False in the tick of a grant, which goes
   * out with that tick's update.
   */
  isQuiet(id: number): boolean {
    return this.#owned.get().is_quiet(checkIndex("id", id));
  }

  /**
   * Puts a quiet client in the next tick's `wake`, for damage or chat, unless it will be back as
   * soon by itself. It gets no window in that tick or for `holdMs` after it.
   */
  wake(id: number, holdMs = 0): void {
    this.#owned.get().wake(checkIndex("id", id), checkNumber("holdMs", holdMs));
  }

  /** Sets a battery level from 0 to 1. It picks the paper policies' aggressiveness. */
  setBattery(id: number, level: number): void {
    this.#owned.get().set_battery_level(checkIndex("id", id), checkNumber("level", level));
  }

  /** Sets an upper bound on this client's round trip. */
  setRoundTrip(id: number, roundTripMs: number): void {
    this.#owned.get().set_round_trip(checkIndex("id", id), checkNumber("roundTripMs", roundTripMs));
  }

  /** Gives a client a camera in place of its vision radius. `undefined` takes it away. */
  setView(id: number, view: CameraView | undefined): void {
    const checked = view === undefined ? undefined : checkView(view);
    this.#owned.get().set_view(checkIndex("id", id), checked);
  }

  /**
   * Takes a door as open in the next tick and for `forMs` after it, so that whoever it will reveal
   * is awake and in the sets by the time that it opens.
   */
  announceDoor(name: string, forMs = DEFAULT_NOTICE_MS): void {
    checkData("announceDoor", { name }, { name: "string" });
    this.#owned.get().announce_door(name, checkNumber("forMs", forMs));
  }

  /** As `announceDoor`, for a cell of a grid that is about to be destroyed. */
  announceCell(column: number, row: number, forMs = DEFAULT_NOTICE_MS): void {
    this.#owned
      .get()
      .announce_cell(
        checkIndex("column", column),
        checkIndex("row", row),
        checkNumber("forMs", forMs),
      );
  }

  /** The latest decision about a client. */
  explain(id: number): Explanation {
    return this.#owned.get().explain(checkIndex("id", id)) as Explanation;
  }

  get stats(): SchedulerStats {
    return this.#owned.get().stats() as SchedulerStats;
  }

  /** @internal */
  [MAKE_REPLICATOR](options: ReplicatorOptions<Fields>): Replicator<Fields> {
    return new Replicator(this, options);
  }

  /** Safe to call twice. */
  free(): void {
    this.#owned.free();
  }
}
