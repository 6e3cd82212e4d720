import { init as initSim } from "hexnap/sim";

import { clamp } from "../../shared/geometry.js";
import type { Board } from "../kit/board.js";
import type { Lesson, Mounted } from "../lesson.js";
import { ASKED_DELAY_S, answer } from "./answer.js";
import { type Axes, MOST_LOAD, drawPlots, plotSize } from "./plot.js";
import {
  type Conditions,
  type Gains,
  INTERVAL_S,
  P_GAIN,
  type Response,
  TOP_LEVEL,
  respond,
} from "./run.js";

type Step = "tune" | "swing" | "delay" | "load";

const START: Conditions = { stepS: 2, load: 2.3, delayS: 0 };
const LATEST_STEP_S = 6;
const LOAD_STEP = 0.1;
const FIRST_GAIN = 0.01;

const snap = (value: number, step: number): number => Math.round(value / step) / (1 / step);
const wait = ({ settledS }: Response): string =>
  settledS === undefined ? "not yet" : `${settledS} s`;

function explain(pid: Response, isDelayAtFault: boolean): string {
  if (pid.verdict === "steady") return "The frame rate stays in the band, so nothing is changed.";
  if (pid.verdict === "settles") {
    return "**It settles:** the correction is about as large as the error needs.";
  }
  if (pid.samples.every(({ level }) => level === TOP_LEVEL)) {
    return "The gains are too small to change the detail at all.";
  }
  if (pid.verdict === "sluggish") {
    return pid.crossings > 0
      ? "**It is sluggish:** it overshoots once, and is slow to come back."
      : "**It is sluggish:** each correction is too small, so the frame rate stays low for long.";
  }
  if (isDelayAtFault) {
    return "**It swings:** it hears of its last correction too late, and so makes it again.";
  }
  return `**It swings:** each correction overshoots the band, ${
    pid.settledS === undefined ? "and so does the next" : "though the swing dies away"
  }.`;
}

async function mount(board: Board<Step>): Promise<Mounted> {
  await initSim();
  const step = { stepS: START.stepS, load: START.load };
  let axes: Axes | undefined;
  const moveStep = (stepS: number, load: number): void => {
    step.stepS = clamp(snap(stepS, INTERVAL_S), 1, LATEST_STEP_S);
    step.load = clamp(snap(load, LOAD_STEP), 1, MOST_LOAD);
    if (step.load !== START.load) board.done("load");
  };

  const figure = board.figure({
    label: "Plots over time of the load, the frame rate and the level of detail",
    size: plotSize,
  });
  figure.handle({
    label: "The step in load",
    color: "ink",
    at: () => ({ x: axes?.time(step.stepS) ?? 0, y: axes?.load(step.load) ?? 0 }),
    move: ({ x, y }) => axes && moveStep(axes.time.invert(x), axes.load.invert(y)),
    nudge: ({ x, y }) => moveStep(step.stepS + x * INTERVAL_S, step.load - y * LOAD_STEP),
  });

  const format = (value: number): string => value.toFixed(2);
  const kp = board.slider({ label: "P gain", ...P_GAIN, value: FIRST_GAIN, format });
  const delay = board.slider({
    label: "Sensor delay",
    min: 0,
    max: 1.5,
    step: INTERVAL_S,
    value: START.delayS,
    format: (seconds) => `${seconds} s`,
  });
  const ki = board.slider({ label: "I gain", min: 0, max: 0.2, step: 0.01, value: 0, format });
  const kd = board.slider({ label: "D gain", min: 0, max: 0.1, step: 0.01, value: 0, format });
  const showVerdict = board.readout("Verdict");
  const showPid = board.readout("PID is back in");
  const showFixed = board.readout("Fixed step in");

  const gains = (): Gains => ({ type: "pid", kp: kp.value, ki: ki.value, kd: kd.value });
  const conditions = (): Conditions => ({ ...step, delayS: delay.value });
  let lastGain = kp.value;
  board.onDraw(() => {
    const pid = respond(gains(), conditions());
    const fixed = respond({ type: "fixed-step" }, conditions());
    const undelayed = respond(gains(), { ...step, delayS: 0 });
    const swings = pid.verdict === "swings";

    axes = drawPlots(figure.begin(), conditions(), pid, fixed);
    board.say(explain(pid, swings && undelayed.verdict !== "swings"));
    showVerdict(pid.verdict);
    showPid(wait(pid));
    showFixed(wait(fixed));
    if (board.changed(kp) && kp.value > FIRST_GAIN && pid.verdict === "settles") board.done("tune");
    if (kp.value > lastGain && swings) board.done("swing");
    if (board.changed(delay) && swings && undelayed.verdict === "settles") board.done("delay");
    lastGain = kp.value;
  });
  return { answer: () => answer(gains(), conditions()) };
}

export const lesson: Lesson<Step> = {
  title: "A PID, tuned until it swings",
  idea:
    "When a scene gets heavier, a controller lowers the detail until the frame rate is back in its " +
    "band. A **fixed step** moves one level at a time. A **PID** looks at the error, the gap to the " +
    "band: it moves further the larger that is (P), the longer it has lasted (I) and the faster it " +
    "grows (D).",
  steps: {
    tune: "Raise the **P gain** until the frame rate settles quickly.",
    swing: "Keep raising it until the frame rate swings.",
    delay: "Go back to a gain that settles, then add **sensor delay** until it swings.",
    load: "Drag the corner of the load up or down. Is your gain still good?",
  },
  question:
    `If readings come ${ASKED_DELAY_S} s late, do you need a higher P gain than with fresh ones, ` +
    "or a lower one? Find the quickest.",
  takeaway: "Too little gain is slow, too much swings, and late readings call for less of it.",
  source:
    "“ajME: Making Game Engines Autonomic”, sections 5.3 and 7.1, on a simulated device with vsync off. This is the library's " +
    "`Manager`, acting twice a second; as in the paper, the PID's output is added to the level.",
  mount,
};
