// The page's half of benches/overhead.js. A Worker has no import map, so it names the entry points'
// files.

import { Governor, init, Manager } from "../../pkg/dist/index.js";
import { serveManager, WorkerGovernor, WorkerManager } from "../../pkg/dist/frames/worker/index.js";

/** The paper's stub: it asks for full detail in every iteration. */
const addStub = (manager) =>
  manager.addStrategy("stub", { type: "custom", plan: () => ({ lod: 20 }) });

// This file is the stub's Worker too.
if (!globalThis.document) serveManager(globalThis, addStub);

const fps = { read: () => 121, desired: [200, 220] };
const lod = { range: [0, 20], step: 1, write() {} };
const managed = { none() {} };
const running = [];

export async function start() {
  await init();
  const port = new Worker(import.meta.url, { type: "module" });
  for (const intervalMs of [500, 0]) {
    const manager = new Manager({ intervalMs });
    manager.addSensor("fps", fps);
    manager.addEffector("lod", lod);
    addStub(manager);
    const touchpoints = { sensors: { fps }, effectors: { lod } };
    const apart = await WorkerManager.start({ port, intervalMs, ...touchpoints });
    running.push(apart);
    const name = `Stub, every ${intervalMs ? `${intervalMs} ms` : "frame"}`;
    managed[`${name}, in-thread`] = (nowMs) => manager.tick(nowMs);
    managed[`${name}, in a Worker`] = (nowMs) => apart.tick(nowMs);
  }
  const governors = [
    new Governor({ targetFps: 60 }),
    await WorkerGovernor.start({ targetFps: 60 }),
  ];
  const [governed, governedApart] = governors.map((governor) => {
    for (const name of ["triangles", "pixels", "shadows"]) governor.addKnob(name, lod);
    return (nowMs) => governor.frame(nowMs, { workMs: 8 });
  });
  running.push(governors[1]);
  Object.assign(managed, {
    "Governor, in-thread": governed,
    "Governor, in a Worker": governedApart,
  });
  return Object.keys(managed);
}

export const areAlive = () => running.every(({ isAlive }) => isAlive);

let [passes, state] = [1_000_000, 1];

/** A fixed amount of work. Software rendering would vary by far more than what is measured. */
function drawFrame() {
  let mixed = state;
  for (let pass = 0; pass < passes; pass++) mixed = (Math.imul(mixed, 1664525) + 1013904223) | 0;
  state = mixed;
}

export function calibrate(frameMs) {
  const timesMs = Array.from({ length: 100 }, () => {
    const startMs = performance.now();
    drawFrame();
    return performance.now() - startMs;
  });
  passes = Math.round((passes * frameMs) / Math.min(...timesMs));
}

/** Runs frames back to back, as with vsync off. Each is a task, so the Worker's replies get in. */
export async function framesPerSecond(name, frames) {
  const { port1, port2 } = new MessageChannel();
  const startMs = performance.now();
  for (let frame = 0; frame < frames; frame++) {
    drawFrame();
    managed[name](performance.now());
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(0);
    });
  }
  const elapsedMs = performance.now() - startMs;
  port1.close();
  return (1000 * frames) / elapsedMs;
}

/** Runs empty frames at the display's rate, so that caches are as cold as in a game. */
export async function refresh(name, frames) {
  for (let frame = 0; frame < frames; frame++) {
    managed[name](await new Promise(requestAnimationFrame));
  }
}
