import type { RoundTrip } from "../../client/round-trip.js";
import type { Grant } from "../../client/types.js";
import { writeItem } from "../wire/items.js";
import { PART_BYTES, writeBurst, type Move, type Report } from "../wire/packets.js";
import { BINARY, type Packed } from "../wire/payload.js";
import { Outbox } from "../wire/stream.js";
import { InFlight } from "./in-flight.js";

/** With more than this waiting in a connection, its reader is slow and is sent nothing more. */
const BACKLOG_BYTES = 65_536;
/** The system's buffers hide a backlog, so this much of unanswered bursts pauses state too. */
const UNANSWERED_MS = 2000;
/** A resting client is asked to answer once a sixteenth of a limit waits for that. */
const ASKING_SHARE = 1 / 16;
/** The client's stream is acknowledged in steps of this, so that most bursts need not. */
const ACKNOWLEDGED_BYTES = 1024;

/** What a session needs of a connection. `send` must not throw. */
export interface Wire {
  send(data: string | Uint8Array<ArrayBuffer>): void;
  readonly backlogBytes: number;
}

/** What one tick has for a client, beside the events that wait. */
export interface BurstContents {
  /** How much of the client's own stream has come. */
  received: number;
  move?: Move;
  state?: Packed;
  grant?: Grant;
  replica?: Uint8Array;
}

interface Limits {
  tickMs: number;
  maxRoundTripMs: number;
  maxQueuedBytes: number;
}

/** Sends one player's stream of events in bursts, as fast as the client reads them. */
export class BurstSender {
  readonly #outbox = new Outbox();
  readonly #limits: Limits;
  #inFlight = new InFlight(0, 0);
  #acknowledged = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  get keptBytes(): number {
    return this.#outbox.keptBytes;
  }

  get hasUnsent(): boolean {
    return this.#outbox.unsentBytes > 0;
  }

  /** Whether so many events are unsent that no window should hold them. */
  get isFilling(): boolean {
    return this.#outbox.unsentBytes > BACKLOG_BYTES;
  }

  /** Whether a state that was sent now would be stale by the time that it came. */
  get isLagging(): boolean {
    const { bursts, bytes } = this.#inFlight;
    return (
      this.isFilling || bytes > BACKLOG_BYTES || (bursts - 1) * this.#limits.tickMs >= UNANSWERED_MS
    );
  }

  get roundTrip(): RoundTrip {
    return this.#inFlight.roundTrip;
  }

  /** Whether the round trip is known, and short enough for windows. */
  get isTimely(): boolean {
    return this.roundTrip.isKnown && this.roundTrip.boundMs <= this.#limits.maxRoundTripMs;
  }

  /** The least that a burst takes to arrive, if the two ways are alike but for their jitter. */
  get leastWayMs(): number {
    return this.#inFlight.leastMs / 2;
  }

  get #wantsAnswer(): boolean {
    return (
      !this.isTimely ||
      // The client's heartbeat is overdue.
      this.#inFlight.bursts * this.#limits.tickMs >= 0.8 * UNANSWERED_MS ||
      this.#inFlight.bytes > ASKING_SHARE * BACKLOG_BYTES ||
      this.keptBytes > ASKING_SHARE * this.#limits.maxQueuedBytes
    );
  }

  get latestSentMs(): number {
    return this.#inFlight.latestSentMs;
  }

  static isBackedUp(wire: Wire): boolean {
    return wire.backlogBytes > BACKLOG_BYTES;
  }

  add(kind: "message" | "state" | "replica", value: Packed): void {
    this.#outbox.add(writeItem({ kind, value }));
  }

  /**
   * Resumes on a new connection: the client has `sent` bytes of this stream, and the server has
   * `received` of the client's. Throws if `sent` cannot be true.
   */
  resume(sent: number, received: number, nowMs: number): void {
    this.#outbox.resume(sent);
    this.#inFlight = new InFlight(nowMs, sent);
    this.#acknowledged = received;
  }

  /** Takes a report's answer, and returns the earliest time at which the report can have left. */
  answer({ echo, heldMs }: Report, nowMs: number): number {
    this.#inFlight.answer(echo, heldMs, nowMs);
    const { streamBytes, sentMs } = this.#inFlight.answered;
    this.#outbox.acknowledge(streamBytes);
    return Math.min(sentMs + heldMs, nowMs);
  }

  /** Sends bursts while events are left and the wire has room. With a grant, it sends them all. */
  send(
    wire: Wire,
    { received, move, state, grant, replica }: BurstContents,
    nowMs: number,
    sendsAll = !!grant,
  ): void {
    const outbox = this.#outbox;
    // A state must not overtake the events before it, nor make its packet long.
    const bytes = (state?.bytes.length ?? 0) + (replica?.length ?? 0);
    if (outbox.unsentBytes + bytes > PART_BYTES) {
      if (replica) this.add("replica", { form: BINARY, bytes: replica });
      if (state) this.add("state", state);
      state = replica = undefined;
    }
    do {
      const stream = outbox.take(PART_BYTES);
      const owed = received - this.#acknowledged;
      // A move tells the client which inputs to replay by what it acknowledges.
      const acknowledged = move || owed >= ACKNOWLEDGED_BYTES ? owed : 0;
      const last = this.hasUnsent ? undefined : grant;
      const wantsAnswer = this.#wantsAnswer;
      const packet = writeBurst({
        acknowledged,
        move,
        stream,
        state,
        grant: last,
        replica,
        wantsAnswer,
      });
      this.#acknowledged += acknowledged;
      move = undefined;
      this.#inFlight.add(packet.length, outbox.sent, nowMs);
      wire.send(packet);
    } while (this.hasUnsent && (sendsAll || !BurstSender.isBackedUp(wire)));
  }
}
