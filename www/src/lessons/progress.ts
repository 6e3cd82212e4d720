// Which steps of each lesson are ticked off. The browser keeps them between visits.

import type { LessonId } from "./lesson.js";

/** Holds the ticks where storage is forbidden or full, as it may be in a frame. */
const unsaved = new Map<LessonId, string>();
const listeners = new Set<() => void>();

/** Copies of the demo under other paths of one site keep their own ticks. */
const keyOf = (id: LessonId): string => `hexnap-ticks:${new URL(id, location.href).pathname}`;

function stored(id: LessonId): string {
  try {
    return localStorage.getItem(keyOf(id)) ?? "";
  } catch {
    return "";
  }
}

/** Whether each step is done, in order. The list is empty until one is. */
export function ticksOf(id: LessonId): boolean[] {
  return Array.from(unsaved.get(id) ?? stored(id), (digit) => digit === "1");
}

export function setTicks(id: LessonId, ticks: boolean[]): void {
  const digits = ticks.map(Number).join("");
  try {
    localStorage.setItem(keyOf(id), digits);
    unsaved.delete(id);
  } catch {
    unsaved.set(id, digits);
  }
  for (const listener of listeners) listener();
}

/** Calls `listener` after a change in this tab or another. */
export function onTicksChange(listener: () => void): void {
  listeners.add(listener);
  addEventListener("storage", listener);
}

export interface Progress {
  /** The share of the lesson's steps that are done. */
  share: number;
  inWords: string;
}

export function progressOf(id: LessonId): Progress {
  const ticks = ticksOf(id);
  const done = ticks.filter(Boolean).length;
  if (done === 0) return { share: 0, inWords: "not started" };
  const inWords = done === ticks.length ? "done" : `${done} of ${ticks.length} steps done`;
  return { share: done / ticks.length, inWords };
}
