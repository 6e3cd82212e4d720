import type { Manifest } from "hexnap/loader";

import { type Place, clamp } from "../../shared/geometry.js";
import type { Door, Scenario } from "../scenario/scenario.js";
import { DoorKeeper, NO_DOORS, sameDoorways } from "./doors/keeper.js";
import { Game, LINKS, type Pose, hasMatch } from "./game.js";
import { type Level, gridOf, sameExtent } from "./level.js";
import { type Start, botsOf, coincide, placesAfterEdit, placesAt, startsOf } from "./starts.js";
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
/** The server hears of a move in one tick, and its wake call takes two more. */
const WAKE_TICKS = 3;

/** A scenario being played: its match, the moment on show, and the selected player's downloads. */
export class Playback {
  level: Level;
  scenario: Scenario;
  /** There is no game on an engine's areas without a trace, or on a map with no floor. */
  game: Game | undefined;
  streamer: ObjectStreamer;
  /** Whether this match began at an edit, with some bots away from their starts. */
  isWalkingOn = false;
  #manifest: Manifest;
  /** Gives the level's world the doors of the tick on show. */
  #keeper: DoorKeeper;
  readonly #onChange: () => void;
  /** The moment that was asked for, in ticks. It is ahead of the game while a seek is under way. */
  #wanted = 0;
  /** A match that is played again under new rules goes on until this tick, as it had before. */
  #replayTo = 0;

