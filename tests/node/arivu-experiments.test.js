import assert from "node:assert/strict";
import { test } from "node:test";

import { World, init } from "hexnap";
import { generateDungeon, init as initSim, simulate, simulateArivu } from "hexnap/sim";

await Promise.all([init(), initSim()]);
const grid = generateDungeon({ width: 40, height: 40, seed: 3 });
const world = World.fromGrid(grid, { visionRadius: 8 }).toBytes();
const bots = { durationMs: 10_000 };
const options = { world, players: [6, 2], bots, scheduler: { maxSpeed: 6 } };

test("each trial is what simulate gives for that match alone", () => {
  const shares = [];
  const trials = simulateArivu({ ...options, onProgress: (share) => shares.push(share) });
  const { byPlayers, bySpeedEstimate } = trials;
  const names = ["paper-fps", "paper-mmorpg", "guaranteed", "oracle"];
  assert.deepEqual(
    byPlayers.map(({ players, policy }) => [players, policy]),
    [6, 2].flatMap((players) => names.map((name) => [players, name])),
  );
  assert.deepEqual(
    bySpeedEstimate.map(({ speedEstimate }) => speedEstimate),
    [3, 6, 12, 24, 3, 6, 12, 24],
  );
  for (const { players, policy, speedEstimate, ...figures } of [...byPlayers, ...bySpeedEstimate]) {
    const { outcomes } = simulate({
      world,
      bots: { ...bots, players, seed: 1 },
      scheduler: { maxSpeed: 6, paper: { speedEstimate } },
    });
    const { energy, score, macroShare, microShare } = outcomes.find(({ name }) => name === policy);
    const [{ saving }, { missedShare }] = [energy["paper-card"], score];
    assert.deepEqual(figures, { saving, missedShare, macroShare, microShare });
  }
  assert.deepEqual(
    shares,
    shares.toSorted((a, b) => a - b),
  );
  assert.equal(shares.at(-1), 1);
});

test("bad options are refused by name", () => {
  for (const [change, message] of [
    [{ players: [] }, /at least one player count/],
    [{ players: [2, 2.5] }, /each of players/],
    [{ bots: { ...bots, players: 2 } }, /players/],
    [{ scheduler: {} }, /maxSpeed/],
    [{ scheduler: { maxSpeed: 6, paper: {} } }, /scheduler\.paper/],
  ]) {
    assert.throws(() => simulateArivu({ ...options, ...change }), { name: "HexnapError", message });
  }
});
