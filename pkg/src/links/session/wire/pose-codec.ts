import type { Reader, Writer } from "../../../runtime/bytes.js";
import { isInRange, isSamePlace, readPosition, writePosition } from "../place.js";
import type { Position } from "../types.js";
import type { BitReader, BitWriter } from "./bits.js";
import { malformed } from "./bytes.js";

/** A rounded heading is a multiple of this many radians, which is under a quarter of a degree. */
export const HEADING_STEP = 2 ** -8;
const HEADING = 3;
/** Sums of lanes must stay exact, so a position with more steps than this is not rounded. */
const MOST_STEPS = 2 ** 48;

/** How a report carries its position. The commonest forms come first, and have the shortest codes. */
export const enum PoseForm {
  Rounded,
  Same,
  Absent,
  Exact,
}

/**
 * The positions of one connection's reports. A moving player's is rounded to `precision`, and goes
 * as its error from a straight line. Both sides keep one of these, and it changes alike on both.
 */
export class PoseCodec {
  /** The position as the reading side has it. */
  known: Position | undefined;
  isRounded = false;
  readonly #steps: number[];
  /** The position that was last written, before any rounding. */
  #given: Position | undefined;
  /** x, y, z and the heading, in their steps. */
  #lanes = [0, 0, 0, 0];
  readonly #velocity = [0, 0, 0, 0];
  /** A lane that has never been wrong, such as a flat game's z, costs one bit. */
  readonly #orders = [0, 0, 0, 0];

  constructor(precision: number) {
    this.#steps = [precision, precision, precision, HEADING_STEP];
  }

  /** Writes the form and any rounded position to `bits`, and an exact position to `tail`. */
  write(position: Position | undefined, mayRound: boolean, bits: BitWriter, tail: Writer): void {
    const form = this.#formOf(position, mayRound);
    bits.count(form);
    if (!position) return;
    this.#given = position;
    if (form === PoseForm.Same) {
      this.#velocity.fill(0);
    } else if (form === PoseForm.Exact) {
      writePosition(tail, position);
      this.#place(position);
    } else {
      const errors = this.#lanesOf(position).map((steps, lane) => steps - this.#expected(lane));
      errors.forEach((error, lane) => bits.signed(error, this.#orders[lane]));
      this.#advance(errors);
    }
  }

  /** Reads what `write` put in the bits. `readTail` must follow, once all bits have been read. */
  readBits(bits: BitReader): PoseForm {
    const form: PoseForm = bits.count();
    const needsBase = form < PoseForm.Absent;
    if (form > PoseForm.Exact || (needsBase && !this.known)) throw malformed("it has no position");
    if (form === PoseForm.Same) this.#velocity.fill(0);
    if (form === PoseForm.Rounded) this.#advance(this.#orders.map((order) => bits.signed(order)));
    return form;
  }

  readTail(form: PoseForm, tail: Reader): Position | undefined {
    if (form === PoseForm.Absent) return undefined;
    if (form === PoseForm.Exact) this.#place(readPosition(tail));
    if (!isInRange(this.known!)) throw malformed("a position is out of range");
    return this.known;
  }

  #formOf(position: Position | undefined, mayRound: boolean): PoseForm {
    const { known } = this;
    if (!position) return PoseForm.Absent;
    if (isSamePlace(position, known)) return PoseForm.Same;
    if (!mayRound || !known) return PoseForm.Exact;
    if (isSamePlace(position, this.#given)) return PoseForm.Same;
    const lanes = [...this.#lanes, ...this.#lanesOf(position)];
    const fits = lanes.every((steps) => Math.abs(steps) < MOST_STEPS);
    const isAlike = (position.heading === undefined) === (known.heading === undefined);
    return fits && isAlike ? PoseForm.Rounded : PoseForm.Exact;
  }

  /** With a precision of 0, no lane of a position is finite, so nothing is rounded. */
  #lanesOf({ x, y, z, heading = 0 }: Position): number[] {
    return [x, y, z, heading].map((value, lane) => Math.round(value / this.#steps[lane]));
  }

  #expected(lane: number): number {
    return this.#lanes[lane] + this.#velocity[lane];
  }

  #place(position: Position): void {
    this.known = position;
    this.isRounded = false;
    this.#lanes = this.#lanesOf(position);
    this.#velocity.fill(0);
  }

  #advance(errors: number[]): void {
    for (const [lane, error] of errors.entries()) {
      this.#lanes[lane] = this.#expected(lane) + error;
      // A turn seldom goes on at one rate.
      if (lane !== HEADING) this.#velocity[lane] += error;
      if (error) this.#orders[lane] = lane === HEADING ? 4 : 2;
    }
    const [x, y, z, heading] = this.#lanes.map((steps, lane) => steps * this.#steps[lane] + 0);
    this.known = this.known?.heading === undefined ? { x, y, z } : { x, y, z, heading };
    this.isRounded = true;
  }
}
