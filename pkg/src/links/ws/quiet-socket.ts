import { describe, invalid } from "../../runtime/check.js";
import { Emitter } from "../../runtime/emitter.js";
import { HexnapError } from "../../runtime/errors.js";
import type { Replica } from "../replica/replica.js";
import type { Field, Fields } from "../replica/types.js";
import { ClientSession } from "../session/client/client-session.js";
import { steadyClock } from "../session/clock.js";
import { checkSettings } from "../session/settings.js";
import type {
  ClientStep,
  CloseFrame,
  CloseReason,
  LinkEvents,
  LinkStats,
  Payload,
  Place,
  Position,
  SendOptions,
} from "../session/types.js";
import { bytesOf } from "../session/wire/bytes.js";
import { versionMismatch } from "../session/wire/packets.js";
import { MARK, PROMPT, hangUp, reasonOf, trySend } from "./protocol.js";
import type { QuietSocketOptions, SocketLike } from "./types.js";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;
/** A hidden tab may not tick, so a timer looks at the connection this often. */
const WATCH_MS = 1000;
/** A longer gap between looks means that the page was frozen. A hidden tab's timers take a second. */
const FROZEN_MS = 2500;
/** After a freeze, the packets that came meanwhile get this long to be read. */
const THAW_MS = 1000;

/** A player's connection to a `QuietServer`. It connects at once, and again after a drop. */
export class QuietSocket<
  State = unknown,
  Message = unknown,
  F extends Fields = Record<never, Field>,
  Input = never,
