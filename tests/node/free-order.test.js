// Things that lean on each other, freed in every order.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Governor, ProgressiveMesh, Scheduler, TriangleBudget, World } from "hexnap";
import { governRenderer, wrapScene } from "hexnap/three";
import * as THREE from "three";

import { FakeRenderer } from "../support/fake-renderer.js";
import { BALL, worldBytes } from "../support/misuse/samples.js";
import { refuses } from "../support/refuses.js";
import { Match } from "../support/virtual-sockets.js";

function* ordersOf(names) {
  if (names.length === 0) yield [];
  for (const first of names) {
    for (const rest of ordersOf(names.filter((name) => name !== first))) yield [first, ...rest];
  }
}

test("a scheduler and a budget outlive what they were given", () => {
  const [kept, gone] = [World.fromBytes(worldBytes), World.fromBytes(worldBytes)];
  const schedulers = [kept, gone].map((world) => new Scheduler(world, { maxSpeed: 6 }));
  gone.free();
  const [expected, result] = schedulers.map((scheduler) => {
    scheduler.add(1);
    scheduler.update(1, { x: 2, y: 2 }, 0);
    return scheduler.tick(0);
  });
  assert.deepEqual([result, result.ids.length], [expected, 1]);
  refuses(() => new Scheduler(gone, { maxSpeed: 6 }), "freed", /World/);

  const [mesh, budget] = [ProgressiveMesh.build(BALL), new TriangleBudget()];
  const view = { ids: Uint32Array.of(1), pixelsPerUnit: Float32Array.of(300) };
  budget.set(1, mesh);
  const shares = budget.share(50, view);
  mesh.free();
  refuses(() => budget.set(1, mesh), "freed", /ProgressiveMesh/);
  assert.deepEqual(budget.share(50, view), shares);
});

test("a server, its scheduler and a client end in any order, with packets on the way", () => {
  for (const order of ordersOf(["scheduler", "hub", "link"])) {
    const match = new Match();
    const { link } = match.join({ x: 5, y: 5 });
    match.run(5);
    const ends = {
      scheduler: () => match.scheduler.free(),
      hub: () => match.hub.close(),
      link: () => link.close(),
    };
    for (const name of order) {
      link.setBattery(0.5);
      link.send("late", { urgent: true });
      ends[name]();
      match.deliver();
    }
    assert.deepEqual([match.errors, match.hub.peers.size], [[], 0], order.join());
  }
});

test("steering, its governor and its meshes end in any order, and all is put back", async () => {
  for (const order of ordersOf(["steering", "governor", "lod"])) {
    const geometry = new THREE.SphereGeometry(1, 8, 6);
    const [ball, light] = [new THREE.Mesh(geometry), new THREE.DirectionalLight()];
    const scene = new THREE.Scene().add(ball, Object.assign(light, { castShadow: true }));
    const [renderer, governor] = [new FakeRenderer(), new Governor({ targetFps: 60 })];
    const lod = await wrapScene(scene);
    const options = { lod, scene, governor, profile: "smooth", saver: 50, timestamps: false };
    const steering = await governRenderer(renderer, options);
    const settings = () => [renderer.ratio, light.shadow.mapSize.x];
    for (let nowMs = 0; settings()[0] === 2 || settings()[1] === 512; nowMs += 70) {
      assert.ok(nowMs < 1e6, "the knobs were never turned");
      steering.frame(nowMs, () => {});
    }
    const ends = { steering: { free: () => steering.stop() }, governor, lod };
    for (const name of order) ends[name].free();
    assert.deepEqual([settings(), ball.geometry === geometry], [[2, 512], true], order.join());
  }
});
