import { Game, type GameSettings, HISTORY_TICKS, TICK_MS } from "./game.js";
import type { Level, Point } from "./level.js";
import { type StreamSettings, Streaming } from "./streaming.js";

export interface SceneSettings extends GameSettings, StreamSettings {
  selected: number;
}

const ROUND_MS = 1000;
/** A download ends after this many rounds and starts over, or the budget would stay spent. */
export const MAX_ROUNDS = 60;
/** How much of the walk the next download begins with. */
const KEPT_ROUNDS = 10;
/** After a stall the match falls behind the clock, so that catching up cannot stall it again. */
const MAX_ELAPSED_MS = 250;

/** A match and the downloads of its selected player. */
export class Scene {
  readonly level: Level;
  readonly game: Game;
  streaming: Streaming;
  #settings: SceneSettings;
  /** Where every player stood at each round. */
  #rounds: Point[][] = [];
  #owedMs = TICK_MS;

  constructor(level: Level, settings: SceneSettings) {
    this.level = level;
    this.#settings = { ...settings };
    this.game = new Game(level, settings);
    this.streaming = new Streaming(level, settings, []);
    // Begin with a full timeline and a walk to plan.
    for (let tick = 0; tick < HISTORY_TICKS; tick++) this.#step();
    this.game.setStill(settings.movement === "still");
  }

  /** How far the picture is through the latest tick, 0 to 1. */
  get blend(): number {
    return this.#owedMs / TICK_MS;
  }

  /** The selected player's place at each round so far. */
  get walk(): Point[] {
    return this.#rounds.map((places) => places[this.#settings.selected]);
  }

  advance(elapsedMs: number): void {
    this.#owedMs += Math.min(elapsedMs, MAX_ELAPSED_MS);
    for (; this.#owedMs > TICK_MS; this.#owedMs -= TICK_MS) this.#step();
  }

  /** Whether these settings need a new match, and so a new scene. */
  needsRestart({ players, movement, seed }: SceneSettings): boolean {
    const otherBots = movement !== "still" && movement !== this.game.bots;
    return otherBots || players !== this.game.players || seed !== this.#settings.seed;
  }

  apply(settings: SceneSettings): void {
    const old = this.#settings;
    const changed = (...names: (keyof SceneSettings)[]): boolean =>
      names.some((name) => settings[name] !== old[name]);
    this.#settings = { ...settings };
    if (changed("policy")) this.game.setPolicy(settings.policy);
    if (changed("battery")) this.game.setBattery(settings.battery);
    if (changed("movement")) this.game.setStill(settings.movement === "still");
    if (changed("activity", "budgetShare", "selected")) this.#replan();
  }

  free(): void {
    this.game.free();
    this.streaming.free();
  }

  #step(): void {
    const { game } = this;
    game.step();
    if (game.nowMs % ROUND_MS !== 0) return;
    const places = Array.from({ length: game.players }, (_, id) => game.pose(id));
    this.#rounds.push(places);
    if (this.#rounds.length <= MAX_ROUNDS) {
      this.streaming.plan([places[this.#settings.selected]]);
    } else {
      this.#rounds = this.#rounds.slice(-KEPT_ROUNDS);
      this.#replan();
    }
  }

  /** Plans the same walk afresh, so that a change shows at once. */
  #replan(): void {
    const next = new Streaming(this.level, this.#settings, this.walk);
    this.streaming.free();
    this.streaming = next;
  }
}
