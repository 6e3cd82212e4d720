// How the demo cuts a 3D level into floors, lays them out, and shades what a player sees.

import assert from "node:assert/strict";
import { test } from "node:test";

import { World, init } from "hexnap";
import * as sim from "hexnap/sim";

import { importFromDemo } from "../support/demo-modules.js";
import { crossingTest } from "../support/levels.js";
import { seeded } from "../support/random.js";

await Promise.all([init(), sim.init()]);
const paths = ["axes", "doors", "floors", "plan", "sight", "split", "walking", "../camera"];
const modules = await Promise.all(
  paths.map((name) => importFromDemo(`playground/map/floors/${name}.ts`)),
);
const demo = Object.assign({}, ...modules);

const building = sim.generateBuilding({ seed: 3 });
const level = demo.mirroredLevel(building, "y");
const world = World.fromTriangles(level, { up: "z", smallestGap: 0.25 });
const floors = demo.planFloors(level.positions, sim.findFloors({ world: world.toBytes() }));
const { lattice } = floors;

const near = (a, b) => Math.abs(a - b) < 1e-3;
const placesOn = ({ heights }) =>
  [...heights.keys()]
    .filter((cell) => Number.isFinite(heights[cell]))
    .map((cell) => ({ ...demo.middleOf(lattice, cell), z: heights[cell], cell }));
/** The building itself has y up. */
const inFile = ({ x, y, z }) => [x, z, y];

test("the building has two floors, each with two flights of stairs to the other", () => {
  assert.deepEqual(
    floors.list.map(({ usualHeight }) => usualHeight.toFixed(2)),
    ["1.60", "4.80"],
  );
  const ways = floors.list.map(({ stairs }) => stairs.map(({ isUp }) => isUp));
  assert.deepEqual(ways, [
    [true, true],
    [false, false],
  ]);
});

test("a floor is added where places lie over each other, and not for a slope or one plank", () => {
  const deck = (length, heightAt) => Array.from({ length }, (_, x) => [x, 0, heightAt(x)]).flat();
  const cutsOf = (...decks) =>
    demo.splitIntoFloors({ eyes: Float32Array.from(decks.flat()), spacing: 1 }).cuts;
  assert.deepEqual(cutsOf(deck(100, (x) => x)), []);
  assert.deepEqual(
    cutsOf(
      deck(100, () => 0),
      deck(1, () => 4),
    ),
    [],
  );
  assert.deepEqual(
    cutsOf(
      deck(100, () => 0),
      deck(50, () => 4),
      deck(20, () => 10),
    ),
    [2, 7],
  );
});

test("the walls that are drawn are those that stop sight across a floor", () => {
  const [crosses, random] = [crossingTest(building.positions), seeded(1)];
  const side = (a, b, c) => Math.sign((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
  for (const { walls, usualHeight: z } of floors.list) {
    const lines = Array.from({ length: walls.length / 4 }, (_, line) =>
      [0, 2].map((end) => ({ x: walls[4 * line + end], y: walls[4 * line + end + 1] })),
    );
    let clear = 0;
    for (let trial = 0; trial < 300; trial++) {
      // These keep off the stairs, where walls are cut at other heights.
      const [a, b] = [0, 1].map(() => ({ x: 1 + 22 * random(), y: 3.5 + 11 * random(), z }));
      const isCut = lines.some(
        ([c, d]) => side(a, b, c) !== side(a, b, d) && side(c, d, a) !== side(c, d, b),
      );
      assert.equal(isCut, crosses(inFile(a), inFile(b)), JSON.stringify([a, b]));
      clear += !isCut;
    }
    assert.ok(clear > 30);
  }
});

test("from the stairs, the shading on both floors is that of a ray to every place", () => {
  const crosses = crossingTest(building.positions);
  // An eye that is level with the upper floor would graze it, so this one is two steps higher.
  const { x, y } = floors.list[1].stairs[0];
  const eye = demo.placeNear(floors, { x: x + lattice.spacing, y, z: 4.8 });
  demo
    .lookout(
      world,
      floors,
    )(eye)
    .forEach(({ cells, share }, floor) => {
      const places = placesOn(floors.list[floor]);
      const seen = places.filter((place) => !crosses(inFile(eye), inFile(place)));
      assert.ok(seen.length > 0, `nothing of floor ${floor} is seen`);
      assert.deepEqual(
        places.filter(({ cell }) => cells[cell] === demo.IN_SIGHT),
        seen,
      );
      assert.equal(share, seen.length / places.length);
    });
});

test("floors lie side by side or stacked as the view allows, and a press finds its own", () => {
  const bounds = { x: -2, y: -2, width: 28, height: 22 };
  for (const [width, height, axis] of [
    [800, 400, "x"],
    [360, 600, "y"],
  ]) {
    const camera = new demo.Camera(bounds, floors);
    camera.resize(width, height);
    const [lower, upper] = [1.6, 4.8].map((z) => camera.toScreen({ x: 23, y: 17, z }));
    assert.ok(
      upper[axis] - lower[axis] > 22 * camera.cellPx && upper.x < width && upper.y < height,
    );
    camera.zoomBy(3, upper);
    for (const { usualHeight: z } of floors.list) {
      const found = camera.toMap(camera.toScreen({ x: 5, y: 7, z }));
      assert.ok(near(found.x, 5) && near(found.y, 7) && found.z === z);
    }
  }
});

test("a level with z up is drawn as the same level with y up", () => {
  const turned = (points) =>
    points.map((_, at) => [points[at], -points[at + 1], points[at - 1]][at % 3]);
  const { positions } = demo.mirroredLevel(
    { positions: turned(building.positions), doors: [] },
    "z",
  );
  assert.deepEqual(positions, level.positions);
});

test("a door is a line on its own floor, and a hatch is a box", () => {
  const hatch = { name: "hatch", positions: Float32Array.of(0, 0, 3, 2, 0, 3, 2, 1, 3) };
  const doorways = demo.doorwaysOf({ doors: [...level.doors, hatch], eyeHeight: 1.6 });
  assert.equal(
    doorways
      .get("hatch")
      .outline.map(({ x, y }) => `${x}${y}`)
      .join(),
    "00,20,21,01,00",
  );
  for (const { name, positions } of building.doors) {
    const {
      middle,
      outline: [from, to],
    } = doorways.get(name);
    assert.ok(Math.abs(Math.hypot(to.x - from.x, to.y - from.y) - 1.4) < 0.01);
    assert.equal(demo.floorOf(floors, middle.z), positions[1] > 3 ? 1 : 0);
  }
});

test("a recorded player that falls or lies still makes no floor", () => {
  const positions = Float32Array.of(0, 0, 9, 1, 0, 9, 2, 0, 5, 2, 0, 5);
  assert.deepEqual([...demo.walkingEyes({ names: ["a"], positions })], [1, 0, 9]);
});

test("nor do a few steps far below all the others", () => {
  const heightAt = (tick) => (tick < 3 ? -100 : tick < 200 ? 0 : 10);
  const positions = Float32Array.from({ length: 1500 }, (_, at) =>
    at % 3 === 2 ? heightAt(Math.floor(at / 3)) : at,
  );
  const heights = demo.walkingEyes({ names: ["a"], positions }).filter((_, at) => at % 3 === 2);
  assert.deepEqual([...new Set(heights)], [0, 10]);
});
