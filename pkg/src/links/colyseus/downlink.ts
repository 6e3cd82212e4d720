import type { Wire } from "../session/server/burst-sender.js";
import { ITEM_BYTES } from "../session/wire/packets.js";
import { writeBundle, type Bundle, type BundleLog } from "./bundle.js";
import {
  BUNDLE,
  ClientState,
  copyToHold,
  isAwaited,
  isEmptyPatch,
  isMessage,
  PACKET,
  type Stamp,
  stampOf,
  writeOwn,
} from "./frames.js";
import type { Socket } from "./internals.js";
import type { ClientLike } from "./types.js";

/** A client acknowledges a bundle before its next window, so only a faulty one owes this many. */
const MAX_KEPT_BUNDLES = 8;
/** The SDK's clock follows the stamps of patches, so an awake link gets one at least this often. */
const STAMP_EVERY_MS = 1000;

function bundleFrame(frames: Uint8Array[], head: Omit<Bundle, "frames">): Uint8Array {
  const held = frames.map((bytes) => ({ bytes, ageMs: 0 }));
  return writeOwn(BUNDLE, writeBundle({ ...head, frames: held }));
}

/** Wraps one connection. It drops patches with no news, and in a window holds back all the rest. */
export class Downlink implements Wire {
  /** Whether `room.input()` may be held. The client hears of a change when the link is awake. */
  mayHoldInput = false;
  readonly #client: ClientLike;
  readonly #socket: Socket;
  readonly #raw: ClientLike["raw"];
  readonly #log: BundleLog<Uint8Array[]>;
  #held: Uint8Array[] = [];
  #heldBytes = 0;
  #isHolding = false;
  #isCorked = false;
  #toldMayHoldInput = false;
  #sentStamp: Stamp = { roomMs: -Infinity, inputs: 0 };

  /** `wake` asks for a window to end. Past `maxHeldBytes` it ends here and now. */
  constructor(
    client: ClientLike,
    log: BundleLog<Uint8Array[]>,
    maxHeldBytes: number,
    wake: () => void,
  ) {
    this.#client = client;
    this.#log = log;
    this.#socket = client.ref;
    this.#raw = client.raw.bind(client);
    client.raw = (frame, options, done) => {
      // A sender that waits for the write is reporting an error, and will then close.
      if (done) this.release();
      if (!this.#isNews(frame)) return;
      if (!this.#isHolding) {
        this.#sentStamp = stampOf(frame) ?? this.#sentStamp;
        // A corked or slow socket keeps the frame, and Colyseus would write over it.
        return this.#raw(new Uint8Array(frame), options, done);
      }
      const copy = copyToHold(frame);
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
  }

  get isHolding(): boolean {
    return this.#isHolding;
  }

  get backlogBytes(): number {
    return backlogOf(this.#client);
  }

  send(packet: string | Uint8Array): void {
    this.release();
    this.#put(writeOwn(PACKET, packet as Uint8Array));
  }

  hold(): void {
    this.#isHolding = true;
  }

  /** Sends what was held, in order. Patches are deltas, so none may be dropped or merged. */
  release(): void {
    this.#isHolding = false;
    const { mayHoldInput } = this;
    const hasNews = this.#log.owesReceipt || mayHoldInput !== this.#toldMayHoldInput;
    if (this.#held.length === 0 && !hasNews) return;
    this.#toldMayHoldInput = mayHoldInput;
    this.#put(this.#bundle(this.#take(), mayHoldInput));
  }

  /** Queues the messages that this dead connection still holds for the next one. */
  handOver(next: ClientLike): void {
    this.#isHolding = false;
    const messages = this.#take().filter(isMessage);
    if (messages.length > 0) next.enqueueRaw(this.#bundle(messages, false));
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

  #isNews(frame: Uint8Array): boolean {
    if (!isEmptyPatch(frame)) return true;
    const stamp = stampOf(frame);
    if (!stamp || this.#isHolding) return false;
    const sent = this.#sentStamp;
    return stamp.inputs !== sent.inputs || stamp.roomMs - sent.roomMs >= STAMP_EVERY_MS;
  }

  #bundle(frames: Uint8Array[], mayHoldInput: boolean): Uint8Array {
    const log = this.#log;
    // The next connection gets its state afresh, so only messages need to outlast a drop.
    const messages = frames.filter(isMessage);
    const number = messages.length > 0 ? log.keep(messages) : 0;
    log.kept.delete(number - MAX_KEPT_BUNDLES);
    return bundleFrame(frames, { number, received: log.takeReceipt(), mayHoldInput });
  }

  #put(frame: Uint8Array): void {
    // Colyseus queues a frame for a client that is joining, but discards one for a leaving client.
    if (this.#client.state === ClientState.joining) {
      this.#client.enqueueRaw(frame);
    } else {
      this.#raw(frame);
    }
  }

  #take(): Uint8Array[] {
    this.#heldBytes = 0;
    return this.#held.splice(0);
  }
}

/** Queues for a new connection the bundles that an earlier one may have lost. */
export function resend(client: ClientLike, log: BundleLog<Uint8Array[]>): void {
  for (const [number, frames] of log.kept) {
    client.enqueueRaw(bundleFrame(frames, { number, received: 0, isResent: true }));
  }
}

/** Asks a client that greeted some earlier room to greet this one as a new player. */
export function askToRestart(client: ClientLike): void {
  client.enqueueRaw(bundleFrame([], { number: 0, received: 0, mustRestart: true }));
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
