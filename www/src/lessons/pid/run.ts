// The ajME paper's experiment, on the library's Manager and a simulated device.

import { Manager } from "hexnap";
import { Device } from "hexnap/sim";

export const BAND_FPS = [200, 220] as const;
export const TOP_LEVEL = 20;
export const INTERVAL_S = 0.5;
export const DURATION_S = 18;
export const P_GAIN = { min: 0, max: 0.3, step: 0.01 };
/** The device is in the band at full detail. At 2.3 times the load it gives the paper's 121 fps. */
const DEVICE = { fixedMs: 2.08, detailMs: 2.68, exponent: 1.5, noise: 0, refreshHz: Infinity };
/**
 * A controller that needs longer than this, beyond two of the sensor's delays, is called sluggish.
 */
const PROMPT_S = 2;

export interface Gains {
  type: "pid";
  kp: number;
  ki: number;
  kd: number;
}

export type Control = Gains | { type: "fixed-step" };

export interface Conditions {
  /** When the load rises, and to how many times the first. */
  stepS: number;
  load: number;
  /** How old a reading is when the manager gets it. */
  delayS: number;
}

/** What held through one of the manager's intervals. */
export interface Sample {
  timeS: number;
  fps: number;
  level: number;
}

export interface Response {
  samples: Sample[];
  verdict: "steady" | "sluggish" | "settles" | "swings";
  /** Seconds from the step until the frame rate stays in the band, if it ever does. */
  settledS: number | undefined;
  /** How often the frame rate went from one side of the band to the other. */
  crossings: number;
}

export function respond(control: Control, conditions: Conditions): Response {
  const device = new Device(DEVICE);
  const manager = new Manager();
  const samples: Sample[] = [];
  let level = TOP_LEVEL;
  try {
    const read = (): number | undefined => samples.at(-1 - conditions.delayS / INTERVAL_S)?.fps;
    const write = (value: number): void => void (level = value);
    manager.addSensor("fps", { read, desired: BAND_FPS });
    manager.addEffector("level", { range: [0, TOP_LEVEL], step: 1, write });
    manager.addStrategy("controller", { ...control, sensor: "fps", effector: "level" });
    for (let timeS = 0; timeS < DURATION_S; timeS += INTERVAL_S) {
      manager.tick(1000 * timeS);
      if (timeS >= conditions.stepS) device.set({ load: conditions.load });
      // The device has no noise, so one frame stands for the interval.
      samples.push({ timeS, level, fps: 1000 / device.frame(level / TOP_LEVEL).intervalMs });
    }
  } finally {
    manager.free();
    device.free();
  }
  return judge(samples, conditions);
}

function judge(samples: Sample[], { stepS, delayS }: Conditions): Response {
  const outside = samples.filter(({ fps }) => fps < BAND_FPS[0] || fps > BAND_FPS[1]);
  const last = outside.at(-1);
  if (!last) return { samples, verdict: "steady", settledS: 0, crossings: 0 };

  const isLow = outside.map(({ fps }) => fps < BAND_FPS[0]);
  const crossings = isLow.filter((low, index) => index > 0 && low !== isLow[index - 1]).length;
  const backS = last.timeS + INTERVAL_S;
  // A swing passes through the band too, so it must stay until the manager has seen it there.
  const settledS = backS + 2 * (INTERVAL_S + delayS) <= DURATION_S ? backS - stepS : undefined;
  const isPrompt = settledS !== undefined && settledS <= PROMPT_S + 2 * delayS;
  const verdict = crossings > 1 ? "swings" : isPrompt ? "settles" : "sluggish";
  return { samples, verdict, settledS, crossings };
}
