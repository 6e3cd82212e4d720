import { find, setText } from "../../../shared/dom.js";
import { wholeNumber } from "../../../shared/words.js";
import { floatBytesPerSecond } from "../bytes.js";
import type { State } from "../state.js";
import { type Render, whenChanged } from "./controls.js";

/** The note that says what the bytes a second count, and what the plain way would take. */
export function bytesPanel(state: State): Render {
  const note = find("#bytes-note", HTMLElement);
  return whenChanged(
    () => [state.playback.game],
    () => {
      const { game } = state.playback;
      if (!game) return;
      const plain = wholeNumber(floatBytesPerSecond(game.players, game.tickMs));
      setText(
        note,
        "Each row ends with what that player was sent in the last second, and “Bytes/s” is the " +
          `mean of all so far: nearby players' headings and places, in steps of ${game.precision}, ` +
          `without network headers. Everybody in every tick, as floats, would take ${plain} B/s.`,
      );
    },
  );
}
