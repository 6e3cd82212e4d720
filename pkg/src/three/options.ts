// Checks what the caller of the adapter passes.

import type { Camera, Object3D } from "three";
import type { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { checkOptions, checkRange, describe, invalid, type Shape } from "../runtime/check.js";
import type { SceneLodOptions, Viewport } from "./lod/types.js";

export const LOD_SHAPE: Shape = {
  triangles: "number?",
  minErrorPx: "number?",
  maxErrorPx: "number?",
  geomorphMs: "number?",
  world: "any?",
  filter: "function?",
  worker: "boolean?",
  lockBorder: "boolean?",
  changeTopology: "boolean?",
  attributeWeights: "object?",
};
export const ADD_SHAPE: Shape = { signal: "object?", onProgress: "function?" };

const MAX_ATTRIBUTE_WEIGHT = 1e6;

export function checkLodOptions(options: SceneLodOptions): void {
  checkOptions("SceneLod", options, LOD_SHAPE);
  checkRange("geomorphMs", options.geomorphMs ?? 0, { min: 0, max: 60_000 });
  // Left to the builds, a bad weight would only list every mesh as failed.
  for (const [name, weight] of Object.entries(options.attributeWeights ?? {})) {
    checkRange(`attributeWeights.${name}`, weight, { min: 0, max: MAX_ATTRIBUTE_WEIGHT });
  }
}

export function checkObject(what: string, object: Object3D): void {
  if (object?.isObject3D) return;
  const hint = (object as { scene?: Object3D } | null)?.scene ? "; pass its .scene" : "";
  throw invalid(`${what} needs a three.js Object3D, got ${describe(object)}${hint}`);
}

export function checkCamera(camera: Camera): void {
  if (!camera?.isCamera) throw invalid(`update needs a three.js Camera, got ${describe(camera)}`);
}

export function checkLoader(what: string, loader: GLTFLoader | undefined): void {
  if (!loader || typeof loader.register === "function") return;
  throw invalid(`${what} must be a GLTFLoader, got ${describe(loader)}`);
}

export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal === undefined || typeof signal.throwIfAborted === "function") return;
  throw invalid(`signal must be an AbortSignal, got ${describe(signal)}`);
}

export function heightOf(viewport: Viewport): number {
  const given = viewport as { domElement?: { height?: number }; height?: number } | undefined;
  const heightPx = given?.domElement?.height ?? given?.height;
  if (typeof heightPx === "number" && heightPx >= 0 && heightPx < Infinity) return heightPx;
  throw invalid(`update needs a renderer, or { height } in pixels, got ${describe(viewport)}`);
}
