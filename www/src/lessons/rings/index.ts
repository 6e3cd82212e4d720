import type { Explanation, World } from "hexnap";

import { type Point, bearing, clamp, distance, toward, within } from "../../shared/geometry.js";
import { counted } from "../../shared/words.js";
import {
  ARIVU,
  COLORS,
  FIELD,
  TOP_SPEED,
  decide,
  openField,
  playerHandle,
  sleepInWords,
} from "../field.js";
import { duration } from "../kit/prose.js";
import type { Lesson } from "../lesson.js";
import { RING_MS, drawRings } from "./picture.js";

const VISION = 6;
/** A shorter arrow would hide its tip under B. */
const LEAST_SPEED = 4;
const A = { x: 8, y: 11 };

/** What both rules make of B. */
interface Situation {
  single: Explanation;
  dual: Explanation;
  /** Metres from the edge of A's vision to B. */
  gap: number;
  /** B's speed toward A. It is negative when B moves away. */
  closing: number;
}

/** `tip` is where B will be in a second. */
function decideBoth(world: World, b: Point, tip: Point): Situation {
  const B = { ...b, velocity: { x: tip.x - b.x, y: tip.y - b.y } };
  const [single, dual] = (["single-ring", "dual-ring"] as const).map((macro) =>
    decide(world, { policy: "paper-fps", paper: { macro } }, { A, B }),
  );
  const closing = distance(b, tip) * Math.cos(bearing(b, tip) - bearing(b, A));
  return { single, dual, gap: distance(A, b) - VISION, closing };
}

function describe({ dual, gap, closing }: Situation): string {
  if (dual.critical) {
    return "B is inside A's vision, where neither ring applies. **A stays awake.**";
  }
  const empty = dual.sleepMs / RING_MS;
  const single =
    closing < 0.05
      ? "B is not closing in, so it sets no limit"
      : `${gap.toFixed(1)} m at ${closing.toFixed(1)} m/s takes ${duration((1000 * gap) / closing)}`;
  return `**Single:** ${single}. **Dual:** ${counted(empty, "empty ring")} × ${RING_MS} ms.`;
}

function answer({ single, dual, gap, closing }: Situation): string {
  const rule = "**The single ring,** which bets that B will not turn round.";
  if (dual.critical) {
    return `${rule} Just now B is in sight, so neither sleeps: drag it out to see.`;
  }
  if (closing >= 0) return `${rule} Just now B is not moving away: turn its arrow to see.`;
  if (single.sleepMs <= dual.sleepMs) {
    return `${rule} Just now B is so far off that the dual ring sleeps as long: drag it nearer to see.`;
  }
  const arrivalMs = (1000 * gap) / TOP_SPEED;
  return (
    `${rule} Here it grants ${duration(single.sleepMs)} against ${duration(dual.sleepMs)}. At the ` +
    `top speed of ${TOP_SPEED} m/s, B could be in sight after ${duration(arrivalMs)}` +
    (arrivalMs < single.sleepMs ? ", with A still asleep." : ", so from this far the bet is safe.")
  );
}

export const lesson: Lesson<"near" | "away" | "inside"> = {
  title: "Two ways to time a nap",
  idea:
    "While nobody is in sight, A's phone can **sleep**: no packets, for up to a second. The " +
    "**single ring** rule times B's arrival from its present course. The **dual ring** rule " +
    "ignores the course and counts empty rings. Two sprinters would close one ring in 100 ms.",
  steps: {
    near: "Drag **B** toward A, until both sleeps are under 500 ms.",
    away: "Drag the tip of B's **arrow** to point away. Which rule notices?",
    inside: "Drag **B** into A's vision.",
  },
  question:
    "Put B just outside A's vision, moving away. Which rule sleeps longer, and what is it betting on?",
  takeaway: "Trusting a player's course gives longer sleeps, until the player turns round.",
  source: `From ${ARIVU}, section 2.2.1. In the library: \`paper.macro\`.`,

  mount(board) {
    const world = openField(VISION);
    const b = { x: 29, y: 8 };
    const run = { angle: bearing(b, A), speed: 8 };
    const tip = (): Point => within(toward(b, run.angle, run.speed), FIELD, 1);

    const figure = board.figure({
      label: "A's vision with the dual ring's rings around it, and B with an arrow for its speed.",
      size: FIELD,
    });
    const arrow = figure.handle({
      label: "B's arrow",
      color: COLORS.B,
      at: tip,
      move(to) {
        run.angle = bearing(b, to);
        run.speed = clamp(distance(b, to), LEAST_SPEED, TOP_SPEED);
      },
      nudge({ x, y }) {
        run.angle += (x * Math.PI) / 12;
        run.speed = clamp(run.speed - y, LEAST_SPEED, TOP_SPEED);
      },
      keys: "Left and right turn it. Up and down change its speed.",
    });
    const handleOfB = playerHandle(figure, "B", b, (to) => within(to, FIELD, LEAST_SPEED));
    board.legend([
      { text: "Empty ring", color: "safe", look: "tint" },
      { text: "B's ring", color: "safe", look: "dashes" },
      { text: "B's next second", color: COLORS.B, look: "line" },
    ]);
    const showSingle = board.readout("Single ring's sleep");
    const showDual = board.readout("Dual ring's sleep");

    board.onDraw(() => {
      const situation = decideBoth(world, b, tip());
      const { single, dual, closing } = situation;
      const pen = figure.begin();
      drawRings(pen, A, b, tip(), dual);
      pen.token("A", A, COLORS.A);
      showSingle(...sleepInWords(single.sleepMs));
      showDual(...sleepInWords(dual.sleepMs));
      board.say(describe(situation));
      const longestMs = Math.max(single.sleepMs, dual.sleepMs);
      if (board.changed(handleOfB) && longestMs < 500) board.done("near");
      if (board.changed(arrow) && closing < 0) board.done("away");
      if (dual.critical) board.done("inside");
    });
    return { answer: () => answer(decideBoth(world, b, tip())), free: () => world.free() };
  },
};
