import type { Emitter } from "../../runtime/emitter.js";
import type { HexnapError } from "../../runtime/errors.js";
import { unlessFreed } from "../../runtime/owned.js";
import type { Scheduler } from "../scheduler/scheduler.js";
import { Session } from "../session/server/session.js";
import type { TickOutcome } from "../session/server/tick-outcome.js";
import type { SessionSettings } from "../session/settings.js";
import type { CloseReason } from "../session/types.js";
import { readHello } from "../session/wire/packets.js";
import { OPEN, Channel } from "./channel.js";
import { askToRestart, cut } from "./downlink.js";
import type { EntityIds, TrackedEntity } from "./entity-ids.js";
import { ClientState, CloseCode, PACKET, isInput, type OwnMessage } from "./frames.js";
import type { Deliver } from "./internals.js";
import type { ClientLike, QuietRoomEvents } from "./types.js";
import { ViewChanges } from "./view-changes.js";

/** A longer gap between ticks is a pause of the server, and counts against no client. */
const LONGEST_GAP_TICKS = 4;
/** Input that cannot be held comes in streams, so each one keeps the link awake for this long. */
const INPUT_AWAKE_MS = 250;

/** What the seats of one room share. */
export interface RoomContext<Input> {
  scheduler: Scheduler;
  settings: SessionSettings<Input>;
  entityIds: EntityIds;
  deliver: Deliver;
  events: Emitter<QuietRoomEvents<Input>>;
  /** Tells the game that a page has another version of hexnap. */
  mismatched(error: HexnapError): void;
}

/** One client's place in a room, which outlasts its connections. */
export class Seat<Input> {
  readonly tracked: TrackedEntity;
  readonly viewChanges = new ViewChanges();
  /** The client's hello starts a session. Without one, the game moves the player, which stays awake. */
  session: Session<Input> | undefined;
  readonly #context: RoomContext<Input>;
  readonly #channel: Channel;
  /** The hello's token tells a reloaded page from the one before. Colyseus's own guards the seat. */
  #pageToken: string | undefined;
  #isDismissed = false;
  /** Whether this connection was asked to restart, and its next hello is awaited. */
  #isRestarting = false;
  /** No held frame is older than the client's last report. */
  #reportedMs: number;

  constructor(context: RoomContext<Input>, client: ClientLike, tracked: TrackedEntity) {
    this.#context = context;
    this.#channel = new Channel(client, context.deliver, context.settings);
    this.#reportedMs = context.settings.now();
    this.tracked = tracked;
  }

  get client(): ClientLike {
    return this.#channel.client;
  }

