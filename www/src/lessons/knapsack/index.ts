import { type Point, type Size, clamp, distance } from "../../shared/geometry.js";
import type { Board } from "../kit/board.js";
import type { Figure } from "../kit/figure.js";
import type { Lesson, Mounted } from "../lesson.js";
import { answer } from "./answer.js";
import { drawBags } from "./bags.js";
import { BEST_INK, NEAREST_INK, drawField } from "./field.js";
import {
  BUDGET_MB,
  FIELD,
  type Level,
  type Picks,
  type Thing,
  importanceOf,
  pick,
  startingLevel,
  totalImportance,
  totalMb,
} from "./level.js";
import "./knapsack.css";

type Step = "walk" | "activity" | "budget" | "pack";

/** A shorter move of the player is a slip of the finger, in the field's units. */
const LEAST_WALK = 1.5;
/** From this width the bags stand beside the field, and below it under the field. */
const BESIDE_FROM_PX = 520;
const BAGS_BESIDE = { x: FIELD.width, y: 0, width: 84, height: FIELD.height };
const BAGS_UNDER = { x: 0, y: FIELD.height, width: FIELD.width, height: 84 };
/** Keeps an object and its label on the field. */
const FIELD_MARGIN = 12;
/** A press that moves less than this is a tap. */
const TAP_PX = 6;

function figureSize(widthPx: number): Size {
  const bags = widthPx >= BESIDE_FROM_PX ? BAGS_BESIDE : BAGS_UNDER;
  return { width: bags.x + bags.width, height: bags.y + bags.height };
}

function moveOnField(point: Point, to: Point): void {
  point.x = clamp(to.x, FIELD_MARGIN, FIELD.width - FIELD_MARGIN);
  point.y = clamp(to.y, FIELD_MARGIN, FIELD.height - FIELD_MARGIN);
}

/** A handle that drags an object, and calls `onTap` for a tap, Enter or Space. */
function addThingHandle(figure: Figure, thing: Thing, onTap: () => void): HTMLElement {
  let pressed: PointerEvent | undefined;
  const { element } = figure.handle({
    label: thing.kind,
    at: () => thing,
    move(to) {
      if (!pressed) moveOnField(thing, to);
    },
  });
  element.classList.add("thing");
  element.addEventListener("pointerdown", (event) => {
    if (event.button === 0) pressed = event;
  });
  const onMove = ({ clientX, clientY }: PointerEvent): void => {
    if (pressed && Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY) > TAP_PX) {
      pressed = undefined;
    }
  };
  // This listener runs before the handle's own, so that the move which starts a drag counts.
  element.addEventListener("pointermove", onMove, { capture: true });
  element.addEventListener("pointerup", () => pressed && onTap());
  element.addEventListener("lostpointercapture", () => (pressed = undefined));
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onTap();
  });
  return element;
}

function compare(level: Level, picks: Picks, packed: Thing[]): string {
  const [best, nearest, yours] = [picks.best, picks.nearest, packed].map((things) =>
    totalImportance(things, level),
  );
  if (yours === best && yours > 0) {
    return `**You matched the knapsack** with ${yours}. It cannot be beaten: no bag that fits holds more.`;
  }
  if (yours > 0) {
    return `Your bag holds **${yours}**, and the knapsack's **${best}**. Tap an object again to take it out.`;
  }
  if (best === 0) return "Nothing in view fits the budget.";
  if (best === nearest) {
    return `Both hold **${best}**: here the nearest objects happen to be a best bag.`;
  }
  return `From the same ${level.budgetMb} MB, the knapsack gets an importance of **${best}**, and nearest first only **${nearest}**.`;
}

