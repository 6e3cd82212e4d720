import type { EntityState } from "../../scheduler/types.js";
import { distance, roundingError } from "../place.js";
import type { MoveReason, PeerInput, Position } from "../types.js";
import type { Item } from "../wire/items.js";
import { IDLE_TICKS, type Move, type Report } from "../wire/packets.js";
import { HEADING_STEP } from "../wire/pose-codec.js";
import { PositionTracker } from "./position-tracker.js";

/** A report's delay counts as at most this, which bounds the travel time that a cheat can save. */
const LONGEST_DELAY_MS = 60_000;
/** A `moveTo` within this much travel at top speed is a shove, and a longer one is a respawn. */
const SHOVE_MS = 1000;
/** A game that went this many ticks without one of its own was frozen, and is not merely slow. */
const FROZEN_TICKS = 4;

/** The game's callbacks for a player's movement. None of them may throw. */
export interface MovementHooks<Input> {
  /** Returns `undefined` if the game's `step` threw. */
  step: ((position: Position, input: PeerInput<Input>) => Position | undefined) | undefined;
  allowJump(to: Position): boolean;
  corrected(reason: MoveReason): void;
}

interface Limits {
  maxSpeed: number;
  tickMs: number;
  tolerance: number;
  precision: number;
  timeoutMs: number;
  maxRoundTripMs: number;
}

/** Applies a client's reports to its player's position, and queues the corrections for it. */
export class PlayerMovement<Input> {
  readonly tracker: PositionTracker;
  readonly #limits: Limits;
  readonly #hooks: MovementHooks<Input>;
  #moves = 0;
  /** A move of the server's that the client has not confirmed. Its positions are stale till then. */
  #move: (Omit<Move, "position"> & { isSent: boolean }) | undefined;
  #hasJumped = false;
  /** Whether both sides have a `step`, so that inputs in flight can outlast a move. */
  #isPredicted = false;
  /** The `afterWindow` of the last report, if that said that the player rests. */
  #restsAfter: number | undefined;
  /**
   * For a client with no adapter: when it last claimed a position, and until when a stall's packets
   * may still arrive together.
   */
  #claimedMs = 0;
  #bunchedUntilMs = 0;
  /** The last position that the scheduler was given. */
  #told: { position: Position; atMs: number } | undefined;

  constructor(limits: Limits, hooks: MovementHooks<Input>) {
    const precision = hooks.step ? 0 : limits.precision;
    this.tracker = new PositionTracker(limits.maxSpeed, limits.tickMs, precision);
    this.#limits = limits;
    this.#hooks = hooks;
  }

  get isBeingMoved(): boolean {
    return !!this.#move;
  }

  get hasJumped(): boolean {
    return this.#hasJumped;
  }

  get hasUnsentMove(): boolean {
    return this.#move?.isSent === false;
  }

  /** Whether the client's reports move the player now. */
  get #isSteered(): boolean {
    return this.tracker.isPlaced && (this.#move?.keepsInputs ?? true);
  }

  /** Places the player without any check. */
  put(position: Position, sinceMs: number): void {
    this.tracker.put(position, sinceMs);
    this.#hasJumped = true;
  }

  /** Moves the player for the game. A shove takes no time from the inputs that are in flight. */
  moveTo(to: Position, nowMs: number, isShove = this.#isNear(to)): void {
    const keepsInputs = isShove && this.#isPredicted && this.#isSteered;
    if (keepsInputs) this.#jump(to);
    else this.put(to, nowMs);
    this.#orderMove("moved", keepsInputs);
  }

