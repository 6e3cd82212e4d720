import { invalid } from "../../runtime/check.js";
import { Emitter } from "../../runtime/emitter.js";
import { HexnapError } from "../../runtime/errors.js";
import type { Replica } from "../replica/replica.js";
import type { Field, Fields } from "../replica/types.js";
import { ClientSession } from "../session/client/client-session.js";
import { steadyClock } from "../session/clock.js";
import { checkSettings } from "../session/settings.js";
import type {
  ClientStep,
  LinkEvents,
  LinkStats,
  Payload,
  Place,
  Position,
  SendOptions,
} from "../session/types.js";
import { versionMismatch } from "../session/wire/packets.js";
import { CloseCode, HELLO, PACKET, readOwn } from "./frames.js";
import type { QuietClientEvents, QuietClientOptions, SdkRoomLike } from "./types.js";
import { Uplink } from "./uplink.js";
import { checkRoom } from "./version.js";

const takenRooms = new WeakSet<SdkRoomLike>();

/**
 * A player's side of a `QuietRoom`, on a room that the SDK has joined. If that room has no
 * `QuietRoom`, the client gets an `unsupported` error and stays in it.
 *
 * What is held also goes out when the connection or the page is closed. A frame of over 3.8 kB is
 * never held, nor is the first `room.input()`, which shows how the room reads. Held inputs are
 * deltas, so they outlast a drop only if no earlier one was lost.
 */
export class QuietClient<
  Message = unknown,
  F extends Fields = Record<never, Field>,
  Input = never,
> {
  readonly #events = new Emitter<LinkEvents>(
    ["open", "message", "move", "quiet", "packet", "error"],
    "error",
  );
  readonly #room: SdkRoomLike;
  readonly #session: ClientSession;
  readonly #uplink: Uplink;
  /** A connection that the SDK has given up may still deliver. The next one repeats that. */
  #isDropped = false;

  constructor(room: SdkRoomLike, options: QuietClientOptions<Input> = {}) {
    checkRoom(room, "@colyseus/sdk", ["sendBytes", "onDrop", "onReconnect", "input", "request"]);
    checkSettings("QuietClient options", options, {
      step: "function?",
      tickMs: "number?",
      now: "function?",
    });
    this.#room = room;
    const now = steadyClock(options.now, (error) => this.#events.report(error));
    this.#session = new ClientSession(
      this.#events,
      now,
      options.tickMs,
      options.step as ClientStep | undefined,
    );
    if (takenRooms.has(room)) throw invalid("this room has a QuietClient already; use that one");
    takenRooms.add(room);
    const uplink = (this.#uplink = new Uplink(room.connection, {
      now,
      isQuiet: () => this.#session.isQuiet,
      flush: () => this.#session.flush(),
    }));
    const { clock } = room;
    // A room with no `defineInput` has a frozen clock, which takes no samples.
    if (clock?.sample && !Object.isFrozen(clock)) {
      const sample = clock.sample.bind(clock);
      clock.sample = (serverMs, roundTripMs) => sample(serverMs, uplink.withoutWait(roundTripMs));
    }

    const { events } = room.connection;
    const passOn = events.onmessage;
    events.onmessage = (event) => {
      const own = readOwn(new Uint8Array(event.data));
      if (!own) return passOn?.(event);
      if (own.type === PACKET) this.#guard(() => this.#session.receive(own.bytes));
      else this.#guard(() => this.#takeBundle(own.bytes));
    };
    // A page that is closed in a window has no later chance to send what it holds.
    const flushAll = (): void => uplink.flushAll();
    globalThis.addEventListener?.("pagehide", flushAll);
    room.onDrop(() => {
      this.#isDropped = true;
      this.#session.detach();
      uplink.drop();
    });
    room.onLeave((code, reason) => {
      // A room of the first release has no reason "version", and calls a later hello malformed.
      const isOlder = reason === "malformed" && !this.#session.welcome;
      if (code === CloseCode.withError && (reason === "version" || isOlder)) {
        this.#events.report(versionMismatch(isOlder ? "older" : "not"));
      }
      this.#session.detach();
      globalThis.removeEventListener?.("pagehide", flushAll);
    });
    room.onReconnect(() => this.#greet());
    this.#greet();
  }

  /**
   * The player's id in the room's scheduler, and so in other clients' replicas, from the first
   * `open`.
   */
  get id(): number | undefined {
    return this.#session.welcome?.id;
  }

  /** The client's copy of what it may know, if the room has the option `replicate`. */
  get replica(): Replica<F> {
    return this.#session.replica as Replica<F>;
  }

  /** Where the player is, once it is placed. With a `step`, this shows every input so far. */
  get position(): Position | undefined {
    return this.#session.position;
  }

  /** Whether the room has taken this client in, and the connection is up. */
  get isConnected(): boolean {
    return this.#session.isOpen;
  }

  /** Whether a window is open. While it is, keep all other traffic off the radio too. */
  get isQuiet(): boolean {
    return this.#session.isQuiet;
  }

  /** Counts hexnap's own packets, without Colyseus's patches and messages. */
  get stats(): LinkStats {
    return this.#session.stats;
  }

  /** Returns a function that removes the listener. */
  on<Type extends keyof QuietClientEvents>(
    type: Type,
    listener: (...values: QuietClientEvents<Message>[Type]) => unknown,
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
    this.#session.add(data, true, options);
  }

  /** Sends a message: in order, exactly once, and held while the link is quiet or down. */
  send(data: Payload, options?: SendOptions): void {
    this.#session.add(data, false, options);
  }

  /**
   * Call after moving the player, in each tick or frame. An awake link sends one update in each tick
   * that has news. With a `step`, `player` is needed only for a heading, a start or a jump.
   */
  tick(player?: Partial<Place> & { jumped?: boolean }): void {
    this.#session.tick(player);
  }

  /** Sets the battery level, from 0 to 1, for the paper's policies. It goes with the next update. */
  setBattery(level: number): void {
    this.#session.setBattery(level);
  }

  #greet(): void {
    this.#isDropped = !this.#room.connection.isOpen;
    if (this.#isDropped) return;
    this.#session.attach((packet) => {
      if (this.#session.isOpen) this.#uplink.sendPacket(packet);
      else this.#sendHello(packet);
    });
    this.#uplink.resume();
  }

  /** A room with no adapter refuses an unknown request, but disconnects for an unknown message. */
  #sendHello(hello: Uint8Array): void {
    this.#room.request(HELLO, hello).catch((cause: Error) => {
      // Any other failure is a slow or lost connection, which the SDK deals with.
      if (cause.name !== "no_handler") return;
      const message =
        "the server's room has no QuietRoom, or one of an older version; make one in its onCreate";
      this.#events.report(new HexnapError("unsupported", message, { cause }));
    });
  }

  #takeBundle(bytes: Uint8Array): void {
    const { frames, mustRestart } = this.#uplink.open(bytes, !this.#session.welcome);
    if (mustRestart) {
      this.#session.restart();
      return this.#greet();
    }
    for (const frame of frames) {
      try {
        this.#room.connection.events.onmessage?.({ data: frame.bytes });
      } catch (error) {
        // The game's listener failed. Its error stays uncaught, and costs no later frame.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  /** Leaves a room that does not follow the protocol. */
  #guard(receive: () => void): void {
    if (this.#isDropped) return;
    try {
      receive();
    } catch (error) {
      this.#session.detach();
      this.#events.report(error as HexnapError);
      this.#room.leave();
    }
  }
}
