// An adaptive binary arithmetic coder. One description of each number both writes and reads it: a
// method takes the value to write, which a reader leaves out, and returns the value that is stored.

/** Each kind of number learns its own chances. The kinds of residual come last. */
export const FIELDS = {
  storage: 0,
  source: 1,
  timeline: 2,
  interpolation: 3,
  precision: 4,
  size: 5,
  predictor: 6,
  first: 7,
  residual: 8,
} as const;

/** The weights of a series' last slope and last bend, in each predictor of its next value. */
export const PREDICTORS = [
  [0, 0],
  [1, 0],
  [1, 0.5],
  [1, 1],
  [0.5, 0],
] as const;

/** No value of a series is larger than this, so that each residual has at most 31 bits. */
const MAX_VALUE = 2 ** 30 - 1;

const RESIDUAL_KINDS = 6;
/** A field has a chance for each of the first bits of a number's length, and for the bit after. */
const LENGTH_CHANCES = 16;
const CHANCES = (FIELDS.residual + RESIDUAL_KINDS) * 2 * LENGTH_CHANCES;
const EVEN = 2 ** 15;
/** A chance follows the mean of about this many of its latest bits. */
const MEMORY = 64;
/** A first value has about this many bits. */
const FIRST_BITS = 8;

export abstract class Coder {
  /** The chance that a bit is 1, out of 65,536. */
  readonly #chances = new Uint16Array(CHANCES).fill(EVEN);
  readonly #counts = new Uint8Array(CHANCES).fill(2);
  /** The interval's ends. They have 24 bits, which keeps them small integers in every engine. */
  protected low = 0;
  #high = 0xffffff;

  /** Returns 1 if the code lies at or below `split`. A writer returns `bit`. */
  protected abstract choose(split: number, bit: number): number;
  /** Writes or reads one byte, as the top byte of `low` is settled. */
  protected abstract shift(): void;

  /** A whole number from 0, as an exp-Golomb code whose lowest `order` bits are not modelled. */
  unsigned(field: number, value = 0, order = 0): number {
    const biased = value + (1 << order);
    const length = 31 - Math.clz32(biased) - order;
    const first = field * 2 * LENGTH_CHANCES;
    let extra = 0;
    let slot = first;
    while (extra + order < 31 && this.#modelled(slot, Number(extra < length))) {
      if (++extra < LENGTH_CHANCES) slot++;
    }
    let result = 1;
    for (let at = extra + order - 1; at >= 0; at--) {
      const bit = (biased >>> at) & 1;
      const isTop = result === 1;
      result +=
        result + (isTop ? this.#modelled(slot + LENGTH_CHANCES, bit) : this.#bit(EVEN, bit));
    }
    return result - (1 << order);
  }

  signed(field: number, value = 0, order = 0): number {
    const size = this.unsigned(field, Math.abs(value), order);
    return size > 0 && this.#bit(EVEN, Number(value < 0)) ? -size : size;
  }

  /**
   * Writes `values`, or fills them in. `predictor` counts from 1 in `PREDICTORS`, and 0 says that
   * every value is the first.
   */
  series(values: Int32Array, predictor = 0): void {
    predictor = this.unsigned(FIELDS.predictor, predictor);
    values[0] = this.signed(FIELDS.first, values[0], FIRST_BITS);
    const weights = PREDICTORS[predictor - 1];
    if (!weights) return void values.fill(values[0]);
    // This is 16 times the mean size of the latest residuals.
    let mean = 64;
    for (let at = 1; at < values.length; at++) {
      const guess = predict(values, at, weights);
      const scale = 32 - Math.clz32(mean >> 2);
      const field = FIELDS.residual + Math.min(scale, RESIDUAL_KINDS - 1);
      const residual = this.signed(field, values[at] - guess, Math.max(0, scale - 4));
      values[at] = guess + residual;
      mean = (mean >> 1) + 8 * Math.min(Math.abs(residual), 2 ** 24);
    }
  }

  #modelled(slot: number, bit: number): number {
    const chance = this.#chances[slot];
    const count = this.#counts[slot];
    bit = this.#bit(chance, bit);
    this.#chances[slot] = chance + ((((bit ? 0xffff : 0) - chance) / count) | 0);
    if (count < MEMORY) this.#counts[slot]++;
    return bit;
  }

  #bit(chance: number, bit: number): number {
    const split = this.low + ((((this.#high - this.low) * chance) / 0x10000) | 0);
    bit = this.choose(split, bit);
    if (bit) this.#high = split;
    else this.low = split + 1;
    while ((this.low ^ this.#high) >> 16 === 0) {
      this.shift();
      this.low = (this.low & 0xffff) << 8;
      this.#high = ((this.#high & 0xffff) << 8) | 0xff;
    }
    return bit;
  }
}

/** The guess at `values[at]`, from the three values before it. */
export function predict(values: Int32Array, at: number, weights: readonly number[]): number {
  const slope = at > 1 ? values[at - 1] - values[at - 2] : 0;
  const bend = at > 2 ? slope - values[at - 2] + values[at - 3] : 0;
  const guess = values[at - 1] + Math.trunc(weights[0] * slope + weights[1] * bend);
  return Math.max(-MAX_VALUE, Math.min(MAX_VALUE, guess));
}
