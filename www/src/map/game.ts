import type { Explanation, SchedulerOptions } from "hexnap";
import { Match, type MatchSnapshot, type Score } from "hexnap/sim";

import { type Level, type Point, distance } from "./level.js";
import { type Movement, SLEEP_POLICIES, type SleepPolicy } from "./policies.js";

export const TICK_MS = 50;
/** Ten seconds. */
export const HISTORY_TICKS = 200;
/** A player that was put somewhere waits this long, so that the effect can be seen. */
const LINGER_MS = 2000;

export type Link = "awake" | "contact" | "quiet" | "missed";

export interface GameSettings {
  policy: SleepPolicy;
  players: number;
  movement: Movement;
  /** 0 to 1, for every player. */
  battery: number;
  seed: number;
}

export function linkOf({ link, inContact }: MatchSnapshot, id: number): Link {
  if (link[id] === 0) return inContact[id] ? "contact" : "awake";
  return link[id] === 1 ? "quiet" : "missed";
}

/** A live match, with its recent past and the players that the viewer has moved. */
export class Game {
  readonly players: number;
  readonly bots: Exclude<Movement, "still">;
  /** Oldest first; never empty. */
  readonly history: MatchSnapshot[];
  readonly #level: Level;
  readonly #match: Match;
  readonly #pins = new Map<number, Point & { untilMs: number }>();
  #still = false;

  constructor(level: Level, settings: GameSettings) {
    this.players = settings.players;
    this.bots = settings.movement === "still" ? "walkers" : settings.movement;
    this.#level = level;
    this.#match = new Match({
      world: level.baked,
      players: settings.players,
      movement: this.bots,
      seed: settings.seed,
      scheduler: this.#schedulerOptions(settings.policy),
    });
    this.setBattery(settings.battery);
    this.history = [this.#match.snapshot()];
  }

  get nowMs(): number {
    return this.#match.nowMs;
  }

  get latest(): MatchSnapshot {
    return this.history[this.history.length - 1];
  }

  step(): void {
    this.#match.step();
    this.history.push(this.#match.snapshot());
    if (this.history.length > HISTORY_TICKS) this.history.shift();
    for (const [id, pin] of this.#pins) {
      if (this.#still || pin.untilMs > this.nowMs) continue;
      this.#pins.delete(id);
      this.#match.release(id);
    }
  }

  /** Where to draw a player, `blend` of the way through the latest tick. */
  pose(id: number, blend = 1): Point & { heading: number } {
    const before = this.history.at(-2) ?? this.latest;
    const [from, to] = [before, this.latest].map(({ xy }) => ({
      x: xy[2 * id],
      y: xy[2 * id + 1],
    }));
    const turn = this.latest.heading[id] - before.heading[id];
    const heading = before.heading[id] + Math.atan2(Math.sin(turn), Math.cos(turn)) * blend;
    const jumped = distance(from, to) > (2 * this.#level.maxSpeed * TICK_MS) / 1000;
    const { x, y } = this.#pins.get(id) ?? (jumped ? to : between(from, to, blend));
    return { x, y, heading };
  }

  /** Puts a player somewhere, and lets it walk on after `stayMs`. */
  place(id: number, { x, y }: Point, stayMs = LINGER_MS): void {
    this.#match.hold(id, x, y);
    this.#pins.set(id, { x, y, untilMs: this.nowMs + stayMs });
  }

  /** Stops every player where it stands, while the server's clock runs on. */
  setStill(still: boolean): void {
    this.#still = still;
    if (!still) return;
    for (let id = 0; id < this.players; id++) this.place(id, this.pose(id), 0);
  }

  setPolicy(policy: SleepPolicy): void {
    this.#match.setScheduler(this.#schedulerOptions(policy));
  }

  setBattery(level: number): void {
    for (let id = 0; id < this.players; id++) this.#match.setBattery(id, level);
  }

  explain(id: number): Explanation {
    return this.#match.explain(id);
  }

  report(): Score {
    return this.#match.report();
  }

  free(): void {
    this.#match.free();
  }

  #schedulerOptions(policy: SleepPolicy): SchedulerOptions {
    return { ...SLEEP_POLICIES[policy].options, maxSpeed: this.#level.maxSpeed };
  }
}

function between(from: Point, to: Point, share: number): Point {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}
