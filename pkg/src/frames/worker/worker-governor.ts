import { callbackFailed } from "../../runtime/callbacks.js";
import { checkFinite, checkOptions, checkRange, checkTime } from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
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
  type KnobState,
  knobState,
} from "../governor/options.js";
import type { Governor } from "../governor/governor.js";
import { checkName, writeInitial } from "../governor/touchpoints.js";
import { checkFactory, FROM_FACTORY, Owned } from "../../runtime/owned.js";
import * as limits from "./limits.js";
import { Connection, type WorkerLinkOptions, workerShape } from "./connection.js";
import { Pacer } from "./pacer.js";
import { checkPort, isFiniteNumber, type Message, type Port, recordsOf } from "./port.js";
import { spawnGovernor } from "./spawn.js";

export interface WorkerGovernorOptions extends GovernorOptions, WorkerLinkOptions {
  /** A Worker that calls `serveGovernor`, or a port that leads to one. Default: a new Worker. */
  port?: Port;
}

interface Settings {
  version: number;
  quality: number;
  reason: GovernorReason;
  capFps: number | undefined;
}

interface KnobEntry {
  id: number;
  what: string;
  knob: Knob;
  scale: limits.Scale;
  value: number;
  wanted: number;
}

/** Waking the Worker is most of the cost, so frames that are on time travel together. */
const BATCH_FRAMES = 8;
const FRAME_FIELDS = 3;
/** A frame that may be late is sent at once. */
const LATE_BUDGETS = 1.04;

/** This is a record so that the compiler notices when `Governor` gains a reason. */
const reasons: Record<GovernorReason, true> = {
  start: true,
  overload: true,
  headroom: true,
  probe: true,
  "probe-failed": true,
  capped: true,
  "no-effect": true,
  "cap-test": true,
  survey: true,
};

function isReason(reason: unknown): reason is GovernorReason {
  return typeof reason === "string" && Object.hasOwn(reasons, reason);
}

/** Stands in for a `Governor` that runs in a Worker. It needs no wasm, and no `init`. */
export class WorkerGovernor implements Pick<Governor, keyof Governor> {
  readonly #connection: Connection;
  readonly #owned: Owned<{ free(): void }>;
  readonly #targetFps: number;
  readonly #knobs = new Map<string, KnobEntry>();
  /**
   * For each frame that is not yet sent: the version of its settings, its interval and its work.
   */
  readonly #unsent: number[] = [];
  readonly #receiver = (message: Message): void => this.#receive(message);
  #profile: GovernorProfile;
  #settings: Settings = { version: 0, quality: 1, reason: "start", capFps: undefined };
  /** The newest settings from the Worker, until the next frame applies them. */
  #arrived: Settings | undefined;
  #pacer: Pacer | undefined;
  #lastFrameMs: number | undefined;
  #lastAskedMs: number | undefined;
  #knobsAdded = 0;

