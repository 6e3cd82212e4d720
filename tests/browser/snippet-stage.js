// Runs in the page: the three.js game that the manual's snippets assume.

import * as THREE from "three";

export const renderer = new THREE.WebGLRenderer();
export const scene = new THREE.Scene();
export const camera = new THREE.PerspectiveCamera();
export const player = new THREE.Object3D();

renderer.setSize(64, 64);
document.body.append(renderer.domElement);
camera.position.z = 5;

/** The triangles of the latest frame. */
export const drawn = () => renderer.info.render.triangles;

export function addKnot() {
  scene.add(new THREE.Mesh(new THREE.TorusKnotGeometry()));
}
