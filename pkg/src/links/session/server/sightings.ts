import type { Scheduler } from "../../scheduler/scheduler.js";
import { roundingError } from "../place.js";
import type { SessionSettings } from "../settings.js";
import type { Report } from "../wire/packets.js";
import type { PlayerMovement } from "./movement.js";
import { ReportQueue } from "./report-queue.js";

/** Tells the scheduler what is known of one player: its place, its round trip and its battery. */
export class Sightings<Input> {
  /** The `sequence` of the last report that the scheduler was given. */
  heard = 0;
  readonly #id: number;
  readonly #scheduler: Scheduler;
  readonly #settings: SessionSettings<Input>;
  readonly #movement: PlayerMovement<Input>;
  #queue = new ReportQueue();
  /** The travel time of a rounded position's error. The scheduler takes it as so much more delay. */
  #roundingMs = 0;
  #toldRoundTripMs = -1;
  /** A battery level waits for the tick, as the scheduler may have been freed when a packet comes. */
  #batteryPercent: number | undefined;

  constructor(
    id: number,
    scheduler: Scheduler,
    settings: SessionSettings<Input>,
    movement: PlayerMovement<Input>,
  ) {
    this.#id = id;
    this.#scheduler = scheduler;
    this.#settings = settings;
    this.#movement = movement;
  }

  /** Forgets the reports of a connection that is lost. */
  clear(): void {
    this.#queue = new ReportQueue();
  }

  granted(window: number): void {
    this.#queue.window = window;
  }

  /** Call once a report has moved the player. `leftMs` is about when it left, and no later. */
  add(report: Report, leftMs: number, roundTripMs: number): void {
    const { precision, maxSpeed, tickMs, step, now } = this.#settings;
    const { sequence, afterWindow, isResting } = report;
    this.#batteryPercent = report.batteryPercent ?? this.#batteryPercent;
    if (!report.position) return;
    if (report.isRounded && !step) this.#roundingMs = (1000 * roundingError(precision)) / maxSpeed;
    // The scheduler rounds each way up to a tick.
    const legMs = Math.ceil((roundTripMs / 2 + this.#roundingMs) / tickMs) * tickMs;
    const latestMs = leftMs + legMs - this.#roundingMs;
    const { position } = this.#movement.tracker;
    this.#queue.add({ position, sequence, afterWindow, isResting, atMs: now(), latestMs });
  }

  /**
   * Call before each tick. `sinceMs` is the time of the tick before. The server alone says where a
   * pinned player is, so the scheduler gets its exact position in every tick.
   */
  tell(tickAtMs: number, sinceMs: number, linkMs: number, isPinned: boolean): void {
    const [id, scheduler, movement] = [this.#id, this.#scheduler, this.#movement];
    const { heartbeatMs, tickMs, now } = this.#settings;
    const roundTripMs = Math.min(linkMs + 2 * this.#roundingMs, 60_000);
    if (roundTripMs !== this.#toldRoundTripMs) scheduler.setRoundTrip(id, roundTripMs);
    this.#toldRoundTripMs = roundTripMs;
    if (this.#batteryPercent !== undefined) scheduler.setBattery(id, this.#batteryPercent / 100);
    this.#batteryPercent = undefined;

    const { tracker } = movement;
    const nowMs = now();
    const patienceMs = heartbeatMs + linkMs + 2 * tickMs;
    const fresh = this.#queue.take(nowMs, isPinned || movement.hasJumped, patienceMs);
    // The leash is released here and not on arrival, or a second report could go far beyond it.
    if (fresh) tracker.releaseLeash(fresh.afterWindow);
    if (!tracker.isPlaced || !(isPinned || fresh)) return;
    const reported = isPinned ? undefined : fresh;
    const atMs = Math.max(tickAtMs - (reported ? nowMs - reported.atMs : 0), sinceMs);
    const position = reported && !this.#queue.isEmpty ? reported.position : tracker.position;
    scheduler.update(id, ...movement.takeState(position, atMs, roundTripMs, reported?.afterWindow));
    this.heard = fresh?.sequence ?? this.heard;
  }
}
