// What the writer and the reader of a clip agree on. `docs/formats.md#clip` says how a scene holds one.
//
// A clip is one adaptive binary arithmetic code, which `coder.ts` defines. A series is a predictor,
// a first value, and each later value's difference from its prediction. Each channel has:
//
// 1. Its storage. `rest` means that every key is the node's rest value. A `copy` is followed by the
//    index of an earlier channel, and nothing more.
// 2. The index of its times. The next unused index is followed by the key count less 1, a frame
//    rate, a series of frames, and a series of differences from each frame's `frameBits`.
// 3. Its interpolation.
// 4. For a curve, its precision as a difference from the last curve of the same path, and then a
//    series of steps for each number of a key.

/** The most numbers that the keys of one scene's clips may decode to. */
export const MAX_CLIP_NUMBERS = 2 ** 27;
export const INTERPOLATIONS = ["LINEAR", "STEP", "CUBICSPLINE"] as const;
/** How a channel's keys are stored. The index of each in this list is its code. */
export const STORAGES = ["rest", "curve", "copy"] as const;

export type Interpolation = (typeof INTERPOLATIONS)[number];

export interface Target {
  node: number;
  path: "translation" | "rotation" | "scale" | "weights";
}

/** One channel's keys, laid out as in glTF. Channels may share their arrays. */
export interface Channel {
  target: Target;
  interpolation: Interpolation;
  times: Float32Array;
  values: Float32Array;
}

/** What the base holds of a clip, under its animation's `hexnap`. */
export interface ClipOutline {
  duration: number;
  /** For each channel, its index in `hexnapTargets` less that of the channel before. */
  targets: number[];
}

/** The parts of the base's glTF that a clip needs. */
export interface AnimatedGltf {
  nodes?: (Partial<Record<Target["path"], number[]>> & { mesh?: number })[];
  meshes?: { weights?: number[]; primitives: { targets?: unknown[] }[] }[];
  animations?: { hexnap?: ClipOutline }[];
  hexnapTargets?: Target[];
}

const DEFAULTS = { translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] };

/** A target's value when nothing animates it. Its length is the size of each key. */
export function restOf({ nodes, meshes }: AnimatedGltf, { node, path }: Target): number[] {
  const owner = nodes![node];
  if (path !== "weights") return DEFAULTS[path].map((value, at) => owner[path]?.[at] ?? value);
  const mesh = meshes?.[owner.mesh ?? -1];
  const weights = owner.weights ?? mesh?.weights;
  return Array.from(mesh?.primitives[0]?.targets ?? [], (_, at) => weights?.[at] ?? 0);
}

/** How many steps make one unit. Each precision is about a quarter of a bit finer than the last. */
export function stepsPerUnit(precision: number): number {
  return (4 + (precision & 3)) * 2 ** (precision >> 2);
}

/**
 * A unit quaternion is stored as `(x, y, z) / (1 + w)`. A spline's has tangents, and so keeps all
 * four.
 */
export function isProjected({ path }: Target, interpolation: Interpolation): boolean {
  return path === "rotation" && interpolation !== "CUBICSPLINE";
}

/**
 * The seconds over which a spline's tangent acts, or 1 for its value. `slot` is 0 for the tangent
 * that comes in, 1 for the value and 2 for the tangent that goes out. A tangent is stored times
 * this, which puts its error in the value's units.
 */
export function spanOf(times: Float32Array, key: number, slot: number): number {
  return slot === 1 ? 1 : Math.abs(times[key + slot - 1] - times[key]) || 0;
}

/** The bits of the time of `frame`, from which a key's time is stored as a difference. */
export function frameBits(frames: Int32Array, framesPerSecond: number): Int32Array {
  return new Int32Array(new Float32Array(frames).map((frame) => frame / framesPerSecond).buffer);
}
