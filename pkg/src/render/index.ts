export { HexnapError } from "../errors.js";
export type { Backend } from "./device.js";
export type { MeshChanges, RenderMesh } from "./mesh.js";
export { Renderer } from "./renderer.js";
export type { FrameCost, RendererOptions } from "./renderer.js";
export type { View } from "./view.js";
