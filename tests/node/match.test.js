import assert from "node:assert/strict";
import { test } from "node:test";

import { Replicator, Scheduler, World, init } from "hexnap";
import * as sim from "hexnap/sim";

import { findContacts, play } from "../support/referee.js";
import { refuses } from "../support/refuses.js";

await Promise.all([init(), sim.init()]);

const grid = sim.generateDungeon({ width: 96, height: 72, seed: 3 });
const world = World.fromGrid(grid, { visionRadius: 20, tileRadius: 1 });
const start = (options) =>
  new sim.Match({
    world: world.toBytes(),
    players: 6,
    seed: 1,
    scheduler: { maxSpeed: 6 },
    ...options,
  });

const sees = (a, b) =>
  Math.hypot(a.x - b.x, a.y - b.y) <= 20 && world.lineIsClear(a.x, a.y, b.x, b.y);

/** Plays a match, and gives its snapshots and the same as frames for the referee. */
function record(match, ticks) {
  const [snapshots, frames] = [[], []];
  for (let tick = 0; tick < ticks; tick++) {
    if (tick > 0) match.step();
    const { xy, heading } = (snapshots[tick] = match.snapshot());
    frames[tick] = [...heading].map((heading, id) => {
      const [x, y, last] = [xy[2 * id], xy[2 * id + 1], frames[tick - 1]?.[id]];
      return { x, y, heading, jumped: !!last && Math.hypot(x - last.x, y - last.y) > 0.301 };
    });
  }
  return { snapshots, frames };
}

test("a match's report agrees with an independent referee", () => {
  for (const policy of ["paper-fps", "paper-mmorpg", "guaranteed", "balanced"]) {
    // The referee's links have no delay.
    const scheduler = { policy, maxSpeed: 6, roundTripMs: 0 };
    const match = start({ scheduler, movement: "erratic" });
    const { frames } = record(match, 1200);
    const theirs = play(new Scheduler(world, scheduler), frames, findContacts(frames, sees), {});
    const { unlisted, ...expected } = theirs;
    assert.deepEqual(match.report(), expected, policy);
    assert.equal(unlisted, 0);
    assert.ok(expected.quietShare > 0.1);
  }
});

test("a match's bytes are those of a game's own replicator, and leave the match as it was", () => {
  for (const [policy, precision] of [
    ["paper-fps", 0.01],
    ["guaranteed", 0.25],
  ]) {
    const options = { scheduler: { policy, maxSpeed: 6, roundTripMs: 0 }, movement: "erratic" };
    const [match, plain] = [start(options), start(options)];
    match.replicate({ precision });
    const { snapshots, frames } = record(match, 400);
    assert.equal(record(plain, 400).snapshots[0].sentBytes, undefined);
    assert.deepEqual(match.report(), plain.report());

    const scheduler = new Scheduler(world, options.scheduler);
    const replicator = new Replicator(scheduler, { precision });
    const expected = [];
    const afterTick = () =>
      expected.push(frames[0].map((_, id) => replicator.write(id)?.length ?? 0));
    play(scheduler, frames, findContacts(frames, sees), { afterTick });
    assert.deepEqual(
      snapshots.map(({ sentBytes }) => [...sentBytes]),
      expected,
    );
    assert.ok(expected.flat().filter(Boolean).length > 100);
  }
});

test("a new scheduler starts new streams, and a refused precision keeps the old ones", () => {
  const match = start({ players: 2, starts: [0, 1].map((player) => ({ player, x: 48, y: 36 })) });
  match.replicate({ precision: 0.01 });
  // A stream's header alone has 22 bytes.
  const isStarting = () => match.snapshot().sentBytes.map((bytes) => bytes > 22);
  record(match, 10);
  refuses(() => match.replicate({ precision: 0 }), "invalid-argument", /precision/);
  match.step();
  assert.deepEqual([...isStarting()], [0, 0]);
  match.setScheduler({ policy: "paper-fps", roundTripMs: 0 });
  assert.deepEqual([...isStarting()], [1, 1]);
});

test("walkers keep to the speed and out of the walls, and a seed repeats", () => {
  const [match, twin] = [start({}), start({})];
  let { xy } = match.snapshot();
  let walked = 0;
  for (let tick = 0; tick < 600; tick++) {
    match.step();
    twin.step();
    const next = match.snapshot().xy;
    for (let i = 0; i < xy.length; i += 2) {
      const step = Math.hypot(next[i] - xy[i], next[i + 1] - xy[i + 1]);
      assert.ok(step <= 0.3001);
      assert.equal(grid.blocked[Math.floor(next[i + 1]) * grid.width + Math.floor(next[i])], 0);
      walked += step;
    }
    xy = next;
  }
  assert.ok(walked > 6 * 600 * 0.15);
  assert.deepEqual(twin.snapshot(), match.snapshot());
});

