// What happens to a simulated device. Each scene takes a controller and a `Device` or a `FrameRig`,
// and returns its figures.

import { BUDGET_MS, withKnobs } from "../../tests/support/frame-rig.js";
import { play } from "./controllers.js";

export const overload = (afterSeconds, workKnown) => (controller, device) => {
  play(controller, device, afterSeconds, workKnown);
  const { late, quality } = play(controller, device, 20, workKnown);
  return { "late %": 100 * late, "% of best": (100 * quality) / device.bestQuality(BUDGET_MS) };
};

export const interruptions = (interrupt) => (controller, device) => {
  device.set({ load: 0.06 });
  let quality = 0;
  for (let round = 0; round < 8; round++) {
    quality += play(controller, device, 5).quality / 8;
    interrupt(controller, device);
  }
  return { quality };
};

/** Five frames in a row compile shaders, on a device with time to spare. */
export const hitches = (controller, device) => {
  let least = 1;
  for (let round = 0; round < 6; round++) {
    device.set({ load: 0.06, fixedMs: 2 });
    play(controller, device, 7, round % 2 === 0);
    for (const fixedMs of [70, 45, 150, 60, 90, 2, 2, 2, 2, 2]) {
      device.set({ fixedMs });
      play(controller, device, 0, round % 2 === 0);
      least = Math.min(least, controller.quality);
    }
  }
  return { "least quality": least };
};

/** Work is 16.2 ms at any quality, and its noise makes some frames late. */
export const busyScripts = (controller, device) => {
  device.set({ load: 0, fixedMs: 16.2 });
  play(controller, device, 10, true);
  return { quality: play(controller, device, 50, true).quality };
};

export const capped = (controller, device) => {
  device.set({ load: 0.2, capFps: 30 });
  play(controller, device, 10);
  return { quality: play(controller, device, 50).quality };
};

export const loadLifts = (controller, device) => {
  play(controller, device, 20);
  device.set({ load: 0.06 });
  play(controller, device, 15);
  return { quality: controller.quality };
};

/** Work swells by up to 12% for a third of a second, every two seconds. */
export const busyMoments = (workKnown) => (controller, device) => {
  play(controller, device, 5, workKnown);
  const best = device.bestQuality(BUDGET_MS);
  const figures = { "late %": 0, "% of best": 0 };
  for (let part = 0; part < 120; part++) {
    device.set({ load: part % 6 === 5 ? 1.12 : 1 });
    const { late, quality } = play(controller, device, 1 / 3, workKnown);
    figures["late %"] += (100 * late) / 120;
    figures["% of best"] += (100 * quality) / best / 120;
  }
  return figures;
};

/** Half of the devices have stepped knobs, and about half report their work time. */
export const boundBy =
  (...causes) =>
  (_, rig) => {
    const playScene = withKnobs(rig, rig.device.seed % 2 === 0);
    const { late, lowered, others } = causes.map((cause) => playScene(cause)).at(-1);
    return lowered === undefined
      ? { "lowest knob": others }
      : { "late %": 100 * late, "lowest other knob": others };
  };

// Loads for `steppedRatio`. Each changes the device, and returns what multiplies its cost at a time.
export const steady = () => () => 1;
export const cycling = (seconds) => () => (nowMs) =>
  Math.floor(nowMs / 1000 / seconds) % 2 ? 0.5 : 1;
export const lightUnderCap = (device) => {
  Object.assign(device, { hz: 30, lateMs: 35 });
  return () => 0.25;
};

/** A pixel ratio from 1 to 2, by quarters, for three minutes. */
export const steppedRatio = (load) => (governor, rig) => {
  let ratio = 2;
  governor.addKnob("pixelRatio", { range: [1, 2], step: 0.25, write: (value) => (ratio = value) });
  const [{ costMs }, loadAt] = [rig.device, load(rig.device)];
  rig.device.costMs = () => loadAt(rig.nowMs) * costMs(ratio - 1);
  rig.play(10);
  const { late, watched } = rig.play(180, () => [ratio]);
  return { "late %": 100 * late, ratio: watched[0] };
};

/** How long a change of cap goes unnoticed, on a device that needs 28 ms at full quality. */
export const capChange = (fromHz, toHz) => (governor, rig) => {
  Object.assign(rig.device, { hz: fromHz, costMs: (quality) => 2 + 26 * quality });
  rig.play(10 + (rig.device.seed % 40));
  rig.device.hz = toHz;
  const startMs = rig.nowMs;
  while ((governor.capFps !== undefined) !== (toHz === 30) && rig.nowMs < startMs + 60_000) {
    rig.frame();
  }
  return { seconds: (rig.nowMs - startMs) / 1000 };
};

export const droppedElsewhere = (_, rig) => {
  Object.assign(rig.device, { dropShare: 0.08, costMs: (quality) => 2 + 5 * quality });
  return { quality: rig.play(60).quality };
};
