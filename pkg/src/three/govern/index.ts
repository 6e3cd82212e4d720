export type { OverlayOptions } from "../../overlay/index.js";
export { governRenderer } from "./govern-renderer.js";
export type {
  GovernorLike,
  GovernRendererOptions,
  KnobOptions,
  PixelRatioOptions,
  Steering,
  ThreeRenderer,
} from "./types.js";
