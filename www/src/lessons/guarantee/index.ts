import type { World } from "hexnap";

import { clamp } from "../../shared/geometry.js";
import { ARIVU, COLORS, TICK_MS, TOP_SPEED, openField } from "../field.js";
import { duration } from "../kit/prose.js";
import { remember } from "../kit/remember.js";
import type { Lesson } from "../lesson.js";
import {
  DURATION_MS,
  LATEST_TURN_MS,
  type Script,
  type Tick,
  VISION,
  play,
  timeSpentMs,
} from "./chase.js";
import { LANE, drawGuaranteedLane, drawPaperLane } from "./lanes.js";
import { TimeScale, drawTimeline, timelineSize } from "./timeline.js";

const FIRST: Script = { turnMs: 800, chargeSpeed: TOP_SPEED, wakeLatencyMs: 300 };
const LAST_TICK_MS = DURATION_MS - TICK_MS;
/** Playing is slowed, so that the eye can follow both pictures. */
const PLAY_RATE = 0.4;

function describe(script: Script, paper: Tick[], guaranteed: Tick[]): string {
  if (timeSpentMs(guaranteed, "missed") > 0) {
    return `B breaks the ${TOP_SPEED} m/s that the server was promised, so **the guarantee is void.**`;
  }
  if (script.chargeSpeed > TOP_SPEED) {
    return `B is over the promised ${TOP_SPEED} m/s. Nothing is guaranteed now, though that rule has not missed yet.`;
  }
  if (!paper.some((tick) => tick.inSight)) {
    return "B is too slow to come into sight in this time, so **there is nothing to miss.**";
  }
  const paperMs = timeSpentMs(paper, "missed");
  return paperMs > 0
    ? `B turns after the paper's rule has decided. **A sleeps for ${duration(paperMs)} with B in sight.**`
    : "A happens to wake before B arrives. **The paper's rule is lucky this time.**";
}

/** Plays every turn that the learner can pick. */
function answer(world: World, chargeSpeed: number, wakeLatencyMs: number): string {
  const scripts = Array.from({ length: LATEST_TURN_MS / TICK_MS + 1 }, (_, tick) => ({
    turnMs: tick * TICK_MS,
    chargeSpeed,
    wakeLatencyMs,
  }));
  const [paper, guaranteed] = (["paper-fps", "guaranteed"] as const).map((policy) =>
    scripts.map((script) => play(world, policy, script)),
  );
  const misses = (runs: Tick[][]): number =>
    runs.filter((ticks) => timeSpentMs(ticks, "missed") > 0).length;
  const longest = (runs: Tick[][]): string =>
    duration(Math.max(...runs.flat().map((tick) => tick.window?.durationMs ?? 0)));
  const callsAreOn = Number.isFinite(wakeLatencyMs);
  const price = callsAreOn
    ? "Switch the calls off to see what it does without them."
    : "With no way to call A back, it grants only sleeps that end before B could arrive at " +
      `${TOP_SPEED} m/s. The price is shorter sleeps: at most ${longest(guaranteed)} here, ` +
      `against ${longest(paper)}.`;
  return (
    `**Not while B keeps to ${TOP_SPEED} m/s.** At this ${chargeSpeed} m/s, with wake calls ` +
    `${callsAreOn ? "on" : "off"}, it misses in ${misses(guaranteed)} of the ${scripts.length} ` +
    `turns that you can pick, and the paper's rule in ${misses(paper)}. ${price}`
  );
}

