// The types and argument checks that `Governor` and `WorkerGovernor` share.

import { checkData, checkOptions, describe, invalid, type Shape } from "../../runtime/check.js";
import { checkName } from "./touchpoints.js";

/**
 * - `smooth`: leaves time spare, so that a busier moment is still on time.
 * - `balanced`: the most detail at which hardly a frame is late.
 * - `detail`: puts up with a few late frames in a hundred.
 */
export type GovernorProfile = "smooth" | "balanced" | "detail";

export interface GovernorOptions {
  /** The frame rate to hold, from 1 to 1,000. */
  targetFps: number;
  /**
   * Whether the game draws only when something changes. `true`: only work times count. `false`: a
   * slow frame counts even if its work time was short. By default the governor assumes it of light
   * frames over four budgets apart, and of waits over 250 ms among quick frames.
   */
  drawsOnDemand?: boolean;
  /** Weighs smoothness against detail. Default `"balanced"`. */
  profile?: GovernorProfile;
}

export interface FrameSample {
  /** CPU or GPU time, whichever is greater. A negative one counts as unknown. */
  workMs?: number;
}

/** A setting for the governor to turn. */
export interface Knob {
  range: readonly [floor: number, full: number];
  /** Allows only whole steps from the floor, and the full value. Default: continuous. */
  step?: number;
  /** How much a player would miss it, against the other knobs. Default 1. */
  weight?: number;
  write: (value: number) => void;
}

/** A knob as it stands. */
export interface KnobState {
  name: string;
  /** The last value written. */
  value: number;
  range: readonly [floor: number, full: number];
  /** Where the value lies in the range: 0 is the floor, and 1 is full. */
  level: number;
}

/**
 * - `start`: it has not changed yet.
 * - `overload`: lowered, as frames were late or their work was over the budget.
 * - `headroom`: raised, as work times show room.
 * - `probe`: raised, to see whether frames stay on time; `probe-failed`: put back.
 * - `capped`: given back, as the display holds the rate down whatever the quality.
 * - `no-effect`: given back, as the lowest quality was late too, and not from a cap.
 * - `cap-test`: lowered for a few frames, to see whether that is still so.
 * - `survey`: knobs were turned up one at a time to learn their costs, or shared out anew.
 */
export type GovernorReason =
  | "start"
  | "overload"
  | "headroom"
  | "probe"
  | "probe-failed"
  | "capped"
  | "no-effect"
  | "cap-test"
  | "survey";

/** The profiles, in the order of Rust's `Profile`. */
const PROFILES: readonly GovernorProfile[] = ["smooth", "balanced", "detail"];
const SAMPLE_SHAPE: Shape = { workMs: "number?" };
export const GOVERNOR_SHAPE: Shape = {
  targetFps: "number",
  drawsOnDemand: "boolean?",
  profile: "string?",
};

/** Returns the profile's number in the wasm. */
export function checkProfile(profile: GovernorProfile): number {
  if (PROFILES.includes(profile)) return PROFILES.indexOf(profile);
  throw invalid(`profile must be one of ${PROFILES.join(", ")}, got ${describe(profile)}`);
}

export function checkSample(sample: FrameSample | undefined): void {
  if (sample !== undefined) checkData("sample", sample, SAMPLE_SHAPE);
}

/** Checks a knob's types, and returns what messages call it. */
export function checkKnob(name: string, knob: Knob): string {
  const what = `knob ${describe(checkName("knob", name))}`;
  checkOptions(what, knob, { range: "any", step: "number?", weight: "number?", write: "function" });
  return what;
}

export function knobState(name: string, value: number, [floor, full]: Knob["range"]): KnobState {
  const level = full > floor ? (value - floor) / (full - floor) : 1;
  return { name, value, range: [floor, full], level };
}
