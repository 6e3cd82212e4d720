// Asks which layers of a map are its walls, and shows what each answer gives.

import type { Grid } from "hexnap";
import type { MapLayer } from "hexnap/import";

import { contextOf } from "../../shared/canvas.js";
import { create, setText } from "../../shared/dom.js";
import { causeInWords } from "../../shared/messages.js";
import { counted, roughPercent } from "../../shared/words.js";
import { ask } from "./dialog.js";
import { count } from "./margin.js";
import { read } from "./read.js";
import type { MapSource, ReadGrid } from "./source.js";

const PREVIEW_SIDE_PX = 640;

/** A picture has no layers to tick. `ticked` is left out if the reader could not tell the walls. */
export function askForWalls(
  first: MapSource,
  layers: MapLayer[],
  ticked?: string[],
): Promise<ReadGrid> {
  const { name } = first.map.file;
  const title = layers.length ? `Which layers of ${name} are walls?` : `The walls of ${name}`;
  return ask<ReadGrid>(title, (asking) => {
    const boxes = layers.map((layer) => checkbox(ticked?.includes(layer.name) ?? false));
    const invert = checkbox(first.invert ?? false);
    const margin = checkbox(first.opensMargin ?? false);
    const marginRow = create(
      "label",
      { className: "swap", hidden: true },
      margin,
      "Let bots into the margin",
    );
    const canvas = create("canvas", { role: "img", ariaLabel: "Preview of the walls" });
    const verdict = create("p", { className: "note", role: "status" });
    const use = create("button", { type: "button", className: "main" }, "Use these walls");
    let reading = new AbortController();

    function show(words: string, walled?: ReadGrid): void {
      setText(verdict, words);
      use.disabled = !walled;
      use.onclick = walled ? () => asking.answer(walled) : null;
    }

    async function preview(): Promise<void> {
      reading.abort();
      const { signal } = (reading = new AbortController());
      const chosen = layers.filter((_, index) => boxes[index].checked).map((layer) => layer.name);
      // Naming the layers that the reader worked out can change what hides, so they stay unnamed.
      const isSame = boxes.every(
        (box, index) => box.checked === ticked?.includes(layers[index].name),
      );
      const walls = isSame ? first.walls : chosen;
      const source = { ...first, walls, invert: invert.checked, opensMargin: margin.checked };
      show("Reading…");
      try {
        const map = await read("map", source, { signal, onProgress() {} });
        if (map.kind !== "grid") return show("Tick the layers that block the way.");
        drawWalls(canvas, map.grid);
        const { blocked } = map.grid;
        const closedCells = margin.checked ? 0 : map.marginCells;
        const shareOf = (cells: number): string => roughPercent(cells / blocked.length);
        const wallCells = count(blocked) - closedCells;
        const closed = closedCells ? `, and the closed margin ${shareOf(closedCells)}` : "";
        marginRow.hidden = map.marginCells === 0;
        if (wallCells === blocked.length) show("That leaves no floor to stand on.");
        else if (wallCells === 0) show("No walls: the whole map is open floor.", map);
        else show(`Walls, shown dark, cover ${shareOf(wallCells)} of the map${closed}.`, map);
      } catch (cause) {
        if (!signal.aborted) show(`That cannot be read: ${causeInWords(cause)}`);
      }
    }

    const list = create(
      "div",
      { className: "choices", role: "group", ariaLabel: "Layers", hidden: !layers.length },
      ...layers.map((layer, index) => create("label", {}, boxes[index], ...describe(layer))),
    );
    const swap = create("label", { className: "swap" }, invert, "Swap walls and floor");
    const options = create("div", { onchange: preview }, list, swap, marginRow);
    asking.closed.addEventListener("abort", () => reading.abort());
    void preview();
    return {
      body: [create("div", { className: "walls" }, options, create("div", {}, canvas, verdict))],
      buttons: [use],
    };
  });
}

const checkbox = (checked: boolean): HTMLInputElement =>
  create("input", { type: "checkbox", checked });

function describe({ name, kind, count, visible }: MapLayer): Node[] {
  const size = counted(count, kind === "tiles" ? "tile" : "object");
  return [create("span", {}, name), create("small", {}, visible ? size : `${size}, hidden`)];
}

/** The preview has the same colours in both themes, so that "dark" always means a wall. */
function drawWalls(
  canvas: HTMLCanvasElement,
  { width, height, blocked, opaque = blocked }: Grid,
): void {
  const stride = Math.ceil(Math.max(width, height) / PREVIEW_SIDE_PX);
  const picture = new ImageData(Math.ceil(width / stride), Math.ceil(height / stride));
  [canvas.width, canvas.height] = [picture.width, picture.height];
  // A wall of one cell must not fall between the pixels.
  blocked.forEach((wall, cell) => {
    const [x, y] = [Math.floor((cell % width) / stride), Math.floor(cell / width / stride)];
    const at = 4 * (y * picture.width + x) + 3;
    picture.data[at] = Math.max(picture.data[at], opaque[cell] ? 215 : wall ? 130 : 0);
  });
  const context = contextOf(canvas);
  context.putImageData(picture, 0, 0);
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = "#f6f3ea";
  context.fillRect(0, 0, picture.width, picture.height);
}