  /** `onChange` is called when the download has news. */
  constructor(level: Level, scenario: Scenario, manifest: Manifest, onChange: () => void) {
    this.level = level;
    this.scenario = scenario;
    this.#manifest = manifest;
    this.#onChange = onChange;
    this.#keeper = new DoorKeeper(level.world, gridOf(level));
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

  /** The tick that will be on show when a seek is over. */
  get wantedTick(): number {
    return Math.ceil(this.#wanted);
  }

  get selected(): number {
    return Math.min(this.scenario.selected, (this.game?.players ?? 1) - 1);
  }

  get selectedPose(): Pose | undefined {
    return this.game?.pose(this.selected, this.time);
  }

  /** The doors of the tick on show. At the latest tick, one that was just set shows at once. */
  get doors(): Door[] {
    const { game, tick } = this;
    if (!game) return this.scenario.doors ?? NO_DOORS;
    return tick === game.lastTick ? game.doors : game.at(tick).doors;
  }

  /** Whether a door has been set that no tick has played yet. */
  get hasDoorToMove(): boolean {
    const { game } = this;
    return game !== undefined && !this.isSeeking && game.doors !== game.at(game.lastTick).doors;
  }

  get isSeeking(): boolean {
    return Math.max(this.#wanted, this.#replayTo) > (this.game?.lastTick ?? 0);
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
    this.#keeper.set(this.doors);
  }

  /** Plays toward the moment that was asked for, for as long as one frame can spare. */
  catchUp(): void {
    const { game } = this;
    const untilMs = performance.now() + MAX_WORK_MS;
    while (game && this.isSeeking && performance.now() < untilMs) this.#step(game);
    this.#keeper.set(this.doors);
  }

  /** Puts a bot somewhere, as `Game.place` does. Returns false if none can be moved now. */
  place(id: number, to: Place, stayMs?: number): boolean {
    const { game, level, scenario } = this;
    if (!game || game.isRecording || this.isSeeking) return false;
    if (this.tick < game.lastTick) {
      // The past cannot be changed, so a new match begins from it. Those who stand have only now.
      if (game.isStill) this.seek(game.lastTick);
      else this.#walkOn(level, scenario, placesAt(game, this.time));
    }
    this.game?.place(id, to, stayMs);
    return true;
  }

  /** Plays the few ticks in which a move takes effect, for a viewer who has paused. */
  playMove(): void {
    const { game } = this;
    if (!game) return;
    const isMissed = (): boolean =>
      game.at(game.lastTick).sides.some(({ counts }) => counts[LINKS.indexOf("missed")] > 0);
    const untilTick = game.lastTick + WAKE_TICKS;
    do this.#step(game);
    while (game.lastTick < untilTick && isMissed());
    this.seek(game.lastTick);
  }

  /**
   * Follows an edit, and changes nothing if it throws. An edit that leaves the walk alone plays
   * the same match up to the same tick. `walked` says that the game has made the change already.
   */
  update(level: Level, scenario: Scenario, walked = false): void {
    const old = this.scenario;
    const changed = (...names: (keyof Scenario)[]): boolean =>
      names.some((name) => scenario[name] !== old[name]);
    const hasBots = "bots" in scenario.players;
    const newRules =
      level !== this.level ||
      changed("policies", "battery", "roundTripMs", "view") ||
      (!hasBots && changed("doors"));
    // A door swings in the running match. Any other change to the doors begins a new one.
    const isAtPresent = !this.isSeeking && this.tick === this.game?.lastTick;
    const canSwing = isAtPresent && !newRules && sameDoorways(old.doors, scenario.doors);
    const newWalk =
      (changed("players") && !walked) ||
      (hasBots && (changed("map", "maxSpeed") || (changed("doors") && !canSwing)));
    const newStreamer =
      changed("objects", "importance", "visionRadius") ||
      changed("activity", "budgetShare", "planner");

    const streamer = newStreamer
      ? new ObjectStreamer(scenario, this.#manifest, this.#onChange)
      : undefined;
    try {
      if (newWalk) this.#startWalk(level, scenario);
      else if (newRules) this.#playAgain(level, scenario);
      else if (changed("doors")) this.game?.setDoors(scenario.doors ?? NO_DOORS);
    } catch (cause) {
      streamer?.free();
      throw cause;
    }
    if (level !== this.level) this.#keeper = new DoorKeeper(level.world, gridOf(level));
    this.level = level;
    this.scenario = scenario;
    this.#keeper.set(this.doors);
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

  /** Begins a match after an edit. Walking bots go on from where they are, so that none jumps. */
  #startWalk(level: Level, scenario: Scenario): void {
    const { game } = this;
    if (!game || !canWalkOn(this.scenario, scenario)) {
      return this.#setGame(warmedGame(level, scenario));
    }
    const [before, after] = [startsOf(this.level, this.scenario), startsOf(level, scenario)];
    this.#walkOn(level, scenario, placesAfterEdit(before, after, placesAt(game, this.time)));
  }

  /** Begins a match with the bots at other places than their starts, which stay as they are. */
  #walkOn(level: Level, scenario: Scenario, places: Start[]): void {
    const [bots, starts] = [botsOf(scenario), startsOf(level, scenario)];
    if (!bots) return;
    this.#setGame(new Game(level, { ...scenario, players: { bots: { ...bots, starts: places } } }));
    this.isWalkingOn = places.some((place, id) => !coincide(place, starts[id]));
  }

  /** Plays the same walk to the same moment under new rules. A long one takes several frames. */
  #playAgain(level: Level, scenario: Scenario): void {
    const { game: old } = this;
    if (!old) return this.#setGame(warmedGame(level, scenario));
    const game = new Game(level, scenario, old);
    this.#replayTo = Math.max(this.#replayTo, old.lastTick);
    const isQuick = this.#replayTo * game.players <= MAX_PLAYER_TICKS;
    while (isQuick && game.lastTick < this.#replayTo) game.step(scenario.selected);
    old.free();
    this.game = game;
  }

  #setGame(game: Game | undefined): void {
    this.game?.free();
    this.game = game;
    this.#wanted = game?.lastTick ?? 0;
    this.#replayTo = 0;
    this.isWalkingOn = false;
  }

  /** Ticks that are played again bring no new round, as the download does not rewind. */
  #step(game: Game): void {
    game.step(this.selected);
    const isRound = (game.lastTick * game.tickMs) % ROUND_MS < game.tickMs;
    if (isRound && game.lastTick > this.#replayTo) this.#plan();
  }

  #setStreamer(streamer: ObjectStreamer): void {
    this.streamer.free();
    this.streamer = streamer;
    this.#plan();
  }

  #plan(): void {
    const place = this.game?.pose(this.selected, this.tick);
    this.#keeper.set(this.doors);
    if (place) this.streamer.plan(place, this.level.world);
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

/** Whether an edit leaves the same bots on the same level, and has them walk. */
function canWalkOn(old: Scenario, scenario: Scenario): boolean {
  const [before, after] = [botsOf(old), botsOf(scenario)];
  if (!before || !after || after.movement === "still" || !hasMatch(scenario)) return false;
  return before.seed === after.seed && old.name === scenario.name && sameExtent(old, scenario);
}
