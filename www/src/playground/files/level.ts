// Makes a scenario of a GLB or glTF level, and puts a recording on one.

import type { Trace } from "hexnap/import";

import type { Given } from "../../shared/files.js";
import type { Job } from "../../shared/job.js";
import { counted, listed } from "../../shared/words.js";
import { scenarioOn } from "../scenario/defaults.js";
import { furnishedLevel } from "../scenario/levels.js";
import type { Level3d, Scenario } from "../scenario/scenario.js";
import { read, step } from "./read.js";

const OBJECT_COUNT = 16;

/** A level's units may be of any size. */
const length = (value: number): number => Number(value.toPrecision(3));

export async function openLevel(main: Given, others: Given[], notes: string[]): Promise<Scenario> {
  const { name } = main.file;
  const { level, speed, isEnlarged, eyes, leftOut } = await step(name, (job) =>
    read("level", { main, others }, job),
  );
  const reason = isEnlarged ? "As its floors are vast" : "Judging by its walls";
  notes.push(`${reason}, eyes are ${length(level.eyeHeight)} above the floor.`);
  if (leftOut.length > 0) {
    const triangles = leftOut.reduce((sum, each) => sum + each.triangles, 0);
    const reasons = listed(
      leftOut.map(({ reason }) => reason),
      leftOut.length,
    );
    notes.push(`Sight passes through ${counted(triangles, "triangle")} (${reasons}).`);
  }
  notes.push("To see it as a model, open it in the Frames tab.");
  const spots = Array.from({ length: OBJECT_COUNT }, (_, index) => {
    const at = 3 * Math.floor((((index + 0.5) / OBJECT_COUNT) * eyes.length) / 3);
    return { x: eyes[at], y: eyes[at + 1], z: eyes[at + 2] };
  });
  return {
    ...scenarioOn(name, { level }),
    ...furnishedLevel(level, spots),
    maxSpeed: speed,
    policies: ["guaranteed"],
  };
}

/** The recording's eyes in the map's axes. */
export async function traceOnLevel(
  level: Level3d,
  recorded: Trace,
  job: Job,
  notes: string[],
): Promise<Trace> {
  const { trace, up, eyeHeight } = await read("traceOnLevel", { level, trace: recorded }, job);
  notes.push(`The recording has ${up} up, and eyes are ${length(eyeHeight)} above its positions.`);
  return trace;
}
