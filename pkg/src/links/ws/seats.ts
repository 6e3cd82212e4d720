import { callbackFailed } from "../../runtime/callbacks.js";
import { checkIndex } from "../../runtime/check.js";
import type { Emitter } from "../../runtime/emitter.js";
import type { HexnapError } from "../../runtime/errors.js";
import type { Scheduler } from "../scheduler/scheduler.js";
import type { Wire } from "../session/server/burst-sender.js";
import { Session, type SessionHost } from "../session/server/session.js";
import type { SessionSettings } from "../session/settings.js";
import { addStats, noStats } from "../session/stats.js";
import type { CloseReason, LinkStats, Peer } from "../session/types.js";
import { bytesOf } from "../session/wire/bytes.js";
import { readHello, type Hello } from "../session/wire/packets.js";
import { Addresses, remoteAddress } from "./addresses.js";
import { MARKED, PROMPT, hangUp, reasonOf, trySend } from "./protocol.js";
import type { QuietServerEvents, QuietServerOptions, RequestLike, SocketLike } from "./types.js";

/** The `readyState` from which a socket is closing or closed. */
const CLOSING = 2;
/** These refusals are the game's to mend, so each is logged once if nothing listens. */
const WARNINGS: Partial<Record<CloseReason, string>> = {
  full: "maxPeers or maxPeersPerAddress refused a player",
  version: "a page with another version of hexnap was refused",
};

interface Connection<Input, Request> {
  socket: SocketLike;
  address?: string;
  /** When the connection was accepted, or last pinged. */
  sinceMs: number;
  /** The request is kept until the connection has a seat. */
  request?: Request;
  seat?: Seat<Input, Request>;
}

/** One player's place, which outlasts its connections. */
interface Seat<Input, Request> {
  session: Session<Input>;
  /** The hello's token, which is empty for a client with no adapter. */
  token: string;
  address: string | undefined;
  connection?: Connection<Input, Request>;
}

