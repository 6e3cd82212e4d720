// The sweep's subjects that need a page.

import { Governor, init } from "hexnap";
import { showOverlay } from "hexnap/overlay";
import { Renderer } from "hexnap/render";

import { row, sweep } from "../support/misuse/sweep.js";

await init();

export function sweepOverlay() {
  return sweep({
    of: showOverlay,
    kit: () => ({ governor: new Governor({ targetFps: 60 }), nowMs: 20_000 }),
    open: "call",
    end: "remove",
    outlives: /frame/,
    prepare: ({ it, nowMs }) => it.frame(nowMs),
    play(kit) {
      for (let frame = 0; frame < 20; frame++) kit.it.frame((kit.nowMs += 20), { workMs: 4 });
      return kit.it.element.textContent;
    },
    calls: {
      call: row(({ governor }) => ({
        governor,
        options: { corner: "top-right", parent: document.body },
      })),
      frame: row(({ nowMs }) => ({ nowMs, sample: { workMs: 5 } }), /sample: misspelt/),
    },
  });
}

const triples = () => ({ array: new Float32Array(9).fill(0.5), itemSize: 3 });
const mesh = () => ({
  positions: Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0),
  indices: Uint32Array.of(0, 1, 2),
  attributes: { color: triples() },
});
const ranges = () => ({ vertexRanges: Uint32Array.of(0, 3), indexRanges: Uint32Array.of(0, 3) });
const VIEW = {
  ...{ yaw: 1, pitch: 0, zoom: 1, copies: 1, wireframe: false, smooth: false, pixelRatio: 1 },
  ...{ color: [1, 1, 1], background: [0, 0, 0] },
};

export function sweepRenderer() {
  // One for them all, since a page may have only a few contexts.
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style.cssText = "width: 16px; height: 16px";
  const options = { backend: "webgl2", antialias: false, timestamps: false };
  return sweep({
    of: Renderer,
    open: "static create",
    end: "free",
    prepare: ({ it }) => it.setMesh(mesh()),
    play({ it }) {
      it.draw();
      return [it.state, it.backend];
    },
    calls: {
      "static create": row(() => ({ canvas, options })),
      // Colours go straight to the GPU, which draws any number.
      setMesh: row(() => ({ mesh: mesh() }), /misspelt|indices: null|color.array: holding/),
      update: row(() => ({ changes: ranges(), triangles: 1 }), /misspelt/),
      draw: row(() => ({ view: VIEW })),
    },
  });
}
