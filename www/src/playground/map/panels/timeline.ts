import { contextOf } from "../../../shared/canvas.js";
import { create, find, setData, setText } from "../../../shared/dom.js";
import { clamp } from "../../../shared/geometry.js";
import { capitalised, wholeNumber } from "../../../shared/words.js";
import { drawStrip } from "../draw/links.js";
import { MAX_TAG_LETTERS } from "../draw/players.js";
import type { Game } from "../game.js";
import { selectAndShow } from "../input/commands.js";
import { TIMELINE_TICKS } from "../playback.js";
import { SIDE_LETTERS } from "../policies.js";
import type { State } from "../state.js";
import { type Render, renderAll, whenChanged } from "./controls.js";

const STRIP_PX = { width: 4 * TIMELINE_TICKS, height: 32 };
/** Only this many rows are drawn, a few more than fit. The rest are drawn when scrolled to. */
const DRAWN_ROWS = 12;

interface Row {
  item: HTMLElement;
  button: HTMLButtonElement;
  canvas: HTMLCanvasElement;
  /** The player's bytes a second, on a line for each policy. */
  rates: HTMLElement;
}

/** A row for each player, which holds the button that selects it. */
export function timelinePanel(state: State): Render {
  const list = find("#timeline", HTMLElement);
  let rows: Row[] = [];
  let firstRow = 0;
  const followScroll = (): void => {
    firstRow = Math.floor((list.scrollTop / list.scrollHeight) * rows.length) || 0;
  };
  list.addEventListener("scroll", () => {
    followScroll();
    state.redraw();
  });
  // The list is one stop for Tab, however long it is.
  list.addEventListener("keydown", (event) => {
    const { selected } = state.playback;
    const ids = { ArrowUp: selected - 1, ArrowDown: selected + 1, Home: 0, End: rows.length - 1 };
    const id = new Map(Object.entries(ids)).get(event.key) ?? -1;
    if (!(id in rows)) return;
    event.preventDefault();
    selectAndShow(state, id);
    rows[id].button.focus();
  });

  const makeRows: Render = () => {
    const { game } = state.playback;
    rows = game ? Array.from({ length: game.players }, (_, id) => row(state, game, id)) : [];
    list.replaceChildren(...rows.map(({ item }) => item));
    const spanMs = TIMELINE_TICKS * (game?.tickMs ?? 0);
    setText(find("#timeline-span", HTMLElement), `${Math.round(spanMs / 1000)} s before`);
    const isNamed = rows.some((_, id) => (game?.tagOf(id).length ?? 0) > MAX_TAG_LETTERS);
    find("#radio", HTMLElement).classList.toggle("named", isNamed);
  };
  const showSelected = (): void => {
    const { selected } = state.playback;
    rows.forEach(({ button }, id) => {
      button.ariaPressed = String(id === selected);
      button.tabIndex = id === selected ? 0 : -1;
    });
    // `scrollIntoView` would move the page too, so the list is scrolled by hand.
    const { offsetTop = 0, offsetHeight = 0 } = rows.at(selected)?.item ?? {};
    const least = offsetTop + offsetHeight - list.clientHeight;
    list.scrollTop = clamp(list.scrollTop, least, offsetTop);
    followScroll();
  };
  // A list in a hidden tab cannot scroll, so it finds the selected row when it shows again.
  new ResizeObserver(() => {
    showSelected();
    state.redraw();
  }).observe(list);
  const drawRows: Render = (palette) => {
    const { game, tick } = state.playback;
    if (!game) return;
    rows.slice(firstRow, firstRow + DRAWN_ROWS).forEach(({ button, canvas, rates }, at) => {
      const [id, context] = [firstRow + at, contextOf(canvas)];
      const { x, y, z } = game.pose(id, tick);
      setData(button, {
        x: x.toFixed(2),
        y: y.toFixed(2),
        z: z?.toFixed(2) ?? "",
        link: game.linkAt(tick, 0, id),
      });
      const sent = game.at(tick).sides.map(({ traffic }) => traffic.bytesPerSecond[id]);
      setText(rates, sent.map((bytes) => `${wholeNumber(bytes)} B/s`).join("\n"));
      context.clearRect(0, 0, canvas.width, canvas.height);
      game.policies.forEach((_, side) => {
        const box = { x: 0, y: side * STRIP_PX.height, ...STRIP_PX };
        drawStrip(context, palette, box, { game, lastTick: tick, side, id });
      });
    });
  };
  const players = (): unknown[] => {
    const { game, scenario } = state.playback;
    const trace = "trace" in scenario.players && scenario.players.trace;
    return [game?.players, game?.policies.length, trace];
  };
  return renderAll([
    whenChanged(players, makeRows),
    whenChanged(() => [rows, state.playback.selected], showSelected),
    whenChanged(
      () => [rows, firstRow, state.playback.game, state.playback.tick, state.scenario],
      drawRows,
    ),
  ]);
}

function row(state: State, game: Game, id: number): Row {
  const sides = game.policies.length;
  const canvas = create("canvas", { width: STRIP_PX.width, height: sides * STRIP_PX.height });
  const rates = create("small", { id: `rates-${id}`, className: "rates" });
  // The button's only text is the player's tag, so that voice control can press what it reads.
  const letters = create("small", { ariaHidden: "true" });
  setData(letters, { letters: sides > 1 ? SIDE_LETTERS.join("\n") : "" });
  const button = create(
    "button",
    { type: "button", ariaLabel: capitalised(game.nameOf(id)) },
    create("span", {}, game.tagOf(id)),
    letters,
    canvas,
  );
  button.setAttribute("aria-describedby", rates.id);
  button.addEventListener("click", () => selectAndShow(state, id));
  return { item: create("div", {}, button, rates), button, canvas, rates };
}
