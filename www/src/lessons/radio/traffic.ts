// A link that sleeps again and again, and what the library's radio models make of it.

import { type RadioFigures, type RadioName, modelledEnergyMj, radioFigures } from "hexnap";

import { TICK_MS } from "../field.js";

export const LONGEST_SLEEP_MS = 1000;
export const PING_MS = 200;
/** A whole number of pings fits this many rounds of any sleep. */
const ROUNDS = 2 * (PING_MS / TICK_MS);

export interface Traffic {
  sleepMs: number;
  pings: boolean;
}

/** Shares of the energy of a link that never sleeps. */
export interface Savings {
  byDozing: number;
  byFewerPackets: number;
}

/** When packets are exchanged, from 0 to `untilMs`: in the tick after each sleep, and at each ping. */
export function packetTimes({ sleepMs, pings }: Traffic, untilMs: number): number[] {
  const ticks = Array.from({ length: untilMs / TICK_MS + 1 }, (_, tick) => tick * TICK_MS);
  return ticks.filter((ms) => ms % (sleepMs + TICK_MS) === 0 || (pings && ms % PING_MS === 0));
}

export function savings(radio: RadioName, traffic: Traffic): Savings {
  const durationMs = ROUNDS * (traffic.sleepMs + TICK_MS);
  const energyMj = (model: RadioFigures, traffic: Traffic): number => {
    const times = packetTimes(traffic, durationMs).slice(1);
    return modelledEnergyMj(model, { sentMs: times, receivedMs: times, durationMs });
  };
  const figures = radioFigures(radio);
  const alwaysMj = energyMj(figures, { sleepMs: 0, pings: false });
  const neverDozingMj = energyMj({ ...figures, stages: [] }, traffic);
  return {
    byDozing: (neverDozingMj - energyMj(figures, traffic)) / alwaysMj,
    byFewerPackets: (alwaysMj - neverDozingMj) / alwaysMj,
  };
}

/** How far into a silence the radio begins to doze, if it does. No second stage is reached here. */
export function dozeStartMs({ stages }: RadioFigures, silenceMs: number): number | undefined {
  const { afterMs, minGapMs = 0 } = stages[0];
  return silenceMs > Math.max(afterMs, minGapMs) ? afterMs : undefined;
}
