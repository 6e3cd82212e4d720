// What players in a match can see, when cells change and when they have cameras.

import assert from "node:assert/strict";
import { test } from "node:test";

import { World, init } from "hexnap";
import * as sim from "hexnap/sim";

import { refuses } from "../support/refuses.js";

await Promise.all([init(), sim.init()]);

// Two rooms, joined only by a gap in the wall at column 10.
const [WIDTH, HEIGHT, WALL, GAP] = [21, 12, 10, [5, 6]];
const blocked = new Uint8Array(WIDTH * HEIGHT).map(
  (_, cell) => cell % WIDTH === WALL && !GAP.includes(Math.floor(cell / WIDTH)),
);
const rooms = { width: WIDTH, height: HEIGHT, blocked };
const world = World.fromGrid(rooms, { visionRadius: 7, tileRadius: 1 });

function start({ scheduler, ...options }) {
  const rules = { maxSpeed: 6, roundTripMs: 0, ...scheduler };
  return new sim.Match({ world: world.toBytes(), seed: 1, ...options, scheduler: rules });
}

const setGap = (match, isBlocked) => GAP.forEach((row) => match.setBlocked(WALL, row, isBlocked));

function stepped(match) {
  match.step();
  const { xy, ...rest } = match.snapshot();
  const places = Array.from(rest.link, (_, id) => [xy[2 * id], xy[2 * id + 1]]);
  return { places, ...rest };
}

test("a built cell stops sight, and the miss when it goes is excused", () => {
  const match = start({ players: 2 });
  match.hold(0, 7.5, 6);
  match.hold(1, 13.5, 6);
  assert.deepEqual([...stepped(match).inContact], [1, 1]);
  setGap(match, true);
  for (let tick = 0; tick < 10; tick++) assert.deepEqual([...stepped(match).inContact], [0, 0]);
  assert.deepEqual([...match.snapshot().link], [1, 1]);
  setGap(match, false);
  assert.deepEqual([...stepped(match).link], [2, 2]);
  for (let tick = 0; tick < 5; tick++) match.step();
  assert.deepEqual([...match.snapshot().link], [0, 0]);
  assert.equal(match.report().unexcusedMisses, 0);
});

test("bots cross a gap only while it is open, and leave it as it shuts", () => {
  for (const movement of ["walkers", "erratic"]) {
    const match = start({ players: 40, movement });
    const crossings = { open: 0, shut: 0 };
    let before = stepped(match).places;
    for (let round = 0; round < 40; round++) {
      const state = round % 2 ? "shut" : "open";
      setGap(match, state === "shut");
      for (let tick = 0; tick < 30; tick++) {
        const { places } = stepped(match);
        const isInWall = ([x]) => Math.floor(x) === WALL;
        places.forEach((place, id) => {
          const walked = Math.hypot(place[0] - before[id][0], place[1] - before[id][1]) < 0.31;
          crossings[state] += walked && isInWall(place) && !isInWall(before[id]);
        });
        if (state === "shut" && tick > 5) assert.ok(!places.some(isInWall), movement);
        before = places;
      }
    }
    assert.ok(crossings.open > 5, movement);
    assert.equal(crossings.shut, 0, movement);
  }
});

test("guaranteed misses only what an opening excuses, even of bots that a cell is built on", () => {
  for (let seed = 1; seed <= 12; seed++) {
    const movement = seed % 2 ? "walkers" : "erratic";
    const scheduler = { roundTripMs: 100 * (seed % 3) };
    const match = start({ players: 4, seed, movement, scheduler });
    for (let tick = 0; tick < 3000; tick++) {
      if (tick % 23 === 0) setGap(match, tick % 46 === 0);
      match.step();
    }
    const { quietShare, unexcusedMisses } = match.report();
    assert.ok(quietShare > 0.02);
    assert.equal(unexcusedMisses, 0, `seed ${seed}`);
  }
});

test("a cell that cannot be built changes nothing", () => {
  const cell = { width: 1, height: 1, blocked: Uint8Array.of(0) };
  const only = World.fromGrid(cell, { visionRadius: 2, tileRadius: 1 }).toBytes();
  const match = start({ world: only, players: 2 });
  refuses(() => match.setBlocked(0, 0, true), "invalid-argument", /no free cell/);
  refuses(() => match.setBlocked(1, 0, true), "invalid-argument", /no cell at column 1/);
  assert.deepEqual([...stepped(match).inContact], [1, 1]);
});

test("contacts are those on the screen, and walls hide them only if the view says so", () => {
  const match = start({ players: 4 });
  for (const overWalls of [true, false]) {
    match.setScheduler({ roundTripMs: 0, view: { width: 16, height: 4, overWalls } });
    const sees = ([x0, y0], [x1, y1]) =>
      Math.abs(x1 - x0) <= 8 &&
      Math.abs(y1 - y0) <= 2 &&
      (overWalls || (Math.hypot(x1 - x0, y1 - y0) <= 7 && world.lineIsClear(x0, y0, x1, y1)));
    for (let tick = 0; tick < 1500; tick++) {
      const { places, inContact } = stepped(match);
      const truth = places.map((a) => +places.some((b) => a !== b && sees(a, b)));
      assert.deepEqual([...inContact], truth);
    }
    const { quietShare, missedShare } = match.report();
    assert.ok(quietShare > 0.05);
    assert.equal(missedShare, 0);
  }
});

test("the paper's rings hold a screen that is wider than the vision radius", () => {
  for (const macro of ["single-ring", "dual-ring"]) {
    const view = { width: 36, height: 4 };
    const starts = [1.5, 18.5].map((x, player) => ({ player, x, y: 1.5 }));
    const scheduler = { policy: "paper-fps", paper: { macro }, view };
    const match = start({ players: 2, starts, scheduler });
    for (const { player, x, y } of starts) match.hold(player, x, y);
    for (let tick = 0; tick < 20; tick++) assert.deepEqual([...stepped(match).link], [0, 0]);
  }
});
