// Asks the library's loader which size of the texture it would download.

import { AssetLoader, type Manifest } from "hexnap/loader";

/** `hexnap bake` makes each size a quarter as wide as the next. */
export const SIDES = [16, 64, 256, 1024];
export const WHOLE_SIDE = 1024;
/** The poster's width, in metres. */
const POSTER_WIDTH = 1;
const FIELD_OF_VIEW = Math.PI / 3;

const STOPS_PER_DOUBLING = 6;
const DOUBLINGS = 7;
/** Where the poster can stand, in metres from the camera. */
export const STOPS = Array.from(
  { length: STOPS_PER_DOUBLING * DOUBLINGS + 1 },
  (_, stop) => 2 ** (stop / STOPS_PER_DOUBLING),
);

export interface TextureSize {
  /** Its width, in texels. */
  side: number;
  /** What must be downloaded to show it. */
  bytes: number;
}

const pixelsPerUnit = (heightPx: number): number => heightPx / (2 * Math.tan(FIELD_OF_VIEW / 2));

/** How many pixels wide the poster looks, on a screen of this height. */
export function widthOnScreen(distance: number, heightPx: number): number {
  return (POSTER_WIDTH * pixelsPerUnit(heightPx)) / distance;
}

/** The size that is downloaded at each of `STOPS`, on a screen of this height. */
export function sizesAlong(sizes: TextureSize[], heightPx: number): Promise<TextureSize[]> {
  return Promise.all(STOPS.map((distance) => sizeAt(sizes, distance, heightPx)));
}

async function sizeAt(
  sizes: TextureSize[],
  distance: number,
  heightPx: number,
): Promise<TextureSize> {
  const loader = await AssetLoader.open(manifestOf(sizes, distance), {
    importance: { looking: { poster: 1 } },
    visionRadius: Infinity,
    totalBytes: Infinity,
    saveData: false,
    cache: false,
    // Only the plan is wanted, so nothing is ever answered.
    fetch: () => new Promise(() => {}),
    baseUrl: import.meta.url,
  });
  const screen = { pixelsPerUnit: pixelsPerUnit(heightPx) };
  loader.update({ x: 0, y: 0, activity: "looking", screen });
  const { pendingBytes } = loader;
  loader.free();
  const size = sizes.find(({ bytes }) => bytes === pendingBytes);
  if (!size) throw new Error(`the loader planned ${pendingBytes} bytes, which is no size`);
  return size;
}

/** A size's error is half a texel, as `hexnap bake` counts it. */
function manifestOf(sizes: TextureSize[], distance: number): Manifest {
  const levels = sizes.map(({ side, bytes }, at) => ({
    bytes,
    quality: (at + 1) / sizes.length,
    error: side === WHOLE_SIDE ? 0 : (0.5 * POSTER_WIDTH) / side,
  }));
  const { bytes } = sizes[sizes.length - 1];
  return {
    format: "hexnap-manifest",
    version: 1,
    assets: [{ path: "poster", kind: "poster", bytes, hash: "0".repeat(64), levels }],
    objects: [{ id: 0, asset: "poster", x: distance, y: 0 }],
  };
}
