// The third panel: measured frames drive a controller, which sets a progressive mesh's detail.

import { Renderer } from "hexnap/render";

import { find, setText } from "../page/dom.js";
import type { Job } from "../page/job.js";
import { buildMesh } from "./build.js";
import { Controls } from "./controls.js";
import "./frames.css";
import { copiesAllowed } from "./load.js";
import { runWhileVisible } from "./loop.js";
import { Model } from "./model.js";
import { Orbit } from "./orbit.js";
import panel from "./panel.html?raw";
import { Readouts, describeBackend, formatCount } from "./readouts.js";
import { watchTheme } from "./theme.js";

/** More would spend the frame on pixels, which detail cannot win back. */
const MAX_PIXEL_RATIO = 2;

export async function mountFrames(
  root: HTMLElement,
): Promise<{ loadMesh(file: File, job: Job): Promise<void> }> {
  root.insertAdjacentHTML("beforeend", panel);
  const canvas = find("#mesh", HTMLCanvasElement);
  const backendLine = find("#backend", HTMLElement);
  const renderer = await Renderer.create(canvas).catch((cause: unknown) => {
    setText(backendLine, "The mesh cannot be drawn in this browser.");
    throw cause;
  });
  setText(backendLine, describeBackend(renderer));

  const controls = new Controls(renderer.isSoftware);
  const orbit = new Orbit(canvas);
  const readouts = new Readouts();
  const theme = watchTheme(canvas);
  let model = new Model(renderer, await buildMesh());
  let timeMs = 0;
  showName("a generated knot", model);

  const draw = (nowMs: number, elapsedMs: number): boolean => {
    setText(backendLine, describeBackend(renderer));
    const { controller, targetFps, copies: copiesWanted } = controls;
    const copies = copiesAllowed(copiesWanted, model.triangles, renderer.lastFrame);
    const drawn = renderer.draw({
      ...orbit.camera,
      copies,
      wireframe: controls.wireframe.checked,
      background: theme.background,
      pixelRatio: Math.min(devicePixelRatio, renderer.isSoftware ? 1 : MAX_PIXEL_RATIO),
    });
    if (!drawn) return false;

    const workMs = renderer.lastFrame?.workMs;
    // The controller would take the cost of the old detail for that of the new.
    if (!model.isBehind) controller.frame(nowMs, workMs);
    model.approach(controller.detail, elapsedMs, controls.geomorph.checked);
    if (controls.turn.checked) orbit.turn(elapsedMs);
    timeMs += elapsedMs;
    const { band } = controller;
    readouts.add({ timeMs, workMs, copies, copiesWanted, targetFps, band }, model, theme);
    return true;
  };
  runWhileVisible(root, () => controls.targetFps, draw);

  return {
    async loadMesh(file, job) {
      const loaded = new Model(renderer, await buildMesh(file, job));
      model.free();
      model = loaded;
      controls.restart(1);
      orbit.reset();
      showName(file.name, model);
      canvas.scrollIntoView({ block: "nearest" });
    },
  };
}

function showName(name: string, model: Model): void {
  const text = `Showing ${name}, ${formatCount(model.maxTriangles)} triangles in full.`;
  setText(find("#mesh-name", HTMLElement), text);
}
