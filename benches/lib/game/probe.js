// Runs in the page before the game. It counts what WebGL is asked to draw, and takes pictures.

import { RecordedPlayer, wallMs } from "./player.js";

const GL = WebGL2RenderingContext.prototype;
/** The place of the count of vertices among each call's arguments, and of the count of instances. */
const DRAWS = {
  drawArrays: [2],
  drawElements: [1],
  drawArraysInstanced: [2, 3],
  drawElementsInstanced: [1, 4],
};

let gl;
let drawn = { triangles: 0, calls: 0 };
let onPicture;

export const probe = (globalThis.probe = {
  player: new RecordedPlayer(),
  /** The time, triangles and draw calls of each frame. */
  frames: [],
  playableMs: undefined,
  /** Resolves with the next frame's time, and its pixels as a PNG's data URL. */
  picture: () => new Promise((resolve) => (onPicture = resolve)),
  /** The benchmark's build adds a call of this to the stage's `pose`. */
  see: (view) => probe.player.see(view),
});
// Only one load asks for its first frame, since the software renderer would hold up the downloads.
if (new URLSearchParams(location.search).has("picture")) probe.firstPicture = probe.picture();

// Only a picture is rasterised. A software renderer would take both cores, and so delay the sockets.
for (const name of [...Object.keys(DRAWS), "clear"]) {
  const call = GL[name];
  GL[name] = function (...args) {
    gl = this;
    if (onPicture) call.apply(gl, args);
    if (name === "clear") return;
    const [vertices, instances] = DRAWS[name].map((at) => args[at]);
    drawn.triangles += (vertices / 3) * (instances ?? 1);
    drawn.calls++;
  };
}

const requestFrame = requestAnimationFrame;
globalThis.requestAnimationFrame = (draw) =>
  requestFrame((nowMs) => {
    draw(nowMs);
    if (drawn.calls === 0) return;
    probe.playableMs ??= performance.now();
    probe.frames.push({ atMs: wallMs(), ...drawn });
    drawn = { triangles: 0, calls: 0 };
    onPicture?.({ nowMs, png: gl.canvas.toDataURL() });
    onPicture = undefined;
  });
