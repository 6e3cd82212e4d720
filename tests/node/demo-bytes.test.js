// The demo's figures on replication: the lesson's laps, and the playground's bytes a second.

import assert from "node:assert/strict";
import { test } from "node:test";

import { World, init } from "hexnap";

import { importFromDemo } from "../support/demo-modules.js";

await init();
const [{ measure, VISION }, { CORNER_TICKS, GROUND, LAP_TICKS, run }, bytes] = await Promise.all(
  ["lessons/position/stream.ts", "lessons/position/track.ts", "playground/map/bytes.ts"].map(
    importFromDemo,
  ),
);

const field = World.fromGrid(
  { ...GROUND, blocked: new Uint8Array(GROUND.width * GROUND.height) },
  { visionRadius: VISION, tileRadius: 2 },
);
const lap = (setting) =>
  measure(field, { runners: 4, dodgesPerSecond: 0, precision: 0.01, ...setting });

test("the lesson's guess fails by a whole stride at a corner, and by none on a straight", () => {
  const { moves } = lap({});
  // A stride is 30 cm. B turns from right to down, and then from down to left.
  const corners = CORNER_TICKS.map((tick) => moves[tick].correction);
  assert.deepEqual(corners, [
    { x: -30, y: 30 },
    { x: -30, y: -30 },
  ]);
  for (const { correction } of moves.slice(5, CORNER_TICKS[0])) {
    assert.equal(Math.hypot(correction.x, correction.y), 0);
  }
});

test("the lesson draws what A decoded, which is within half a step of a runner on the ground", () => {
  for (const precision of [0.1, 0.001]) {
    const truth = run(0, 2 * LAP_TICKS, 20).slice(LAP_TICKS);
    lap({ runners: 1, dodgesPerSecond: 20, precision }).moves.forEach(({ place }, tick) => {
      const error = Math.max(Math.abs(place.x - truth[tick].x), Math.abs(place.y - truth[tick].y));
      assert.ok(error <= 0.51 * precision, `${error} at tick ${tick}`);
      assert.ok(place.x > 0 && place.x < GROUND.width && place.y > 0 && place.y < GROUND.height);
    });
  }
});

test("a position costs more with a finer step, more dodges or fewer runners, as the lesson says", () => {
  const cost = (setting) => lap(setting).bytesPerPosition;
  for (const runners of [1, 12]) {
    for (const dodgesPerSecond of [0, 20]) {
      const [coarse, fine] = [0.1, 0.001].map((precision) =>
        cost({ runners, dodgesPerSecond, precision }),
      );
      assert.ok(coarse < fine && fine < coarse + 2, `${coarse} and ${fine}`);
    }
  }
  assert.ok(cost({}) < 1 && cost({ dodgesPerSecond: 20 }) > 2);
  // A lone runner has a packet in each tick, with two bytes of checksum and one or more of news.
  assert.equal(lap({ runners: 1 }).checksumBytes, 2);
  assert.ok(cost({ runners: 1 }) >= 3);
});

test("a meter counts the last second, whatever the tick", () => {
  for (const [tickMs, ticksInSecond] of [
    [50, 20],
    [125, 8],
    [4000, 1],
  ]) {
    const meter = new bytes.TrafficMeter(2, tickMs);
    const sum = (from, to) => (to * (to + 1) - from * (from + 1)) / 2;
    const kept = Array.from({ length: 50 }, (_, at) => meter.add(Uint32Array.of(at + 1, 0)));
    kept.forEach(({ totalBytes, bytesPerSecond }, at) => {
      const recent = sum(Math.max(at + 1 - ticksInSecond, 0), at + 1);
      assert.deepEqual([...totalBytes], [sum(0, at + 1), 0]);
      assert.deepEqual([...bytesPerSecond], [(1000 * recent) / (ticksInSecond * tickMs), 0]);
    });
    assert.equal(bytes.meanBytesPerSecond(kept[49], 5000), 1275 / 2 / 5);
    assert.equal(bytes.meanBytesPerSecond(kept[0], 50), 1 / 2);
  }
});

test("a position's step suits the map's units, and is one that a replicator takes", () => {
  const steps = [6, 320, 0.05, 1e-30, 1e30].map(bytes.precisionFor);
  assert.deepEqual(steps, [0.01, 1, 0.0001, 1e-9, 1e12]);
});
