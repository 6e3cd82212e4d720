import type { State } from "../state.js";

/** The server decides up to twenty times a second; a sentence needs time to be read. */
const READING_MS = 600;

/** Inputs for `whenChanged`: each tick while paused, and a reader's pace while playing. */
export function readingMoment({ settings, playback }: State): unknown[] {
  const moment = settings.paused ? playback.tick : -Math.floor(performance.now() / READING_MS);
  return [playback.game, playback.isSeeking, moment];
}
