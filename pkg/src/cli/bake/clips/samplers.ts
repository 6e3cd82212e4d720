// Reads the keys of the channels that a clip can hold.

import { createHash } from "node:crypto";

import {
  type Interpolation,
  INTERPOLATIONS,
  isProjected,
  restOf,
  spanOf,
  type Target,
} from "../../../assets/clips/format.js";
import { bytesOf, readAccessor, toFloats } from "../gltf/accessors.js";
import type { Animation, AnimationChannel, Model } from "../gltf/types.js";

const PATHS = ["translation", "rotation", "scale", "weights"];
/** A frame number must have at most 24 bits, at 1,000 frames a second. */
const MAX_SECONDS = 16_000;
/** A quaternion of bytes is this near to unit length. */
const UNIT_SLACK = 0.02;
/** Rounding could send a turn the other way if it were nearer than this to half a circle. */
const MIN_DOT = 1e-3;
/** A spline's quaternion that comes nearer than this to zero has no steady direction. */
const MIN_SPLINE_LENGTH = 0.1;
const SPLINE_PROBES = 32;

/** One sampler's keys. Channels that share a sampler share this object. */
export interface Sampler {
  path: Target["path"];
  interpolation: Interpolation;
  /** Equal times are one array. */
  times: Float32Array;
  /** The keys as in glTF, but with unit quaternions, and with each tangent times its span. */
  values: Float64Array;
  /** The numbers in one value. */
  size: number;
  /** The most by which an error at the keys can grow between them. */
  growth: number;
  /** The error at the keys past which `growth` does not hold. */
  maxError: number;
}

/** A spline strays from its values by at most this share of its larger tangent. */
const TANGENT_SHARE = 0.25;

function dotAt(values: Float64Array, a: number, b: number): number {
  let dot = 0;
  for (let axis = 0; axis < 4; axis++) dot += values[a + axis] * values[b + axis];
  return dot;
}

function withUnitQuaternions(sampler: Sampler): Sampler | undefined {
  const { values, interpolation } = sampler;
  let leastDot = 1;
  for (let at = 0; at < values.length; at += 4) {
    const length = Math.sqrt(dotAt(values, at, at));
    if (Math.abs(length - 1) > UNIT_SLACK) return undefined;
    for (let axis = 0; axis < 4; axis++) values[at + axis] /= length;
    if (at === 0 || interpolation === "STEP") continue;
    leastDot = Math.min(leastDot, Math.abs(dotAt(values, at - 4, at)));
  }
  if (leastDot < MIN_DOT) return undefined;
  // Two arcs on a sphere are farther apart in the middle than at their ends.
  return { ...sampler, growth: Math.sqrt(2 / (1 + leastDot)), maxError: leastDot / 4 };
}

/** The shortest that a spline's quaternion gets. Normalising it magnifies an error by as much. */
function leastLength({ values }: Sampler): number {
  let least = Math.sqrt(dotAt(values, 4, 4));
  for (let at = 4; at + 12 < values.length; at += 12) {
    for (let probe = 1; probe <= SPLINE_PROBES; probe++) {
      const t = probe / SPLINE_PROBES;
      const blend = t * t * (3 - 2 * t);
      const point = (from: number): number =>
        (1 - blend) * values[from] +
        t * (1 - t) * ((1 - t) * values[from + 4] - t * values[from + 8]) +
        blend * values[from + 12];
      least = Math.min(least, Math.hypot(point(at), point(at + 1), point(at + 2), point(at + 3)));
    }
  }
  return least;
}

function asSpline(sampler: Sampler): Sampler | undefined {
  const { values, times, size, path } = sampler;
  for (let at = 0; at < values.length; at++) {
    values[at] *= spanOf(times, Math.floor(at / size / 3), Math.floor(at / size) % 3);
  }
  const length = path === "rotation" ? leastLength(sampler) : 1;
  if (length < MIN_SPLINE_LENGTH) return undefined;
  return { ...sampler, growth: (1 + TANGENT_SHARE) / length };
}

