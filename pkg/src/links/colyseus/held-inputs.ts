import { ITEM_BYTES } from "../session/wire/packets.js";
import { MAX_HELD_BYTES, isReliableInput } from "./frames.js";
import type { InnerClient, InputBuffer } from "./internals.js";

/** A stalled link can deliver the inputs of a few windows together. */
const MAX_EXTRA_INPUTS = (4 * MAX_HELD_BYTES) / ITEM_BYTES;
/** A room that has not drained a client's inputs for this long has stopped doing so. */
const DRAIN_GAP_MS = 1000;

/**
 * Enlarges a client's input buffer for a window's worth of `room.input()`. That suits only a room
 * that reads all inputs in each step. A room that takes one a step would lag by the window for
 * good, one that reads the latest would miss the rest, and one that fills gaps would step twice.
 */
export class HeldInputs {
  #buffer: InputBuffer | undefined;
  #ownSize = 0;
  #undrainedMs = Infinity;
  /** How the room reads cannot be told until it has had something to read. */
  #hasReadInput = false;
  /** Whether the room has ever broken off a read. */
  #leavesSome = false;

  get mayHold(): boolean {
    return this.#hasReadInput && this.#undrainedMs < DRAIN_GAP_MS && !this.#leavesSome;
  }

  /** Whether held inputs still wait for the room. */
  get isBehind(): boolean {
    const buffer = this.#buffer;
    return !!buffer && buffer.size > 0 && buffer._maxSize > this.#ownSize;
  }

  /** Follows how the room reads the buffer, which is new for each connection. */
  watch({ _inputBuffer: buffer }: InnerClient): void {
    this.#buffer = buffer;
    if (!buffer) return;
    this.#ownSize = buffer._maxSize;
    const iterator = buffer.ensureIter();
    const breakOff = iterator.return.bind(iterator);
    iterator.return = () => {
      this.#leavesSome = true;
      return breakOff();
    };
    for (const method of ["consume", "drain"] as const) {
      const read = buffer[method].bind(buffer);
      buffer[method] = (options) => {
        this.#undrainedMs = buffer.effectiveIdle(options) === undefined ? 0 : Infinity;
        this.#hasReadInput ||= buffer.size > 0;
        return read(options);
      };
    }
  }

  /** Runs `deliver`, whose inputs come on top of the buffer's own size. */
  makeRoom(deliver: () => void): void {
    const buffer = this.#buffer;
    if (buffer && this.mayHold) buffer._maxSize = this.#ownSize + MAX_EXTRA_INPUTS;
    deliver();
    this.#shrink();
  }

  /** Delivers an input that was made on the connection before, as a delta for that one's decoder. */
  deliverOld(
    client: InnerClient,
    previous: InnerClient,
    frame: Uint8Array,
    deliver: () => void,
  ): void {
    const buffer = this.#buffer;
    if (!buffer) return;
    swapDecoders(client, previous);
    try {
      deliver();
    } finally {
      swapDecoders(client, previous);
    }
    if (!isReliableInput(frame)) return;
    // The SDK counts its inputs afresh on each connection, so this one must not be acknowledged.
    buffer.consumedCount--;
    const get = (): number => Math.max(0, buffer.consumedCount);
    Object.defineProperty(buffer, "ackSeq", { get, configurable: true });
  }

  tick(elapsedMs: number): void {
    this.#undrainedMs += elapsedMs;
    this.#shrink();
  }

  #shrink(): void {
    const buffer = this.#buffer;
    if (buffer) buffer._maxSize = Math.min(buffer._maxSize, this.#ownSize + buffer.size);
  }
}

function swapDecoders(one: InnerClient, other: InnerClient): void {
  [one._input, other._input] = [other._input, one._input];
  [one._inputDecoder, other._inputDecoder] = [other._inputDecoder, one._inputDecoder];
  [one._reckonBaseline, other._reckonBaseline] = [other._reckonBaseline, one._reckonBaseline];
}
