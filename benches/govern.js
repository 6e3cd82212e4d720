// The ajME paper's three behaviours, and the Governor beside its two controllers.
// All run on simulated devices in virtual time, so they are the same everywhere.

import { Governor, init } from "hexnap";
import { Device, init as initSim } from "hexnap/sim";

import { BUDGET_MS, countChanges, FrameRig, slowDevice } from "../tests/support/frame-rig.js";
import { slowDevices } from "../tests/support/lagged-port.js";
import { paperController, play } from "./lib/controllers.js";
import * as scenes from "./lib/frame-scenes.js";
import { aside, excerpt, isQuick, region, table, verdict } from "./lib/report.js";
import { mean } from "./lib/stats.js";

await Promise.all([init(), initSim()]);

const some = (devices) => (isQuick ? devices.slice(0, 2) : devices);
const DEVICES = some(slowDevices).map((options) => () => new Device(options));
const RIGS = some(Array.from({ length: 200 }, (_, index) => 5000 + index)).map(
  (seed) => (governor) => new FrameRig(governor, slowDevice(seed)),
);

const governor = (options) => () => new Governor({ targetFps: 60, ...options });
// The paper's band is a tenth wide. This one starts just under 60, or vsync could never be in it.
const CONTROLLERS = {
  Governor: governor(),
  "Fixed step": () => paperController({ type: "fixed-step" }, [59, 65]),
  "`kp` 0.1": () => paperController({ type: "pid", kp: 0.1 }, [59, 65]),
};

const CHANGES = "Visible changes a minute";
const GOVERNOR_CHANGES = `Governor: ${CHANGES.toLowerCase()}`;
const isLessBetter = (figure) => /late|seconds|changes/.test(figure);

/** Each of a scene's figures: its worst on the devices, and that as text beside the mean. */
function measure(scene, makeController, devices) {
  const results = devices.map((makeDevice) => {
    const controller = makeController();
    const device = makeDevice(controller);
    const changesPerMinute = countChanges(controller);
    const result = { ...scene(controller, device), [CHANGES]: changesPerMinute() };
    [controller, device].forEach((owner) => owner.free?.());
    return result;
  });
  const summarise = (figure) => {
    const values = results.map((result) => result[figure]);
    const worst = (isLessBetter(figure) ? Math.max : Math.min)(...values);
    const show = (value) => value.toFixed(figure.startsWith("% of") ? 0 : 2);
    return [figure, { worst, text: `${show(mean(values))} (${show(worst)})` }];
  };
  return Object.fromEntries(Object.keys(results[0]).map(summarise));
}

/**
 * A row for each figure of each `[name, scene, targets]`, and a column for each controller.
 * The page has the rows that match `shown`.
 */
function besideThePaper(heading, devices, cases, shown) {
  const rows = cases.flatMap(([name, scene, targets]) => {
    const columns = Object.entries(CONTROLLERS).map(([column, make]) => [
      column,
      measure(scene, make, devices),
    ]);
    const { [CHANGES]: changes, ...figures } = columns[0][1];
    return Object.entries(figures).map(([figure, { worst }], index) => {
      const limit = targets[figure];
      const [sign, isMet] = isLessBetter(figure) ? ["≤", worst <= limit] : ["≥", worst >= limit];
      return {
        [heading]: name,
        Figure: figure,
        Target: limit === undefined ? "" : `${sign} ${limit}, ${verdict(isMet)}`,
        ...Object.fromEntries(columns.map(([column, figures]) => [column, figures[figure].text])),
        [GOVERNOR_CHANGES]: index === 0 ? changes.text : "",
      };
    });
  });
  return excerpt(rows, { rows: shown, without: [GOVERNOR_CHANGES] });
}

