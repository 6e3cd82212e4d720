import type { Board } from "./kit/board.js";

/** The course in order, with each lesson's name in the list. A lesson lives in `<id>/index.ts`. */
export const COURSE = {
  pvs: "Visibility",
  rings: "Rings",
  orientation: "Facing",
  guarantee: "Guarantee",
  radio: "Radio",
  position: "Position",
  knapsack: "Knapsack",
  texture: "Texture",
  collapse: "Collapse",
  pid: "PID",
};

export type LessonId = keyof typeof COURSE;

/** A lesson at work on a board. */
export interface Mounted {
  /**
   * Answers the lesson's question for the figure as it is now. An open answer is asked for again
   * after each draw, so it must be true at every setting.
   */
  answer(): string;
  /** Frees what the lesson holds outside its board: wasm objects, timers, workers. */
  free?(): void;
}

/** What `<id>/index.ts` exports as `lesson`. In its prose, `**x**` is bold and backticks are code. */
export interface Lesson<Step extends string = string> {
  title: string;
  /** The lesson's idea, in two or three sentences. */
  idea: string;
  /** Things to do, in order. `board.done(key)` ticks one off. */
  steps: Record<Step, string>;
  question: string;
  /** What the lesson shows, in one sentence for the course's last page. */
  takeaway: string;
  /** Where the idea is in the paper and in the library. */
  source: string;
  /** Builds the working thing. The core wasm is loaded. Reset frees it and mounts it again. */
  mount(board: Board<Step>): Mounted | Promise<Mounted>;
}

const MODULES = import.meta.glob<Lesson>("./*/index.ts", { import: "lesson" });

export const LESSON_IDS = (Object.keys(COURSE) as LessonId[]).filter(
  (id) => `./${id}/index.ts` in MODULES,
);

export function loadLesson(id: LessonId): Promise<Lesson> {
  return MODULES[`./${id}/index.ts`]();
}
