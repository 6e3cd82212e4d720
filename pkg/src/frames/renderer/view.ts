import { checkIndex, checkOptions, checkRange, invalid, type Shape } from "../../runtime/check.js";

/** The camera and the look of one frame. */
export interface View {
  /** Radians that the camera has gone round the mesh's y axis. Default 0. */
  yaw?: number;
  /** Radians that the camera is above the horizon. Default 0. */
  pitch?: number;
  /** From 0.01 to 100. At the default, 1, the mesh just fits from every side. */
  zoom?: number;
  /** Small extra copies, up to 65,536: a load that grows with the triangles. Default 0. */
  copies?: number;
  wireframe?: boolean;
  /** Light by the mesh's `normal` attribute, and not by each triangle's own. Default false. */
  smooth?: boolean;
  /** For a mesh without a `color` attribute. sRGB, from 0 to 1. */
  color?: readonly [number, number, number];
  /** sRGB, from 0 to 1. */
  background?: readonly [number, number, number];
  /** Pixels drawn for each CSS pixel, above 0 and up to 16. Default `devicePixelRatio`. */
  pixelRatio?: number;
}

const VIEW_SHAPE: Shape = {
  yaw: "number?",
  pitch: "number?",
  zoom: "number?",
  copies: "number?",
  wireframe: "boolean?",
  smooth: "boolean?",
  color: "array?",
  background: "array?",
  pixelRatio: "number?",
};

/** @internal The arguments of the wasm's `draw`, for a canvas of this size in CSS pixels. */
export function packView(
  view: View,
  cssSize: number[],
): [numbers: Float32Array, copies: number, wireframe: boolean, smooth: boolean] {
  checkOptions("view", view, VIEW_SHAPE);
  const { yaw = 0, pitch = 0, zoom = 1, copies = 0, wireframe = false, smooth = false } = view;
  const { color = [0.87, 0.74, 0.58], background = [0.08, 0.1, 0.14] } = view;
  const { pixelRatio = devicePixelRatio } = view;
  checkRange("view: pixelRatio", pixelRatio, { above: 0, max: 16 });
  if (![color, background].every(isTriple)) {
    throw invalid("view: color and background must each be three numbers from 0 to 1");
  }
  const size = cssSize.map((length) => Math.max(1, Math.round(length * pixelRatio)));
  const numbers = Float32Array.of(...size, yaw, pitch, zoom, ...color, ...background);
  return [numbers, checkIndex("view: copies", copies), wireframe, smooth];
}

function isTriple(values: readonly unknown[]): boolean {
  return values.length === 3 && values.every((value) => typeof value === "number");
}
