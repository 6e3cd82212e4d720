import { Emitter } from "../emitter.js";
import type { HexnapError } from "../errors.js";
import { steadyClock } from "../net/clock.js";
import { Player } from "../net/player.js";
import { checkSettings } from "../net/settings.js";
import type { LinkEvents, LinkStats, Payload, Place, SendOptions } from "../net/types.js";
import { PACKET, PART, PART_BYTES } from "./frames.js";
import type { QuietClientEvents, QuietClientOptions, SdkRoomLike } from "./types.js";
import { holdUplink } from "./uplink.js";
import { checkRoom } from "./version.js";

/** A player's side of a `QuietRoom`, on a room that the SDK has joined. */
export class QuietClient<Message = unknown> {
  readonly #events = new Emitter<LinkEvents>(
    ["open", "message", "move", "quiet", "packet", "error"],
    "error",
  );
  readonly #player: Player;

  constructor(room: SdkRoomLike, options: QuietClientOptions = {}) {
    checkRoom(room, "@colyseus/sdk", ["sendBytes", "onDrop", "onReconnect", "input"]);
    checkSettings("QuietClient options", options, { tickMs: "number?", now: "function?" });
    const now = steadyClock(options.now, (error) => this.#events.report(error));
    const player = (this.#player = new Player(this.#events, now, options.tickMs));
    holdUplink(room.connection, () => player.isQuiet);

    const send = (packet: Uint8Array): void => {
      // The SDK would queue it for the next connection, which must begin with a hello.
      if (!room.connection.isOpen) return;
      for (; packet.length > PART_BYTES; packet = packet.subarray(PART_BYTES)) {
        room.sendBytes(PART, packet.subarray(0, PART_BYTES));
      }
      room.sendBytes(PACKET, packet);
    };
    room.onMessage(PACKET, (packet) => {
      try {
        player.receive(packet);
      } catch (error) {
        player.detach();
        this.#events.report(error as HexnapError);
        room.leave();
      }
    });
    room.onDrop(() => player.detach());
    room.onLeave(() => player.detach());
    room.onReconnect(() => player.attach(send));
    player.attach(send);
  }

  /** Whether the room has taken this client in, and the connection is up. */
  get isConnected(): boolean {
    return this.#player.isOpen;
  }

  /** Whether a window is open. While it is, keep all other traffic off the radio too. */
  get isQuiet(): boolean {
    return this.#player.isQuiet;
  }

  /** Of hexnap's own packets, without Colyseus's patches and messages. */
  get stats(): LinkStats {
    return this.#player.stats;
  }

  /** Returns a function that removes the listener. */
  on<Type extends keyof QuietClientEvents>(
    type: Type,
    listener: (...values: QuietClientEvents<Message>[Type]) => unknown,
  ): () => void {
    return this.#events.on(type, listener as (...values: LinkEvents[Type]) => unknown);
  }

  /** Notes an input with its tick. It goes with the next update. */
  input(data: Payload, options?: SendOptions): void {
    this.#player.add(data, true, options);
  }

  /** Sends a message: in order, exactly once, and held while the link is quiet or down. */
  send(data: Payload, options?: SendOptions): void {
    this.#player.add(data, false, options);
  }

  /** Call once a tick, after moving the player. Sends an update unless the link stays quiet. */
  tick(player: Place & { jumped?: boolean }): void {
    this.#player.tick(player);
  }

  /** From 0 to 1. It goes with the next update. */
  setBattery(level: number): void {
    this.#player.setBattery(level);
  }
}
