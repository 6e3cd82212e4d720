import {
  checkIndex,
  checkOptions,
  checkRange,
  describe,
  invalid,
  type Range,
  type Shape,
} from "../../runtime/check.js";
import type { HexnapError } from "../../runtime/errors.js";
import type { Fields } from "../replica/types.js";
import type { Replicator } from "../replicator/replicator.js";
import { defined } from "../scheduler/options.js";
import { MAKE_REPLICATOR } from "../scheduler/replicating.js";
import type { Scheduler } from "../scheduler/scheduler.js";
import { steadyClock } from "./clock.js";
import type { SendOptions, SessionOptions } from "./types.js";

/**
 * An awake link with nothing to carry still has a packet each way this often, to show that it is
 * alive.
 */
const HEARTBEAT_MS = 1000;
/** By default, a tick at top speed is at least this many steps of a reported position. */
const STEPS_IN_A_STRIDE = 32;
/** A WebSocket frame from a server has at most this long a header, below 64 kB. */
const FRAME_BYTES = 4;
/** A burst puts its flags before the replicator's bytes, and now and then an acknowledgement. */
const BURST_BYTES = 3;

type Hooks = "step" | "allowJump" | "replicate";
export type SessionSettings<Input> = Required<Omit<SessionOptions<Input>, Hooks | "allowQuiet">> &
  Pick<SessionOptions<Input>, Hooks> &
  Pick<Scheduler, "maxSpeed" | "tickMs"> & { heartbeatMs: number; replicator?: Replicator<Fields> };

export const SESSION_SHAPE: Shape = {
  allowQuiet: "boolean?",
  step: "function?",
  replicate: "object?",
  precision: "number?",
  tolerance: "number?",
  allowJump: "function?",
  maxRoundTripMs: "number?",
  timeoutMs: "number?",
  resumeMs: "number?",
  maxMessageBytes: "number?",
  maxPacketsPerSecond: "number?",
  maxBytesPerSecond: "number?",
  maxQueuedBytes: "number?",
  now: "function?",
};

/** The range of each numeric option that need not simply be above 0. */
const RANGES: Record<string, Range> = {
  tolerance: { min: 0 },
  precision: { min: 0, below: Infinity },
  resumeMs: { min: 0 },
  firstId: { min: 0 },
  tickMs: { above: 0, below: Infinity },
  maxRoundTripMs: { above: 0, max: 60_000 },
};

/** Checks an adapter's options against a shape, and each number among them against its range. */
export function checkSettings(what: string, options: object, shape: Shape): void {
  checkOptions(what, options, shape);
  for (const [key, value] of Object.entries(options)) {
    if (typeof value !== "number") continue;
    checkRange(`${what}: ${key}`, value, RANGES[key] ?? { above: 0 });
  }
}

export function checkScheduler(scheduler: Scheduler): void {
  // The check is by shape, because importing the class would bring the wasm into a client's bundle.
  if (typeof scheduler?.setRoundTrip === "function") return;
  throw invalid(`scheduler must be a Scheduler, got ${describe(scheduler)}`);
}

export function checkSendOptions(options: SendOptions): void {
  checkOptions("send options", options, { urgent: "boolean?" });
}

export function checkAllowQuiet(value: boolean): boolean {
  if (typeof value === "boolean") return value;
  throw invalid(`allowQuiet must be true or false, got ${describe(value)}`);
}

function replicatorFor(
  scheduler: Scheduler,
  options: NonNullable<SessionOptions["replicate"]>,
  frameBytes: number,
): Replicator<Fields> {
  const { overheadBytes: more = 0 } = options;
  const overheadBytes = checkIndex("overheadBytes", more) + frameBytes + BURST_BYTES;
  return scheduler[MAKE_REPLICATOR]({ ...options, overheadBytes });
}

/**
 * Fills in the defaults of options that have passed `checkSettings`, and makes any replicator.
 * `frameBytes` is what the transport adds to a burst, which counts toward a budget.
 */
export function sessionSettings<Input>(
  scheduler: Scheduler,
  options: SessionOptions<Input>,
  report: (error: HexnapError) => void,
  frameBytes = FRAME_BYTES,
): SessionSettings<Input> {
  const { maxSpeed, tickMs } = scheduler;
  const { replicate, timeoutMs = 10_000 } = options;
  const now = steadyClock(options.now, report);
  const replicator = replicate && replicatorFor(scheduler, replicate, frameBytes);
  const stride = (maxSpeed * tickMs) / 1000;
  const coarsest = Math.min(stride / STEPS_IN_A_STRIDE, replicate?.precision ?? Infinity);
  return {
    maxSpeed,
    tickMs,
    replicator,
    heartbeatMs: Math.min(HEARTBEAT_MS, timeoutMs / 4),
    // A power of two leaves whole coordinates, such as those of walls, as they are.
    precision: 2 ** Math.floor(Math.log2(coarsest)),
    maxRoundTripMs: 500,
    tolerance: (maxSpeed * tickMs) / 10_000,
    timeoutMs,
    resumeMs: 15_000,
    maxMessageBytes: 65_536,
    maxPacketsPerSecond: 200,
    maxBytesPerSecond: 131_072,
    maxQueuedBytes: 8_388_608,
    ...defined(options),
    now,
  };
}
