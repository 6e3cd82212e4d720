import assert from "node:assert/strict";
import { test } from "node:test";

import { World, init } from "hexnap";
import * as sim from "hexnap/sim";

import { crossingTest } from "../support/levels.js";

await Promise.all([init(), sim.init()]);

const building = sim.generateBuilding({ seed: 3 });
const crosses = crossingTest(building.positions);
const world = World.fromTriangles(building, { smallestGap: 0.25 }).toBytes();
const scheduler = { maxSpeed: 6 };

const eyesOf = ({ xy, z }) => Array.from(z, (depth, id) => [xy[2 * id], xy[2 * id + 1], depth]);
function play(match, ticks) {
  const frames = Array.from({ length: ticks }, () => (match.step(), match.snapshot()));
  match.free();
  return frames;
}
const toZUp = (points) =>
  points.map((_, at) => [points[at], -points[at + 1], points[at - 1]][at % 3]);

test("a seed gives one building, whose doors fill doorways", () => {
  assert.deepEqual(sim.generateBuilding({ seed: 3 }), building);
  assert.notDeepEqual(sim.generateBuilding({ seed: 4 }).positions, building.positions);
  assert.equal(building.spawns.length, 24);
  for (const { name, positions } of building.doors) {
    const isBehind = crossingTest(positions);
    const pairs = building.spawns.flatMap((a) => building.spawns.map((b) => [a, b]));
    assert.ok(
      pairs.some(([a, b]) => isBehind(a, b) && !crosses(a, b)),
      name,
    );
  }
});

test("walkers keep to the floors, climb the stairs and reach every room", () => {
  const frames = play(new sim.Match({ world, players: 8, seed: 1, scheduler }), 1500).map(eyesOf);
  const rooms = new Set();
  const storeys = frames[0].map(() => new Set());
  frames.slice(1).forEach((eyes, tick) => {
    eyes.forEach((eye, id) => {
      const [[x, y, z], before] = [eye, frames[tick][id]];
      assert.ok(!crosses(before, eye), `bot ${id} passed through a wall at ${eye}`);
      assert.ok(Math.hypot(x - before[0], y - before[1], z - before[2]) <= 0.3001);
      assert.ok(
        crosses(eye, [x, y - 2.41, z]) && !crosses(eye, [x, y - 0.79, z]),
        `no floor at ${eye}`,
      );
      assert.ok(y < 6.2, "it is not on the roof");
      rooms.add([Math.floor(x / 6), Math.floor(z / 6), y > 3.2].join());
      storeys[id].add(y > 3.2);
    });
  });
  assert.equal(rooms.size, 24);
  assert.ok(storeys.every(({ size }) => size === 2));
});

test("contact is a clear line between eyes", () => {
  const match = new sim.Match({ world, players: 6, seed: 2, movement: "erratic", scheduler });
  const truths = play(match, 300).flatMap((frame) =>
    eyesOf(frame).map((eye, id, eyes) => {
      const sees = eyes.some((other) => other !== eye && !crosses(eye, other));
      assert.equal(frame.inContact[id], Number(sees));
      return sees;
    }),
  );
  assert.ok(truths.includes(true) && truths.includes(false));
});

test("a shut door stops sight and bots, and a held bot stands on the nearest floor", () => {
  const [{ name, positions }] = building.doors;
  const isBehind = crossingTest(positions);
  const pairs = building.spawns.flatMap((a) => building.spawns.map((b) => [a, b]));
  const eyes = pairs.find(([a, b]) => isBehind(a, b) && Math.hypot(a[0] - b[0], a[2] - b[2]) === 6);
  const match = new sim.Match({ world, players: 2, seed: 1, scheduler });
  eyes.forEach(([x, y, z], id) => match.hold(id, x, y + 0.5, z));
  match.step();
  assert.ok(Math.abs(match.snapshot().xy[1] - eyes[0][1]) < 0.01);
  assert.deepEqual([...match.snapshot().inContact], [1, 1]);
  match.setDoor(name, false);
  match.step();
  assert.deepEqual([...match.snapshot().inContact], [0, 0]);
  for (const id of [0, 1]) match.release(id);
  const frames = play(match, 1000).map(eyesOf);
  assert.ok(
    frames.slice(1).every((now, tick) => now.every((eye, id) => !isBehind(frames[tick][id], eye))),
  );
});