export const lesson: Lesson<"miss" | "look" | "cheat"> = {
  title: "A guess against a guarantee",
  idea:
    "The paper's rule sees monster B walk away, lets A's phone sleep for a whole second, and " +
    "does not look again. The **guaranteed** rule keeps asking where B **could** get, at top " +
    "speed, before a wake call would reach A. It calls as soon as that nears A's vision.",
  steps: {
    miss: "Drag B's **turn** to the left, until the paper's rule misses.",
    look: "Drag **Now** under the stripes, and compare the pictures.",
    cheat: "Speed up B's **charge** until the guarantee fails too.",
  },
  question:
    `Put B back to ${TOP_SPEED} m/s and switch off wake calls. ` +
    "Can any turn make the guaranteed rule miss now?",
  takeaway:
    "A rule that asks where a player **could** be misses nobody who keeps to the top speed.",
  source: `The guess is the single ring of ${ARIVU}. In the library: the \`paper-fps\` and \`guaranteed\` policies.`,

  mount(board) {
    const world = openField(VISION);
    const script = { ...FIRST };
    let nowMs = 2 * TICK_MS;

    const paperLane = board.figure({ label: "A and B now, under the paper's rule.", size: LANE });
    const ourLane = board.figure({ label: "A and B now, under the guaranteed rule.", size: LANE });
    const timeline = board.figure({
      label: "When B turns and comes into sight, and when A sleeps under each rule.",
      size: timelineSize,
    });
    let scale = new TimeScale(timeline.begin());
    const seek = (toMs: number): void => {
      nowMs = clamp(toMs, 0, LAST_TICK_MS);
      board.stop();
    };
    const turn = timeline.handle({
      label: "B's turn",
      color: COLORS.B,
      at: () => scale.at(script.turnMs, "b"),
      move: ({ x }) => (script.turnMs = scale.tickAt(x, LATEST_TURN_MS)),
      nudge: ({ x }) => (script.turnMs = clamp(script.turnMs + x * TICK_MS, 0, LATEST_TURN_MS)),
    });
    const now = timeline.handle({
      label: "Now",
      color: "ink",
      at: () => scale.at(nowMs + TICK_MS / 2, "axis"),
      move: ({ x }) => seek(scale.tickAt(x, LAST_TICK_MS)),
      nudge: ({ x }) => seek(nowMs + x * TICK_MS),
    });
    board.legend([
      { text: "A is awake", color: "awake" },
      { text: "Asleep", color: "accent" },
      { text: "A miss", color: "warn", look: "stripes" },
    ]);
    const showMisses = [board.readout("Paper's rule misses"), board.readout("Guaranteed misses")];
    board.slider({
      label: "B's charge",
      min: TOP_SPEED / 2,
      max: 3 * TOP_SPEED,
      step: 1,
      value: script.chargeSpeed,
      format: (speed) => `${speed} m/s`,
      onChange: (speed) => (script.chargeSpeed = speed),
    });
    board.toggle({
      label: "Wake calls",
      value: true,
      onChange: (isOn) => (script.wakeLatencyMs = isOn ? FIRST.wakeLatencyMs : Infinity),
    });
    if (!board.reducedMotion) {
      board.button("Play slowly", () => {
        let playedMs = 0;
        board.animate((elapsedMs) => {
          playedMs += PLAY_RATE * elapsedMs;
          nowMs = Math.min(Math.floor(playedMs / TICK_MS) * TICK_MS, LAST_TICK_MS);
          return nowMs < LAST_TICK_MS;
        });
      });
    }

    board.onDraw(() => {
      const [paper, guaranteed] = [
        play(world, "paper-fps", script),
        play(world, "guaranteed", script),
      ];
      const tick = nowMs / TICK_MS;
      drawPaperLane(paperLane.begin(), script, nowMs, paper[tick]);
      drawGuaranteedLane(ourLane.begin(), script, nowMs, guaranteed[tick]);
      const pen = timeline.begin();
      scale = new TimeScale(pen);
      drawTimeline(pen, script, nowMs, { paper, guaranteed });

      const missedMs = [paper, guaranteed].map((ticks) => timeSpentMs(ticks, "missed"));
      missedMs.forEach((ms, row) => showMisses[row](duration(ms), ms > 0 ? "warn" : "ink"));
      board.say(describe(script, paper, guaranteed));
      const isEarlier = script.turnMs < FIRST.turnMs;
      if (board.changed(turn) && isEarlier && missedMs[0] > 0) board.done("miss");
      if (board.changed(now) && paper[tick].link === "missed") board.done("look");
      if (missedMs[1] > 0) board.done("cheat");
    });
    const answerAt = remember((speed: number, latencyMs: number) =>
      answer(world, speed, latencyMs),
    );
    return {
      answer: () => answerAt(script.chargeSpeed, script.wakeLatencyMs),
      free: () => world.free(),
    };
  },
};
