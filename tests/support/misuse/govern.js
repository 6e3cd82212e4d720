// The sweep's subjects that hold a frame rate, on the game's thread and in a Worker.

import { Governor } from "hexnap";
import { serveGovernor, serveManager } from "hexnap/worker";

import { laggedChannel } from "../lagged-port.js";
import { called } from "./core.js";
import { opaque } from "./mistakes.js";
import { anyOf, times } from "./samples.js";
import { row } from "./sweep.js";

const ANY_NAME = /^name: unknown/;
const GOVERNING = { targetFps: 60, drawsOnDemand: false, profile: "smooth" };
const knob = () => ({ range: [1, 9], step: 1, weight: 1, write: () => {} });
const clock = () => ({ nowMs: 20_000 });

/** Its `onError` is heard when the port fails, which ends each play. */
function linked(kit) {
  return { port: opaque(kit.channel.game), timeoutMs: 60_000, onError: () => {} };
}

async function failPort({ channel }) {
  channel.game.dispatchEvent(new Event("error"));
  await Promise.resolve();
}

function served(serve) {
  const channel = laggedChannel();
  return { ...clock(), channel, close: serve(channel.worker) };
}

function playFrames(kit) {
  times(40, () => kit.it.shouldDraw((kit.nowMs += 45)) && kit.it.frame(kit.nowMs, { workMs: 44 }));
  return [kit.it.quality, kit.it.knobs, kit.it.reason, kit.it.profile, kit.it.saverFps];
}

const governor = {
  kit: clock,
  open: "new",
  end: "free",
  prepare({ it, nowMs }) {
    it.addKnob("old", { ...knob(), weight: 9 });
    it.shouldDraw(nowMs);
    it.frame(nowMs);
  },
  play: playFrames,
  calls: {
    frame: row(({ nowMs }) => ({ nowMs, sample: { workMs: 5 } }), /sample: misspelt/),
    shouldDraw: row(({ nowMs }) => ({ nowMs })),
    addKnob: row(() => ({ name: "new", knob: knob() }), ANY_NAME),
    removeKnob: row(() => ({ name: "old" })),
    "set profile": row(() => ({ profile: "detail" })),
    "set saverFps": row(() => ({ saverFps: 30 })),
  },
};

const sensor = () => ({ read: () => 20, desired: [50, 60] });
const effector = () => ({ range: [0, 100], initial: 90, step: 1, write: () => {} });
const CONTROL = { sensor: "fps", effector: "lod", raises: false, priority: 1 };
const OPEN_ENDED = /desired.0: -Infinity/;
const playTicks = (kit) => times(4, () => kit.it.tick((kit.nowMs += 50)));
const managing = {
  tick: row(({ nowMs }) => ({ nowMs })),
  setDesired: row(() => ({ sensor: "fps", desired: [30, 40] }), OPEN_ENDED),
  setValue: row(() => ({ effector: "lod", value: 40 })),
};

const STRATEGIES = {
  pid: { type: "pid", ...CONTROL, kp: 1, ki: 0.1, kd: 0.1, maxRatePerSecond: 50 },
  "fixed-step": { type: "fixed-step", ...CONTROL, step: 2 },
  rule: {
    type: "rule",
    on: { sensor: "fps", symptom: "low" },
    when: () => true,
    action: () => ({ lod: 3 }),
  },
  custom: { type: "custom", plan: () => ({ lod: 3 }) },
};

const Manager = {
  kit: clock,
  open: "new",
  end: "free",
  prepare({ it, nowMs }) {
    it.addSensor("fps", sensor());
    it.addEffector("lod", effector());
    it.addStrategy("old", { ...STRATEGIES["fixed-step"], priority: -1 });
    it.tick(nowMs);
  },
  play(kit) {
    if ("more" in kit.it.knowledge.effectors && !kit.isDriven) {
      kit.isDriven = true;
      kit.it.addStrategy("driver", { ...STRATEGIES["fixed-step"], effector: "more" });
    }
    return [playTicks(kit), kit.it.knowledge];
  },
  calls: {
    new: row(() => ({ options: { intervalMs: 10, historyLength: 4 } })),
    addSensor: row(() => ({ name: "heat", sensor: sensor() }), anyOf(ANY_NAME, OPEN_ENDED)),
    addEffector: row(() => ({ name: "more", effector: effector() }), ANY_NAME),
    ...Object.fromEntries(
      Object.entries(STRATEGIES).map(([type, strategy]) => [
        `addStrategy, ${type}`,
        row(
          () => ({ name: "new", strategy }),
          anyOf(
            ANY_NAME,
            /maxRatePerSecond: Infinity|priority: -?Infinity/,
            type === "custom" ? "misspelt" : "^$",
          ),
        ),
      ]),
    ),
    removeStrategy: row(() => ({ name: "old" })),
    ...managing,
  },
};

export const govern = {
  Governor: {
    ...governor,
    calls: { new: row(() => ({ options: GOVERNING })), ...governor.calls },
  },
  Manager,
  followPowerHints: called(() => ({
    governor: new Governor(GOVERNING),
    options: { batteryBelow: 0.3, saverFps: 20 },
  })),
};

const port = () => opaque(laggedChannel().worker);
const setUp = (manager) => manager.addStrategy("steps", STRATEGIES["fixed-step"]);

export const worker = {
  serveGovernor: called(() => ({ port: port() })),
  // A set-up that throws is another thread's failure, which worker-threads.test.js follows.
  serveManager: called(() => ({ port: port(), setUp: opaque(setUp) })),
  WorkerGovernor: {
    ...governor,
    kit: () => served(serveGovernor),
    open: "static start",
    play: async (kit) => [playFrames(kit), await failPort(kit)],
    calls: {
      "static start": row((kit) => ({ options: { ...GOVERNING, ...linked(kit) } })),
      ...governor.calls,
    },
  },
  WorkerManager: {
    kit: () => served((port) => serveManager(port, setUp)),
    open: "static start",
    end: "free",
    prepare: ({ it, nowMs }) => it.tick(nowMs),
    play: async (kit) => [playTicks(kit), await failPort(kit)],
    calls: {
      "static start": row(
        (kit) => ({
          options: {
            ...{ intervalMs: 10, historyLength: 4, ...linked(kit) },
            ...{ sensors: { fps: sensor() }, effectors: { lod: effector() } },
          },
        }),
        OPEN_ENDED,
      ),
      ...managing,
    },
  },
};
