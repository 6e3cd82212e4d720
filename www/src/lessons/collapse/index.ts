import { type Point, type Size, clamp } from "../../shared/geometry.js";
import type { Board } from "../kit/board.js";
import type { Figure } from "../kit/figure.js";
import type { Lesson, Mounted } from "../lesson.js";
import { type Angles, type Area, type Camera, turnBy } from "./camera.js";
import { centimetres, drawErrors } from "./chart.js";
import { type Collapse, History, isFlatAround, trianglesByPart } from "./history.js";
import { KNOB, PARTS } from "./land.js";
import { drawCloseUp, drawLand } from "./picture.js";
import "./collapse.css";

type Step = "scrub" | "onward" | "lift" | "turn";

const LIFT_RANGE = [-0.6, 1.6] as const;
const LIFT_PER_KEY = 0.1;
/** From this height the ringed vertex counts as a spike, in metres. */
const LEAST_SPIKE = 0.25;
const FIRST_ANGLES: Angles = { yaw: -0.2, pitch: 0.62 };
/** A smaller turn of the view is a slip of the finger, in radians. */
const LEAST_TURN = 0.1;
const COLLAPSE_MS = 700;
const RADIANS_PER_PIXEL = 0.008;
/** A collapse that adds less error than this, in metres, is described as adding none. */
const NO_ERROR = 0.0005;
/** The error that the lesson's question asks about, in metres. */
const ASKED_ERROR = 0.01;
/** From this width the close-up and the chart stand beside the land, and below it under the land. */
const BESIDE_FROM_PX = 520;

const figureSize = (width: number): Size => ({
  width,
  height: width >= BESIDE_FROM_PX ? Math.max(300, 0.52 * width) : 0.62 * width + 160,
});

function layOut({ width, height }: Size): Record<"land" | "closeUp" | "chart", Area> {
  if (width >= BESIDE_FROM_PX) {
    const side = { x: 0.72 * width, width: 0.28 * width };
    return {
      land: { x: 0, y: 0, width: side.x, height },
      closeUp: { ...side, y: 0, height: 0.62 * height },
      chart: { ...side, y: 0.62 * height, height: 0.38 * height },
    };
  }
  const under = { y: height - 160, width: width / 2, height: 160 };
  return {
    land: { x: 0, y: 0, width, height: under.y },
    closeUp: { ...under, x: 0 },
    chart: { ...under, x: under.width },
  };
}

/** Calls `onDrag` with the pixels moved by a drag that starts on the picture, not on a handle. */
function followDrags({ element }: Figure, onDrag: (rightPx: number, downPx: number) => void): void {
  let last: PointerEvent | undefined;
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !(event.target instanceof SVGElement)) return;
    element.setPointerCapture(event.pointerId);
    last = event;
  });
  element.addEventListener("pointermove", (event) => {
    if (!last || !element.hasPointerCapture(event.pointerId)) return;
    if (last.pointerId === event.pointerId) {
      onDrag(event.clientX - last.clientX, event.clientY - last.clientY);
    }
    last = event;
  });
}

function explain({ before, ends, error, trianglesAfter }: Collapse, errorBefore: number): string {
  const isOnBorder = before.faces.length - trianglesAfter === 1;
  const border = isOnBorder ? " On the border, only one triangle goes." : "";
  if (error - errorBefore >= NO_ERROR) {
    return `This one changes the shape: the error grows by **${centimetres(error - errorBefore)}**.${border}`;
  }
  const byFlatEnds = [
    "This edge runs **along a crease**, so its ends slide and the crease stays sharp.",
    "One end lies on a **flat** part, so it can slide and the shape stays.",
    "The surface is **flat** around this edge, so the shape stays.",
  ];
  return byFlatEnds[ends.filter((end) => isFlatAround(before, end)).length] + border;
}

function ordinal(number: number): string {
  const rule = new Intl.PluralRules("en", { type: "ordinal" }).select(number);
  return `${number}${{ one: "st", two: "nd", few: "rd" }[rule as string] ?? "th"}`;
}