function mount(board: Board<Step>): Mounted {
  const level = startingLevel();
  let picks = pick(level);
  let packed: Thing[] = [];
  let refusal: string | undefined;
  const start = { ...level.player };

  const tap = (thing: Thing): void => {
    const leftMb = level.budgetMb - totalMb(packed);
    if (packed.includes(thing)) packed = packed.filter((other) => other !== thing);
    else if (!picks.inView.includes(thing)) refusal = `The ${thing.kind} is out of view.`;
    else if (thing.megabytes <= leftMb) packed.push(thing);
    else
      refusal = `**The ${thing.kind} does not fit:** it needs ${thing.megabytes} MB, and your bag has ${leftMb} left.`;
    board.redraw();
  };

  const figure = board.figure({
    label: "Objects around a player, and the bags that nearest first, the knapsack and you pack",
    size: figureSize,
  });
  figure.handle({
    label: "Player",
    text: "P",
    color: "ink",
    at: () => level.player,
    move: (to) => moveOnField(level.player, to),
  }).element.style.zIndex = "1";
  const handles = level.things.map((thing) => addThingHandle(figure, thing, () => tap(thing)));

  board.choice({
    label: "Activity",
    options: { fighting: "Fighting", exploring: "Exploring" },
    value: level.activity,
    onChange(activity) {
      level.activity = activity;
      board.done("activity");
    },
  });
  board.slider({
    label: "Budget",
    ...BUDGET_MB,
    value: level.budgetMb,
    format: (megabytes) => `${megabytes} MB`,
    onChange(megabytes) {
      level.budgetMb = megabytes;
      board.done("budget");
    },
  });

  board.onDraw(() => {
    picks = pick(level);
    packed = packed.filter((thing) => picks.inView.includes(thing));
    while (totalMb(packed) > level.budgetMb) packed.pop();

    const pen = figure.begin();
    drawField(pen, level, picks, packed);
    const bags = [
      { name: "Nearest first", ink: NEAREST_INK, things: picks.nearest },
      { name: "Knapsack", ink: BEST_INK, things: picks.best },
      {
        name: "Yours",
        ink: { stroke: "ink", width: 2.5 },
        things: packed,
        hint: ["tap objects", "to pack"],
      },
    ];
    drawBags(pen, pen.width > FIELD.width ? BAGS_BESIDE : BAGS_UNDER, bags, level);
    level.things.forEach((thing, index) => {
      const action = packed.includes(thing) ? "takes it out of" : "puts it in";
      handles[index].ariaLabel =
        `${thing.kind}, ${thing.megabytes} MB, importance ${importanceOf(thing, level)}. Enter ${action} your bag`;
    });
    board.say(refusal ?? compare(level, picks, packed));
    refusal = undefined;

    if (distance(level.player, start) >= LEAST_WALK) board.done("walk");
    const yours = totalImportance(packed, level);
    if (yours > 0 && yours === totalImportance(picks.best, level)) board.done("pack");
  });
  return { answer: () => answer(level) };
}

export const lesson: Lesson<Step> = {
  title: "The knapsack against nearest first",
  idea:
    "A phone cannot download every object in view (the circle). Each has a **size** (its square) and an " +
    "**importance** to what the player is doing (its number). Nearest first fills the budget with " +
    "whatever is close. The **knapsack** finds the set with the most importance that fits.",
  steps: {
    walk: "Drag the player **P** about. Which bag changes more often?",
    activity: "Switch to **Exploring**. The numbers change: which bag follows them?",
    budget: "Change the **budget**. You can also drag objects nearer, or out of view.",
    pack: "Tap objects to pack your own bag, until it matches the knapsack. Can you beat it?",
  },
  question:
    "Can it be right to leave out the most important object in view? What is the smallest budget " +
    "at which the knapsack takes it?",
  takeaway:
    "A small budget goes furthest on what matters most for its size, not on what is nearest.",
  source:
    "Hemmati and others, “Optimized Game Object Selection and Streaming for Mobile Devices”. This is " +
    "one round, by the library's `knapsack` and the `distance` policy of `StreamPlanner`, whose " +
    "default also keeps bytes for objects still to come.",
  mount,
};
