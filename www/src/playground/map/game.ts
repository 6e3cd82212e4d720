import type { Explanation, SchedulerOptions } from "hexnap";
import { Match, type Score } from "hexnap/sim";

import { type Place, between, clamp, distance3d, turnBetween } from "../../shared/geometry.js";
import type { Door, Scenario } from "../scenario/scenario.js";
import { type Traffic, TrafficMeter, precisionFor } from "./bytes.js";
import { DoorKeeper, NO_DOORS } from "./doors/keeper.js";
import { type Level, gridOf } from "./level.js";
import { SLEEP_POLICIES, type SleepPolicy, playerName } from "./policies.js";
import { screenOf } from "./sight.js";

/** The past that can be scrubbed: three minutes at 20 ticks a second, and less for a throng. */
const KEPT = { ticks: 3600, playerTicks: 1_500_000 };
/** With more players, only the selected one's decisions are kept, since they are slow to fetch. */
const MAX_EXPLAINED_PLAYERS = 16;
/** A player that was put somewhere waits this long, so that the effect can be seen. */
const LINGER_MS = 2000;
/** A move of more than this many steps at top speed, in one tick, is a jump. */
const JUMP_STEPS = 2;

export const LINKS = ["awake", "contact", "quiet", "missed"] as const;
export type Link = (typeof LINKS)[number];

/** One tick under one policy. */
export interface Schedule {
  /** For each player, an index into `LINKS`. */
  links: Uint8Array;
  /** How many players have each of `LINKS`. */
  counts: number[];
  /** The score from the start of the match up to this tick. */
  score: Score;
  traffic: Traffic;
  reasons: Map<number, Explanation>;
}

export interface Tick {
  xy: Float32Array;
  /** The eyes' heights, on a 3D level. */
  z: Float32Array | undefined;
  heading: Float32Array;
  area: Int32Array | undefined;
  doors: Door[];
  /** This tick under each policy. */
  sides: Schedule[];
}

export type Pose = Place & { heading: number };

interface Pin extends Place {
  id: number;
  untilTick: number;
}

function placeIn({ xy, z }: Tick, id: number): Place {
  return { x: xy[2 * id], y: xy[2 * id + 1], z: z?.[id] };
}

/** Whether there is anybody to play, and anywhere to stand. */
export function hasMatch(scenario: Scenario): boolean {
  if ("trace" in scenario.players || "level" in scenario.map) return true;
  return gridOf(scenario)?.blocked.includes(0) ?? false;
}

function rulesOf(scenario: Scenario, policy: SleepPolicy): Partial<SchedulerOptions> {
  // With no round trip, each decision can be read from the places on the map.
  const { roundTripMs = 0 } = scenario;
  // As in `hexnap simulate`, a recorded player may pass through a level's walls.
  const mayPass = "level" in scenario.map && "trace" in scenario.players;
  return {
    ...SLEEP_POLICIES[policy].options,
    roundTripMs,
    view: screenOf(scenario),
    ...(mayPass && { solidWalls: false }),
  };
}

/** One walk under one or two policies, with its past and the players that the viewer has moved. */
export class Game {
  readonly players: number;
  readonly policies: SleepPolicy[];
  readonly tickMs: number;
  readonly maxSpeed: number;
  /** The step in which the players are sent each other's places. */
  readonly precision: number;
  /** A recording's last tick; `Infinity` for bots. */
  readonly endTick: number;
  /** The earliest tick that is still kept. */
  firstTick = 0;
  /** The doors as the next tick will find them. */
  doors = NO_DOORS;
  readonly #players: Scenario["players"];
  /** A recording on a flat map has heights too, which the map ignores. */
  readonly #hasHeights: boolean;
  readonly #matches: Match[] = [];
  readonly #meters: TrafficMeter[];
  readonly #ticks: Tick[] = [];
  /** For each side, the ticks that each player has spent in each of `LINKS`. */
  readonly #totals: Uint32Array[];
  /** What the viewer did after each tick, so that the walk can be played again. */
  readonly #moves: Map<number, Pin[]>;
  /** The doors as they were set after each tick. Those of the start are under -1. */
  readonly #doorMoves: Map<number, Door[]>;
  readonly #keepers: DoorKeeper[] = [];
  readonly #pins = new Map<number, Pin>();