function isTimeline(times: Float32Array): boolean {
  const isSorted = times.every((time, key) => time >= (key === 0 ? 0 : times[key - 1]));
  return isSorted && times.at(-1)! <= MAX_SECONDS;
}

export class SamplerReader {
  readonly #model: Model;
  readonly #timesByAccessor = new Map<number, Float32Array | undefined>();
  readonly #timesByContent = new Map<string, Float32Array>();
  readonly #samplers = new Map<string, Sampler | undefined>();

  constructor(model: Model) {
    this.#model = model;
  }

  /**
   * Returns nothing for a channel that must stay as it is: one that an extension defines, or one
   * whose keys break glTF's rules in a way that each engine treats differently.
   */
  read(animation: Animation, channel: AnimationChannel): Sampler | undefined {
    const { json } = this.#model;
    const source = animation.samplers[channel.sampler];
    const target = channel.target as Target;
    const owners = [channel, channel.target, source];
    if (owners.some((owner) => !owner || owner.extensions || owner.extras)) return undefined;
    if (!PATHS.includes(target.path) || !json.nodes?.[target.node]) return undefined;
    const { input, output, interpolation = "LINEAR" } = source;
    const size = restOf(json, target).length;
    const key = [input, output, interpolation, target.path, size].join();
    if (!this.#samplers.has(key)) {
      this.#samplers.set(key, this.#read(target, size, input, output, interpolation));
    }
    return this.#samplers.get(key);
  }

  #read(
    target: Target,
    size: number,
    input: number,
    output: number,
    name: string,
  ): Sampler | undefined {
    const interpolation = INTERPOLATIONS.find((each) => each === name);
    const times = this.#timesAt(input);
    if (!interpolation || !times || size === 0) return undefined;
    const values = new Float64Array(toFloats(readAccessor(this.#model, output)));
    const isSpline = interpolation === "CUBICSPLINE";
    const isWhole = values.length === times.length * size * (isSpline ? 3 : 1);
    if (!isWhole || !values.every(Number.isFinite)) return undefined;
    const { path } = target;
    const sampler = { path, interpolation, times, values, size, growth: 1, maxError: Infinity };
    if (isSpline) return asSpline(sampler);
    return isProjected(target, interpolation) ? withUnitQuaternions(sampler) : sampler;
  }

  #timesAt(accessor: number): Float32Array | undefined {
    if (!this.#timesByAccessor.has(accessor)) {
      const times = toFloats(readAccessor(this.#model, accessor));
      const content = createHash("sha256").update(bytesOf(times)).digest("hex");
      if (!this.#timesByContent.has(content) && isTimeline(times)) {
        this.#timesByContent.set(content, times);
      }
      this.#timesByAccessor.set(accessor, this.#timesByContent.get(content));
    }
    return this.#timesByAccessor.get(accessor);
  }
}

/**
 * The greatest distance of a sampler's value from `origin`, between its keys too. For scales and
 * weights, a distance is the largest difference of one number.
 */
export function farthestFrom(sampler: Sampler, origin: number[] = []): number {
  const { values, size, path, interpolation } = sampler;
  const distanceAt = (at: number, sign: number): number => {
    let [squares, largest] = [0, 0];
    for (let item = 0; item < size; item++) {
      const difference = values[at + item] - sign * (origin[item] ?? 0);
      squares += difference ** 2;
      largest = Math.max(largest, Math.abs(difference));
    }
    return path === "scale" || path === "weights" ? largest : Math.sqrt(squares);
  };
  const isSpline = interpolation === "CUBICSPLINE";
  let [farthest, steepest] = [0, 0];
  for (let at = 0; at < values.length; at += size) {
    if (isSpline && (at / size) % 3 !== 1) steepest = Math.max(steepest, distanceAt(at, 0));
    else {
      // A quaternion and its negative are one rotation, but a spline does not know that.
      const other = path === "rotation" && !isSpline ? distanceAt(at, -1) : Infinity;
      farthest = Math.max(farthest, Math.min(distanceAt(at, 1), other));
    }
  }
  return farthest + TANGENT_SHARE * steepest;
}
