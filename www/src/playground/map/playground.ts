// What the rest of the page may ask of the map.

import type { Cell } from "../../shared/csv.js";
import type { Job } from "../../shared/job.js";
import type { Scenario } from "../scenario/scenario.js";

export interface Results {
  /** The moment that they are of, if there is a match. */
  clock: string | undefined;
  /** Each policy and player so far in this match, and each planner. The first row is the header. */
  tables: { title: string; rows: Cell[][] }[];
  /** Each picture is drawn when asked for, whole and on an opaque ground. */
  pictures: { title: string; draw(): HTMLCanvasElement }[];
}

export interface Playground {
  /** The scenario, with every edit so far. */
  readonly scenario: Scenario;
  /** The scenario that an undo would show. */
  readonly previous: Scenario | undefined;
  /**
   * Shows another scenario as one step that can be undone. If it rejects, nothing has changed.
   * If `replaced` is still on show by then, the new scenario takes over its step.
   */
  open(scenario: Scenario, job: Job, replaced?: Scenario): Promise<void>;
  /** Puts scenarios before the oldest step to undo. The nearest is last. */
  recall(earlier: Scenario[]): void;
  rename(name: string): void;
  /** Pauses the match, and gives its results at the moment on show. */
  results(job: Job): Promise<Results>;
  /** `listener` is called after each edit, undo and `open`. `isOpened` tells the last. */
  onChange(listener: (isOpened: boolean) => void): void;
}
