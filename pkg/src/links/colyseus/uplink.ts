import { ITEM_BYTES, PART_BYTES } from "../session/wire/packets.js";
import { BundleLog, FRAME_HEAD_BYTES, readBundle, writeBundle, type Bundle } from "./bundle.js";
import {
  BUNDLE,
  isInput,
  isLeave,
  isMessage,
  MAX_HELD_BYTES,
  type OwnMessage,
  PACKET,
  writeOwn,
} from "./frames.js";
import type { SdkRoomLike } from "./types.js";

/** The SDK reads its clock a little apart from this one. */
const CLOCK_SLACK_MS = 2;

/** The frames of one bundle, which must fit in the 4 kB that the transport allows by default. */
interface Held {
  inputsBefore: number;
  bytes: number;
  frames: { bytes: Uint8Array; madeMs: number }[];
}

/** What the uplink needs of the player's link. */
export interface UplinkHost {
  now(): number;
  isQuiet(): boolean;
  /** Sends what the link itself holds. */
  flush(): void;
}

/** Wraps the SDK's connection, and holds back what the game sends in a window. */
export class Uplink {
  readonly #connection: SdkRoomLike["connection"];
  readonly #send: (frame: Uint8Array) => void;
  readonly #host: UplinkHost;
  readonly #log = new BundleLog<Held>();
  #held: Held[] = [];
  #heldBytes = 0;
  /** How many input frames the game has made since the hello. */
  #inputs = 0;
  #mayHoldInput = false;
  /** When the inputs that were last held began to wait, and when they went. */
  #inputWait = { fromMs: Infinity, untilMs: Infinity };

  constructor(connection: SdkRoomLike["connection"], host: UplinkHost) {
    this.#connection = connection;
    this.#host = host;
    this.#send = connection.send.bind(connection);
    for (const method of ["send", "sendUnreliable"] as const) {
      const send = connection[method].bind(connection);
      connection[method] = (frame) => this.#pass(frame, send);
    }
    const close = connection.close.bind(connection);
    connection.close = (code, reason) => {
      this.flushAll();
      close(code, reason);
    };
  }

  /** Sends one of the link's packets, after whatever is held. */
  sendPacket(packet: Uint8Array): void {
    this.#release();
    this.#sendOwn(PACKET, packet);
  }

  /** Sends all that waits here or in the link, because the player is going away. */
  flushAll(): void {
    this.#host.flush();
    this.#release();
  }

  /** Call when the connection is lost. What is held waits for the next one. */
  drop(): void {
    for (const held of this.#take()) this.#log.keep(held);
    // A receipt must not go ahead of the next hello. The room's resent bundles call for another.
    this.#log.takeReceipt();
    this.#mayHoldInput = false;
  }

  /** Call right after each hello. Sends again whatever the room may lack. */
  resume(): void {
    this.#inputs = 0;
    for (const [number, held] of this.#log.kept) this.#sendBundle(number, held, true);
  }

  /** Reads a bundle from the room, and empties it if its frames have come before. */
  open(bytes: Uint8Array, isNewPage: boolean): Bundle {
    const bundle = readBundle(bytes);
    // A resent bundle was meant for the page before this one, which may have had it.
    const isNews = !(bundle.isResent && isNewPage) && this.#log.accept(bundle);
    if (bundle.mustRestart) this.#log.restart();
    if (!bundle.isResent) this.#mayHoldInput = !!bundle.mayHoldInput;
    return isNews ? bundle : { ...bundle, frames: [] };
  }

  /** Takes the time that an input was held out of the round trip that the SDK measured with it. */
  withoutWait(roundTripMs: number): number {
    const nowMs = this.#host.now();
    const { fromMs, untilMs } = this.#inputWait;
    const wasHeld = nowMs - roundTripMs >= fromMs - CLOCK_SLACK_MS;
    return wasHeld ? Math.min(roundTripMs, nowMs - untilMs) : roundTripMs;
  }

  #pass(frame: Uint8Array, send: (frame: Uint8Array) => void): void {
    if (this.#mayHold(frame)) {
      this.#hold(frame);
    } else if (isLeave(frame)) {
      // The game's listeners may run meanwhile, and the SDK reuses the frame's buffer.
      const copy = new Uint8Array(frame);
      this.flushAll();
      send(copy);
    } else {
      this.#release();
      send(frame);
    }
    if (isInput(frame)) this.#inputs++;
  }

  #mayHold(frame: Uint8Array): boolean {
    return (
      this.#host.isQuiet() &&
      (isInput(frame) ? this.#mayHoldInput : isMessage(frame)) &&
      // A longer frame goes by itself, so that the transport's `maxPayload` judges it.
      frame.length + FRAME_HEAD_BYTES <= PART_BYTES &&
      this.#heldBytes + frame.length + ITEM_BYTES <= MAX_HELD_BYTES
    );
  }

  #hold(frame: Uint8Array): void {
    const bytes = frame.length + FRAME_HEAD_BYTES;
    let held = this.#held.at(-1);
    if (!held || held.bytes + bytes > PART_BYTES) {
      this.#held.push((held = { inputsBefore: this.#inputs, bytes: 0, frames: [] }));
    }
    // The SDK reuses the frame's buffer.
    held.frames.push({ bytes: new Uint8Array(frame), madeMs: this.#host.now() });
    held.bytes += bytes;
    this.#heldBytes += frame.length + ITEM_BYTES;
  }

  #take(): Held[] {
    this.#heldBytes = 0;
    return this.#held.splice(0);
  }

  #release(): void {
    if (this.#heldBytes > 0) {
      const bundles = this.#take();
      const input = bundles.flatMap(({ frames }) => frames).find(({ bytes }) => isInput(bytes));
      if (input) this.#inputWait = { fromMs: input.madeMs, untilMs: this.#host.now() };
      for (const held of bundles) this.#sendBundle(this.#log.keep(held), held, false);
    }
    if (this.#log.owesReceipt) this.#sendBundle(0, undefined, false);
  }

  #sendBundle(number: number, held: Held | undefined, isResent: boolean): void {
    const nowMs = this.#host.now();
    const frames = (held?.frames ?? []).map(({ bytes, madeMs }) => ({
      bytes,
      ageMs: Math.round(nowMs - madeMs),
    }));
    const received = this.#log.takeReceipt();
    this.#sendOwn(BUNDLE, writeBundle({ ...held, number, received, isResent, frames }));
  }

  #sendOwn(type: OwnMessage["type"], bytes: Uint8Array): void {
    if (this.#connection.isOpen) this.#send(writeOwn(type, bytes));
  }
}