/** Gives sockets their seats, and handles each player's drops, reconnections and leaving. */
export class Seats<Input, Request extends RequestLike> {
  readonly peers = new Map<number, Peer>();
  readonly #scheduler: Scheduler;
  readonly #options: QuietServerOptions<Input, Request>;
  readonly #settings: SessionSettings<Input>;
  readonly #events: Emitter<QuietServerEvents<Input, unknown, Request>>;
  readonly #maxPeers: number;
  readonly #addresses: Addresses;
  readonly #seats = new Map<number, Seat<Input, Request>>();
  readonly #byToken = new Map<string, Seat<Input, Request>>();
  /** Connections that owe a hello, oldest first. */
  readonly #waiting = new Set<Connection<Input, Request>>();
  readonly #pastStats = noStats();
  readonly #host: SessionHost<Input> = {
    message: (peer, data) => this.#events.emit("message", peer, data),
    input: (peer, input) => this.#events.emit("input", peer, input),
    corrected: (peer, reason) => this.#events.emit("correct", peer, reason),
    failed: (error) => this.#events.report(error),
    ended: (session, reason) => this.#remove(session, reason),
  };
  #nextId: number;
  #isClosed = false;
  readonly #warned = new Set<CloseReason>();

  constructor(
    scheduler: Scheduler,
    options: QuietServerOptions<Input, Request>,
    settings: SessionSettings<Input>,
    events: Emitter<QuietServerEvents<Input, unknown, Request>>,
  ) {
    this.#scheduler = scheduler;
    this.#options = { ...options };
    this.#settings = settings;
    this.#events = events;
    this.#nextId = checkIndex("firstId", options.firstId ?? 1);
    this.#maxPeers = options.maxPeers ?? 2000;
    this.#addresses = new Addresses(options.maxPeersPerAddress ?? 64);
  }

  get stats(): LinkStats {
    const total = { ...this.#pastStats };
    for (const session of this.sessions()) addStats(total, session.stats);
    return total;
  }

  /** Iterates over the sessions, and skips any that ends meanwhile. */
  *sessions(): Generator<Session<Input>, void> {
    for (const { session } of this.#seats.values()) yield session;
  }

  accept(socket: SocketLike, request: Request): void {
    // `ws` throws an error event that has no listener. A close event follows it anyway.
    socket.addEventListener("error", () => {});
    // The client may have gone while the game checked its login.
    if ((socket.readyState ?? 0) >= CLOSING) return;
    const sinceMs = this.#settings.now();
    const connection: Connection<Input, Request> = { socket, sinceMs, request };
    try {
      connection.address = (this.#options.addressOf ?? remoteAddress)(request);
    } catch (error) {
      return this.#fail(connection, "addressOf", error);
    }
    if (this.#isClosed) return this.#refuse(connection, "closed");
    if (!this.#addresses.mayConnect(connection.address, sinceMs)) {
      return this.#refuse(connection, "flood", { mayRetry: true });
    }

    this.#listen(connection);
    if (!MARKED.test(request.url ?? "")) return this.#join(connection);
    // The oldest gives way, so that connections that say nothing cannot shut out the others.
    if (this.#waiting.size >= this.#maxPeers + 256) {
      const [oldest] = this.#waiting;
      this.#refuse(oldest, "flood", { mayRetry: true });
    }
    this.#waiting.add(connection);
    trySend(socket, PROMPT);
  }

  close(): void {
    this.#isClosed = true;
    for (const connection of this.#waiting) this.#refuse(connection, "closed");
    for (const session of this.sessions()) session.close();
  }

  /** Call once a tick. Drops clients that have been silent or away for too long. */
  expire(): void {
    const { timeoutMs, resumeMs, now } = this.#settings;
    const nowMs = now();
    this.#addresses.sweep(nowMs);
    for (const connection of this.#waiting) {
      if (nowMs - connection.sinceMs <= timeoutMs) break;
      this.#refuse(connection, "timeout", { mayRetry: true });
    }
    for (const seat of this.#seats.values()) {
      const { session, connection } = seat;
      const { absentMs } = session;
      if (!connection) {
        if (absentMs >= resumeMs) session.end("timeout");
      } else if (session.hasAdapter) {
        if (absentMs > timeoutMs) this.#drop(seat);
      } else if (connection.socket.ping) {
        // A client with no adapter need never speak, and has no window for a ping to spoil.
        if (absentMs > timeoutMs) {
          session.end("timeout");
        } else if (Math.min(absentMs, nowMs - connection.sinceMs) > timeoutMs / 3) {
          connection.sinceMs = nowMs;
          connection.socket.ping();
        }
      }
    }
  }

  #listen(connection: Connection<Input, Request>): void {
    const { socket } = connection;
    socket.on?.("pong", () => connection.seat?.session.touch());
    socket.addEventListener("message", ({ data }) => {
      const packet = typeof data === "string" ? data : (bytesOf(data) ?? "");
      if (this.#waiting.delete(connection)) this.#greet(connection, packet);
      else connection.seat?.session.receive(packet);
    });
    socket.addEventListener("close", (frame) => {
      this.#waiting.delete(connection);
      const { seat } = connection;
      if (!seat) return;
      if (reasonOf(frame) || !seat.session.hasAdapter) seat.session.end("closed");
      else this.#drop(seat);
    });
  }

  #greet(connection: Connection<Input, Request>, packet: string | Uint8Array): void {
    if (typeof packet === "string") return this.#refuse(connection, "malformed");
    let hello: Hello;
    try {
      hello = readHello(packet);
    } catch (error) {
      const isOtherVersion = (error as HexnapError).code === "unsupported";
      return this.#refuse(connection, isOtherVersion ? "version" : "malformed");
    }
    const token = hello.token.join();
    const seat = this.#byToken.get(token);
    if (!seat && hello.isNew) return this.#join(connection, token, packet.length);
    if (!seat) return this.#refuse(connection, "expired");
    try {
      seat.session.attach(wireOf(connection.socket), hello.received);
    } catch {
      return this.#refuse(connection, "malformed");
    }
    if (seat.connection) this.#release(seat.connection);
    if (this.#seat(seat, connection, packet.length)) this.#events.emit("resume", seat.session.peer);
  }

  /** A client with no adapter joins with no hello. */
  #join(connection: Connection<Input, Request>, token = "", helloBytes = 0): void {
    const { socket, address } = connection;
    const request = connection.request as Request;
    const hasRoom =
      this.#seats.size < this.#maxPeers && this.#addresses.join(address, this.#settings.now());
    if (!hasRoom) return this.#refuse(connection, "full");
    let id: number;
    try {
      id = this.#addEntity(request);
    } catch (error) {
      this.#addresses.leave(address);
      return this.#fail(connection, "entity", error);
    }
    const session = new Session(id, !!token, this.#scheduler, this.#settings, this.#host);
    const seat = { session, address, token };
    this.#seats.set(id, seat);
    this.peers.set(id, session.peer);
    if (token) this.#byToken.set(token, seat);
    session.attach(wireOf(socket));
    if (this.#seat(seat, connection, helloBytes)) this.#events.emit("join", session.peer, request);
    // `entity` may have closed the server.
    if (this.#isClosed) session.close();
  }

  #addEntity(request: Request): number {
    const options = { ...this.#options.entity?.(request), client: true };
    for (;;) {
      const id = this.#nextId;
      this.#nextId = (id + 1) >>> 0;
      try {
        this.#scheduler.add(id, options);
        return id;
      } catch (error) {
        if ((error as HexnapError).code !== "duplicate-id") throw error;
      }
    }
  }

  #seat(
    seat: Seat<Input, Request>,
    connection: Connection<Input, Request>,
    helloBytes: number,
  ): boolean {
    seat.connection = connection;
    connection.seat = seat;
    connection.request = undefined;
    return !seat.session.hasAdapter || seat.session.welcome(helloBytes);
  }

  #drop(seat: Seat<Input, Request>): void {
    if (seat.connection) this.#release(seat.connection);
    seat.session.detach();
    this.#events.emit("drop", seat.session.peer);
  }

  /** Closes a connection, and hears no more from it. With no reason, its client may try again. */
  #release(connection: Connection<Input, Request>, reason?: CloseReason): void {
    this.#waiting.delete(connection);
    if (connection.seat) connection.seat.connection = undefined;
    connection.seat = undefined;
    hangUp(connection.socket, reason);
  }

  /** Turns away a connection that has no seat, and tells the game. */
  #refuse(
    connection: Connection<Input, Request>,
    reason: CloseReason,
    { mayRetry = false } = {},
  ): void {
    this.#release(connection, mayRetry ? undefined : reason);
    this.#events.emit("refuse", connection.request as Request, reason);
    const warning = WARNINGS[reason];
    if (!warning || this.#warned.has(reason) || this.#events.isHeard("refuse")) return;
    this.#warned.add(reason);
    console.warn(`hexnap: ${warning}; listen for "refuse"`);
  }

  #fail(connection: Connection<Input, Request>, callback: string, cause: unknown): void {
    this.#refuse(connection, "closed");
    this.#events.report(callbackFailed(callback, cause));
  }

  #remove(session: Session<Input>, reason: CloseReason): void {
    const seat = this.#seats.get(session.id);
    if (!seat) return;
    this.#seats.delete(session.id);
    this.peers.delete(session.id);
    this.#byToken.delete(seat.token);
    this.#addresses.leave(seat.address);
    addStats(this.#pastStats, session.stats);
    if (seat.connection) this.#release(seat.connection, reason);
    try {
      this.#scheduler.remove(session.id);
    } catch (error) {
      // Sockets go on closing after a game has shut down.
      if ((error as HexnapError).code !== "freed") this.#events.report(error as HexnapError);
    }
    this.#events.emit("leave", session.peer, reason);
  }
}

function wireOf(socket: SocketLike): Wire {
  return {
    send: (data) => trySend(socket, data),
    get backlogBytes() {
      return socket.bufferedAmount;
    },
  };
}
