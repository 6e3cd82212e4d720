// The part of benches/frames.js that runs in Chromium: scenes whose load can be stepped, and their
// loop.

import { Governor, init, ProgressiveMesh } from "hexnap";
import { Renderer } from "hexnap/render";
import { generateShape, init as initSim } from "hexnap/sim";
import { governRenderer, wrapScene } from "hexnap/three";
import * as THREE from "three";

const [WIDTH, HEIGHT] = [200, 150];
const MOST_LOAD = 432;

function createCanvas() {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style.cssText = `width: ${WIDTH}px; height: ${HEIGHT}px`;
  return canvas;
}

/** One knot, and `load` small copies of it. */
async function wgpuScene({ targetFps, backend }) {
  await Promise.all([init(), initSim()]);
  const mesh = ProgressiveMesh.build(generateShape({ triangles: 3000 }));
  const buffers = mesh.createTarget();
  mesh.writeChanges(buffers);
  const renderer = await Renderer.create(createCanvas(), { backend });
  renderer.setMesh(buffers);
  const governor = new Governor({ targetFps, drawsOnDemand: false });
  let triangles;
  governor.addKnob("triangles", {
    range: [0.05, 1],
    write: (share) => (triangles = mesh.setTriangles(Math.round(share * mesh.maxTriangles))),
  });
  let reported;
  return {
    governor,
    timing: renderer.timing,
    frame(nowMs, load, isGoverned) {
      renderer.update(mesh.writeChanges(buffers), triangles);
      if (!renderer.draw({ yaw: nowMs / 3000, copies: load })) return undefined;
      const { lastFrame } = renderer;
      const workMs = lastFrame === reported ? undefined : lastFrame.workMs;
      reported = lastFrame;
      if (isGoverned) governor.frame(nowMs, { workMs });
      return { workMs };
    },
  };
}

async function createRenderer(backend) {
  const options = { canvas: createCanvas(), antialias: false };
  if (backend !== "webgpu") return new THREE.WebGLRenderer(options);
  const { WebGPURenderer } = await import("three/webgpu");
  return new WebGPURenderer(options);
}

/** `build` fills the scene, and returns a function that sets its load. */
async function threeScene({ targetFps, backend, timestamps }, build) {
  const renderer = await createRenderer(backend);
  renderer.setSize(WIDTH, HEIGHT);
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(50, WIDTH / HEIGHT);
  camera.position.z = 10;
  const setLoad = build(scene);
  const lod = await wrapScene(scene, { minErrorPx: 0 });
  const pixelRatio = { floor: 0.25 };
  const steering = await governRenderer(renderer, { lod, targetFps, timestamps, pixelRatio });
  return {
    governor: steering.governor,
    timing: steering.timing,
    frame(nowMs, load, isGoverned) {
      const draw = () => {
        setLoad(load);
        lod.update(camera, renderer);
        renderer.render(scene, camera);
      };
      if (isGoverned) steering.frame(nowMs, draw);
      else draw();
      return { workMs: isGoverned ? steering.workMs : undefined };
    },
  };
}

/** A plain knot behind `load` lit, see-through sheets that each cover the picture. */
function fillBound(scene) {
  const knot = new THREE.TorusKnotGeometry(2, 0.6, 60, 8);
  scene.add(new THREE.Mesh(knot, new THREE.MeshNormalMaterial()));
  scene.add(new THREE.DirectionalLight().translateZ(5));
  const mist = new THREE.MeshStandardMaterial({ transparent: true, opacity: 0.05 });
  mist.depthWrite = false;
  const sheets = new THREE.InstancedMesh(new THREE.PlaneGeometry(20, 20), mist, MOST_LOAD);
  sheets.position.z = 4;
  scene.add(sheets);
  return (load) => (sheets.count = load);
}

/** `load` small knots of 8,000 triangles each. */
function geometryBound(scene) {
  const geometry = new THREE.TorusKnotGeometry(0.15, 0.05, 200, 20);
  const material = new THREE.MeshNormalMaterial();
  const knots = Array.from({ length: MOST_LOAD }, (_, index) => {
    const knot = new THREE.Mesh(geometry, material);
    knot.position.set((index % 24) / 2 - 5.75, Math.floor(index / 24) / 2 - 4.25, 0);
    return knot;
  });
  scene.add(...knots);
  return (load) => knots.forEach((knot, index) => (knot.visible = index < load));
}

const SCENES = {
  wgpu: wgpuScene,
  fill: (options) => threeScene(options, fillBound),
  geometry: (options) => threeScene(options, geometryBound),
};

/** Calls `onRefresh(nowMs)` at each refresh of the display, until the time is up. */
async function refreshFor(seconds, onRefresh) {
  const startMs = await new Promise(requestAnimationFrame);
  await new Promise((resolve, reject) => {
    requestAnimationFrame(function refresh(nowMs) {
      if (nowMs - startMs >= seconds * 1000) return resolve();
      requestAnimationFrame(refresh);
      try {
        onRefresh(nowMs, nowMs - startMs);
      } catch (error) {
        reject(error);
      }
    });
  });
}

/** The mean time between frames at full quality. */
async function ungovernedMs(scene, load, seconds) {
  const times = [];
  await refreshFor(seconds, (nowMs) => scene.frame(nowMs, load, false) && times.push(nowMs));
  // The first frames only fill the GPU's queue.
  const steady = times.slice(Math.floor(times.length / 2));
  return (steady.at(-1) - steady[0]) / (steady.length - 1);
}

/** A load under which frames take about `wantedMs` on this machine, and what they do take. */
async function findHeavy(scene, load, wantedMs) {
  for (let round = 0; ; round++) {
    const heavyMs = await ungovernedMs(scene, load, 1.5);
    if (round === 3 || Math.abs(heavyMs / wantedMs - 1) < 0.15) return { heavy: load, heavyMs };
    load = Math.min(MOST_LOAD, Math.ceil((load * wantedMs) / heavyMs));
  }
}

/** Governs a light load, one that is twice too heavy and the light one again, for `seconds`. */
export async function run({ scene: name, light, seconds, ...options }) {
  const scene = await SCENES[name](options);
  const { governor } = scene;
  await ungovernedMs(scene, light, 1);
  const { heavy, heavyMs } = await findHeavy(scene, 40, 2000 / options.targetFps);
  await ungovernedMs(scene, light, 1);

  const [stepMs, liftMs] = [seconds[0] * 1000, (seconds[0] + seconds[1]) * 1000];
  const frames = [];
  await refreshFor(seconds[0] + seconds[1] + seconds[2], (nowMs, atMs) => {
    const drawn = scene.frame(nowMs, atMs >= stepMs && atMs < liftMs ? heavy : light, true);
    if (!drawn) return;
    const intervalMs = atMs - (frames.at(-1)?.atMs ?? atMs);
    const knobs = Object.fromEntries(governor.knobs.map(({ name, value }) => [name, value]));
    frames.push({ atMs, intervalMs, workMs: drawn.workMs, knobs, reason: governor.reason });
  });
  return { timing: scene.timing, heavyMs, frames: frames.slice(1) };
}
