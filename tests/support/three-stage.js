// Runs in the page of `three-page.js`: draws scenes and compares the pictures.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** A colour step, of 255, past which a pixel is plainly different. */
const PLAIN_STEP = 48;
const AROUND = [-4, -3, -2, -1, 0, 1, 2, 3, 4];

export class Stage {
  constructor(sizePx = 384) {
    this.renderer = new THREE.WebGLRenderer({ alpha: true, preserveDrawingBuffer: true });
    this.renderer.setSize(sizePx, sizePx);
    this.camera = new THREE.PerspectiveCamera(30, 1, 0.1, 100);
    this.scene = new THREE.Scene();
    this.sun = new THREE.DirectionalLight(0xffffff, 2);
    this.sun.position.set(2, 4, 3);
    this.scene.add(this.sun, new THREE.AmbientLight(0xffffff, 1));
  }

  /** Points the camera so that the object, as posed, fills the picture. */
  frame(object, direction = [1, 0.5, 1]) {
    object.updateMatrixWorld(true);
    const box = new THREE.Box3().setFromObject(object, true);
    const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
    const { camera } = this;
    camera.position.fromArray(direction);
    camera.position.setLength(radius * 3.6).add(center);
    camera.lookAt(center);
    Object.assign(camera, { near: radius, far: radius * 8 }).updateProjectionMatrix();
  }

  /** Puts the camera at a player's eye in a level, where y is up. */
  lookFrom({ x, y, z, heading }) {
    const { camera } = this;
    camera.position.set(x, y, z);
    camera.lookAt(x + Math.cos(heading), y, z + Math.sin(heading));
    Object.assign(camera, { fov: 75, near: 4, far: 20_000 }).updateProjectionMatrix();
    return camera;
  }

  /** Renders, and returns `{ size, data }` in RGBA. The background is transparent. */
  picture() {
    this.renderer.render(this.scene, this.camera);
    const gl = this.renderer.getContext();
    const size = gl.drawingBufferWidth;
    const data = new Uint8Array(size * size * 4);
    gl.readPixels(0, 0, size, size, gl.RGBA, gl.UNSIGNED_BYTE, data);
    return { size, data };
  }

  /** Updates a `SceneLod` until it is at rest. */
  async settle(lod) {
    while (lod.update(this.camera, this.renderer)) await new Promise((next) => setTimeout(next));
  }

  close() {
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }
}

/** Loads a glTF file, and poses it `share` of the way through its last animation. */
export async function loadPosed(url, share = 0.4) {
  const { scene, animations } = await new GLTFLoader().loadAsync(url);
  const clip = animations.at(-1);
  if (clip) {
    const mixer = new THREE.AnimationMixer(scene);
    mixer.clipAction(clip).play();
    mixer.setTime(clip.duration * share);
  }
  return scene;
}

/** The mean absolute difference of two pictures' colours, from 0 to 255. */
export function pixelError({ data: expected }, { data: actual }) {
  let sum = 0;
  for (let at = 0; at < expected.length; at++) {
    if (at % 4 < 3) sum += Math.abs(expected[at] - actual[at]);
  }
  return sum / (0.75 * expected.length);
}

/**
 * How `actual` differs from `expected`. `covered` is the pixels that `expected` draws; as shares of
 * those, `outline` is drawn in only one, and `changed` in both but in plainly different colours.
 * `meanStep` is the mean colour step, of 255, where both draw. `cracks` counts pixels of background
 * in a gap at most two wide, at a place where `expected` is solid all round.
 */
export function compare(expected, actual) {
  const { size } = expected;
  const isDrawn = ({ data }, pixel) => data[pixel * 4 + 3] > 0;
  const isSolid = (pixel) =>
    AROUND.every((y) => AROUND.every((x) => isDrawn(expected, pixel + y * size + x)));
  const isBetween = (pixel, step) =>
    [step, -step].every((way) => isDrawn(actual, pixel + way) || isDrawn(actual, pixel + 2 * way));
  let [covered, both, outline, changed, steps, cracks] = [0, 0, 0, 0, 0, 0];
  for (let pixel = 0; pixel < size * size; pixel++) {
    const [wanted, got] = [isDrawn(expected, pixel), isDrawn(actual, pixel)];
    if (wanted) covered++;
    if (wanted !== got) outline++;
    if (wanted && !got && isSolid(pixel) && (isBetween(pixel, 1) || isBetween(pixel, size))) {
      cracks++;
    }
    if (!wanted || !got) continue;
    let step = 0;
    for (let at = pixel * 4; at < pixel * 4 + 3; at++) {
      step = Math.max(step, Math.abs(expected.data[at] - actual.data[at]));
    }
    both++;
    steps += step;
    if (step > PLAIN_STEP) changed++;
  }
  return {
    covered,
    outline: outline / covered,
    changed: changed / covered,
    meanStep: steps / both,
    cracks,
  };
}
