import { type Context, contextOf } from "../../shared/canvas.js";
import { create } from "../../shared/dom.js";
import type { Size } from "../../shared/geometry.js";
import type { Figure } from "../kit/figure.js";
import { percent } from "../kit/prose.js";
import type { Lesson } from "../lesson.js";
import { STOPS, type TextureSize, WHOLE_SIDE, sizesAlong, widthOnScreen } from "./choice.js";
import { Poster } from "./poster.js";
import { drawRoad, nearestStop, placeOf, roadSize, stopAt } from "./road.js";
import "./texture.css";

const SCREENS = { 720: "720p", 1080: "1080p", 2160: "4K" };
const TEXTURES = { loader: "Loader's choice", "256²": "256²", "64²": "64²", "16²": "16²" };
/** The part of the screen that is shown, in its pixels. */
const PATCH = { width: 160, height: 96 };
/** The places of the two patches, in hundredths of the figure's width, as the style sheet has them. */
const PATCH_LEFTS = [2, 51];
const PATCH_WIDTH = 47;
/** Blur starts to show once a texel covers this many pixels. */
const BLURRED_PX = 2;
const FIRST_STOP = 17;

const patchesSize = (widthPx: number, emPx: number): Size => ({
  width: 100,
  height: (PATCH_WIDTH * PATCH.height) / PATCH.width + (100 * 2.6 * emPx) / widthPx,
});

function addPatch({ element }: Figure, left: number): Context {
  const canvas = create("canvas", { ...PATCH, className: "magnified", ariaHidden: "true" });
  canvas.style.left = `${left}%`;
  element.append(canvas);
  return contextOf(canvas);
}

const twoDigits = (value: number): number => Number(value.toPrecision(2));
const kilobytes = ({ bytes }: TextureSize): string => `${twoDigits(bytes / 1000)} kB`;
const squareOf = ({ side }: TextureSize): string => `${side} × ${side}`;

function describe({ side }: TextureSize, widthPx: number): string {
  const counts = `${side} texels across ${Math.round(widthPx)} pixels`;
  if (side === WHOLE_SIDE) {
    return `${counts}: the next size down is too small here, or a step nearer.`;
  }
  if (side >= widthPx) return `${counts} are enough: **both pictures are the same**.`;
  return `${counts}: each texel is stretched, so the picture is **${widthPx / side < BLURRED_PX ? "a little soft" : "blurred"}**.`;
}

export const lesson: Lesson<"far" | "screen" | "blur"> = {
  title: "Why a far texture can be small",
  idea:
    "A texture is a grid of coloured dots, called **texels**, and a screen can show only one " +
    "colour in each pixel. A far poster covers few pixels, so most of its texels are never " +
    "seen. The loader downloads the smallest size that still has **a texel for every pixel**.",
  steps: {
    far: "Drag the **poster** away, until 64 × 64 texels are enough.",
    screen: "Choose the **4K** screen. Where must the poster stand now?",
    blur: "Overrule the loader with a **smaller size**, until the picture blurs.",
  },
  question: "How much of this poster's texture must be downloaded, and why is that enough?",
  takeaway: "Four times as far away, a texture needs a sixteenth of the texels and looks the same.",
  source:
    "In the library: `hexnap bake` makes the sizes, and an `AssetLoader` with a `screen` picks " +
    "one, a little before it is needed. The poster is 1 m wide, and its bytes are those of JPEG.",

  async mount(board) {
    const poster = new Poster();
    const sizes = await poster.sizes();
    const whole = sizes[sizes.length - 1];
    const choices: Record<string, TextureSize[]> = {};
    for (const height of Object.keys(SCREENS)) choices[height] = await sizesAlong(sizes, +height);
    let [stop, roadHeight] = [FIRST_STOP, 0];

    const patches = board.figure({
      label: "The middle of the screen, enlarged: with the whole texture, and with a smaller size.",
      size: patchesSize,
    });
    const screens = PATCH_LEFTS.map((left) => addPatch(patches, left));
    const road = board.figure({
      label: "The poster's distance, over the size of texture that is downloaded at each distance.",
      size: roadSize,
    });
    const handle = road.handle({
      label: "Poster",
      text: "P",
      at: () => placeOf(stop, roadHeight),
      move: (to) => (stop = stopAt(to)),
      nudge: ({ x, y }) => (stop = nearestStop(stop + x - y)),
      keys: "Left brings it nearer, and right takes it away.",
    });
    const screen = board.choice<`${keyof typeof SCREENS}`>({
      label: "Screen",
      options: SCREENS,
      value: "1080",
      wide: true,
    });
    const texture = board.choice({
      label: "Texture",
      options: TEXTURES,
      value: "loader",
      wide: true,
    });
    const showDistance = board.readout("Distance");
    const showWhole = board.readout("Whole");
    const showBytes = board.readout("Sent");

    const now = (): { needed: TextureSize; metres: string; widthPx: number } => ({
      needed: choices[screen.value][stop],
      metres: `${twoDigits(STOPS[stop])} m`,
      widthPx: Math.round(widthOnScreen(STOPS[stop], +screen.value)),
    });

    board.onDraw(() => {
      const { needed, metres, widthPx } = now();
      const shown = sizes.find(({ side }) => `${side}²` === texture.value) ?? needed;
      const pen = patches.begin();
      [whole, shown].forEach((size, at) => {
        poster.show(screens[at], size.side, widthPx);
        const name = at === 0 ? "Whole" : "Sent";
        const place = { x: PATCH_LEFTS[at] + PATCH_WIDTH / 2, y: 0 };
        pen.text(`${name}: ${squareOf(size)}`, place, { dy: 1.05, bold: true });
      });
      const roadPen = road.begin();
      roadHeight = roadPen.height;
      drawRoad(roadPen, choices[screen.value], stop);

      const isBlurred = widthPx >= BLURRED_PX * shown.side;
      showDistance(metres);
      showWhole(kilobytes(whole));
      showBytes(kilobytes(shown), isBlurred ? "warn" : "ink");
      board.say(describe(shown, widthPx));
      if (board.changed(handle) && needed.side <= 64) board.done("far");
      if (board.changed(screen) && screen.value === "2160") board.done("screen");
      if (isBlurred) board.done("blur");
    });

    return {
      answer() {
        const { needed, metres, widthPx } = now();
        const covers = `At ${metres} the poster is ${widthPx} pixels wide`;
        if (needed === whole) {
          return `**All of it,** ${kilobytes(whole)}. ${covers}, and the next size down has too few texels here, or a step nearer. Farther away, less is enough.`;
        }
        return (
          `**${percent(needed.bytes / whole.bytes, 1)}:** ${kilobytes(needed)} of ` +
          `${kilobytes(whole)}. ${covers}, so ${squareOf(needed)} texels give each pixel one. ` +
          "More would only be averaged away."
        );
      },
    };
  },
};
