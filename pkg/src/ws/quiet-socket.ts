import { describe, invalid } from "../check.js";
import { HexnapError } from "../errors.js";
import { bytesOf } from "../net/bytes.js";
import { Emitter } from "../emitter.js";
import { steadyClock } from "../net/clock.js";
import { Player } from "../net/player.js";
import { checkSettings } from "../net/settings.js";
import type { CloseReason, LinkEvents, LinkStats, Payload } from "../net/types.js";
import type { Place, SendOptions } from "../net/types.js";
import { MARK, hangUp, reasonOf, trySend } from "./protocol.js";
import type { QuietSocketOptions, SocketLike } from "./types.js";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;

/** A player's connection to a `QuietServer`. It connects at once, and again after a drop. */
export class QuietSocket<State = unknown, Message = unknown> {
  readonly #url: string;
  readonly #WebSocket: new (url: string) => SocketLike;
  readonly #now: () => number;
  readonly #hasOwnClock: boolean;
  readonly #timeoutMs: number;
  readonly #events = new Emitter<LinkEvents>(
    ["open", "state", "message", "move", "quiet", "packet", "drop", "close", "error"],
    "error",
  );
  readonly #player: Player;
  #socket: SocketLike | undefined;
  /** Since when there has been no welcomed connection. */
  #downSinceMs: number;
  #retries = 0;
  #retryAtMs = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isClosed = false;

  constructor(url: string | URL, options: QuietSocketOptions = {}) {
    if (typeof url !== "string" && !(url instanceof URL)) {
      throw invalid(`url must be a string or a URL, got ${describe(url)}`);
    }
    checkSettings("QuietSocket options", options, {
      WebSocket: "function?",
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
    this.#player = new Player(this.#events, this.#now, options.tickMs);
    this.#downSinceMs = this.#now();
    this.#events.on("open", () => (this.#retries = 0));
    try {
      this.#connect();
    } catch (cause) {
      throw new HexnapError("invalid-argument", `cannot open ${describe(address)}`, { cause });
    }
  }

  /** The player's id on the server, from the first `open`. */
  get id(): number | undefined {
    return this.#player.welcome?.id;
  }

  get isConnected(): boolean {
    return this.#player.isOpen;
  }

  /** Whether a window is open. While it is, keep all other traffic off the radio too. */
  get isQuiet(): boolean {
    return this.#player.isQuiet;
  }

  get stats(): LinkStats {
    return this.#player.stats;
  }

  /** Returns a function that removes the listener. */
  on<Type extends keyof LinkEvents>(
    type: Type,
    listener: (...values: LinkEvents<State, Message>[Type]) => unknown,
  ): () => void {
    return this.#events.on(type, listener as (...values: LinkEvents[Type]) => unknown);
  }

  /** Notes an input with its tick. It goes with the next update. */
  input(data: Payload, options?: SendOptions): void {
    if (!this.#isClosed) this.#player.add(data, true, options);
  }

  /** Sends a message: in order, exactly once, and held while the link is quiet or down. */
  send(data: Payload, options?: SendOptions): void {
    if (!this.#isClosed) this.#player.add(data, false, options);
  }

  /** Call once a tick, after moving the player. Sends an update unless the link stays quiet. */
  tick(player: Place & { jumped?: boolean }): void {
    if (this.#isClosed) return;
    this.#player.tick(player);
    this.#watch();
  }

  /** From 0 to 1. It goes with the next update. */
  setBattery(level: number): void {
    this.#player.setBattery(level);
  }

  /** Sends what is held, and leaves the game. Safe to call twice. */
  close(): void {
    this.#player.flush();
    this.#end("closed");
  }

  #connect(): void {
    this.#player.aliveMs = this.#now();
    const socket = new this.#WebSocket(this.#url);
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.addEventListener("error", () => {});
    socket.addEventListener("open", () => {
      if (socket === this.#socket) this.#player.attach((packet) => trySend(socket, packet));
    });
    socket.addEventListener("message", ({ data }) => {
      if (socket !== this.#socket) return;
      try {
        this.#player.receive(bytesOf(data) ?? new Uint8Array(0));
      } catch {
        this.#end("malformed");
      }
    });
    socket.addEventListener("close", ({ code }) => {
      if (socket !== this.#socket) return;
      const reason = reasonOf(code);
      if (reason) this.#end(reason);
      else this.#drop();
    });
  }

  #watch(): void {
    if (this.#isClosed) return;
    const nowMs = this.#now();
    if (this.#socket) {
      if (nowMs - this.#player.aliveMs > this.#timeoutMs) this.#drop();
    } else if (nowMs >= this.#retryAtMs) {
      this.#retry();
    }
  }

  #retry(): void {
    clearTimeout(this.#timer);
    try {
      this.#connect();
    } catch {
      this.#drop();
    }
  }

  #drop(): void {
    const nowMs = this.#now();
    const wasOpen = this.#player.isOpen;
    this.#release();
    if (wasOpen) this.#downSinceMs = nowMs;
    // The server may need its own timeout to notice, and only then starts to wait.
    const patienceMs = this.#timeoutMs + (this.#player.welcome?.resumeMs ?? 0);
    if (nowMs - this.#downSinceMs > patienceMs) return this.#end("timeout");
    // Scattered, so that a server's players do not all come back at once.
    const longestMs = Math.min(FIRST_RETRY_MS * 2 ** this.#retries++, LONGEST_RETRY_MS);
    const waitMs = (longestMs * (1 + Math.random())) / 2;
    this.#retryAtMs = nowMs + waitMs;
    // A hidden tab may not tick.
    if (!this.#hasOwnClock) this.#timer = setTimeout(() => this.#retry(), waitMs);
    if (wasOpen) this.#events.emit("drop");
  }

  #release(reason?: CloseReason): void {
    const socket = this.#socket;
    this.#socket = undefined;
    this.#player.detach();
    clearTimeout(this.#timer);
    if (socket) hangUp(socket, reason);
  }

  #end(reason: CloseReason): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#release("closed");
    this.#events.emit("close", reason);
  }
}
