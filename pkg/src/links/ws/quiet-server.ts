import { checkData, checkTime, describe, invalid } from "../../runtime/check.js";
import { Emitter } from "../../runtime/emitter.js";
import type { Field, Fields } from "../replica/types.js";
import type { ReplicatorOptions } from "../replicator/options.js";
import type { Replicator } from "../replicator/replicator.js";
import type { Scheduler } from "../scheduler/scheduler.js";
import type { TickResult } from "../scheduler/types.js";
import { sendNear } from "../session/server/earshot.js";
import { TickOutcome } from "../session/server/tick-outcome.js";
import {
  checkAllowQuiet,
  checkScheduler,
  checkSendOptions,
  checkSettings,
  SESSION_SHAPE,
  sessionSettings,
} from "../session/settings.js";
import type { Earshot, LinkStats, Payload, Peer, Place, SendOptions } from "../session/types.js";
import { plain } from "../session/wire/payload.js";
import { Seats } from "./seats.js";
import type { QuietServerEvents, QuietServerOptions, RequestLike, SocketLike } from "./types.js";

/** Runs a scheduler's quiet windows over the sockets of a WebSocket server. */
export class QuietServer<
  Input = unknown,
  Message = unknown,
  Request extends RequestLike = RequestLike,
  const F extends Fields = Record<never, Field>,
> {
  readonly #scheduler: Scheduler;
  readonly #replicator: Replicator<F> | undefined;
  readonly #seats: Seats<Input, Request>;
  readonly #events = new Emitter<QuietServerEvents<Input, unknown, Request>>(
    [
      "join",
      "message",
      "input",
      "interest",
      "correct",
      "drop",
      "resume",
      "leave",
      "refuse",
      "error",
    ],
    "error",
  );
  #allowQuiet: boolean;
  #tickedMs = -Infinity;
  #isTicking = false;

  /** Players are held to the scheduler's `maxSpeed`. */
  constructor(
    scheduler: Scheduler,
    options: QuietServerOptions<Input, Request> & { replicate?: ReplicatorOptions<F> } = {},
  ) {
    checkScheduler(scheduler);
    checkSettings("QuietServer options", options, {
      ...SESSION_SHAPE,
      firstId: "number?",
      entity: "function?",
      maxPeers: "number?",
      maxPeersPerAddress: "number?",
      addressOf: "function?",
    });
    const settings = sessionSettings(scheduler, options, (error) => this.#events.report(error));
    this.#scheduler = scheduler;
    this.#replicator = settings.replicator;
    this.#seats = new Seats(scheduler, options, settings, this.#events);
    this.#allowQuiet = options.allowQuiet ?? true;
  }

  /** Set it to false to keep every link awake. Open windows are ended by wake calls. */
  get allowQuiet(): boolean {
    return this.#allowQuiet;
  }

  set allowQuiet(value: boolean) {
    this.#allowQuiet = checkAllowQuiet(value);
  }

  /** The replicator that `replicate` made, for `set` and the like. The server calls its `write`. */
  get replicator(): Replicator<F> {
    if (this.#replicator) return this.#replicator;
    throw invalid("this QuietServer has no replicator; give it the option replicate");
  }

  /** The players by id, with those that may yet reconnect. */
  get peers(): ReadonlyMap<number, Peer> {
    return this.#seats.peers;
  }

  /** Totals over every player that there has been. */
  get stats(): LinkStats {
    return this.#seats.stats;
  }

  /** Returns a function that removes the listener. */
  on<Type extends keyof QuietServerEvents>(
    type: Type,
    listener: (...values: QuietServerEvents<Input, Message, Request>[Type]) => unknown,
  ): () => void {
    return this.#events.on(type, listener as never);
  }

  /** Takes over a new socket. The request tells whether its client uses the adapter. */
  accept(socket: SocketLike, request: Request): void {
    checkData("socket", socket, {
      send: "function",
      close: "function",
      addEventListener: "function",
    });
    checkData("request", request, { url: "string" });
    this.#seats.accept(socket, request);
  }

  /** Sends an event to every player. */
  broadcast(event: Payload, options: SendOptions = {}): void {
    // A mistake is refused even while nobody is there.
    if (this.peers.size === 0) plain(event);
    checkSendOptions(options);
    for (const session of this.#seats.sessions()) session.send(event, options);
  }

  /** Sends an event to every player within earshot of a place, ending its window. Returns those. */
  sendNear(place: Place, event: Payload, earshot: Earshot): Peer[] {
    return sendNear(this.#scheduler, (id) => this.peers.get(id), [place, event, earshot]);
  }

  /**
   * Call once a tick, in place of the scheduler's `tick`. `stateOf` is asked for each player that
   * can be sent a state now, and may return `undefined` for none.
   */
  tick(nowMs: number, stateOf?: (peer: Peer) => Payload | undefined): TickResult {
    checkTime(nowMs, this.#tickedMs);
    if (stateOf !== undefined && typeof stateOf !== "function") {
      throw invalid(`stateOf must be a function, got ${describe(stateOf)}`);
    }
    if (this.#isTicking) throw invalid("tick was called from inside a tick; let the first return");
    this.#isTicking = true;
    try {
      return this.#tick(nowMs, stateOf);
    } finally {
      this.#isTicking = false;
    }
  }

  /**
   * Removes every player and takes no more. The scheduler and the replicator stay the game's to
   * free.
   */
  close(): void {
    this.#seats.close();
  }

  #tick(nowMs: number, stateOf?: (peer: Peer) => unknown): TickResult {
    this.#seats.expire();
    for (const session of this.#seats.sessions()) {
      session.beforeTick(nowMs, this.#tickedMs, this.#allowQuiet);
    }
    const result = this.#scheduler.tick(nowMs);
    this.#tickedMs = nowMs;
    if (this.#events.isHeard("interest")) this.#tellChanges();
    const outcome = new TickOutcome(result);
    for (const session of this.#seats.sessions()) session.afterTick(outcome, stateOf);
    return result;
  }

  #tellChanges(): void {
    for (const id of this.#scheduler.changedClients()) {
      const peer = this.peers.get(id);
      if (peer) this.#events.emit("interest", peer, this.#scheduler.changes(id));
    }
  }
}