test("guaranteed misses nobody, y up or z up, and does not beat the oracle", () => {
  const positions = toZUp(building.positions);
  const turned = World.fromTriangles({ positions }, { smallestGap: 0.25, up: "z" }).toBytes();
  for (const [level, movement] of [
    [world, "walkers"],
    [turned, "erratic"],
  ]) {
    const bots = { players: 4, durationMs: 30_000, seed: 1, movement };
    const { outcomes, speedBreaches } = sim.simulate({ world: level, bots, scheduler });
    const [guaranteed, oracle] = [outcomes[1].score, outcomes.at(-1).score];
    assert.deepEqual([guaranteed.unexcusedMisses, speedBreaches], [0, 0]);
    assert.ok(guaranteed.quietShare > 0 && guaranteed.quietShare <= oracle.quietShare);
  }
});

test("bots that are too tall for every room are refused", () => {
  const { positions } = building;
  const level = World.fromTriangles({ positions }, { smallestGap: 0.25 }).toBytes();
  const start = () => new sim.Match({ world: level, players: 2, eyeHeight: 500, scheduler });
  assert.throws(start, { code: "invalid-argument", message: /no floor .* eyeHeight of 500/ });
});

test("a trace's up axis and eye height are found from the floors", () => {
  const frames = play(new sim.Match({ world, players: 4, seed: 5, scheduler }), 200);
  const eyes = Float32Array.from(frames.flatMap(eyesOf).flat());
  const feet = eyes.map((value, at) => value - (at % 3 === 1 ? 1.6 : 0));
  const traceOf = (positions) => ({ tickMs: 50, names: ["a", "b", "c", "d"], positions });
  for (const [positions, up, eyeHeight] of [
    [eyes, "y", 0],
    [feet, "y", 1.6],
    [toZUp(feet), "z", 1.6],
  ]) {
    const fitted = sim.fitTrace({ world, trace: traceOf(positions) });
    assert.deepEqual([fitted.up, fitted.eyeHeight], [up, eyeHeight]);
    assert.ok(fitted.trace.positions.every((value, at) => Math.abs(value - eyes[at]) < 1e-3));
  }
  const trace = traceOf(feet.map((value) => 100 * value));
  assert.throws(() => sim.fitTrace({ world, trace }), /too few .* stand on a floor/);
});

test("findFloors gives the places that bots stand on, or those around given eyes", () => {
  const { eyes, spacing, eyeHeight, speed } = sim.findFloors({ world });
  assert.deepEqual([eyeHeight, speed, spacing.toFixed(2)], [1.6, 6, "0.48"]);
  const placesOf = (all) =>
    Array.from({ length: all.length / 3 }, (_, at) => [...all.subarray(3 * at, 3 * at + 3)]);
  const places = placesOf(eyes);
  for (const [x, y, z] of places) {
    assert.ok(crosses([x, y, z], [x, y - 1.61, z]) && !crosses([x, y, z], [x, y - 1.59, z]));
  }
  const [starts] = play(new sim.Match({ world, players: 8, seed: 1, scheduler }), 1).map(eyesOf);
  for (const eye of [...starts, ...building.spawns]) {
    assert.ok(
      places.some((place) => Math.hypot(...place.map((it, axis) => it - eye[axis])) < spacing),
    );
  }

  const roof = placesOf(sim.findFloors({ world, from: Float32Array.of(5, 8, 5) }).eyes);
  assert.ok(roof.every(([, y]) => Math.abs(y - 8) < 0.01));
  assert.ok(Math.abs((roof.length * spacing ** 2) / (24 * 18) - 1) < 0.05);
  assert.equal(sim.findFloors({ world, from: Float32Array.of(5, 80, 5) }).eyes.length, 0);
});
