import { ITEM_BYTES } from "../net/frames.js";
import type { Wire } from "../net/session.js";
import { PACKET, copyToHold, isAwaited, isMessage } from "./frames.js";
import type { ClientLike } from "./types.js";

/** What the `ws` transport keeps in `client.ref`. Other transports have less. */
interface Socket {
  bufferedAmount?: number;
  ping?(...rest: unknown[]): void;
  emit?(event: string): unknown;
  terminate?(): void;
  _socket?: { cork(): void; uncork(): void };
}

/** Stands in front of one connection, and in a window holds back all that the room sends on it. */
export class Downlink implements Wire {
  readonly #client: ClientLike;
  readonly #socket: Socket;
  readonly #raw: ClientLike["raw"];
  #held: Uint8Array[] = [];
  #heldBytes = 0;
  #isHolding = false;
  #isCorked = false;

  /** `wake` asks for a window to end. Past `maxHeldBytes` it ends here and now. */
  constructor(client: ClientLike, maxHeldBytes: number, wake: () => void) {
    this.#client = client;
    const socket: Socket = (this.#socket = client.ref);
    this.#raw = client.raw.bind(client);
    client.raw = (frame, options, done) => {
      // A sender that waits for the write is reporting an error, and will then close.
      if (done) this.release();
      // A corked or slow socket keeps the frame, and Colyseus would write over it.
      if (!this.#isHolding) return this.#raw(new Uint8Array(frame), options, done);
      const copy = copyToHold(frame);
      if (!copy) return;
      this.#held.push(copy);
      this.#heldBytes += copy.length + ITEM_BYTES;
      const isFull = this.#heldBytes > maxHeldBytes;
      if (isFull) this.release();
      if (isFull || isAwaited(copy)) wake();
    };
    const leave = client.leave.bind(client);
    client.leave = (code, reason) => {
      this.release();
      leave(code, reason);
    };
    // A ping or its pong would break a window. The session's own timeout takes their place.
    if (socket.ping) socket.ping = () => socket.emit?.("pong");
  }

  get backlogBytes(): number {
    return backlogOf(this.#client);
  }

  send(packet: string | Uint8Array): void {
    this.release();
    this.#client.sendBytes(PACKET, packet as Uint8Array);
  }

  hold(): void {
    this.#isHolding = true;
  }

  /** Replays what was held, in order. Patches are deltas, so none may be dropped or joined. */
  release(): void {
    this.#isHolding = false;
    if (this.#held.length === 0) return;
    this.#socket._socket?.cork();
    for (const frame of this.#take()) this.#raw(frame);
    this.#socket._socket?.uncork();
  }

  /** Takes the held messages of a dead connection. The next one gets its state afresh. */
  takeMessages(): Uint8Array[] {
    return this.#take().filter(isMessage);
  }

  /** Until `uncork`, frames gather to go out in one write. */
  cork(): void {
    if (!this.#isCorked) this.#socket._socket?.cork();
    this.#isCorked = true;
  }

  uncork(): void {
    if (this.#isCorked) this.#socket._socket?.uncork();
    this.#isCorked = false;
  }

  #take(): Uint8Array[] {
    this.#heldBytes = 0;
    return this.#held.splice(0);
  }
}

/** Drops a connection without waiting for the other side. Colyseus may let it reconnect. */
export function cut(client: ClientLike): void {
  const socket: Socket = client.ref;
  if (socket.terminate) socket.terminate();
  else client.leave();
}

export function backlogOf(client: ClientLike): number {
  return (client.ref as Socket).bufferedAmount ?? 0;
}
