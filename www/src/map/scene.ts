import { Download } from "./download/index.js";
import { Game, type GameSettings, HISTORY_TICKS, TICK_MS } from "./game.js";
import type { Level } from "./level.js";
import { type StreamSettings, Streaming } from "./streaming.js";

export interface SceneSettings extends GameSettings, StreamSettings {
  selected: number;
  linkBytesPerSecond: number;
}

const ROUND_MS = 1000;
/** After a stall the match falls behind the clock, so that catching up cannot stall it again. */
const MAX_ELAPSED_MS = 250;

/** A match and the downloads of its selected player. */
export class Scene {
  readonly level: Level;
  readonly game: Game;
  streaming: Streaming;
  download: Download;
  readonly #onChange: () => void;
  #settings: SceneSettings;
  #owedMs = TICK_MS;

  /** `onChange` is called when the download has news. */
  constructor(level: Level, settings: SceneSettings, onChange: () => void) {
    this.#onChange = onChange;
    this.level = level;
    this.#settings = { ...settings };
    this.game = new Game(level, settings);
    // Begin with a full timeline.
    for (let tick = 0; tick < HISTORY_TICKS; tick++) this.game.step();
    this.game.setStill(settings.movement === "still");
    [this.streaming, this.download] = this.#startDownload();
  }

  /** How far the picture is through the latest tick, 0 to 1. */
  get blend(): number {
    return this.#owedMs / TICK_MS;
  }

  advance(elapsedMs: number): void {
    const playedMs = Math.min(elapsedMs, MAX_ELAPSED_MS);
    this.download.advance(playedMs, this.#settings.linkBytesPerSecond);
    this.#owedMs += playedMs;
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
    if (changed("activity", "budgetShare", "planner", "selected")) this.startOver();
  }

  /** Drops all that was downloaded and begins again where the player stands, with a full budget. */
  startOver(): void {
    const next = this.#startDownload();
    this.streaming.free();
    this.download.free();
    [this.streaming, this.download] = next;
  }

  free(): void {
    this.game.free();
    this.download.free();
    this.streaming.free();
  }

  #step(): void {
    const { game } = this;
    game.step();
    if (game.nowMs % ROUND_MS !== 0) return;
    const place = game.pose(this.#settings.selected);
    this.streaming.plan(place);
    this.download.plan(place);
  }

  #startDownload(): [Streaming, Download] {
    const place = this.game.pose(this.#settings.selected);
    const streaming = new Streaming(this.level, this.#settings, place);
    return [streaming, new Download(this.level, this.#settings, place, this.#onChange)];
  }
}
