import { callbackFailed } from "../../runtime/callbacks.js";
import { checkNumber, checkOptions } from "../../runtime/check.js";
import type { HexnapError } from "../../runtime/errors.js";
import { bindingsFor } from "../../runtime/wasm.js";
import { Owned } from "../../runtime/owned.js";
import type { RawGovernor } from "../../wasm/core.js";
import { checkName, checkPair, writeInitial } from "./touchpoints.js";
import {
  checkKnob,
  checkProfile,
  checkSample,
  type FrameSample,
  GOVERNOR_SHAPE,
  type GovernorOptions,
  type GovernorProfile,
  type GovernorReason,
  type Knob,
  knobState,
  type KnobState,
} from "./options.js";

interface AddedKnob extends Omit<KnobState, "level"> {
  what: string;
  knob: Knob;
}

/** Finds the highest quality at which frames are on time, with no tuning. */
export class Governor {
  readonly #raw: Owned<RawGovernor>;
  readonly #knobs: AddedKnob[] = [];
  readonly #targetFps: number;
  #profile: GovernorProfile = "balanced";
  #freed = false;

  constructor(options: GovernorOptions) {
    const { RawGovernor } = bindingsFor("governor");
    checkOptions("Governor", options, GOVERNOR_SHAPE);
    const { profile = "balanced" } = options;
    checkProfile(profile);
    this.#raw = new Owned("Governor", new RawGovernor(options.targetFps, options.drawsOnDemand));
    this.#targetFps = options.targetFps;
    this.profile = profile;
  }

  get targetFps(): number {
    return this.#targetFps;
  }

  /** Weighs smoothness against detail. It may be changed at any time. */
  get profile(): GovernorProfile {
    return this.#profile;
  }

  set profile(profile: GovernorProfile) {
    this.#raw.get().set_profile(checkProfile(profile));
    this.#profile = profile;
  }

  /**
   * Call once a drawn frame. If a knob's `write` throws, the others are still written, the failure
   * is thrown with the code `callback-failed`, and the write is tried again on the next frame.
   */
  frame(nowMs: number, sample?: FrameSample): void {
    checkSample(sample);
    const changes = this.#raw.get().frame(checkNumber("nowMs", nowMs), sample?.workMs);
    if (changes) this.#writeKnobs(changes);
  }

  /** 0 (cheapest) to 1 (full detail); starts at 1. With knobs, the level of the lowest. */
  get quality(): number {
    return this.#raw.get().quality();
  }

  /** Why the quality or a knob last changed. */
  get reason(): GovernorReason {
    return this.#raw.get().reason() as GovernorReason;
  }

  /** The rate under the target that the display is believed to be held to, if any. */
  get capFps(): number | undefined {
    return this.#raw.get().cap_fps();
  }

  /** Adds a knob, and writes its full value. The governor learns what turning it down buys. */
  addKnob(name: string, knob: Knob): void {
    const what = checkKnob(name, knob);
    const [floor, full] = checkPair(`${what}: range`, knob.range);
    const { step, weight = 1 } = knob;
    this.#raw.get().add_knob(name, floor, full, step, weight, false);
    writeInitial(what, knob, full);
    this.#raw.get().add_knob(name, floor, full, step, weight, true);
    this.#knobs.push({ name, value: full, range: [floor, full], what, knob });
  }

  /** Stops turning a knob, which keeps its last value. */
  removeKnob(name: string): void {
    this.#knobs.splice(this.#raw.get().remove_knob(checkName("knob", name)), 1);
  }

  /** A copy of every knob, in the order of adding. */
  get knobs(): KnobState[] {
    return this.#knobs.map(({ name, value, range }) => knobState(name, value, range));
  }

  /**
   * Set a rate to start saver mode, and `undefined` to end it. While it is on, `shouldDraw` caps
   * the rate and quality goes no higher than it was.
   */
  get saverFps(): number | undefined {
    return this.#raw.get().saver_fps();
  }

  set saverFps(fps: number | undefined) {
    this.#raw.get().set_saver_fps(fps === undefined ? fps : checkNumber("saverFps", fps));
  }

  /** Ask once at each refresh, and skip the frame on false. Always true outside saver mode. */
  shouldDraw(nowMs: number): boolean {
    return this.#raw.get().should_draw(checkNumber("nowMs", nowMs));
  }

  free(): void {
    this.#freed = true;
    this.#raw.free();
  }

  #writeKnobs(changes: Float64Array): void {
    let failure: HexnapError | undefined;
    // A write may add or remove knobs, which moves their places.
    const knobs = [...this.#knobs];
    for (let at = 0; at < changes.length && !this.#freed; at += 4) {
      const [index, from, to] = changes.subarray(at);
      const added = knobs[index];
      if (!this.#knobs.includes(added)) continue;
      try {
        added.value = to;
        added.knob.write(to);
      } catch (cause) {
        failure ??= callbackFailed(added.what, cause);
        added.value = from;
        const place = this.#knobs.indexOf(added);
        if (!this.#freed && place >= 0) this.#raw.get().set_knob_value(place, from);
      }
    }
    if (failure) throw failure;
  }
}
