// The ajME paper's controllers, and a game on a simulated device that any controller can steer.

import { Manager } from "hexnap";

const LATE_MS = 17.5;

/** One of the paper's controllers on levels 0 to 20, fed the mean frame rate twice a second. */
export function paperController(strategy, desired) {
  let [level, frames, sinceMs, nowMs] = [20, 0, 0, 0];
  const read = () => {
    const rate = nowMs > sinceMs && frames > 1 ? (1000 * frames) / (nowMs - sinceMs) : undefined;
    [frames, sinceMs] = [0, nowMs];
    return rate;
  };
  const knobs = [];
  const write = (value) => {
    level = value;
    for (const { step = 0.05, write } of knobs) write(Math.round(level / 20 / step) * step);
  };
  const manager = new Manager({ intervalMs: 500 });
  manager.addSensor("fps", { read, desired });
  manager.addEffector("lod", { range: [0, 20], step: 1, write });
  manager.addStrategy("controller", { sensor: "fps", effector: "lod", ...strategy });
  return {
    frame(frameMs) {
      [frames, nowMs] = [frames + 1, frameMs];
      manager.tick(nowMs);
    },
    // The paper has one level, so every knob follows it.
    addKnob: (_, knob) => knobs.push(knob),
    get quality() {
      return level / 20;
    },
    free: () => manager.free(),
  };
}

/** Plays for a while, and returns the share of late frames and the mean quality. */
export function play(controller, device, seconds, workKnown) {
  let [frames, late, quality] = [0, 0, 0];
  for (let elapsedMs = 0; frames === 0 || elapsedMs < 1000 * seconds; frames++) {
    quality += controller.quality;
    const { nowMs, intervalMs, workMs } = device.frame(controller.quality);
    controller.frame(nowMs, workKnown ? { workMs } : undefined);
    elapsedMs += intervalMs;
    late += intervalMs > LATE_MS;
  }
  return { late: late / frames, quality: quality / frames };
}