function mount(board: Board<Step>): Mounted {
  const angles = { ...FIRST_ANGLES };
  let lift = 0;
  let history = new History(lift);
  let camera: Camera | undefined;
  const setLift = (metres: number): void => {
    lift = clamp(metres, ...LIFT_RANGE);
    const rebuilt = new History(lift);
    history.free();
    history = rebuilt;
    if (lift >= LEAST_SPIKE) board.done("lift");
  };
  const turn = (yaw: number, pitch: number): void => {
    turnBy(angles, yaw, pitch);
    const turned = Math.hypot(angles.yaw - FIRST_ANGLES.yaw, angles.pitch - FIRST_ANGLES.pitch);
    if (turned >= LEAST_TURN) board.done("turn");
    board.redraw();
  };

  const figure = board.figure({
    label:
      "A mesh with a ridge, a plain and a hill, a close-up of one collapse, and a chart of the error",
    size: figureSize,
  });
  figure.element.classList.add("land");
  followDrags(figure, (rightPx, downPx) =>
    turn(-rightPx * RADIANS_PER_PIXEL, downPx * RADIANS_PER_PIXEL),
  );
  const knobAt = (height: number): Point =>
    camera?.project([KNOB.x, height, KNOB.z]) ?? { x: 0, y: 0 };
  figure.handle({
    label: "A vertex to lift",
    at: () => knobAt(lift),
    move: ({ y }) => setLift((knobAt(0).y - y) / (camera?.upScale ?? 1)),
    nudge: ({ y }) => setLift(lift - y * LIFT_PER_KEY),
  });

  const stop = (): void => board.animate(() => false);
  const scrub = board.slider({
    label: "This collapse",
    min: 0,
    max: 100,
    step: 1,
    value: 0,
    format: (percent) => `${percent}%`,
    onChange: stop,
  });
  const order = board.slider({
    label: "Which collapse",
    min: 1,
    max: history.collapses.length,
    step: 1,
    value: 1,
    format: ordinal,
    onChange() {
      stop();
      scrub.value = 0;
    },
  });
  const moveOn = (): void => {
    if (order.value === history.collapses.length) return void (scrub.value = 100);
    order.value++;
    scrub.value = 0;
  };
  let played: number | undefined;
  board.button("Collapse this edge", () => {
    // A second press finishes the one under way, so that quick presses step on quickly.
    if (board.reducedMotion || scrub.value === 100 || scrub.value === played) {
      stop();
      return moveOn();
    }
    let percent = scrub.value;
    board.animate((elapsedMs) => {
      percent += (100 * elapsedMs) / COLLAPSE_MS;
      scrub.value = percent;
      played = percent < 100 ? scrub.value : undefined;
      if (percent >= 100) moveOn();
      return percent < 100;
    });
  });
  board.button("Turn the view", () => turn(-Math.PI / 6, 0));
  const showTriangles = board.readout("Triangles");
  const showError = board.readout("Error");
  const showKnob = board.readout("Ringed vertex");

  board.onDraw(() => {
    const { collapses, knobGoesAt } = history;
    // Lifting the vertex may change how many collapses there are.
    order.element.querySelector("input")?.setAttribute("max", String(collapses.length));
    order.value = Math.min(order.value, collapses.length);
    const index = order.value - 1;
    const [collapse, share] = [collapses[index], scrub.value / 100];
    const moment = { collapse, share, shape: history.shapeAt(collapse, share) };

    const pen = figure.begin();
    const { land, closeUp, chart } = layOut(pen);
    camera = drawLand(pen, land, angles, moment);
    for (const area of [closeUp, chart]) {
      pen.rect(area, area.width, area.height, { fill: "bg", stroke: "line", width: 1 });
    }
    drawCloseUp(pen, closeUp, angles.yaw, moment);
    drawErrors(pen, chart, collapses, index);

    const errorBefore = index > 0 ? collapses[index - 1].error : 0;
    board.say(explain(collapse, errorBefore));
    showTriangles(`${collapse.before.faces.length} → ${collapse.trianglesAfter}`);
    showError(centimetres(collapse.error));
    showKnob(knobGoesAt ? `goes ${ordinal(knobGoesAt)}` : "stays", "accent");
    if (board.changed(scrub) && share > 0.9) board.done("scrub");
    if (board.changed(order) && collapse.error >= NO_ERROR) board.done("onward");
  });
  return { answer: () => answer(history.collapses, lift), free: () => history.free() };
}

function answer(collapses: Collapse[], lift: number): string {
  const index = collapses.findIndex(({ error }) => error > ASKED_ERROR);
  const [full, left] = [0, index].map((at) => trianglesByPart(collapses[at].before));
  const [ridge, plain, hill] = PARTS.map((_, part) => `${left[part]} of its ${full[part]}`);
  const bump = Math.abs(lift) >= LEAST_SPIKE ? `, with your ${lift > 0 ? "spike" : "pit"},` : "";
  return (
    `**The ${left[2] > left[0] ? "hill" : "ridge"}.** Slide to the ${ordinal(index + 1)} collapse, ` +
    `the first to pass ${100 * ASKED_ERROR}\u00a0cm. As it begins, the hill still has ${hill} ` +
    `triangles, the ridge ${ridge} and the plain${bump} ${plain}. A straight crease is two flat ` +
    "faces, which few triangles describe exactly. A curve bends everywhere."
  );
}

export const lesson: Lesson<Step> = {
  title: "One edge collapse",
  idea:
    "A mesh is made simpler one **edge** at a time: its two ends merge, and the triangles beside " +
    "it vanish. The edge that adds least **error**, the distance from the original shape, goes " +
    "first. Played backwards, the same list adds detail, so one mesh serves every device.",
  steps: {
    scrub: "Slide **This collapse** to its end, and watch the orange triangles vanish.",
    onward: "Slide **Which collapse** until the error grows. What went first, and what stays?",
    lift: "Drag the **ringed vertex** up into a spike. When does it go now?",
    turn: "Drag the land to turn it, or press **Turn the view**. Is the ridge still sharp?",
  },
  question:
    "The ridge is sharp and the hill is gentle. Which keeps more triangles, if the error " +
    `must stay under ${100 * ASKED_ERROR}\u00a0cm?`,
  takeaway: "Flat parts of a mesh lose their triangles for free, and curves keep theirs longest.",
  source:
    "Garland and Heckbert (1997) and Hoppe (1996), by the library's `ProgressiveMesh`. A grid " +
    "square is a metre. The error is its estimate of the root mean square distance from the original.",
  mount,
};
