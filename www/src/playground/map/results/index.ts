import type { Palette } from "../../../shared/palette.js";
import { scrubTo } from "../input/commands.js";
import type { Results } from "../playground.js";
import type { State } from "../state.js";
import { mapPicture, timelinePicture } from "./pictures.js";
import { objectRows, plannerRows, playerRows, policyRows } from "./tables.js";

/** Pauses the match on a whole tick, once it has caught up, so that all results are of one moment. */
export async function holdStill(state: State, signal: AbortSignal): Promise<void> {
  state.change({ paused: true });
  while (state.isWaiting || state.playback.isSeeking) {
    await new Promise(requestAnimationFrame);
    signal.throwIfAborted();
  }
  scrubTo(state, state.playback.tick);
}

export function resultsOf(state: State, palette: Palette): Results {
  const { playback } = state;
  const results: Results = {
    clock: playback.game?.clockAt(playback.tick),
    tables: [],
    pictures: [{ title: "Map", draw: () => mapPicture(state, palette) }],
  };
  if (!playback.game) return results;
  results.tables.push(
    { title: "Policies", rows: policyRows(playback.game, playback.tick) },
    { title: "Players", rows: playerRows(playback.game, playback.tick) },
  );
  results.pictures.push({
    title: "Timeline",
    draw: () => timelinePicture(state.playback, palette),
  });
  if (playback.streamer.objectList.objects.length === 0) return results;
  results.tables.push(
    { title: "Planners", rows: plannerRows(playback) },
    { title: "Objects", rows: objectRows(playback) },
  );
  return results;
}
