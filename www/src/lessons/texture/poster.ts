// The poster's texture at every size, and what a screen shows of it.

import { type Context, FONT, contextOf, fill, polyline } from "../../shared/canvas.js";
import { create } from "../../shared/dom.js";
import { type Point, toward } from "../../shared/geometry.js";
import { SIDES, type TextureSize, WHOLE_SIDE } from "./choice.js";

const TILES_ACROSS = 8;
/** Spokes grow finer toward their hub, so that some detail is lost at every size. */
const SPOKES = 24;
const STAR_RADIUS = 0.19 * WHOLE_SIDE;
/** Every browser can write a JPEG, but not every one a WebP. */
const FILE_TYPE = "image/jpeg";
const FILE_QUALITY = 0.8;

const square = (side: number): Context =>
  contextOf(create("canvas", { width: side, height: side }));

function paintPoster(): HTMLCanvasElement {
  const context = square(WHOLE_SIDE);
  const tile = WHOLE_SIDE / TILES_ACROSS;
  const font = `700 ${0.7 * tile}px ${FONT}`;
  Object.assign(context, { font, textAlign: "center", textBaseline: "middle" });
  for (let at = 0; at < TILES_ACROSS ** 2; at++) {
    const [column, row] = [at % TILES_ACROSS, Math.floor(at / TILES_ACROSS)];
    context.fillStyle = `hsl(${25 * (column + row)} 70% ${(column + row) % 2 ? 38 : 52}%)`;
    context.fillRect(column * tile, row * tile, tile, tile);
    context.fillStyle = "white";
    context.fillText("HEXNAP"[at % 6], (column + 0.5) * tile, (row + 0.55) * tile);
  }
  const hub = { x: WHOLE_SIDE / 2, y: WHOLE_SIDE / 2 };
  const rim = (at: number): Point => toward(hub, (Math.PI * at) / SPOKES, STAR_RADIUS);
  for (let at = 0; at < 2 * SPOKES; at++) {
    fill(context, polyline([hub, rim(at), rim(at + 1)]), at % 2 ? "white" : "black");
  }
  return context.canvas;
}

export class Poster {
  /** The texture and each half of it, largest first, as a GPU keeps them. */
  readonly #mipmaps = [paintPoster()];

  constructor() {
    for (let side = WHOLE_SIDE / 2; side >= 1; side /= 2) {
      const half = square(side);
      half.drawImage(this.#mipmap(2 * side), 0, 0, side, side);
      this.#mipmaps.push(half.canvas);
    }
  }

  /** A download holds the smaller sizes too, since they come first in the file. */
  async sizes(): Promise<TextureSize[]> {
    let bytes = 0;
    const files = await Promise.all(SIDES.map((side) => this.#encode(side)));
    return SIDES.map((side, at) => ({ side, bytes: (bytes += files[at].size) }));
  }

  /** Draws the middle of the screen pixel for pixel, with the poster `widthPx` wide. */
  show(screen: Context, side: number, widthPx: number): void {
    const { width, height } = screen.canvas;
    const image = this.#mipmap(Math.min(side, widthPx));
    screen.clearRect(0, 0, width, height);
    screen.drawImage(image, (width - widthPx) / 2, (height - widthPx) / 2, widthPx, widthPx);
  }

  /** The smallest that is at least this wide. */
  #mipmap(width: number): HTMLCanvasElement {
    return this.#mipmaps[Math.floor(Math.log2(WHOLE_SIDE / width))];
  }

  #encode(side: number): Promise<Blob> {
    return new Promise((resolve, reject) => {
      const settle = (file: Blob | null): void =>
        file ? resolve(file) : reject(new Error("this browser cannot save the poster"));
      this.#mipmap(side).toBlob(settle, FILE_TYPE, FILE_QUALITY);
    });
  }
}
