// The plain values of a stored scenario: counts, numbers and runs of bytes.

import { Reader, Writer } from "../../../../pkg/src/runtime/bytes.js";

/** A number starts with a count whose remainder by four says how it is stored. */
const [WHOLE, HUNDREDTHS, FLOAT32, FLOAT64] = [0, 1, 2, 3];
const MAX_SHORT = 2 ** 32;
/** A count takes at most five bytes. */
const MAX_COUNT = 2 ** 35 - 1;
/** The most items in all lists and texts together, which are slow as they are read one by one. */
const MAX_ENTRIES = 2 ** 24;

/** A stored scenario that cannot be used. The message goes on from "the scenario ...". */
export function refusal(cause: string): Error {
  return new Error(`the scenario ${cause}`);
}

class Tally {
  #entries = 0;

  addEntries(count: number): void {
    this.#entries += count;
    if (this.#entries > MAX_ENTRIES) {
      throw refusal(`is too large: its lists and names have over ${MAX_ENTRIES} entries`);
    }
  }
}

export class ByteWriter extends Tally {
  readonly #writer = new Writer();

  count(value: number): void {
    this.#writer.varint(value);
  }

  /** Writes a number in the shortest of four forms that gives back the very same number. */
  number(value: number): void {
    const isShort = (whole: number, scale: number): boolean =>
      whole >= 0 && whole < MAX_SHORT && Object.is(Math.abs(whole) / scale, value);
    const [whole, hundredths] = [Math.round(value), Math.round(value * 100)];
    if (isShort(whole, 1)) return this.count(4 * whole + WHOLE);
    if (isShort(hundredths, 100)) return this.count(4 * hundredths + HUNDREDTHS);
    const single = Math.fround(value) === value;
    this.count(single ? FLOAT32 : FLOAT64);
    this.bytes(new Uint8Array((single ? Float32Array : Float64Array).of(value).buffer));
  }

  bytes(bytes: Uint8Array): void {
    this.#writer.append(bytes);
  }

  finish(): Uint8Array<ArrayBuffer> {
    return this.#writer.finish();
  }
}

/** `what` names the field being read, for the message. */
export class ByteReader extends Tally {
  readonly #reader: Reader;
  #what = "";

  /** The version of the format that the bytes are in. */
  readonly version: number;

  constructor(bytes: Uint8Array, version: number) {
    super();
    this.version = version;
    this.#reader = new Reader(bytes, (fault) => {
      const cause = fault === "cut short" ? "ends in the middle of" : "has an overlong number in";
      return refusal(`${cause} ${this.#what}`);
    });
  }

  get left(): number {
    return this.#reader.leftBytes;
  }

  count(what: string): number {
    this.#what = what;
    return this.#reader.varint(MAX_COUNT);
  }

  number(what: string): number {
    const head = this.count(what);
    if (head % 4 === WHOLE) return head / 4;
    if (head % 4 === HUNDREDTHS) return Math.floor(head / 4) / 100;
    if (head === FLOAT32) return new Float32Array(this.bytes(4, what).buffer)[0];
    if (head === FLOAT64) return new Float64Array(this.bytes(8, what).buffer)[0];
    throw refusal(`has an unknown form of number in ${what}`);
  }

  /** Reads a run of bytes into a buffer of its own. */
  bytes(length: number, what: string): Uint8Array<ArrayBuffer> {
    this.need(length, what);
    return this.#reader.take(length).slice();
  }

  /** Call before spending memory on what a length promises. */
  need(length: number, what: string): void {
    if (length > this.left) throw refusal(`ends in the middle of ${what}`);
  }
}