  /** With `sameWalk`, the players start and are moved as they were in that game. */
  constructor(level: Level, scenario: Scenario, sameWalk?: Game) {
    this.#players = sameWalk ? sameWalk.#players : scenario.players;
    this.#moves = new Map(sameWalk && sameWalk.#moves);
    // A recording has one past, all of which is played with the scenario's doors.
    this.#doorMoves = new Map(
      sameWalk && !this.isRecording ? sameWalk.#doorMoves : [[-1, scenario.doors ?? NO_DOORS]],
    );
    this.#hasHeights = level.floors !== undefined;
    this.policies = scenario.policies;
    this.players =
      "bots" in this.#players ? this.#players.bots.count : this.#players.trace.names.length;
    try {
      for (const policy of this.policies) this.#matches.push(this.#start(level, scenario, policy));
      this.#fitDoors(level, scenario);
      this.#eachPlayer((match, id) => match.setBattery(id, scenario.battery));
    } catch (cause) {
      this.free();
      throw cause;
    }
    const [{ tickMs, maxSpeed, durationMs }] = this.#matches;
    this.tickMs = tickMs;
    this.maxSpeed = maxSpeed;
    this.precision = precisionFor(maxSpeed);
    for (const match of this.#matches) match.replicate({ precision: this.precision });
    this.#meters = this.#matches.map(() => new TrafficMeter(this.players, tickMs));
    this.endTick = Math.round(durationMs / tickMs) - 1;
    this.#totals = this.policies.map(() => new Uint32Array(LINKS.length * this.players));
    if (this.isStill) {
      const { xy, z } = this.#matches[0].snapshot();
      this.#eachPlayer((match, id) => match.hold(id, xy[2 * id], xy[2 * id + 1], z?.[id]));
    }
    this.#record(scenario.selected);
  }

  get lastTick(): number {
    return this.firstTick + this.#ticks.length - 1;
  }

  /** The first and last tick that can be sought: all of a recording, or the bots' kept past. */
  get reach(): [number, number] {
    return this.isRecording ? [0, this.endTick] : [this.firstTick, this.lastTick];
  }

  get isRecording(): boolean {
    return "trace" in this.#players;
  }

  get isStill(): boolean {
    return "bots" in this.#players && this.#players.bots.movement === "still";
  }

  /** The record of a tick or, if that is not kept, of the nearest that is. */
  at(tick: number): Tick {
    return this.#ticks[clamp(tick - this.firstTick, 0, this.#ticks.length - 1)];
  }

  linkAt(tick: number, side: number, id: number): Link {
    return LINKS[this.at(tick).sides[side].links[id]];
  }

  /** For each player in turn, the ticks that it has spent in each of `LINKS`, up to a kept tick. */
  totalsAt(tick: number, side: number): Uint32Array {
    const totals = this.#totals[side].slice();
    for (let later = tick + 1; later <= this.lastTick; later++) {
      this.at(later).sides[side].links.forEach((link, id) => totals[LINKS.length * id + link]--);
    }
    return totals;
  }

  /** The time of a tick, as the page writes it. */
  clockAt(tick: number): string {
    return `${((tick * this.tickMs) / 1000).toFixed(2)} s`;
  }

  /** Whether a player came to its place of that tick faster than anybody can run. */
  jumpedAt(tick: number, id: number): boolean {
    const step = distance3d(placeIn(this.at(tick - 1), id), placeIn(this.at(tick), id));
    return step > (JUMP_STEPS * this.maxSpeed * this.tickMs) / 1000;
  }

  /** Whether the viewer put a player at its place of that tick, which may be the next to play. */
  wasMovedAt(tick: number, id: number): boolean {
    return this.#moves.get(tick - 1)?.some((move) => move.id === id) ?? false;
  }

  /** A bot's number, or the name that a recording gives. */
  tagOf(id: number): string {
    return "trace" in this.#players ? this.#players.trace.names[id] : String(id + 1);
  }

  nameOf(id: number): string {
    return this.isRecording ? `player ${this.tagOf(id)}` : playerName(id);
  }