const pause = (ms) => scenes.interruptions((_, device) => device.pause(ms));
region(
  "govern",
  besideThePaper(
    "Device",
    DEVICES,
    [
      [
        "Too slow, work known, after 1.5 s",
        scenes.overload(1.5, true),
        { "late %": 1, "% of best": 80 },
      ],
      [
        "Too slow, frame times only, after 5 s",
        scenes.overload(5, false),
        { "late %": 3, "% of best": 75 },
      ],
      ["30 Hz cap, from 10 s", scenes.capped, { quality: 0.9 }],
      ["15 s after the load lifts", scenes.loadLifts, { quality: 0.95 }],
      ["Hidden for 30 s, every 5 s", pause(30_000), { quality: 0.99 }],
      ["90 ms spike every 5 s", pause(90 - BUDGET_MS), { quality: 0.97 }],
      ["Five hitches in a row every 7 s", scenes.hitches, { "least quality": 0.97 }],
      ["Scripts fill the frame, work known", scenes.busyScripts, { quality: 0.95 }],
    ],
    /Too slow|30 Hz/,
  ),
);

const PROFILE_SCENES = {
  "Steady load, work known": scenes.overload(5, true),
  "Steady load, frame times only": scenes.overload(5, false),
  "Busy moments, work known": scenes.busyMoments(true),
  "Busy moments, frame times only": scenes.busyMoments(false),
};
region(
  "govern/profiles",
  excerpt(
    Object.entries(PROFILE_SCENES).map(([name, scene]) => {
      const cells = ["smooth", "balanced", "detail"].map((profile) => {
        const figures = Object.values(measure(scene, governor({ profile }), DEVICES)).slice(0, 2);
        return [`\`${profile}\``, figures.map(({ text }) => text).join(", ")];
      });
      return { "Late %, and % of best": name, ...Object.fromEntries(cells) };
    }),
    { rows: /Busy/ },
  ),
);

const BOTTLENECKS = ["Fill rate", "Geometry", "Scripts", "Fill rate, then geometry"];
const RESTORED = { "lowest other knob": 0.95, "lowest knob": 0.95 };
region(
  "govern/knobs",
  besideThePaper(
    "Bound by",
    RIGS,
    BOTTLENECKS.map((name) => [
      name,
      scenes.boundBy(...name.toLowerCase().split(", then ")),
      RESTORED,
    ]),
    /^(Fill rate|Geometry) lowest/,
  ),
);

const STEPPED_LOADS = [
  ["Steady", scenes.steady, 4],
  ["Light, under a 30 Hz cap", scenes.lightUnderCap, 4],
  ...[1, 4, 10].map((seconds) => [`Halved every other ${seconds} s`, scenes.cycling(seconds), 30]),
];
region(
  "govern/steps",
  excerpt(
    STEPPED_LOADS.map(([name, load, most]) => {
      const figures = measure(scenes.steppedRatio(load), governor(), RIGS.slice(0, 60));
      const { text, worst } = figures[CHANGES];
      return {
        Load: name,
        [CHANGES]: text,
        Target: `≤ ${most}, ${verdict(worst <= most)}`,
        "Late %": figures["late %"].text,
        "Pixel ratio": figures.ratio.text,
      };
    }),
    { rows: /Steady|10 s/, without: ["Late %", "Pixel ratio"] },
  ),
);

const { capChange, droppedElsewhere } = scenes;
const onRigs = (scene) => Object.values(measure(scene, governor(), RIGS))[0].text;
aside(
  `On a device too slow for 60 fps, a 30 Hz cap is noticed ${onRigs(capChange(60, 30))} s after it arrives
  and ${onRigs(capChange(30, 60))} s after it lifts. With 8% of frames dropped by something else, a fast
  device keeps a quality of ${onRigs(droppedElsewhere)}.`,
);

function levelsUnder(strategy) {
  const device = new Device({ fixedMs: 2.08, detailMs: 6.18, exponent: 1.5, refreshHz: Infinity });
  const controller = paperController(strategy, [200, 220]);
  play(controller, device, 0.25);
  const levels = Array.from({ length: 10 }, () => {
    const level = Math.round(20 * controller.quality);
    play(controller, device, 0.5);
    return level;
  });
  return { "Level at each iteration": levels.join(" ") };
}

region(
  "govern/paper",
  table([
    { Controller: "Fixed step", ...levelsUnder({ type: "fixed-step" }) },
    ...[0.1, 0.3].map((kp) => ({
      Controller: `\`kp\` ${kp}`,
      ...levelsUnder({ type: "pid", kp }),
    })),
  ]),
);
