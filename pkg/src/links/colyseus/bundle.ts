// The frames that one side held in a window travel in bundles. Without the window they would
// have arrived before a later drop, so a bundle is kept until the other side has it.

import { Writer } from "../../runtime/bytes.js";
import { readAll } from "../session/wire/bytes.js";

/** A frame's age and length take at most this much of a client's bundle. */
export const FRAME_HEAD_BYTES = 8;

export interface HeldFrame {
  bytes: Uint8Array;
  /** How long before the bundle was sent the game made the frame. */
  ageMs: number;
}

export interface Bundle {
  /** Kept bundles count up from 1. A bundle that is not kept has 0. */
  number: number;
  /** The number of the latest bundle that the sender has had. */
  received: number;
  /** Whether the bundle was made on an earlier connection. */
  isResent?: boolean;
  /** The room says whether `room.input()` may wait for a window's end. */
  mayHoldInput?: boolean;
  /** The room says that it has never met this client, as after a devMode restart. */
  mustRestart?: boolean;
  /** The client says how many input frames came between its hello and these. */
  inputsBefore?: number;
  frames: HeldFrame[];
}

export function writeBundle(bundle: Bundle): Uint8Array {
  const writer = new Writer().flags(bundle.isResent, bundle.mayHoldInput, bundle.mustRestart);
  writer.varint(bundle.number).varint(bundle.received);
  writer.varint(bundle.inputsBefore ?? 0);
  for (const { bytes, ageMs } of bundle.frames) writer.varint(ageMs).block(bytes);
  return writer.finish();
}

/** Throws `bad-data` if the bundle is malformed. */
export function readBundle(bytes: Uint8Array): Bundle {
  return readAll(bytes, (reader) => {
    const [isResent, mayHoldInput, mustRestart] = reader.flags(3);
    const [number, received, inputsBefore] = [reader.varint(), reader.varint(), reader.varint()];
    const frames: HeldFrame[] = [];
    while (reader.leftBytes > 0) frames.push({ ageMs: reader.varint(), bytes: reader.block() });
    return { number, received, isResent, mayHoldInput, mustRestart, inputsBefore, frames };
  });
}

/** One side's record of the bundles that it has sent and had, over any number of connections. */
export class BundleLog<Contents> {
  /** The bundles that the other side has not acknowledged, by number. */
  readonly kept = new Map<number, Contents>();
  #sent = 0;
  #received = 0;
  #owesReceipt = false;

  get owesReceipt(): boolean {
    return this.#owesReceipt;
  }

  /** Returns the number that the bundle is to be sent with. */
  keep(contents: Contents): number {
    this.kept.set(++this.#sent, contents);
    return this.#sent;
  }

  /** Returns the `received` of a bundle that is about to be sent. */
  takeReceipt(): number {
    this.#owesReceipt = false;
    return this.#received;
  }

  /** Notes a bundle from the other side. Returns false if its frames have come before. */
  accept({ number, received }: Bundle): boolean {
    for (const kept of this.kept.keys()) if (kept <= received) this.kept.delete(kept);
    if (number === 0) return true;
    this.#owesReceipt = true;
    if (number <= this.#received) return false;
    this.#received = number;
    return true;
  }

  /** Gets ready for another side that numbers its bundles from 1 again. */
  restart(): void {
    this.#received = 0;
    this.#owesReceipt = false;
  }
}
