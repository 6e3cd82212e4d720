// Runs in the page of three-govern.test.js.

import { Governor, init } from "hexnap";
import { showOverlay } from "hexnap/overlay";
import { governRenderer, wrapScene } from "hexnap/three";
import * as THREE from "three";

import { PuppetGovernor } from "../support/fake-renderer.js";

const [WIDTH, HEIGHT] = [160, 120];

/** The share of the picture that is black, which here is the shadow, or a cleared canvas. */
function darkShare(canvas) {
  const pen = new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d");
  pen.drawImage(canvas, 0, 0, WIDTH, HEIGHT);
  const { data } = pen.getImageData(0, 0, WIDTH, HEIGHT);
  return data.filter((value, index) => index % 4 === 1 && value < 40).length / (WIDTH * HEIGHT);
}

/** Turns every knob down on a real renderer, then stops. Returns what was seen at each stage. */
export async function turnKnobs(kind) {
  const renderer = new (kind === "WebGLRenderer" ? THREE : await import("three/webgpu"))[kind]();
  const canvas = document.body.appendChild(renderer.domElement);
  // With no CSS size, the canvas would shrink with its buffer.
  renderer.setSize(WIDTH, HEIGHT, false);
  renderer.shadowMap.enabled = true;
  const camera = new THREE.PerspectiveCamera(50, WIDTH / HEIGHT).translateZ(8);
  const material = new THREE.MeshLambertMaterial();
  const ball = new THREE.Mesh(new THREE.SphereGeometry(1, 40, 30), material).translateZ(2);
  const wall = new THREE.Mesh(new THREE.PlaneGeometry(20, 20), material);
  const light = new THREE.DirectionalLight("white", 3).translateX(5).translateZ(5);
  ball.castShadow = wall.receiveShadow = light.castShadow = true;
  const scene = new THREE.Scene().add(ball, wall, light);
  const lod = await wrapScene(scene, { minErrorPx: 0, geomorphMs: 0, worker: false });
  const governor = new PuppetGovernor();
  const steering = await governRenderer(renderer, { lod, scene, governor });

  const step = async () => {
    steering.frame(await new Promise(requestAnimationFrame), () => {
      lod.update(camera, renderer);
      renderer.render(scene, camera);
    });
    return {
      sizes: [canvas.clientWidth, canvas.width, light.shadow.map.width],
      triangles: lod.drawnTriangles,
      dark: darkShare(canvas),
      programs: renderer.info.programs?.length,
    };
  };
  let full;
  do full = await step();
  while (steering.timing === "timestamps" && steering.workMs === undefined);
  const { timing, workMs } = steering;
  for (const name of ["triangles", "pixelRatio", "shadows"]) governor.turn(name, 0.5);
  const lowered = await step();
  steering.stop();
  const restored = await step();
  const style = canvas.style.width;
  canvas.remove();
  renderer.dispose();
  return { full, lowered, restored, timing, workMs, style };
}

/** Shows the overlay above a button, for a governor that was overloaded in virtual time. */
export async function overlayOnButton(knobName) {
  await init();
  document.body.innerHTML = '<button style="width: 300px; height: 300px"></button>';
  const governor = (window.governor = new Governor({ targetFps: 60 }));
  governor.addKnob(knobName, { range: [2000, 70_000], write() {} });
  const overlay = (window.overlay = showOverlay(governor));
  for (let frame = 0; governor.reason !== "overload" || frame % 5 !== 1; frame++) {
    governor.frame(frame * 50, { workMs: 40 });
    overlay.frame(frame * 50, { workMs: 40 });
  }
  const { element } = overlay;
  const { right, bottom } = element.getBoundingClientRect();
  const under = document.elementFromPoint(50, 50).tagName;
  return { text: element.innerText, images: document.images.length, right, bottom, under };
}
