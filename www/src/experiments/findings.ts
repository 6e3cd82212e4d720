// What an experiment is given and what it gives back, as plain data that crosses from its Worker.

import type { BarChart, LineChart } from "../shared/chart.js";
import type { Cell } from "../shared/csv.js";

/** The values of a form's controls, by name. */
export type Choices = Record<string, string>;

/** `groupsLabel` says what the groups are, at the head of the table of numbers. */
export type Plot = LineChart | (BarChart & { groupsLabel: string });

export interface Findings {
  /** The outcome, point by point. It is made from the figures, so it is true at every setting. */
  summary: string[];
  /** The settings in words, for the foot of a saved picture. */
  caption: string;
  charts: Plot[];
  /** The first row is the header. */
  rows: Cell[][];
}

export type Experiment = (
  choices: Choices,
  onProgress: (share: number) => void,
) => Findings | Promise<Findings>;

export const mean = (values: number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;
