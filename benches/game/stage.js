// The renderer, lights, camera and choice of clip, which both sides share and neither counts.

import * as THREE from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";

const EYE_ABOVE_FEET = 50;
const PROP_SCALE = 24;
/** The players wear these in turn. `clips` has a clip's name or index for each of `ANIMATIONS`. */
export const CHARACTERS = [
  { name: "knight", scale: 23, clips: ["Idle", "Running_A", "Jump_Idle", "Death_A_Pose"] },
  { name: "man", scale: 37, clips: [0, 0, 0, 0] },
  { name: "fox", scale: 0.45, clips: ["Survey", "Run", "Walk", "Survey"] },
];

export const renderer = new THREE.WebGLRenderer();
renderer.setPixelRatio(devicePixelRatio);
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);
export const camera = new THREE.PerspectiveCamera(75, innerWidth / innerHeight, 4, 20_000);
export const scene = new THREE.Scene();
const sun = new THREE.DirectionalLight(0xffffff, 1.5);
sun.position.set(2, 4, 3);
scene.add(sun, new THREE.AmbientLight(0xffffff, 2));

/** The figure of each seat that has been seen. */
const figures = new Map();

/** @type {(object: THREE.Object3D, place: number[]) => THREE.Object3D} The place is at eye height. */
export function placeProp(object, [x, y, z]) {
  object.position.set(x, y - EYE_ABOVE_FEET, z);
  object.scale.setScalar(PROP_SCALE);
  object.updateMatrix();
  return object;
}

function figureOf(seat, models) {
  const { name, scale, clips } = CHARACTERS[seat % CHARACTERS.length];
  const { scene: model, animations } = models[name];
  const object = new THREE.Group().add(clone(model));
  object.scale.setScalar(scale);
  const mixer = new THREE.AnimationMixer(object);
  const actions = clips.map((clip) =>
    mixer.clipAction(animations[clip] ?? THREE.AnimationClip.findByName(animations, clip)),
  );
  scene.add(object);
  return { object, mixer, actions };
}

/**
 * Puts the camera at the player's eye, and a figure at each other player.
 * @param {Record<string, { scene: THREE.Object3D, animations: THREE.AnimationClip[] }>} models
 * @param {{ eye: object, others: object[] }} view
 * @param {number} nowMs
 * @returns {THREE.Object3D[]} The figures that are shown.
 */
export function pose(models, { eye, others }, nowMs) {
  camera.position.copy(eye);
  camera.lookAt(eye.x + Math.cos(eye.heading), eye.y, eye.z + Math.sin(eye.heading));
  for (const { object } of figures.values()) object.visible = false;
  return others.map(({ seat, x, y, z, heading, animation }) => {
    if (!figures.has(seat)) figures.set(seat, figureOf(seat, models));
    const { object, mixer, actions } = figures.get(seat);
    object.visible = true;
    object.position.set(x, y - EYE_ABOVE_FEET, z);
    object.rotation.y = Math.PI / 2 - heading;
    for (const action of actions) action.play().weight = Number(action === actions[animation]);
    mixer.setTime(nowMs / 1000);
    return object;
  });
}
