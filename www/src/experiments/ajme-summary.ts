// What the frame-rate experiment's figures say, in words.

import { mean } from "./findings.js";

/** The means over one iteration of the paper's loop. */
export interface Sample {
  level: number;
  fps: number;
}

export interface Run {
  name: string;
  samples: Sample[];
}

export interface Setting {
  /** A slower rate than this is too slow. */
  leastFps: number;
  sampleSeconds: number;
  /** The first sample under the later load, if the load changes. */
  changeAt?: number;
  hasVsync: boolean;
}

/** A controller swings if its level turns round this often in its last `LAST_SAMPLES`. */
const SWING_TURNS = 3;
const LAST_SAMPLES = 8;
/** A controller that ends this many levels under another has left detail unused. */
const UNUSED_LEVELS = 2;

const lastOf = (samples: Sample[]): Sample => samples[samples.length - 1];
const lastLevel = (samples: Sample[]): number => Math.round(lastOf(samples).level);

/** The lowest and highest level of a swing that lasts until the end. */
function swingOf(samples: Sample[]): [number, number] | undefined {
  const levels = samples.slice(-LAST_SAMPLES).map(({ level }) => Math.round(level));
  const moves = levels
    .slice(1)
    .map((level, at) => Math.sign(level - levels[at]))
    .filter((move) => move !== 0);
  const turns = moves.filter((move, at) => at > 0 && move !== moves[at - 1]).length;
  return turns >= SWING_TURNS ? [Math.min(...levels), Math.max(...levels)] : undefined;
}

/** What a controller does under one load. */
function behaviour(samples: Sample[], { leastFps, sampleSeconds }: Setting): string {
  const swing = swingOf(samples);
  if (swing) return `swings between levels ${swing[0]} and ${swing[1]}`;
  const end = `level ${lastLevel(samples)}`;
  const slowSamples = samples.map(({ fps }) => fps < leastFps).lastIndexOf(true) + 1;
  if (slowSamples === samples.length) return `is still too slow, at ${end}`;
  if (slowSamples === 0) return `is never too slow, and ends at ${end}`;
  return `is fast enough after ${slowSamples * sampleSeconds} s, and ends at ${end}`;
}

function outcomeOf({ name, samples }: Run, setting: Setting): string {
  const { changeAt, leastFps, sampleSeconds } = setting;
  const first = `${name} ${behaviour(samples.slice(0, changeAt), setting)}.`;
  const later = changeAt
    ? ` After the change it ${behaviour(samples.slice(changeAt), setting)}.`
    : "";
  const slowSeconds = samples.filter(({ fps }) => fps < leastFps).length * sampleSeconds;
  const level = mean(samples.map((sample) => sample.level)).toFixed(1);
  return `${first}${later} In all it spends ${slowSeconds} s under ${leastFps} fps, at level ${level} on average.`;
}

/** Under vsync, too much gain does not swing: it drops too far, and stays there. */
function unusedDetail(runs: Run[], leastFps: number): string[] {
  const fast = runs.filter(({ samples }) => lastOf(samples).fps >= leastFps);
  const best = Math.max(...fast.map(({ samples }) => lastLevel(samples)));
  const low = fast.filter(({ samples }) => lastLevel(samples) <= best - UNUSED_LEVELS);
  if (low.length === 0) return [];
  const names = new Intl.ListFormat("en-GB").format(low.map(({ name }) => name));
  return [
    `Level ${best} is fast enough, so ${names} ${low.length === 1 ? "leaves" : "leave"} detail ` +
      "unused. This display never shows more than 60 fps, so the frame rate hides spare time.",
  ];
}

export function summarize(runs: Run[], setting: Setting): string[] {
  return [
    ...runs.map((run) => outcomeOf(run, setting)),
    ...(setting.hasVsync ? unusedDetail(runs, setting.leastFps) : []),
  ];
}
