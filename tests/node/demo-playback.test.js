import assert from "node:assert/strict";
import { test } from "node:test";

import { Match } from "hexnap/sim";

import { importFromDemo } from "../support/demo-modules.js";
import { fromMap, play } from "../support/playback.js";

const [bots, { latestMiss }, { playerRows, policyRows }] = await Promise.all(
  ["edit/bots", "misses", "results/tables"].map(fromMap),
);

const places = ({ playback: { game, time } }) =>
  Array.from({ length: game.players }, (_, id) => game.pose(id, time));

function assertNear(actual, expected) {
  assert.equal(actual.length, expected.length);
  actual.forEach(({ x, y }, id) => {
    assert.ok(Math.hypot(x - expected[id].x, y - expected[id].y) < 0.02, `player ${id} is away`);
  });
}

/** Where the library starts the bots of a saved scenario. */
function savedStarts({ scenario, playback }) {
  const { count, seed, starts } = scenario.players.bots;
  const options = { world: playback.level.baked, players: count, seed, starts };
  const { xy } = new Match({ ...options, scheduler: { maxSpeed: 6 } }).snapshot();
  return Array.from({ length: count }, (_, id) => ({ x: xy[2 * id], y: xy[2 * id + 1] }));
}

test("tables of a scrubbed moment are those of a match that stopped there", () => {
  const tablesOf = ({ playback: { game, tick } }) => [
    policyRows(game, tick),
    playerRows(game, tick),
  ];
  const [scrubbed, stopped] = [0, 1].map(() => play({ policies: ["paper-fps", "guaranteed"] }));
  scrubbed.goTo(900);
  scrubbed.goTo(300);
  stopped.goTo(300);
  assert.equal(stopped.playback.game.lastTick, 300);
  assert.deepEqual(tablesOf(scrubbed), tablesOf(stopped));
});

test("quick changes of policy come back to the same moment of a long match", () => {
  const [state, fresh] = [play({}, { count: 10 }), play({ policies: ["balanced"] }, { count: 10 })];
  state.goTo(3000);
  state.goTo(2900);
  state.edit({ policies: ["guaranteed"] });
  assert.ok(state.playback.isSeeking);
  state.edit({ policies: ["balanced"] });
  state.goTo();
  fresh.goTo(2900);
  assert.deepEqual([state.playback.tick, state.playback.game.lastTick], [2900, 3000]);
  assert.deepEqual(places(state), places(fresh));
  assert.deepEqual(policyRows(state.playback.game, 2900), policyRows(fresh.playback.game, 2900));
});

test("quick changes of policy come back to the end of a recording", () => {
  const ticks = 15_000;
  const positions = new Float32Array(3 * 2 * ticks).map(
    (_, at) => [5 + (at % 600) / 200, 5, 0][at % 3],
  );
  const state = play({ players: { trace: { tickMs: 50, names: ["Ann", "Bo"], positions } } });
  state.goTo(Infinity);
  for (const policy of ["guaranteed", "balanced"]) state.edit({ policies: [policy] });
  state.goTo();
  assert.equal(state.playback.tick, ticks - 1);
});

test("no edit moves another bot's start, or makes it jump", () => {
  const state = play();
  const before = state.scenario;
  let starts = savedStarts(state);
  const added = { x: 3.25, y: 4.75 };
  const same = (all) => all;
  for (const [edit, expect] of [
    [() => ({ ...bots.keepStarts(state), map: { grid: cornered(before.map.grid) } }), same],
    [() => before, same],
    [() => bots.addPlayer(state, added), (all) => [...all, added]],
    [() => bots.removePlayer(state, 1), (all) => all.toSpliced(1, 1)],
    [() => bots.setStart(state, 2, added), (all) => all.with(2, added)],
    [() => bots.setMovement(state, "erratic"), same],
    [() => ({ maxSpeed: 4 }), same],
  ]) {
    state.goTo(state.playback.tick + 70);
    const shown = places(state);
    state.edit(edit());
    assertNear(places(state), expect(shown));
    assertNear(savedStarts(state), (starts = expect(starts)));
    assert.ok(state.playback.isWalkingOn);
  }
  state.playback.restart();
  assertNear(places(state), starts);
  assert.ok(!state.playback.isWalkingOn);
});

/** With one more wall cell, after which a seed picks other cells. */
const cornered = (grid) => ({ ...grid, blocked: grid.blocked.with(0, 1) });

test("bots that are told to stand do so where the saved scenario has them", () => {
  const state = play({}, { starts: [{ player: 0, x: 2.5, y: 2.5 }] });
  state.goTo(100);
  const shown = places(state);
  state.edit(bots.setMovement(state, "still"));
  assertNear(places(state), shown.with(0, { x: 2.5, y: 2.5 }));
  assertNear(savedStarts(state), places(state));
});

for (const policy of ["rings-pvs", "guaranteed", "balanced"]) {
  test(`a sleeper that is dropped beside another wakes while paused, under ${policy}`, () => {
    const starts = [3, 37].map((x, player) => ({ player, x, y: 3 }));
    const state = play({ policies: [policy], maxSpeed: 1 }, { count: 2, starts });
    const { game } = state.playback;
    const links = () => [0, 1].map((id) => game.linkAt(state.playback.tick, 0, id));
    state.goTo(2);
    assert.deepEqual(links(), ["quiet", "quiet"]);
    state.playback.place(0, { x: 35, y: 3 });
    state.playback.playMove();
    assert.equal(links()[0], "contact");
    assert.equal(game.explain(state.playback.tick, 0, 0).sleepMs, 0);
    const { id, firstTick, cause } = latestMiss(game, state.playback.tick, 0);
    assert.deepEqual([id, firstTick], [1, 3]);
    assert.match(cause, /^You moved player 1,/);
    if (policy === "guaranteed") assert.equal(links()[1], "contact");
  });
}

test("guaranteed misses only a respawn, and the paper's rules get the blame for theirs", () => {
  const state = play({ policies: ["guaranteed", "paper-fps"] }, { count: 8, movement: "erratic" });
  state.goTo(2000);
  const { game } = state.playback;
  const causes = (side) => {
    const all = Array.from({ length: 2000 }, (_, tick) => latestMiss(game, tick, side)?.cause);
    return [...new Set(all.filter(Boolean))];
  };
  assert.ok(causes(0).length > 0);
  for (const cause of causes(0)) assert.match(cause, /^Player \d respawned/);
  for (const rule of ["single ring", "visibility rule"]) {
    assert.ok(
      causes(1).some((cause) => cause.includes(rule)),
      rule,
    );
  }
});

test("a rare miss is not shown as none", async () => {
  const { percent } = await importFromDemo("shared/words.ts");
  assert.deepEqual(
    [0, 0.0002, 0.002].map((share) => percent(share)),
    ["0.0%", "<0.1%", "0.2%"],
  );
});
