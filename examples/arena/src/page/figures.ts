// Keeps a streamed scene's imps, crowns and doors as the player's view has them.

import type { World } from "hexnap";
import type { StreamedObject, StreamedScene } from "hexnap/three";
import * as THREE from "three";

import { doors } from "../shared/level.js";
import { DOOR_SLIDE, LEVEL_ID, SKIN } from "../shared/models.js";
import { DOOR_SWING_MS, type Pose } from "../shared/rules.js";
import type { Stage, View } from "./stage.js";

/** The player's own imp is never drawn. It is placed so that its model comes before a rival does. */
const MY_ID = LEVEL_ID - 1;
const SKINS = [0xff5a3c, 0x8f5bff, 0x19b8e8, 0xff5fb0, 0x2fc46a, 0xffa51f, 0x4468ff].map(
  (color) => new THREE.MeshStandardMaterial({ color, vertexColors: true, roughness: 0.5 }),
);
const SPOT = new THREE.Mesh(
  new THREE.CircleGeometry(0.45, 20).rotateX(-Math.PI / 2).translate(0, 0.02, 0),
  new THREE.MeshBasicMaterial({ color: 0x000000, transparent: true, opacity: 0.25 }),
);

export class Figures {
  /** Where each imp and crown was in the last frame. */
  #placed = new Map<number, THREE.Vector3Like>();
  readonly #mixers = new Map<number, THREE.AnimationMixer>();
  /** How far each door has slid, from 0 to 1. */
  readonly #slides = new Map<string, number>();
  #posedMs = 0;

  constructor(
    readonly stage: Stage,
    readonly scenery: StreamedScene,
    readonly world: World,
  ) {
    scenery.on("appear", (model) => this.#dress(model));
    scenery.on("disappear", ({ id }) => this.#mixers.delete(id));
  }

  pose(view: View, nowMs: number): void {
    const elapsedMs = nowMs - this.#posedMs;
    this.#posedMs = nowMs;
    const before = this.#place(view);
    this.#slideDoors(view.openDoors, elapsedMs);
    for (const imp of view.rivals) this.#animate(imp, before.get(imp.id) ?? imp, elapsedMs);
    for (const { id } of view.crowns) {
      const [crown] = this.scenery.get(id)?.object.children ?? [];
      crown?.position.setY(0.7 + 0.1 * Math.sin(nowMs / 250 + id));
      crown?.rotation.set(0, nowMs / 600, 0.2);
    }
  }

  /** Adds, moves and removes models, and returns where they were before. */
  #place({ me, rivals, crowns }: View): Map<number, THREE.Vector3Like> {
    const before = this.#placed;
    this.#placed = new Map();
    const kinds = { "imp.hexnap": [{ ...me, id: MY_ID }, ...rivals], "crown.hexnap": crowns };
    for (const [asset, figures] of Object.entries(kinds)) {
      for (const { id, x, y, z } of figures) {
        if (before.has(id)) this.scenery.move(id, { x, y, z });
        else this.scenery.add({ id, asset, x, y, z, required: true });
        this.#placed.set(id, { x, y, z });
      }
    }
    for (const id of before.keys()) if (!this.#placed.has(id)) this.scenery.remove(id);
    return before;
  }

  #dress({ id, object, animations }: StreamedObject): void {
    const isScenery = id >= LEVEL_ID;
    object.visible = id !== MY_ID;
    object.traverse((part) => {
      const mesh = part as THREE.Mesh<THREE.BufferGeometry, THREE.Material>;
      if (!mesh.isMesh) return;
      if (mesh.material.name === SKIN) mesh.material = SKINS[id % SKINS.length];
      mesh.castShadow = isScenery && !doors.some(({ name }) => name === mesh.name);
      mesh.receiveShadow = id === LEVEL_ID;
      // A wall is one face, and has to stop the sun from either side.
      if (id === LEVEL_ID) mesh.material.shadowSide = THREE.DoubleSide;
    });
    if (isScenery) this.stage.redrawShadows();
    else object.add(SPOT.clone());
    if (id === LEVEL_ID) this.#slides.clear();
    if (animations.length > 0) this.#mixers.set(id, new THREE.AnimationMixer(object));
  }

  #slideDoors(openDoors: ReadonlySet<string>, elapsedMs: number): void {
    for (const { name } of doors) {
      const before = this.#slides.get(name) ?? 0;
      const step = (openDoors.has(name) ? elapsedMs : -elapsedMs) / DOOR_SWING_MS;
      const slide = THREE.MathUtils.clamp(before + step, 0, 1);
      const door = this.scenery.get(LEVEL_ID)?.object.getObjectByName(name);
      door?.translateX(DOOR_SLIDE * (slide - before));
      this.#slides.set(name, slide);
      // Only a door that is quite shut hides what is behind it.
      this.world.setDoor(name, slide > 0);
    }
  }

  #animate(imp: Pose & { id: number }, before: THREE.Vector3Like, elapsedMs: number): void {
    const [model, mixer] = [this.scenery.get(imp.id), this.#mixers.get(imp.id)];
    if (!model) return;
    model.object.rotation.y = Math.PI / 2 - imp.heading;
    if (!mixer) return;
    const gait = imp.x === before.x && imp.z === before.z ? "Idle" : "Run";
    const wanted = this.stage.waves.has(imp.id) ? "Stomp" : gait;
    for (const clip of model.animations) {
      const action = mixer.clipAction(clip).play();
      action.weight = THREE.MathUtils.damp(action.weight, +(clip.name === wanted), 0.02, elapsedMs);
      if (action.weight < 0.01) action.time = 0;
    }
    mixer.update(elapsedMs / 1000);
  }
}