test("a held player stays put, and walks again from inside a wall", () => {
  const match = start({});
  match.hold(0, -5, 0.5);
  match.step();
  assert.deepEqual([...match.snapshot().xy.slice(0, 2)], [0, 0.5]);
  match.release(0);
  for (let tick = 0; tick < 100; tick++) match.step();
  assert.ok(match.snapshot().xy[0] > 1);
});

test("a crowd's contacts are those that a walk along every line finds", () => {
  const match = start({ players: 40, movement: "erratic" });
  let [near, hidden] = [0, 0];
  for (let tick = 0; tick < 100; tick++) {
    // On cells' corners, a line only just passes a wall, or only just does not.
    for (let id = 0; id < 10; id++) match.hold(id, (7 * tick + 3 * id) % 97, (tick + 5 * id) % 73);
    match.step();
    const { xy, inContact } = match.snapshot();
    const at = (id) => [xy[2 * id], xy[2 * id + 1]];
    const expected = inContact.map((_, a) =>
      inContact.some((_, b) => {
        if (a === b || Math.hypot(at(a)[0] - at(b)[0], at(a)[1] - at(b)[1]) > 20) return false;
        const isClear = world.lineIsClear(...at(a), ...at(b));
        [near, hidden] = [near + 1, hidden + !isClear];
        return isClear;
      }),
    );
    assert.deepEqual(inContact, expected, `tick ${tick}`);
  }
  assert.ok(hidden > 0 && hidden < near);
});

test("bots start where they are put, or on the nearest floor", () => {
  const cell = grid.blocked.indexOf(0);
  const [x, y] = [(cell % grid.width) + 0.25, Math.floor(cell / grid.width) + 0.75];
  const starts = [
    { player: 4, x, y },
    { player: 1, x: -50, y: -50 },
  ];
  const { xy } = start({ starts }).snapshot();
  assert.deepEqual([xy[8], xy[9]], [x, y]);
  assert.equal(grid.blocked[Math.floor(xy[3]) * grid.width + Math.floor(xy[2])], 0);
  assert.deepEqual(xy.slice(4, 8), start({}).snapshot().xy.slice(4, 8));
  refuses(() => start({ starts: [{ player: 6, x, y }] }), "unknown-id", /6/);
});

test("a recording of bots replays to their own report, and then stands still", () => {
  const scheduler = { policy: "paper-fps", maxSpeed: 6 };
  const live = start({ scheduler });
  const [positions, heading] = [[], []];
  for (let tick = 0; tick < 200; tick++) {
    if (tick > 0) live.step();
    const now = live.snapshot();
    now.heading.forEach((_, id) => positions.push(now.xy[2 * id], now.xy[2 * id + 1], 0));
    heading.push(...now.heading);
  }
  const trace = {
    tickMs: 50,
    names: [..."abcdef"],
    positions: Float32Array.from(positions),
    heading: Float32Array.from(heading),
  };
  const replay = new sim.Match({ world: world.toBytes(), trace, scheduler });
  assert.deepEqual(
    [replay.durationMs, replay.hasEnded, live.durationMs],
    [10_000, false, Infinity],
  );
  for (let tick = 0; tick < 250; tick++) replay.step();
  assert.deepEqual([replay.nowMs, replay.hasEnded], [9950, true]);
  assert.deepEqual(replay.snapshot().xy, live.snapshot().xy);
  assert.deepEqual(replay.report(), live.report());
  refuses(() => replay.hold(0, 1, 1), "unsupported", /recorded player/);
});

test("bad matches and players are refused", () => {
  refuses(() => start({ players: 0 }), "invalid-argument", /players/);
  refuses(() => start({ players: 1e6 }), "limit-exceeded", /4096/);
  refuses(() => start({ movement: "drunk" }), "invalid-argument", /walkers/);
  refuses(() => start({ world: Uint8Array.of(1) }), "bad-data", /world/);
  const match = start({});
  refuses(() => match.hold(6, 1, 1), "unknown-id", /6/);
  refuses(() => match.setScheduler({ maxSpeed: 6, tickMs: 20 }), "invalid-argument", /tickMs/);
  match.step();
  assert.equal(match.nowMs, 50);
});
