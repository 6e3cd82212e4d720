import { Governor, Manager, type Strategy } from "hexnap";

/** The paper's controllers aim for this share of a frame's time; the rest is the browser's. */
const BAND = [0.6, 0.85] as const;
/** The manager waits long enough for a change to show in the frames that it averages next. */
const INTERVAL_MS = 250;
/** The paper's mesh had twenty levels. */
const FIXED_STEP = 1 / 20;
const MAX_DETAIL_PER_SECOND = 2;

/** Chooses the detail, from 0 to 1. */
export interface Controller {
  readonly detail: number;
  /** The work times that the controller accepts, as shares of a frame. */
  readonly band?: readonly number[];
  /** Call once a drawn frame, with the cost of the newest finished one. */
  frame(nowMs: number, workMs: number | undefined): void;
  free(): void;
}

export interface ControllerSettings {
  kind: string;
  targetFps: number;
  gains: { kp: number; ki: number; kd: number };
  /** The detail to start from, which stays as it is if there is no controller. */
  detail: number;
}

export function createController(settings: ControllerSettings): Controller {
  const loop = { sensor: "frame time", effector: "detail", raises: true };
  switch (settings.kind) {
    case "governor":
      return governed(settings.targetFps);
    case "fixed-step":
      return managed(settings, { type: "fixed-step", ...loop, step: FIXED_STEP });
    case "pid": {
      const tuning = { ...settings.gains, maxRatePerSecond: MAX_DETAIL_PER_SECOND };
      return managed(settings, { type: "pid", ...loop, ...tuning });
    }
    default:
      return { detail: settings.detail, frame() {}, free() {} };
  }
}

function governed(targetFps: number): Controller {
  // The map shares this page, so a late frame is not always the mesh's fault: only work counts.
  const governor = new Governor({ targetFps, drawsOnDemand: true });
  return {
    band: [0, 1],
    get detail() {
      return governor.quality;
    },
    frame: (nowMs, workMs) => governor.frame(nowMs, { workMs }),
    free: () => governor.free(),
  };
}

/** The paper's loop. Vsync hides spare time from the frame rate, so the sensor is work time. */
function managed({ targetFps, detail }: ControllerSettings, strategy: Strategy): Controller {
  const manager = new Manager({ intervalMs: INTERVAL_MS });
  let samplesMs: number[] = [];
  // The sensor reads a share of the frame, so that one set of gains suits every target.
  const read = (): number | undefined => {
    const medianMs = samplesMs.sort((a, b) => a - b).at(samplesMs.length >> 1);
    samplesMs = [];
    return medianMs === undefined ? undefined : (medianMs * targetFps) / 1000;
  };
  const write = (value: number): void => void (detail = value);
  manager.addSensor("frame time", { read, desired: BAND });
  manager.addEffector("detail", { range: [0, 1], initial: detail, write });
  manager.addStrategy(strategy.type, strategy);
  return {
    band: BAND,
    get detail() {
      return detail;
    },
    frame(nowMs, workMs) {
      if (workMs !== undefined) samplesMs.push(workMs);
      manager.tick(nowMs);
    },
    free: () => manager.free(),
  };
}