  /** Rejects only for bad options. If the Worker does not start, `isAlive` is false. */
  static async start(options: WorkerGovernorOptions): Promise<WorkerGovernor> {
    checkOptions("WorkerGovernor", options, { ...GOVERNOR_SHAPE, port: "any?", ...workerShape });
    const governor = new WorkerGovernor(FROM_FACTORY, options);
    const { targetFps, drawsOnDemand, profile, port } = options;
    await governor.#connection.open(
      port === undefined ? spawnGovernor : checkPort(port),
      { targetFps, drawsOnDemand, profile },
      governor.#receiver,
    );
    return governor;
  }

  private constructor(key: symbol, options: WorkerGovernorOptions) {
    checkFactory(key, "await WorkerGovernor.start(options)");
    const { targetFps, profile = "balanced" } = options;
    this.#targetFps = checkRange("targetFps", targetFps, { min: 1, max: 1000 });
    checkProfile(profile);
    this.#profile = profile;
    this.#connection = new Connection("governor", options);
    this.#owned = new Owned("WorkerGovernor", { free: () => this.#connection.close() });
  }

  /** False once the Worker has been given up. Quality and the knobs then stay as they are. */
  get isAlive(): boolean {
    return this.#connection.isAlive;
  }

  /**
   * Call once a drawn frame. It sends the frame's times, and puts in force what the Worker has
   * decided since the last call. A `write` that throws is treated as `Governor` treats it.
   */
  frame(nowMs: number, sample?: FrameSample): void {
    this.#owned.get();
    checkSample(sample);
    const intervalMs = checkTime(nowMs, this.#lastFrameMs) - (this.#lastFrameMs ?? nowMs);
    const workMs = sample?.workMs;
    checkFinite("workMs", workMs ?? 0);
    this.#lastFrameMs = nowMs;
    this.#unsent.push(this.#settings.version, intervalMs, workMs ?? NaN);
    const budgetMs = 1000 / Math.min(this.#targetFps, this.#pacer?.fps ?? Infinity);
    const isUrgent = intervalMs > LATE_BUDGETS * budgetMs || (workMs ?? 0) > budgetMs;
    if (isUrgent || this.#unsent.length >= FRAME_FIELDS * BATCH_FRAMES) this.#sendFrames();
    if (!this.isAlive) return;
    this.#settings = this.#arrived ?? this.#settings;
    this.#arrived = undefined;
    this.#writeKnobs();
  }

  /** 0 (cheapest) to 1 (full detail); starts at 1. With knobs, the level of the lowest. */
  get quality(): number {
    return this.#inForce().quality;
  }

  /** Why the quality or a knob last changed. */
  get reason(): GovernorReason {
    return this.#inForce().reason;
  }

  /** The rate under the target that the display is believed to be held to, if any. */
  get capFps(): number | undefined {
    return this.#inForce().capFps;
  }

  get targetFps(): number {
    return this.#targetFps;
  }

  /** Weighs smoothness against detail. It may be changed at any time. */
  get profile(): GovernorProfile {
    return this.#profile;
  }

  set profile(value: GovernorProfile) {
    this.#owned.get();
    checkProfile(value);
    if (value !== this.#profile) this.#send({ kind: "profile", value });
    this.#profile = value;
  }

  /** Adds a knob, and writes its full value. */
  addKnob(name: string, knob: Knob): void {
    const what = checkKnob(name, knob);
    const scale = limits.checkScale(what, knob.range, knob.step);
    const weight = checkRange(`${what}: weight`, knob.weight ?? 1, { min: 0.001, max: 1000 });
    const full = scale.range[1];
    this.#checkNewKnob(name, what);
    writeInitial(what, knob, full);
    // The write may have added knobs itself.
    this.#checkNewKnob(name, what);
    const id = this.#knobsAdded++;
    this.#knobs.set(name, { id, what, knob, scale, value: full, wanted: full });
    this.#send({ kind: "add", name, id, knob: { ...scale, weight } });
  }

  /** Stops turning a knob, which keeps its last value. */
  removeKnob(name: string): void {
    this.#owned.get();
    limits.find("knob", checkName("knob", name), this.#knobs);
    this.#knobs.delete(name);
    this.#send({ kind: "remove", name });
  }

  /** A copy of every knob, in the order of adding. */
  get knobs(): KnobState[] {
    return Array.from(this.#knobs, ([name, { value, scale }]) =>
      knobState(name, value, scale.range),
    );
  }

  /**
   * The rate of saver mode, as on `Governor`. The cap starts at once, and holds even if the Worker
   * is given up.
   */
  get saverFps(): number | undefined {
    this.#owned.get();
    return this.#pacer?.fps;
  }

  set saverFps(value: number | undefined) {
    if (value === this.saverFps) return;
    this.#pacer =
      value === undefined
        ? undefined
        : new Pacer(checkRange("saverFps", value, { min: 1, max: 1000 }));
    this.#send({ kind: "saver", value });
  }

  /** Ask once at each refresh, and skip the frame on false. Always true outside saver mode. */
  shouldDraw(nowMs: number): boolean {
    this.#owned.get();
    this.#lastAskedMs = checkTime(nowMs, this.#lastAskedMs);
    return this.#pacer?.shouldDraw(nowMs) ?? true;
  }

  /** Ends the package's own Worker. A `port` that was given stays open. */
  free(): void {
    this.#owned.free();
  }

  #sendFrames(): void {
    const frames = this.#unsent.splice(0);
    if (frames.length > 0 && this.#connection.hasRoom) {
      this.#connection.send({ kind: "frames", frames });
    }
  }

  /** Sends a message after the frames that came before it, to keep their order. */
  #send(message: Message): void {
    this.#sendFrames();
    this.#connection.send(message);
  }

  #inForce(): Settings {
    this.#owned.get();
    return this.#settings;
  }

  #checkNewKnob(name: string, what: string): void {
    this.#owned.get();
    limits.checkRoom(what, this.#knobs.size);
    if (!this.#knobs.has(name)) return;
    throw new HexnapError("duplicate-id", `${what} was already added; choose another name`);
  }

  #receive({ kind, version, quality, reason, capFps, knobs }: Message): void {
    if (kind !== "settings" || !isReason(reason)) return;
    if (!isFiniteNumber(version) || !isFiniteNumber(quality)) return;
    this.#arrived = {
      version,
      quality: limits.clamp(quality, 0, 1),
      reason,
      capFps: isFiniteNumber(capFps) ? limits.clamp(capFps, 0, 1000) : undefined,
    };
    const values = new Map(recordsOf(knobs).map(({ id, value }) => [id, value]));
    for (const entry of this.#knobs.values()) {
      const value = values.get(entry.id);
      if (isFiniteNumber(value)) entry.wanted = limits.fit(entry.scale, value);
    }
  }

  #writeKnobs(): void {
    let failure: HexnapError | undefined;
    for (const entry of this.#knobs.values()) {
      const { value: before, wanted } = entry;
      // A write may free the governor.
      if (wanted === before || !this.isAlive) continue;
      try {
        entry.value = wanted;
        entry.knob.write(wanted);
      } catch (cause) {
        entry.value = before;
        failure ??= callbackFailed(entry.what, cause);
      }
    }
    if (failure) throw failure;
  }
}
