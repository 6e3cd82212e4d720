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
  /** Shows another scenario as one step that can be undone. If it rejects, nothing has changed. */
  open(scenario: Scenario, job: Job): Promise<void>;
  /** Pauses the match, and gives its results at the moment on show. */
  results(job: Job): Promise<Results>;
  /** `listener` is called after each edit, undo and `open`. */
  onChange(listener: () => void): void;
}