  /** Whether the connection is up, and Colyseus is not about to close it. */
  get #isPresent(): boolean {
    return this.client.readyState === OPEN && this.client.state !== ClientState.leaving;
  }

  reconnect(client: ClientLike): void {
    this.#channel.reconnect(client);
    this.session?.detach();
    this.#isDismissed = this.#isRestarting = false;
  }

  /** Takes one of Colyseus's own frames that was not held. */
  pass(frame: Uint8Array): void {
    const { receiver } = this.#channel;
    this.session?.touch();
    if (isInput(frame) && !receiver.mayHoldInput) this.#wake(INPUT_AWAKE_MS);
    receiver.pass(frame);
  }

  /** Takes one of the adapter's messages. A fault in it costs the client its connection. */
  receive({ type, bytes }: OwnMessage): void {
    if (this.#isDismissed) return;
    const channel = this.#channel;
    const nowMs = this.#context.settings.now();
    let fault: CloseReason | undefined;
    if (type === PACKET && !channel.downlink) {
      this.#greet(bytes);
    } else if (type === PACKET) {
      this.#reportedMs = nowMs;
      this.#syncPosition();
      this.session?.receive(bytes);
      this.#syncPosition();
    } else if (!channel.downlink && !this.#isRestarting) {
      fault = "malformed";
    } else {
      fault = channel.takeBundle(bytes, nowMs - this.#reportedMs);
    }
    if (fault) this.dismiss(fault);
  }

  /** Sends what is held, and gives up the seat. */
  close(): void {
    this.#channel.downlink?.release();
    this.session?.close();
    this.dismiss("closed");
  }

  /** Closes the connection, and hears no more from it. */
  dismiss(reason: CloseReason): void {
    if (this.#isDismissed) return;
    this.#isDismissed = true;
    this.#syncPosition();
    this.session?.detach();
    this.session = undefined;
    this.#channel.stopWatching();
    const { client } = this;
    if (reason === "closed") {
      // The game may go on to close the connection itself, with a code of its own.
      queueMicrotask(() => this.#isPresent && client.leave(CloseCode.consented));
    } else if (this.#isPresent) {
      client.leave(CloseCode.withError, reason);
      // A page of another version must get to read why it was refused.
      if (reason !== "version") cut(client);
    }
  }

  beforeTick(nowMs: number, sinceMs: number, allowQuiet: boolean): void {
    const { scheduler } = this.#context;
    const { session, tracked } = this;
    if (session?.isConnected && !this.#isPresent) {
      session.detach();
      this.#channel.stopWatching();
      // Colyseus keeps a kicked client's connection open for as long as the game's `onDrop` runs.
      if (this.client.readyState === OPEN) this.#channel.downlink?.release();
    }
    if (session) {
      this.#syncPosition();
      session.beforeTick(nowMs, sinceMs, allowQuiet);
    } else {
      tracked.report(scheduler, nowMs, true);
      scheduler.wake(tracked.id);
    }
  }

  /** Drops a dead or slow connection. The client may leave in this call, so it precedes the tick. */
  checkConnection(gapMs: number): void {
    const elapsedMs = Math.min(gapMs, LONGEST_GAP_TICKS * this.#context.settings.tickMs);
    this.#channel.tick(elapsedMs, this.session?.absentMs ?? 0);
  }

  /** Readies the view and the connection for this tick's patch. */
  beforePatch(isWoken: boolean): void {
    const { scheduler, events } = this.#context;
    // A view that changed with nobody to read it would later name objects that are gone.
    if (this.client.state === ClientState.joined) {
      this.viewChanges.show(this.client.view, (error) => events.report(error));
    }
    if (!this.session?.isConnected) return;
    if (!isWoken && scheduler.isQuiet(this.tracked.id)) return;
    this.#channel.downlink?.cork();
    this.#channel.downlink?.release();
  }

  /** A grant is the last frame of its tick, and all that follows it is held. */
  afterPatch(outcome: TickOutcome): void {
    const { session } = this;
    const { downlink } = this.#channel;
    const windows = session?.stats.windows;
    session?.afterTick(outcome);
    if (session && session.stats.windows !== windows) downlink?.hold();
    downlink?.uncork();
  }

  #wake(holdMs?: number): void {
    unlessFreed(() => this.session?.wake(holdMs));
  }

  /** Makes the state and the session agree. A move that the game wrote into the state wins. */
  #syncPosition(): void {
    const { session, tracked } = this;
    if (!session) return;
    const moved = tracked.takeMove();
    if (moved) session.moveTo({ heading: session.position.heading, ...moved });
    else tracked.put(session.position);
  }

  #greet(packet: Uint8Array): void {
    let session: Session<Input> | undefined;
    try {
      const { token, isNew, received } = readHello(packet);
      if (!isNew && !this.#pageToken && !this.#isRestarting) {
        this.#isRestarting = true;
        return askToRestart(this.client);
      }
      const isSamePage = String(token) === this.#pageToken;
      session = isSamePage ? this.session : isNew ? this.#newSession() : undefined;
      if (!session) return this.dismiss("expired");
      const isNewPage = !isSamePage && !this.#isRestarting;
      const touch = (): void => this.session?.touch();
      const downlink = this.#channel.open(isNewPage, () => this.#wake(), touch);
      session.attach(downlink, received);
      this.#pageToken = String(token);
    } catch (error) {
      if ((error as HexnapError).code !== "unsupported") return this.dismiss("malformed");
      this.#context.mismatched(error as HexnapError);
      return this.dismiss("version");
    }
    this.session = session;
    session.welcome(packet.length);
  }

  #newSession(): Session<Input> {
    const { scheduler, settings, events } = this.#context;
    const { tracked } = this;
    const session = new Session<Input>(tracked.id, true, scheduler, settings, {
      message: (_, data) => {
        this.#syncPosition();
        events.emit("message", this.client, data);
        this.#syncPosition();
      },
      input: (_, input) => {
        this.#syncPosition();
        events.emit("input", this.client, input);
        this.#syncPosition();
      },
      corrected: (_, reason) => events.emit("correct", this.client, reason),
      failed: (error) => events.report(error),
      ended: (ended, reason) => ended === this.session && this.dismiss(reason),
    });
    tracked.takeMove();
    session.moveTo(tracked.position);
    return session;
  }
}
