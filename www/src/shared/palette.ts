import { contextOf } from "./canvas.js";
import { create } from "./dom.js";

const COLORS = [
  "bg",
  "line",
  "panel",
  "ink",
  "muted",
  "accent",
  "warn",
  "wall",
  "wall-edge",
  "door",
  "floor",
  "tile-edge",
  "pvs",
  "ring",
  "safe",
  "hostile",
  "object",
  "awake",
  "contact",
  "s0",
  "s1",
  "s2",
  "s3",
] as const;

export type Palette = Record<(typeof COLORS)[number], string>;

/** The style sheet's colours as they are now, for canvases and saved pictures. */
export function readPalette(): Palette {
  const style = getComputedStyle(document.documentElement);
  const entries = COLORS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return Object.fromEntries(entries) as Palette;
}

/** A colour's red, green and blue, from 0 to 1. */
export function rgbOf(color: string): [number, number, number] {
  const context = contextOf(create("canvas", { width: 1, height: 1 }));
  context.fillStyle = color;
  context.fillRect(0, 0, 1, 1);
  const [red, green, blue] = context.getImageData(0, 0, 1, 1).data;
  return [red / 255, green / 255, blue / 255];
}
