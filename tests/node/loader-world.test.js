import assert from "node:assert/strict";
import { test } from "node:test";

import { World, init } from "hexnap";
import { generateBuilding, init as initSim } from "hexnap/sim";

import { AssetHost } from "../support/asset-host.js";
import { mazeTour, meanWait } from "../support/indoor-tours.js";
import { openLoader } from "../support/loader-rig.js";
import { apart, floorWalks } from "../support/walks.js";

await Promise.all([init(), initSim()]);

/** A wall down column 5, with a gap in the last row. */
const blocked = Uint8Array.from({ length: 100 }, (_, cell) => cell % 10 === 5 && cell < 90);
const walled = (up) => World.fromGrid({ width: 10, height: 10, blocked }, { visionRadius: 16, up });
const [BEHIND_WALL, ROUND_CORNER] = ["0.bin", "1.bin"];

async function firstFetched(
  t,
  { radius, at = { x: 4.5, y: 4.5 }, ...options },
  prepare = () => {},
) {
  const host = new AssetHost([{ bytes: 1000, radius }, { bytes: 1000 }]);
  const objects = [
    { id: 0, asset: BEHIND_WALL, x: 6.5, y: 2.5 },
    { id: 1, asset: ROUND_CORNER, x: 6.5, y: 9.5 },
  ];
  const { loader } = await openLoader(t, host, { objects, concurrency: 1, ...options });
  await prepare(loader);
  loader.update({ ...at, activity: "play" });
  await loader.idle();
  return host.requests[0].path;
}

test("what is behind a wall waits for what is round the corner", async (t) => {
  assert.equal(await firstFetched(t, {}), BEHIND_WALL);
  for (const up of ["y", "z"]) {
    assert.equal(await firstFetched(t, { world: walled(up) }), ROUND_CORNER);
  }
  assert.equal(await firstFetched(t, { world: walled(), visionRadius: Infinity }), ROUND_CORNER);
});

test("an object that surrounds the player does not wait, wherever its centre is", async (t) => {
  assert.equal(await firstFetched(t, { world: walled(), radius: 3 }), BEHIND_WALL);
});

test("a world may come later, and downloads do not wait for it", async (t) => {
  assert.equal(await firstFetched(t, { world: new Promise(() => {}) }), BEHIND_WALL);
  assert.equal(await firstFetched(t, { world: Promise.resolve(walled()) }), ROUND_CORNER);
  assert.equal(await firstFetched(t, {}, (loader) => loader.setWorld(walled())), ROUND_CORNER);
});

test("a slow promise does not undo a later call", async (t) => {
  const lift = (loader) => {
    loader.setWorld(Promise.resolve(walled()));
    loader.setWorld(undefined);
  };
  assert.equal(await firstFetched(t, {}, lift), BEHIND_WALL);
});

test("a world that is freed, or fails to open, leaves straight distances", async (t) => {
  const world = walled();
  assert.equal(await firstFetched(t, { world }, () => world.free()), BEHIND_WALL);
  const { mock } = t.mock.method(console, "error", () => {});
  assert.equal(await firstFetched(t, { world: Promise.reject(new Error("404")) }), BEHIND_WALL);
  assert.equal(mock.callCount(), 1);
  await assert.rejects(firstFetched(t, { world: new Uint8Array(9) }), /world must be/);
});

test("what is straight overhead waits for what is farther off on the same storey", async (t) => {
  const building = generateBuilding({ seed: 1 });
  const world = World.fromTriangles(building, { smallestGap: 0.25 });
  const [x, y, z] = building.spawns[0];
  const nodes = floorWalks(building.positions, [x, y, z], 0.4, 0.6);
  const [farX, , farZ] = nodes.find(({ point }) => apart(point, [x, y, z]) > 5).point;
  const objects = [
    { id: 0, asset: "0.bin", x, y: building.storeys[1], z },
    { id: 1, asset: "1.bin", x: farX, y: building.storeys[0], z: farZ },
  ];
  assert.equal(await firstFetched(t, { objects, at: { x, y, z } }), "0.bin");
  assert.equal(await firstFetched(t, { objects, at: { x, y, z }, world }), "1.bin");
});

test("the player waits less in a maze when the loader knows it", async () => {
  const [tour, link] = [mazeTour(1), { kbitPerSecond: 600 }];
  const straight = await meanWait(tour, link);
  const walking = await meanWait(tour, { ...link, world: tour.world });
  assert.ok(walking < 0.8 * straight, `${walking} s with the world, and ${straight} s without`);
});