> {
  readonly #url: string;
  readonly #WebSocket: new (url: string) => SocketLike;
  readonly #now: () => number;
  readonly #hasOwnClock: boolean;
  readonly #timeoutMs: number;
  readonly #events = new Emitter<LinkEvents>(
    ["open", "state", "message", "move", "quiet", "packet", "drop", "close", "error"],
    "error",
  );
  readonly #session: ClientSession;
  #socket: SocketLike | undefined;
  /** Since when there has been no welcomed connection. */
  #downSinceMs: number;
  #watchedMs: number;
  #thawedMs = -Infinity;
  #retries = 0;
  #retryAtMs = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isClosed = false;
  /**
   * A browser closes a page's sockets with the code that a proxy uses, so the page must say
   * goodbye.
   */
  readonly #onPageHide = ({ persisted }: PageTransitionEvent): void => {
    // A listener added now runs after the game's own, which may have a last message to send.
    if (!persisted) globalThis.addEventListener("pagehide", () => this.close());
  };

  constructor(url: string | URL, options: QuietSocketOptions<Input> = {}) {
    if (typeof url !== "string" && !(url instanceof URL)) {
      throw invalid(`url must be a string or a URL, got ${describe(url)}`);
    }
    checkSettings("QuietSocket options", options, {
      WebSocket: "function?",
      step: "function?",
      tickMs: "number?",
      timeoutMs: "number?",
      now: "function?",
    });
    this.#WebSocket = options.WebSocket ?? globalThis.WebSocket;
    if (!this.#WebSocket) {
      throw new HexnapError("unsupported", "there is no WebSocket here; pass that of ws");
    }
    const [address] = String(url).split("#");
    this.#url = `${address}${address.includes("?") ? "&" : "?"}${MARK}`;
    this.#now = steadyClock(options.now, (error) => this.#events.report(error));
    this.#hasOwnClock = !!options.now;
    this.#timeoutMs = options.timeoutMs ?? 10_000;
    this.#session = new ClientSession(
      this.#events,
      this.#now,
      options.tickMs,
      options.step as ClientStep | undefined,
    );
    this.#downSinceMs = this.#watchedMs = this.#now();
    this.#events.on("open", () => (this.#retries = 0));
    try {
      this.#connect();
    } catch (cause) {
      throw new HexnapError("invalid-argument", `cannot open ${describe(address)}`, { cause });
    }
    globalThis.addEventListener?.("pagehide", this.#onPageHide, true);
    this.#watchIn(WATCH_MS);
  }

  /** The player's id on the server, from the first `open`. */
  get id(): number | undefined {
    return this.#session.welcome?.id;
  }

  /** The client's copy of what it may know, if the server has the option `replicate`. */
  get replica(): Replica<F> {
    return this.#session.replica as Replica<F>;
  }

  /** Where the player is, once it is placed. With a `step`, this shows every input so far. */
  get position(): Position | undefined {
    return this.#session.position;
  }

  get isConnected(): boolean {
    return this.#session.isOpen;
  }

  /** Whether a window is open. While it is, keep all other traffic off the radio too. */
  get isQuiet(): boolean {
    return this.#session.isQuiet;
  }

  get stats(): LinkStats {
    return this.#session.stats;
  }

  /** Returns a function that removes the listener. */
  on<Type extends keyof LinkEvents>(
    type: Type,
    listener: (...values: LinkEvents<State, Message>[Type]) => unknown,
  ): () => void {
    return this.#events.on(type, listener as (...values: LinkEvents[Type]) => unknown);
  }

  /**
   * Where to draw the player in a frame: `position`, with each predicted step spread over a tick at
   * most. A jump or a move by the server does not slide, and the heading is the newest.
   */
  positionAt(nowMs: number): Position | undefined {
    return this.#session.positionAt(nowMs);
  }

  /** Notes an input with its tick. It goes with the next update. */
  input(data: Payload, options?: SendOptions): void {
    if (!this.#isClosed) this.#session.add(data, true, options);
  }

  /** Sends a message: in order, exactly once, and held while the link is quiet or down. */
  send(data: Payload, options?: SendOptions): void {
    if (!this.#isClosed) this.#session.add(data, false, options);
  }

  /**
   * Call after moving the player, in each tick or frame. An awake link sends one update in each tick
   * that has news. With a `step`, `player` is needed only for a heading, a start or a jump.
   */
  tick(player?: Partial<Place> & { jumped?: boolean }): void {
    if (this.#isClosed) return;
    this.#session.tick(player);
    this.#watch();
  }

  /** Sets the battery level, from 0 to 1, for the paper's policies. It goes with the next update. */
  setBattery(level: number): void {
    this.#session.setBattery(level);
  }

  /** Sends what is held, and leaves the game. Safe to call twice. */
  close(): void {
    this.#end("closed");
  }

  #connect(): void {
    this.#session.aliveMs = this.#now();
    const socket = new this.#WebSocket(this.#url);
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.addEventListener("error", () => {});
    let isPrompted = false;
    socket.addEventListener("message", ({ data }) => {
      if (socket !== this.#socket) return;
      const packet = bytesOf(data) ?? new Uint8Array(0);
      try {
        if (isPrompted) return this.#session.receive(packet);
        if (packet.length !== 1 || packet[0] !== PROMPT[0]) return this.#end("malformed");
        isPrompted = true;
        this.#session.aliveMs = this.#now();
        this.#session.attach((reply) => trySend(socket, reply));
      } catch (error) {
        if ((error as HexnapError).code === "unsupported") this.#mismatch(error as HexnapError);
        else this.#end("malformed");
      }
    });
    socket.addEventListener("close", ({ code, reason = "" }) => {
      if (socket !== this.#socket) return;
      const why = reasonOf({ code, reason });
      // A server of the first release has no reason "version", and calls a later hello malformed.
      const isOlder = why === "malformed" && !this.#session.welcome;
      if (why === "version" || isOlder) {
        this.#mismatch(versionMismatch(isOlder ? "older" : "not"), { code, reason });
      } else if (why) this.#end(why, { code, reason });
      else this.#drop();
    });
  }

  #mismatch(error: HexnapError, frame?: CloseFrame): void {
    this.#events.report(error);
    this.#end("version", frame);
  }

  /** Gives up a silent connection, or tries a new one when that is due. */
  #watch(): void {
    if (this.#isClosed) return;
    const nowMs = this.#look();
    if (!this.#socket) {
      if (nowMs >= this.#retryAtMs) this.#retry();
    } else if (
      nowMs - this.#session.aliveMs > this.#timeoutMs &&
      nowMs > this.#thawedMs + THAW_MS
    ) {
      this.#drop();
    }
  }

  /** Returns the time. A freeze of the page since the last look is not held against the server. */
  #look(): number {
    const nowMs = this.#now();
    const gapMs = nowMs - this.#watchedMs;
    this.#watchedMs = nowMs;
    if (gapMs > FROZEN_MS) {
      this.#thawedMs = nowMs;
      this.#downSinceMs += gapMs;
    }
    return nowMs;
  }

  #watchIn(delayMs: number): void {
    clearTimeout(this.#timer);
    if (this.#hasOwnClock || this.#isClosed) return;
    this.#timer = setTimeout(() => {
      this.#watchIn(WATCH_MS);
      // A timer can fire a little before the clock says that it is due.
      if (this.#socket) this.#watch();
      else this.#retry();
    }, delayMs);
  }

  #retry(): void {
    try {
      this.#connect();
    } catch {
      this.#drop();
    }
  }

  #drop(): void {
    const nowMs = this.#look();
    const wasOpen = this.#session.isOpen;
    this.#release();
    if (wasOpen) this.#downSinceMs = nowMs;
    // The server may need its own timeout to notice, and only then starts to wait.
    const patienceMs = this.#timeoutMs + (this.#session.welcome?.resumeMs ?? 0);
    if (nowMs - this.#downSinceMs > patienceMs) return this.#end("timeout");
    // The wait is random, so that a server's players do not all come back at once.
    const longestMs = Math.min(FIRST_RETRY_MS * 2 ** this.#retries++, LONGEST_RETRY_MS);
    const waitMs = (longestMs * (1 + Math.random())) / 2;
    this.#retryAtMs = nowMs + waitMs;
    this.#watchIn(waitMs);
    if (wasOpen) this.#events.emit("drop");
  }

  #release(reason?: CloseReason): void {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#session.detach();
    clearTimeout(this.#timer);
    if (socket) hangUp(socket, reason);
  }

  #end(reason: CloseReason, frame?: CloseFrame): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    // Held data is sent only if this side is the one that leaves.
    if (frame || reason !== "closed") this.#session.detach();
    this.#session.close();
    this.#release("closed");
    globalThis.removeEventListener?.("pagehide", this.#onPageHide, true);
    if (frame) this.#events.emit("close", reason, frame);
    else this.#events.emit("close", reason);
  }
}
