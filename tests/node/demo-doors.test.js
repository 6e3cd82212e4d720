// The playground's doors and screens, without a page.

import assert from "node:assert/strict";
import { test } from "node:test";

import { fromMap, play, walled } from "../support/playback.js";
import { until } from "../support/waiting.js";

const [{ pressDoor, removeDoors, toggleDoor }, { latestMiss }] = await Promise.all(
  ["doors/edits", "misses"].map(fromMap),
);

// The wall at column 20 leaves this gap.
const cells = { x: 20, y: 26, width: 1, height: 4 };
const hall = (isOpen) => ({
  map: walled(26),
  doors: [{ cells, isOpen }],
  policies: ["guaranteed"],
});
const [WEST, EAST] = [16.5, 24.5].map((x, player) => ({ player, x, y: 28 }));
const facing = { count: 2, movement: "still", starts: [WEST, EAST] };

const linkOf = ({ playback: { game, tick } }) => game.linkAt(tick, 0, 0);
const isClear = ({ playback }) => playback.level.world.lineIsClear(WEST.x, WEST.y, EAST.x, EAST.y);
const playOn = (state, ticks) => state.goTo(state.playback.tick + ticks);

test("a door works in the running match, and the past keeps it as it was", () => {
  const state = play(hall(false), facing);
  const { game, tick } = state.playback;
  assert.deepEqual(
    [game.linkAt(0, 0, 0), linkOf(state), isClear(state)],
    ["awake", "quiet", false],
  );
  state.edit(toggleDoor(state, 0));
  playOn(state, 10);
  assert.equal(state.playback.game, game);
  assert.deepEqual([linkOf(state), isClear(state)], ["contact", true]);
  assert.match(latestMiss(game, tick + 10, 0).cause, /^A door opened/);

  state.goTo(tick);
  assert.deepEqual([state.playback.doors[0].isOpen, isClear(state)], [false, false]);
  state.edit({ policies: ["paper-fps"] });
  assert.equal(isClear(state), false);
  state.goTo(tick + 10);
  assert.deepEqual([linkOf(state), isClear(state)], ["contact", true]);
});

test("a door that is worked in the past begins a match with it so", () => {
  const state = play(hall(false), facing);
  state.goTo(20);
  state.edit(toggleDoor(state, 0));
  assert.equal(state.playback.game.linkAt(0, 0, 0), "contact");
});

test("bots pass a door only while it is open, and it moves no start", () => {
  const [open, shut] = [true, false].map(
    (isOpen) => play(hall(isOpen), { count: 12 }).playback.game,
  );
  const sides = (game, tick) =>
    [...game.at(tick).xy].filter((_, at) => at % 2 === 0).map((x) => x > 20.5);
  assert.deepEqual(shut.at(0).xy, open.at(0).xy);
  assert.notDeepEqual(sides(open, open.lastTick), sides(open, 0));
  assert.deepEqual(sides(shut, shut.lastTick), sides(shut, 0));
});

test("all of a recording is played with the doors as they are set", () => {
  const positions = Float32Array.from(
    { length: 6 * 40 },
    (_, at) => [16.5, 28, 0, 24.5, 28, 0][at % 6],
  );
  positions[0] -= 0.3;
  const state = play({
    ...hall(true),
    players: { trace: { tickMs: 50, names: ["a", "b"], positions } },
  });
  state.goTo(30);
  assert.equal(linkOf(state), "contact");
  state.edit(toggleDoor(state, 0));
  assert.equal(state.playback.tick, 30);
  for (let tick = 0; tick <= 30; tick++) {
    assert.match(state.playback.game.linkAt(tick, 0, 0), /awake|quiet/);
  }
});

test("the download passes over what is behind a shut door", async () => {
  const assets = ["a", "b"].map((path) => ({
    path,
    kind: "enemy",
    bytes: 9000,
    hash: path.repeat(64),
  }));
  const manifest = { format: "hexnap-manifest", version: 1, assets };
  // The budget buys one of the two, and the nearer is just beyond the door.
  const objects = [21.5, 8.5].map((x, id) => ({ id, kind: "enemy", x, y: 28 }));
  for (const [isOpen, bought] of [
    [true, 0],
    [false, 1],
  ]) {
    const { playback } = play({ ...hall(isOpen), objects, budgetShare: 0.55 }, facing, manifest);
    const { download } = playback.streamer;
    const chosen = () => [0, 1].filter((id) => download.status(id) === "chosen");
    await until(() => chosen().length > 0);
    assert.deepEqual(chosen(), [bought]);
    playback.free();
  }
});

test("a new door fits a gap, cuts a wall or follows a drag", () => {
  const state = play({ map: walled(26) });
  const wallRows = () => state.scenario.map.grid.blocked.reduce((sum, wall) => sum + wall);
  const last = () => state.scenario.doors.at(-1).cells;
  pressDoor(state, { x: 20.4, y: 27.2 });
  assert.deepEqual([last(), wallRows()], [cells, 26]);
  const stroke = pressDoor(state, { x: 20.5, y: 10.5 });
  assert.deepEqual([last(), wallRows()], [{ x: 20, y: 9, width: 1, height: 3 }, 23]);
  stroke.move({ x: 21.5, y: 15.5 });
  assert.deepEqual([last(), wallRows()], [{ x: 20, y: 10, width: 1, height: 6 }, 20]);
  stroke.move({ x: -9, y: 11.5 });
  assert.deepEqual([last(), wallRows()], [{ x: 0, y: 10, width: 21, height: 1 }, 25]);
  assert.equal(pressDoor(state, { x: 50, y: 5 }), undefined);

  state.edit(removeDoors(state.scenario, [{ x: 3, y: 9, width: 2, height: 2 }]));
  assert.deepEqual(state.scenario.doors, [{ cells, isOpen: false }]);
  assert.ok(state.playback.level.world.lineIsClear(19, 10.5, 22, 10.5));
});

test("a door from a file opens no wall, and may hang off the map", () => {
  const state = play(
    { ...hall(false), map: walled(30), doors: [{ cells: { ...cells, height: 9 }, isOpen: false }] },
    facing,
  );
  state.edit(toggleDoor(state, 0));
  playOn(state, 10);
  assert.deepEqual([linkOf(state), isClear(state)], ["quiet", false]);
});

test("a screen hides what is off it, and a shut door only from a camera under the walls", () => {
  const state = play(hall(false), facing);
  state.edit({ view: { overWalls: true } });
  assert.equal(linkOf(state), "contact");
  state.edit({ view: { overWalls: false } });
  assert.equal(linkOf(state), "quiet");

  // The vision radius of 11 makes a screen that reaches 5.4 cells up and down.
  const above = play(hall(false), { ...facing, starts: [WEST, { ...WEST, player: 1, y: 18 }] });
  assert.equal(linkOf(above), "contact");
  above.edit({ view: { overWalls: true } });
  assert.equal(linkOf(above), "quiet");
});
