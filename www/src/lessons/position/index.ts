import { distance } from "../../shared/geometry.js";
import { COLORS, TICK_MS, openField } from "../field.js";
import { percent } from "../kit/prose.js";
import type { Lesson } from "../lesson.js";
import { barsSize, drawBars, drawTrack, inBytes, inSteps } from "./picture.js";
import { type Lap, type Move, type Setting, VISION, measure } from "./stream.js";
import { CORNER_TICKS, GROUND, LAP_TICKS, nearest } from "./track.js";

const STEPS = { "10 cm": 0.1, "1 cm": 0.01, "1 mm": 0.001 };
type StepName = keyof typeof STEPS;
const STEP_NAMES = Object.keys(STEPS) as StepName[];

const FIRST_TICK = 60;
/** With this many dodges a second, and the rest as it starts, a position takes about two bytes. */
const MANY_DODGES = 10;
/** A corner lasts one tick, which a finger could not find, so a drag snaps to it from this near. */
const SNAP_TICKS = 6;

function describe({ guess, place, correction }: Move): string {
  if (correction.x === 0 && correction.y === 0) {
    return "A's guess is **right to the nearest step**, so the correction is zero.";
  }
  const centimetres = Number((100 * distance(guess, place)).toPrecision(2));
  return `A's guess is **about ${centimetres} cm out**, so the server sends ${inSteps(correction)} steps.`;
}

export const lesson: Lesson<"corner" | "dodge" | "alone"> = {
  title: "Why a predicted position costs two bytes",
  idea:
    `Every ${TICK_MS} ms the server tells A where the others are. Both ends **guess** that each ` +
    "will repeat its last move, so only the **correction** is sent, in whole steps. Small " +
    "corrections are common and get the shortest codes. Among several players, a position and " +
    "its heading usually take under two bytes.",
  steps: {
    corner: "Drag **B** along the track to a sharp corner, where the guess fails.",
    dodge: `Turn **Dodges** up to ${MANY_DODGES} a second or more, and watch the bytes.`,
    alone: "Bring **Runners** down to 1, so that nobody shares B's packet.",
  },
  question:
    "A step of 1 mm is a hundred times finer than one of 10 cm. How much more does it cost?",
  takeaway: "Only what cannot be guessed need be sent, and most of a move can be guessed.",
  source: "In the library: `Replicator` writes these packets, and a `Replica` reads them.",

  mount(board) {
    const world = openField(VISION);
    let tick = FIRST_TICK;
    const track = board.figure({
      label: "B's lap of a track, and a magnifier on A's guess and B's true place.",
      size: GROUND,
    });
    const runner = track.handle({
      label: "Player B",
      text: "B",
      color: COLORS.B,
      keys: "The arrow keys move B along the track, a tick at a time.",
      at: () => lapAt(step.value).moves[tick].place,
      move(to) {
        const places = lapAt(step.value).moves.map(({ place }) => place);
        const near = nearest(places, to);
        tick = CORNER_TICKS.find((corner) => Math.abs(corner - near) <= SNAP_TICKS) ?? near;
      },
      nudge: ({ x, y }) => (tick = (tick + x + y + LAP_TICKS) % LAP_TICKS),
    });
    const bars = board.figure({
      label: "The bytes of a position as floats, in whole steps, and predicted.",
      size: barsSize,
    });
    board.legend([
      { text: "Last move", color: "muted", look: "line" },
      { text: "A's guess", color: COLORS.A, look: "dashes" },
      { text: "Corrections", color: "warn" },
      { text: "Checksum", color: "ink", look: "stripes" },
    ]);
    const showPosition = board.readout("A position, on average");
    const showRate = board.readout("A receives");
    const dodges = board.slider({
      label: "Dodges",
      min: 0,
      max: 1000 / TICK_MS,
      step: 1,
      value: 0,
      format: (count) => (count > 0 ? `${count} a second` : "none"),
    });
    const runners = board.slider({
      label: "Runners",
      min: 1,
      max: 12,
      step: 1,
      value: 8,
      format: String,
    });
    const step = board.choice<StepName>({
      label: "Step",
      options: { "10 cm": "10 cm steps", "1 cm": "1 cm steps", "1 mm": "1 mm steps" },
      value: "1 cm",
      wide: true,
    });

    /** The laps of the present runners and dodges, each measured when it is first asked for. */
    let known: { crowd: string; laps: Partial<Record<StepName, Lap>> } | undefined;
    function lapAt(name: StepName): Lap {
      const crowd = `${runners.value} ${dodges.value}`;
      if (known?.crowd !== crowd) known = { crowd, laps: {} };
      const setting: Setting = {
        runners: runners.value,
        dodgesPerSecond: dodges.value,
        precision: STEPS[name],
      };
      return (known.laps[name] ??= measure(world, setting));
    }

    board.onDraw(() => {
      const lap = lapAt(step.value);
      drawTrack(track.begin(), lap, tick);
      drawBars(bars.begin(), lap);
      showPosition(`${inBytes(lap.bytesPerPosition)} bytes`, "accent");
      showRate(`${Math.round(lap.bytesPerSecond)} B/s`);
      board.say(describe(lap.moves[tick]));
      if (board.changed(runner) && CORNER_TICKS.includes(tick)) board.done("corner");
      if (board.changed(dodges) && dodges.value >= MANY_DODGES) board.done("dodge");
      if (board.changed(runners) && runners.value === 1) board.done("alone");
    });

    function answer(): string {
      const [coarse, middle, fine] = STEP_NAMES.map((name) => lapAt(name).bytesPerPosition);
      const { checksumBytes, bytesPerPosition } = lapAt(step.value);
      return (
        `**${inBytes(fine - coarse)} bytes more.** With these runners and dodges, a position takes ` +
        `${inBytes(coarse)} bytes at 10 cm, ${inBytes(middle)} at 1 cm and ${inBytes(fine)} at ` +
        "1 mm. A finer step only adds digits to the corrections, and a right guess has none. " +
        `Each packet's two-byte checksum is ${percent(checksumBytes / bytesPerPosition)} of the ` +
        "cost on show. A network's own headers are not counted."
      );
    }
    return { answer, free: () => world.free() };
  },
};