  takeUnsentMove(): Move | undefined {
    if (!this.#move || this.#move.isSent) return undefined;
    this.#move.isSent = true;
    return { ...this.#move, position: this.tracker.position };
  }

  /** Starts a new connection, on which an unconfirmed move is sent again. */
  resume(): void {
    if (this.#move) this.#move.isSent = false;
    this.#restsAfter = undefined;
  }

  /** Takes the position of a client with no adapter, which does not say when it was there. */
  claim(to: Position, nowMs: number): boolean {
    const { tickMs, maxRoundTripMs } = this.#limits;
    const sentMs = nowMs - maxRoundTripMs / 2;
    if (!this.tracker.isPlaced) return this.#start(to, sentMs);
    const isTaken = !this.tracker.walk(to, nowMs);
    // After a stall, TCP sends one packet again and the rest a round trip later.
    if (nowMs - this.#claimedMs > maxRoundTripMs / 2 + tickMs) {
      this.tracker.forfeit(this.#claimedMs - maxRoundTripMs / 2);
      this.#bunchedUntilMs = nowMs + maxRoundTripMs;
    }
    if (nowMs >= this.#bunchedUntilMs) this.tracker.forfeit(sentMs);
    this.#claimedMs = nowMs;
    return isTaken;
  }

  /** Call before a report's items are replayed. With no `step`, the game hears them at its position. */
  beginReport(report: Report, items: Item[], sentMs: number, nowMs: number): void {
    const { position, afterWindow, idleMs } = report;
    const { tickMs, timeoutMs } = this.#limits;
    this.#isPredicted = report.predicts && !!this.#hooks.step;
    if (afterWindow === this.#restsAfter) {
      // The client's silence said that it stood still, which saves up no time.
      const restedMs = Math.max(sentMs, nowMs - LONGEST_DELAY_MS) - tickMs;
      this.tracker.forfeit(restedMs, Math.min(idleMs, timeoutMs));
    }
    this.#restsAfter = position && report.isResting ? afterWindow : undefined;
    this.tracker.lengthenLeash(afterWindow, Math.max(idleMs, IDLE_TICKS * tickMs));
    if (this.#hooks.step) return;
    for (const item of items) this.#follow(item);
    if (position && this.#isSteered) this.#correct(this.tracker.walk(position, nowMs));
  }

  /** With a `step`, each item moves the player in its turn. */
  replayItem(item: Item): void {
    if (this.#hooks.step) this.#follow(item);
  }

  replayInput(input: PeerInput<Input>, nowMs: number): void {
    const to = this.#isSteered && this.#hooks.step?.({ ...this.tracker.position }, input);
    if (to && this.#isSteered) this.#correct(this.tracker.walk(to, nowMs));
  }

  /**
   * Call after a report's items are replayed. `sentMs` is the earliest that it can have left the
   * client. Unused time is forfeited only up to then, so a delayed report costs later ones none.
   */
  endReport(report: Report, sentMs: number, nowMs: number): void {
    const { position, isAhead, isRounded } = report;
    const { tracker } = this;
    const { tolerance, timeoutMs, precision } = this.#limits;
    const shownMs = Math.max(position ? sentMs : -Infinity, nowMs - LONGEST_DELAY_MS);
    const idleMs = Math.min(report.idleMs, timeoutMs);
    if (position && !tracker.isPlaced) return void this.#start(position, shownMs - idleMs);
    tracker.forfeit(shownMs, idleMs);
    // A page that was frozen read its packets late, so it left later than `sentMs` shows.
    if (idleMs > FROZEN_TICKS * this.#limits.tickMs) tracker.settle(nowMs);
    if (!position || !this.#hooks.step || this.#move) return;
    const { heading } = position;
    // A heading that `step` gave is better than the same one rounded.
    const turn = Math.abs((heading ?? 0) - (tracker.position.heading ?? Infinity));
    if (heading !== undefined && turn > (isRounded ? HEADING_STEP / 2 : 0)) {
      tracker.position = { ...tracker.position, heading };
    }
    const allowed = tolerance + (isRounded ? roundingError(precision) : 0);
    if (!isAhead && distance(position, tracker.position) > allowed) this.#correct("step");
  }

  /** The state to give the scheduler, and its time: `wantedMs`, unless that would go back. */
  takeState(
    position: Position,
    wantedMs: number,
    roundTripMs: number,
    afterWindow?: number,
  ): [EntityState, number] {
    const { tickMs, maxSpeed } = this.#limits;
    const told = this.#told ?? { position, atMs: wantedMs };
    const atMs = Math.max(wantedMs, told.atMs);
    // A move within the slack can still be too fast for the scheduler. It is marked as a jump,
    // because a speed breach would widen the guard of `balanced` for every player.
    const legMs = Math.ceil(roundTripMs / 2 / tickMs) * tickMs;
    const reach = (maxSpeed * 1.0001 * (Math.max(atMs - told.atMs, tickMs) + legMs)) / 1000;
    const jumped = this.#hasJumped || distance(told.position, position) > reach;
    this.#told = { position, atMs };
    this.#hasJumped = false;
    // The fields are copied one by one, because a spread shows in a profile of the tick.
    const { x, y, z, heading } = position;
    return [{ x, y, z, heading, jumped, afterWindow }, atMs];
  }

  /** A client's own start is a jump, because its place decides what it is told. */
  #start(at: Position, sinceMs: number): boolean {
    // The game may place the player itself while it decides.
    if (!this.#hooks.allowJump({ ...at }) || this.tracker.isPlaced) return false;
    this.put(at, sinceMs);
    return true;
  }

  #follow(item: Item): void {
    if (item.kind === "moved" && item.number === this.#move?.number) this.#move = undefined;
    if (item.kind !== "jump" || !this.#isSteered) return;
    // The game may move the player itself while it decides.
    const moves = this.#moves;
    if (this.#hooks.allowJump({ ...item.to }) && moves === this.#moves) this.#jump(item.to);
  }

  #jump(to: Position): void {
    this.tracker.jump(to);
    this.#hasJumped = true;
  }

  #isNear(to: Position): boolean {
    return distance(to, this.tracker.position) <= (this.#limits.maxSpeed * SHOVE_MS) / 1000;
  }

  /** Orders the client to put its player at the server's position. */
  #orderMove(reason: MoveReason, keepsInputs: boolean): void {
    this.#move = { number: ++this.#moves, reason, keepsInputs, isSent: false };
    this.tracker.releaseLeash();
  }

  #correct(reason: MoveReason | undefined): void {
    if (!reason) return;
    // The game hears once of all the corrections that go in one move.
    const isNews = !this.hasUnsentMove || this.#move?.reason !== reason;
    // The inputs after one that broke a leash would only break it again.
    this.#orderMove(reason, this.#isPredicted && reason !== "leash");
    if (isNews) this.#hooks.corrected(reason);
  }
}
