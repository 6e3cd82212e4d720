import type { Manifest } from "hexnap/loader";

import { clamp } from "../../shared/geometry.js";
import type { Scenario } from "../scenario/scenario.js";
import { Game, type Pose, hasMatch } from "./game.js";
import type { Level } from "./level.js";
import { ObjectStreamer } from "./streamer.js";

/** How many ticks the timeline shows. A match opens that far in, so that it is full. */
export const TIMELINE_TICKS = 200;

const ROUND_MS = 1000;
/** After a stall the match falls behind the clock, so that catching up cannot stall it again. */
const MAX_ELAPSED_MS = 250;
/** The most time that one frame spends on playing ticks. */
const MAX_WORK_MS = 25;
/**
 * The most ticks, summed over players, that are played at once to warm a match up or to replay it.
 */
const MAX_PLAYER_TICKS = 24_000;

/** A scenario being played: its match, the moment on show, and the selected player's downloads. */
export class Playback {
  level: Level;
  scenario: Scenario;
  /** There is no game on an engine's areas without a trace, or on a map with no floor. */
  game: Game | undefined;
  streamer: ObjectStreamer;
  #manifest: Manifest;
  readonly #onChange: () => void;
  /** The moment that was asked for, in ticks. It is ahead of the game while a seek is under way. */
  #wanted = 0;

  /** `onChange` is called when the download has news. */
  constructor(level: Level, scenario: Scenario, manifest: Manifest, onChange: () => void) {
    [this.level, this.scenario] = [level, scenario];
    [this.#manifest, this.#onChange] = [manifest, onChange];
    this.game = warmedGame(level, scenario);
    this.#wanted = this.game?.lastTick ?? 0;
    try {
      this.streamer = new ObjectStreamer(scenario, manifest, onChange);
    } catch (cause) {
      this.game?.free();
      throw cause;
    }
    this.#plan();
  }

  /** The moment on show, in ticks. It may lie between two. */
  get time(): number {
    return clamp(this.#wanted, this.game?.firstTick ?? 0, this.game?.lastTick ?? 0);
  }

  get tick(): number {
    return Math.ceil(this.time);
  }

  get selected(): number {
    return Math.min(this.scenario.selected, (this.game?.players ?? 1) - 1);
  }

  get selectedPose(): Pose | undefined {
    return this.game?.pose(this.selected, this.time);
  }

  get isSeeking(): boolean {
    return this.#wanted > (this.game?.lastTick ?? 0);
  }

  get hasEnded(): boolean {
    return this.time >= (this.game?.endTick ?? 0);
  }

  /** Plays on: through the past if it was scrubbed back, and then new ticks. */
  advance(elapsedMs: number, speed: number): void {
    if (!this.game || this.isSeeking) return;
    const playedMs = Math.min(elapsedMs, MAX_ELAPSED_MS) * speed;
    this.streamer.download.advance(playedMs, this.scenario.linkBytesPerSecond);
    this.seek(this.time + playedMs / this.game.tickMs);
    this.catchUp();
    this.#wanted = this.time;
  }

  /** A recording plays again from its start to reach a past that is no longer kept. */
  seek(tick: number): void {
    if (this.game?.isRecording && Math.max(tick, 0) < this.game.firstTick) {
      this.#setGame(new Game(this.level, this.scenario));
    }
    this.#wanted = clamp(tick, this.game?.firstTick ?? 0, this.game?.endTick ?? 0);
  }

  /** Plays toward the moment that was asked for, for as long as one frame can spare. */
  catchUp(): void {
    const { game } = this;
    const untilMs = performance.now() + MAX_WORK_MS;
    while (game && this.isSeeking && performance.now() < untilMs) {
      game.step(this.selected);
      if ((game.lastTick * game.tickMs) % ROUND_MS < game.tickMs) this.#plan();
    }
  }

  /**
   * Follows an edit, and changes nothing if it throws. An edit that leaves the walk alone plays
   * the same match up to the same tick. `walked` says that the game has made the change already.
   */
  update(level: Level, scenario: Scenario, walked = false): void {
    const old = this.scenario;
    const changed = (...names: (keyof Scenario)[]): boolean =>
      names.some((name) => scenario[name] !== old[name]);
    const newWalk =
      (changed("players") && !walked) || ("bots" in scenario.players && changed("map", "maxSpeed"));
    const newRules = level !== this.level || changed("policies", "battery", "roundTripMs");
    const newStreamer =
      changed("objects", "importance", "visionRadius") ||
      changed("activity", "budgetShare", "planner");

    const streamer = newStreamer
      ? new ObjectStreamer(scenario, this.#manifest, this.#onChange)
      : undefined;
    try {
      if (newWalk || (newRules && !this.#playAgain(level, scenario))) {
        this.#setGame(warmedGame(level, scenario));
      }
    } catch (cause) {
      streamer?.free();
      throw cause;
    }
    [this.level, this.scenario] = [level, scenario];
    if (streamer) this.#setStreamer(streamer);
  }

  /** Goes back to the scenario's first tick, with nothing downloaded. */
  restart(): void {
    if (this.game) this.#setGame(new Game(this.level, this.scenario));
    this.startOver();
  }

  /** Drops all that was downloaded and begins again where the player stands, with a full budget. */
  startOver(): void {
    this.#setStreamer(new ObjectStreamer(this.scenario, this.#manifest, this.#onChange));
  }

  useManifest(manifest: Manifest): void {
    this.#manifest = manifest;
    this.startOver();
  }

  free(): void {
    this.game?.free();
    this.streamer.free();
  }

  /**
   * Replays the match under new rules. Returns false if bots have walked too far to do so at once.
   */
  #playAgain(level: Level, scenario: Scenario): boolean {
    const { game: old, time } = this;
    const quick = old !== undefined && old.lastTick * old.players <= MAX_PLAYER_TICKS;
    if (!quick && !old?.isRecording) return false;
    const game = new Game(level, scenario, old);
    while (quick && game.lastTick < old.lastTick) game.step(scenario.selected);
    this.#setGame(game);
    this.seek(time);
    return true;
  }

  #setGame(game: Game | undefined): void {
    this.game?.free();
    this.game = game;
    this.#wanted = game?.lastTick ?? 0;
  }

  #setStreamer(streamer: ObjectStreamer): void {
    this.streamer.free();
    this.streamer = streamer;
    this.#plan();
  }

  #plan(): void {
    const place = this.game?.pose(this.selected, this.tick);
    if (place) this.streamer.plan(place);
  }
}

/** Starts a game and plays enough to fill the timeline, unless placed players would walk away. */
function warmedGame(level: Level, scenario: Scenario): Game | undefined {
  if (!hasMatch(scenario)) return undefined;
  const game = new Game(level, scenario);
  const placed = "bots" in scenario.players && scenario.players.bots.starts.length > 0;
  if (placed && !game.isStill) return game;
  const ticks = Math.min(TIMELINE_TICKS, MAX_PLAYER_TICKS / game.players, game.endTick / 2);
  while (game.lastTick < ticks) game.step(scenario.selected);
  return game;
}
