// Flags and small numbers, packed without regard to bytes. A number is in an exponential Golomb
// code: one of `order` k takes k + 1 bits below 2^k, and two more for each doubling.

import type { Reader, Writer } from "../../../runtime/bytes.js";
import { malformed } from "./bytes.js";

const LONGEST_NUMBER_BITS = 52;

export class BitWriter {
  readonly #bytes: number[] = [];
  #count = 0;

  flag(value: unknown): this {
    const place = this.#count++ % 8;
    if (place === 0) this.#bytes.push(0);
    if (value) this.#bytes[this.#bytes.length - 1] |= 1 << place;
    return this;
  }

  count(value: number, order = 0): this {
    for (; value >= 2 ** order; value -= 2 ** order++) this.flag(true);
    this.flag(false);
    for (; order > 0; order--, value = Math.floor(value / 2)) this.flag(value % 2);
    return this;
  }

  signed(value: number, order = 0): this {
    return this.count(value < 0 ? -2 * value - 1 : 2 * value, order);
  }

  /** Pads the bits to whole bytes. */
  appendTo(writer: Writer): Writer {
    return writer.append(Uint8Array.from(this.#bytes));
  }
}

/** Takes a byte from `reader` whenever it needs one, so whole bytes can be read after the bits. */
export class BitReader {
  readonly #reader: Reader;
  #byte = 0;
  #count = 0;

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  flag(): boolean {
    const place = this.#count++ % 8;
    if (place === 0) [this.#byte] = this.#reader.take(1);
    return !!(this.#byte & (1 << place));
  }

  count(order = 0): number {
    let value = 0;
    while (this.flag()) {
      value += 2 ** order++;
      if (order > LONGEST_NUMBER_BITS) throw malformed("a number is too long");
    }
    for (let place = 0; place < order; place++) if (this.flag()) value += 2 ** place;
    return value;
  }

  signed(order = 0): number {
    const value = this.count(order);
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }
}
