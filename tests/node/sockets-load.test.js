// A small copy of the load in `benches/load.js`. It checks counts, and no timing.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { Tally, runLoad } from "../support/socket-load.js";

const LOAD = { clients: 30, durationMs: 2500, cutEveryTicks: 20 };

describe("a crowd whose connections keep failing", { concurrency: true }, () => {
  test("loses and repeats no event, either way", async () => {
    const { up, down, cuts, joins, leaves } = await runLoad({ ...LOAD, mode: "on" });
    assert.ok(cuts > 0 && up.sent > 0 && down.sent > 0);
    assert.deepEqual([up.lost, up.repeated, down.lost, down.repeated], [0, 0, 0, 0]);
    assert.deepEqual({ joins, leaves }, { joins: LOAD.clients, leaves: 0 });
  });

  test("does lose events over plain ws", async () => {
    const { up } = await runLoad({ ...LOAD, mode: "off" });
    assert.ok(up.lost > 0);
  });
});

test("a tally tells gaps from repeats", () => {
  const tally = new Tally();
  for (const number of [0, 1, 1, 3]) tally.take(number);
  assert.deepEqual({ ...tally }, { next: 4, taken: 3, repeated: 1 });
});
