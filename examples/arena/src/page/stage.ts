// The renderer, the light and the camera, in plain three.js.

import * as THREE from "three";

import { CELL, COLUMNS, ROWS } from "../shared/level.js";
import { EYE_HEIGHT, type Place, type Pose, STOMP_RADIUS } from "../shared/rules.js";
import { element, showNotice } from "./dom.js";

const SKY = 0x7cc6ff;
const WAVE_MS = 450;
const RING = new THREE.RingGeometry(0.85, 1, 48).rotateX(-Math.PI / 2);
/** The tangent of half the angle between opposite corners of the picture. */
const HALF_DIAGONAL = 1.25;

/** What a page knows of at one moment. */
export interface View {
  me: Pose;
  rivals: (Pose & { id: number; name: string })[];
  crowns: (Place & { id: number })[];
  openDoors: ReadonlySet<string>;
}

function openRenderer(): THREE.WebGLRenderer {
  try {
    return new THREE.WebGLRenderer({ canvas: element("#view"), antialias: true });
  } catch (error) {
    showNotice("This game needs WebGL 2. Turn on graphics acceleration, or try another browser.");
    element("#link").textContent = "Not connected";
    throw error;
  }
}

/** The field of view is set by the diagonal, so no shape of screen reaches through a wall. */
export function fitCamera(camera: THREE.PerspectiveCamera, aspect: number): void {
  const halfHeight = HALF_DIAGONAL / Math.hypot(1, aspect);
  const fov = THREE.MathUtils.radToDeg(2 * Math.atan(halfHeight));
  Object.assign(camera, { aspect, fov, near: 0.1, far: 100 }).updateProjectionMatrix();
}

/** The camera is the eye that the server works out interest sets for, so it can see no more. */
export function placeCamera(camera: THREE.Camera, { x, y, z, heading }: Pose): void {
  camera.position.set(x, y + EYE_HEIGHT, z);
  camera.lookAt(x + Math.cos(heading), y + EYE_HEIGHT, z + Math.sin(heading));
  camera.updateMatrixWorld();
}

export class Stage {
  readonly renderer = openRenderer();
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera();
  /** The shockwaves that are spreading, by the imp that stomped. */
  readonly waves = new Map<
    number,
    { ring: THREE.Mesh<THREE.RingGeometry, THREE.Material>; startMs: number }
  >();

  constructor() {
    const { renderer, scene, camera } = this;
    const sun = new THREE.DirectionalLight(0xfff0d0, 1.3);
    sun.target.position.set((COLUMNS * CELL) / 2, 0, (ROWS * CELL) / 2);
    sun.position.set(-22, 50, 26).add(sun.target.position);
    Object.assign(sun.shadow.camera, { left: -36, right: 36, top: 36, bottom: -36, far: 100 });
    sun.shadow.mapSize.setScalar(2048);
    sun.shadow.normalBias = 0.08;
    scene.add(sun, sun.target, new THREE.HemisphereLight(0xf6f8ff, 0xf0dcc4, 2.7));
    scene.background = new THREE.Color(SKY);

    renderer.shadowMap.enabled = sun.castShadow = true;
    renderer.shadowMap.autoUpdate = false;
    renderer.domElement.addEventListener("webglcontextrestored", () => this.redrawShadows());
    renderer.setPixelRatio(Math.min(2, devicePixelRatio));
    const fit = (): void => {
      renderer.setSize(innerWidth, innerHeight, false);
      fitCamera(camera, innerWidth / innerHeight);
    };
    addEventListener("resize", fit);
    fit();
  }

  /** Only scenery casts shadows, so they are drawn when it comes and not in every frame. */
  redrawShadows(): void {
    this.renderer.shadowMap.needsUpdate = true;
  }

  stomp(id: number, { x, y, z }: Place): void {
    const ring =
      this.waves.get(id)?.ring ??
      new THREE.Mesh(RING, new THREE.MeshBasicMaterial({ transparent: true }));
    ring.position.set(x, y + 0.2, z);
    this.scene.add(ring);
    this.waves.set(id, { ring, startMs: performance.now() });
  }

  /** Moves the camera and the shockwaves. */
  pose(me: Pose, nowMs: number): void {
    placeCamera(this.camera, me);
    for (const [id, { ring, startMs }] of this.waves) {
      const age = (nowMs - startMs) / WAVE_MS;
      ring.scale.setScalar(STOMP_RADIUS * Math.sqrt(age));
      ring.material.opacity = 1 - age ** 4;
      if (age < 1) continue;
      ring.removeFromParent().material.dispose();
      this.waves.delete(id);
    }
  }
}