  step(selected: number): void {
    for (const match of this.#matches) match.step();
    this.#record(selected);
  }

  /** Where to draw a player at a time in ticks, which may lie between two. */
  pose(id: number, time: number): Pose {
    const tick = Math.ceil(time);
    const [before, after] = [this.at(tick - 1), this.at(tick)];
    const [from, to] = [placeIn(before, id), placeIn(after, id)];
    const back = this.jumpedAt(tick, id) ? 0 : tick - time;
    const turn = turnBetween(before.heading[id], after.heading[id]);
    const heading = after.heading[id] - turn * back;
    const pin = tick === this.lastTick ? this.#pins.get(id) : undefined;
    const { x, y } = pin ?? between(to, from, back);
    const { z } = pin ?? to;
    return { x, y, ...(z !== undefined && { z }), heading };
  }

  /** Puts a bot somewhere, and lets it walk on after `stayMs`. */
  place(id: number, { x, y, z }: Place, stayMs = LINGER_MS): void {
    const { lastTick } = this;
    const pin = {
      id,
      x,
      y,
      z,
      untilTick: this.isStill ? Infinity : lastTick + stayMs / this.tickMs,
    };
    const others = this.#moves.get(lastTick)?.filter((move) => move.id !== id) ?? [];
    this.#moves.set(lastTick, [...others, pin]);
    this.#pin(pin);
  }

  /** Opens and shuts the doors that the game began with, from the next tick. */
  setDoors(doors: Door[]): void {
    for (const keeper of this.#keepers) keeper.set(doors);
    this.doors = doors;
    this.#doorMoves.set(this.lastTick, doors);
  }

  /** Whether a door was open in a tick, and shut in the one before. */
  doorOpenedAt(tick: number): boolean {
    const before = this.at(tick - 1).doors;
    return this.at(tick).doors.some(({ isOpen }, index) => isOpen && !before[index].isOpen);
  }

  /** The latest decision about a player at that tick, if it was kept. */
  explain(tick: number, side: number, id: number): Explanation | undefined {
    const { reasons } = this.at(tick).sides[side];
    if (tick === this.lastTick && !reasons.has(id)) {
      reasons.set(id, this.#matches[side].explain(id));
    }
    return reasons.get(id);
  }

  free(): void {
    for (const match of this.#matches) match.free();
  }

  #start({ baked: world, floors }: Level, scenario: Scenario, policy: SleepPolicy): Match {
    const options = rulesOf(scenario, policy);
    if ("trace" in this.#players) {
      return new Match({ world, trace: this.#players.trace, scheduler: options });
    }
    const { count, movement, seed, starts } = this.#players.bots;
    return new Match({
      world,
      players: count,
      movement: movement === "still" ? "walkers" : movement,
      seed,
      starts,
      eyeHeight: floors?.eyeHeight,
      scheduler: { ...options, maxSpeed: scenario.maxSpeed },
    });
  }

  /** Doors are shut only once the bots stand, so that they have no say in the seed's starts. */
  #fitDoors(level: Level, scenario: Scenario): void {
    for (const match of this.#matches) this.#keepers.push(new DoorKeeper(match, gridOf(level)));
    this.setDoors(this.#doorMoves.get(-1) ?? NO_DOORS);
    if (this.doors.every(({ isOpen }) => isOpen)) return;
    // A new scheduler plays the first tick again, this time with the doors shut.
    this.#matches.forEach((match, side) =>
      match.setScheduler(rulesOf(scenario, this.policies[side])),
    );
  }

  #record(selected: number): void {
    const snapshots = this.#matches.map((match) => match.snapshot());
    const sides = snapshots.map(({ link, inContact, sentBytes }, side): Schedule => {
      const match = this.#matches[side];
      const links = link.map((state, id) => (state === 0 ? inContact[id] : state + 1));
      const counts = LINKS.map(() => 0);
      const reasons = new Map<number, Explanation>();
      links.forEach((state, id) => {
        counts[state]++;
        this.#totals[side][LINKS.length * id + state]++;
        if (id === selected || this.players <= MAX_EXPLAINED_PLAYERS) {
          reasons.set(id, match.explain(id));
        }
      });
      const traffic = this.#meters[side].add(sentBytes!);
      return { links, counts, score: match.report(), traffic, reasons };
    });
    const [{ xy, z, heading, area }] = snapshots;
    this.#ticks.push({
      xy,
      z: this.#hasHeights ? z : undefined,
      heading,
      area,
      doors: this.doors,
      sides,
    });
    if (this.#ticks.length > Math.min(KEPT.ticks, KEPT.playerTicks / this.players)) {
      this.#ticks.shift();
      this.firstTick++;
    }

    for (const { id, untilTick } of this.#pins.values()) {
      if (untilTick > this.lastTick) continue;
      this.#pins.delete(id);
      for (const match of this.#matches) match.release(id);
    }
    for (const pin of this.#moves.get(this.lastTick) ?? []) this.#pin(pin);
    const doors = this.#doorMoves.get(this.lastTick);
    if (doors) this.setDoors(doors);
  }

  #pin(pin: Pin): void {
    this.#pins.set(pin.id, pin);
    for (const match of this.#matches) match.hold(pin.id, pin.x, pin.y, pin.z);
  }

  #eachPlayer(act: (match: Match, id: number) => void): void {
    for (const match of this.#matches) for (let id = 0; id < this.players; id++) act(match, id);
  }
}
