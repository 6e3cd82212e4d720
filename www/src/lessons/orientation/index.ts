import type { Explanation, World } from "hexnap";

import { bearing, toward, within } from "../../shared/geometry.js";
import {
  ARIVU,
  COLORS,
  FIELD,
  type Name,
  decide,
  openField,
  playerHandle,
  sleepInWords,
} from "../field.js";
import { duration } from "../kit/prose.js";
import type { Lesson } from "../lesson.js";
import { NOSE, type Watcher, degrees, drawViews, turnToSee } from "./picture.js";

/** The whole field is in range, so that the orientation rule always decides. */
const VISION = FIELD.width + FIELD.height;
/** Degrees a second. */
const TURN_RATE = { min: 60, max: 720, step: 30, value: 180 };
const KEY_TURN = Math.PI / 18;
/** The distances that the answer compares, in metres. */
const APART = [2, 28];

const radians = (angle: number): number => (angle * Math.PI) / 180;

function decideFacing(world: World, players: Record<Name, Watcher>, rate: number): Explanation {
  return decide(world, { policy: "paper-mmorpg", paper: { turnRate: radians(rate) } }, players);
}

/** Tries the players' present angles at other distances, or back to back if those give no sleep. */
function answer(world: World, { A, B }: Record<Name, Watcher>, rate: number): string {
  const sleeps = decideFacing(world, { A, B }, rate).sleepMs > 0;
  const [ofA, ofB] = sleeps ? [A, B].map(({ heading }) => heading - bearing(A, B)) : [Math.PI, 0];
  const [near, far] = APART.map((metres) => {
    const players = { A: { x: 6, y: 11, heading: ofA }, B: { x: 6 + metres, y: 11, heading: ofB } };
    return `${duration(decideFacing(world, players, rate).sleepMs)} at ${metres} m`;
  });
  const stance = sleeps ? "At these angles" : "At these angles A stays awake. Back to back";
  return (
    `**No.** ${stance}, and at ${rate}° a second, it sleeps for ${near}, and for ${far}. Within ` +
    "range, only angles count. That is the rule's weak spot: from close by, B can run round into " +
    "view without anybody turning."
  );
}

export const lesson: Lesson<"turn" | "both" | "flick"> = {
  title: "Near, but looking away",
  idea:
    "A and B are in range of each other on open ground, but each sees only 120° of it. The " +
    "**orientation** rule lets A's phone sleep, with no packets, for as long as it would take " +
    "**either** player to turn until the other comes into view.",
  steps: {
    turn: "Drag the **knob** in front of A, to look away from B.",
    both: "Drag B's **knob** away too, until A may sleep.",
    flick: "Raise the **turn rate** to the top: a flick of a mouse.",
  },
  question: "Stand them back to back. Does A sleep longer when B is farther away?",
  takeaway: "Players in range of each other can sleep while both look away.",
  source: `From ${ARIVU}, section 2.2.2. In the library: \`paper.micro\`.`,

  mount(board) {
    const world = openField(VISION);
    const players = { A: { x: 13, y: 12, heading: -0.5 }, B: { x: 27, y: 10, heading: 2.5 } };

    const figure = board.figure({
      label: "A and B with their fields of view, and the turn that each needs to see the other.",
      size: FIELD,
    });
    const [knobOfA, knobOfB] = (["A", "B"] as const).map((name) => {
      const player = players[name];
      const knob = figure.handle({
        label: `${name}'s facing`,
        color: COLORS[name],
        at: () => toward(player, player.heading, NOSE),
        move: (to) => (player.heading = bearing(player, to)),
        nudge: ({ x, y }) => (player.heading += (x + y) * KEY_TURN),
        keys: "The arrow keys turn it.",
      });
      playerHandle(figure, name, player, (to) => within(to, FIELD, NOSE + 0.8));
      return knob;
    });
    board.legend([
      { text: "A's view", color: COLORS.A, look: "tint" },
      { text: "B's view", color: COLORS.B, look: "tint" },
      { text: "Turn needed", color: "ink", look: "line" },
    ]);
    const showTurns = [board.readout("A must turn"), board.readout("B must turn")];
    const showSleep = board.readout("A's sleep");
    const rate = board.slider({
      label: "Turn rate",
      ...TURN_RATE,
      format: (value) => `${value}° a second`,
      onChange: (value) => value === TURN_RATE.max && board.done("flick"),
    });

    let hasTurnedB = false;
    board.onDraw(() => {
      const { A, B } = players;
      const { sleepMs, fieldOfView } = decideFacing(world, players, rate.value);
      drawViews(figure.begin(), players, fieldOfView);
      const turns = [turnToSee(A, B, fieldOfView), turnToSee(B, A, fieldOfView)].map(Math.abs);
      turns.forEach((turn, index) => showTurns[index](degrees(turn)));
      showSleep(...sleepInWords(sleepMs));
      board.say(describe(turns, rate.value, sleepMs));
      if (board.changed(knobOfA) && turns[0] > 0) board.done("turn");
      if (board.changed(knobOfB)) hasTurnedB = turns[1] > 0;
      if (hasTurnedB && sleepMs > 0) board.done("both");
    });
    return { answer: () => answer(world, players, rate.value), free: () => world.free() };
  },
};

function describe([ofA, ofB]: number[], rate: number, sleepMs: number): string {
  if (ofA === 0) return "B is in A's view. **A stays awake.**";
  if (ofB === 0) return "A looks away, but B sees A and could strike. **A stays awake.**";
  const turn = Math.min(ofA, ofB);
  const turnMs = (1000 * turn) / radians(rate);
  const sum = `The smaller turn, ${degrees(turn)}, takes ${duration(Math.floor(turnMs))}.`;
  return sleepMs > 0
    ? `${sum} **A sleeps for ${duration(sleepMs)}**: whole 50 ms ticks, up to a second.`
    : `${sum} No sleep is under 100 ms, so **A stays awake.**`;
}
