import type { EntityState } from "../radio/types.js";
import { Body } from "./body.js";
import type { Move, Report } from "./frames.js";
import { distance } from "./place.js";
import type { MoveReason, PeerInput, Position } from "./types.js";

/** The game's say in a player's movement. None of these may throw. */
export interface Rules<Input> {
  /** Gives nothing if the game failed to say. */
  step: ((position: Position, input: PeerInput<Input>) => Position | undefined) | undefined;
  allowJump(to: Position): boolean;
  corrected(reason: MoveReason): void;
}

interface Limits {
  maxSpeed: number;
  tickMs: number;
  tolerance: number;
}

/** Moves a player as far as its reports allow, and keeps what its client must be told of that. */
export class Avatar<Input> {
  readonly body: Body;
  readonly #limits: Limits;
  readonly #rules: Rules<Input>;
  #moves = 0;
  /** A move that the client has not made its own yet. Until then its positions are stale. */
  #move: (Move & { isSent: boolean }) | undefined;
  #hasJumped = false;
  /** How many of the current report's items came before the client knew where it was. */
  #staleItems = 0;
  /** What the scheduler last had. */
  #told: { position: Position; atMs: number } | undefined;

  constructor(limits: Limits, rules: Rules<Input>) {
    this.body = new Body(limits.maxSpeed);
    this.#limits = limits;
    this.#rules = rules;
  }

  get isBeingMoved(): boolean {
    return !!this.#move;
  }

  get hasUnsentMove(): boolean {
    return this.#move?.isSent === false;
  }

  /** Without any check. */
  put(position: Position, nowMs: number): void {
    this.body.put(position, nowMs);
    this.#hasJumped = true;
  }

  /** Has the client put its player where the server has it. */
  orderMove(reason: MoveReason): void {
    this.#move = { number: ++this.#moves, reason, position: this.body.position, isSent: false };
    this.body.untie();
  }

  takeUnsentMove(): Move | undefined {
    if (!this.#move || this.#move.isSent) return undefined;
    this.#move.isSent = true;
    return this.#move;
  }

  /** For a new connection. */
  resendMove(): void {
    if (this.#move) this.#move.isSent = false;
  }

  /** Call before a report's items are replayed. `received` counts those that came before it. */
  beginReport(report: Report, received: number, nowMs: number): void {
    const { position: claimed, items } = report;
    const { body } = this;
    if (report.move === this.#move?.number) this.#move = undefined;
    // A first position shows all that came before it, and a move undoes it.
    this.#staleItems = body.isPlaced ? report.itemsBeforeMove - received : items.length;
    if (claimed && !body.isPlaced) {
      body.put(claimed, nowMs);
    } else if (claimed && !this.#rules.step) {
      for (const [index, { jump }] of items.entries()) if (jump) this.#jump(index, jump);
      if (!this.#move) this.#correct(body.walk(claimed, nowMs));
    }
  }

  replayJump(index: number, to: Position): void {
    if (this.#rules.step) this.#jump(index, to);
  }

  replayInput(index: number, input: PeerInput<Input>, nowMs: number): void {
    if (!this.#counts(index)) return;
    const to = this.#rules.step?.({ ...this.body.position }, input);
    if (to && !this.#move) this.#correct(this.body.walk(to, nowMs));
  }

  endReport({ position: claimed, isAhead }: Report, nowMs: number): void {
    if (!claimed || !this.#rules.step || this.#move) return;
    const { body } = this;
    const isApart = !isAhead && distance(claimed, body.position) > this.#limits.tolerance;
    // Standing still uses its time up, as walking does.
    const still = { ...body.position, heading: claimed.heading ?? body.position.heading };
    if (still.heading === undefined) delete still.heading;
    body.walk(still, nowMs);
    this.#correct(isApart ? "step" : undefined);
  }

  /** The state to give the scheduler, and its time: `wantedMs`, unless that would go back. */
  takeState(wantedMs: number, roundTripMs: number, afterWindow?: number): [EntityState, number] {
    const { tickMs, maxSpeed } = this.#limits;
    const { position } = this.body;
    const told = this.#told ?? { position, atMs: wantedMs };
    const atMs = Math.max(wantedMs, told.atMs);
    // A move within the slack can still be too fast for the scheduler. As a breach, it would
    // make `balanced` wary of everybody.
    const legMs = Math.ceil(roundTripMs / 2 / tickMs) * tickMs;
    const reach = (maxSpeed * 1.0001 * (Math.max(atMs - told.atMs, tickMs) + legMs)) / 1000;
    const jumped = this.#hasJumped || distance(told.position, position) > reach;
    this.#told = { position, atMs };
    this.#hasJumped = false;
    // Field by field: a spread here shows in a profile of the tick.
    const { x, y, z, heading } = position;
    return [{ x, y, z, heading, jumped, afterWindow }, atMs];
  }

  #counts(index: number): boolean {
    return index >= this.#staleItems && !this.#move;
  }

  #jump(index: number, to: Position): void {
    // The game may move the player itself while it decides.
    if (!this.#counts(index) || !this.#rules.allowJump({ ...to }) || this.#move) return;
    this.body.jump(to);
    this.#hasJumped = true;
  }

  #correct(reason: MoveReason | undefined): void {
    if (!reason) return;
    this.orderMove(reason);
    this.#rules.corrected(reason);
  }
}
