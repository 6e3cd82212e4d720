import { checkNumber, checkOptions, describe, invalid } from "../../runtime/check.js";
import { coreWasm } from "../../runtime/core-wasm.js";
import { HexnapError } from "../../runtime/errors.js";
import { namedRadio, radioEnergy, usefulSleep } from "../../wasm/core.js";
import {
  checkRadioModel,
  type RadioFigures,
  type RadioModel,
  type RadioName,
} from "./radio-model.js";

/** Every packet that one radio handled. Each list rises from 0 to at most `durationMs`. */
export interface PacketTimes {
  sentMs: ArrayLike<number>;
  receivedMs: ArrayLike<number>;
  durationMs: number;
}

const MAX_PACKETS = 10_000_000;

/** The modelled millijoules from time 0 to `durationMs`, with the radio awake at 0. */
export function modelledEnergyMj(model: RadioModel, packets: PacketTimes): number {
  coreWasm.assertReady();
  checkOptions("packets", packets, {
    sentMs: "list",
    receivedMs: "list",
    durationMs: "number",
  });
  const { sentMs, receivedMs, durationMs } = packets;
  return radioEnergy(
    figuresOf(model),
    timesOf("sentMs", sentMs),
    timesOf("receivedMs", receivedMs),
    durationMs,
  );
}

/**
 * The shortest window, in whole ticks, that saves 5% of what staying awake for it would take: a
 * scheduler's `minSleepMs`. `Infinity` if no window up to a minute does.
 */
export function shortestUsefulSleepMs(model: RadioModel, tickMs = 50): number {
  coreWasm.assertReady();
  return usefulSleep(figuresOf(model), checkNumber("tickMs", tickMs));
}

/** A copy of a built-in model's figures, to read or to start your own from. */
export function radioFigures(name: RadioName): RadioFigures {
  coreWasm.assertReady();
  if (typeof name !== "string") throw invalid(`name must be a string, got ${describe(name)}`);
  return namedRadio(name) as RadioFigures;
}

function figuresOf(unchecked: RadioModel): RadioFigures {
  const model = checkRadioModel(unchecked);
  return typeof model === "string" ? radioFigures(model) : model;
}

function timesOf(what: string, times: ArrayLike<number>): Float64Array {
  if (checkNumber(`${what}.length`, times.length) > MAX_PACKETS) {
    const message = `${what} may hold at most ${MAX_PACKETS} times, got ${times.length}`;
    throw new HexnapError("limit-exceeded", message);
  }
  return Float64Array.from(times, (time) => checkNumber(`each of ${what}`, time));
}
