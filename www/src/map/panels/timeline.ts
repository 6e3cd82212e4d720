import type { MatchSnapshot } from "hexnap/sim";

import { create, find, setData } from "../../page/dom.js";
import { type Context, contextOf } from "../draw/pen.js";
import { HISTORY_TICKS, type Link, linkOf } from "../game.js";
import type { Palette } from "../palette.js";
import { playerName } from "../policies.js";
import type { State } from "../state.js";
import { type Render, capitalised } from "./controls.js";

const TICK_PX = 4;
const ROW_PX = 32;
/** Height tells the bars apart as well as colour. Later ones are drawn on top. */
const BARS: [link: Link, color: keyof Palette, heightPx: number, spreadPx: number][] = [
  ["awake", "awake", 8, 0],
  ["contact", "contact", 8, 0],
  ["quiet", "accent", 20, 0],
  ["missed", "warn", ROW_PX, 2],
];

/** A row for each player, which is also the button that selects it. */
export function timeline(state: State): Render {
  const list = find("#timeline", HTMLElement);
  let rows: { button: HTMLButtonElement; context: Context }[] = [];
  let drawn: { latest: MatchSnapshot; palette: Palette } | undefined;

  const addRow = (id: number): (typeof rows)[number] => {
    const canvas = create("canvas", { width: HISTORY_TICKS * TICK_PX, height: ROW_PX });
    const ariaLabel = capitalised(playerName(id));
    const button = create("button", { ariaLabel }, create("span", {}, String(id + 1)), canvas);
    button.addEventListener("click", () => state.select(id));
    return { button, context: contextOf(canvas) };
  };

  return (palette) => {
    const { game } = state.scene;
    if (rows.length !== game.players) {
      rows = Array.from({ length: game.players }, (_, id) => addRow(id));
      list.replaceChildren(...rows.map((row) => row.button));
    }
    const stale = drawn?.latest !== game.latest || drawn.palette !== palette;
    drawn = { latest: game.latest, palette };
    rows.forEach(({ button, context }, id) => {
      const { x, y } = game.pose(id);
      const pressed = String(id === state.settings.selected);
      if (button.ariaPressed !== pressed) button.ariaPressed = pressed;
      setData(button, { x: x.toFixed(2), y: y.toFixed(2), link: linkOf(game.latest, id) });
      if (stale)
        drawRow(
          context,
          game.history.map((tick) => linkOf(tick, id)),
          palette,
        );
    });
  };
}

function drawRow(context: Context, links: Link[], palette: Palette): void {
  context.clearRect(0, 0, context.canvas.width, ROW_PX);
  for (const [link, color, height, spread] of BARS) {
    context.fillStyle = palette[color];
    for (let start = links.indexOf(link), end; start >= 0; start = links.indexOf(link, end)) {
      for (end = start; links[end] === link;) end++;
      const width = (end - start) * TICK_PX + 2 * spread;
      context.fillRect(start * TICK_PX - spread, (ROW_PX - height) / 2, width, height);
    }
  }
}
