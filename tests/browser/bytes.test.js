// What a position costs: the lesson, and each player's bytes a second in the playground.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Replicator, Scheduler, World, init } from "hexnap";

import {
  dropFile,
  enterRoom,
  exportedRows,
  nextFrame,
  RENDERER_WASM,
  startDemo,
} from "../support/demo.js";
import {
  caption,
  drag,
  press,
  readouts,
  revealAnswer,
  slide,
  startLessons,
  stepsLeft,
} from "../support/lessons.js";

await init();

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test("by touch on a phone, a corner, dodges and an empty packet each cost bytes", async (t) => {
  const lessons = await startLessons();
  const phone = { viewport: { width: 360, height: 740 }, hasTouch: true };
  const page = await lessons.visit(t, "position", phone).finally(() => t.after(lessons.close));
  const cost = async () => parseFloat((await readouts(page))["A position, on average"]);
  assert.match(await caption(page), /correction is zero/);
  assert.ok((await cost()) < 1);

  await drag(page, "Player B", { x: 20, y: 15 }, { touch: true });
  await slide(page, "Dodges", 1);
  await slide(page, "Runners", 2);
  assert.ok((await cost()) > 2);
  assert.deepEqual(await stepsLeft(page), ["corner", "dodge", "alone"]);

  await press(page, "Reset");
  await drag(page, "Player B", { x: 36.8, y: 2 }, { touch: true });
  // A right-angled turn, at 30 cm in a tick.
  assert.match(await caption(page), /42 cm out.* −30, \+30 steps/);
  await slide(page, "Dodges", 10);
  assert.equal(Math.round(await cost()), 2);
  assert.deepEqual(await stepsLeft(page), ["alone"]);
  await slide(page, "Runners", 1);
  assert.deepEqual(await stepsLeft(page), []);

  const costs = [];
  for (const step of ["10 cm", "1 mm"]) {
    await press(page, `${step} steps`);
    costs.push(await cost());
  }
  const [coarse, fine, more] = [...costs, costs[1] - costs[0]].map((bytes) => bytes.toFixed(2));
  assert.match(await revealAnswer(page), new RegExp(`^${more} .* ${coarse} .* ${fine} at 1 mm`));
});

/** In an open room, one player stands, and the other circles for 2 s and then stands too. */
const FRAMES = Array.from({ length: 100 }, (_, tick) => {
  const angle = Math.min(tick, 40) / 8;
  const [x, y] = [Math.cos, Math.sin].map((of) => Number((3.5 + 2 * of(angle)).toFixed(3)));
  return [
    { x: 3.5, y: 3.5 },
    { x, y },
  ];
});

/** For each of those players, the length of its packet in each tick, on a server of the test's own. */
function packetLengths() {
  const room = { width: 7, height: 7, blocked: new Uint8Array(49) };
  const scheduler = new Scheduler(World.fromGrid(room, { visionRadius: 9 }), { maxSpeed: 6 });
  const replicator = new Replicator(scheduler, { precision: 0.01 });
  const lengths = [[], []];
  lengths.forEach((_, id) => scheduler.add(id));
  FRAMES.forEach((_, tick) => {
    // A recording plays with a round trip of 100 ms, so each place reaches the server a tick late.
    FRAMES[tick - 1]?.forEach((place, id) => scheduler.update(id, place, 50 * tick));
    scheduler.tick(50 * tick);
    lengths.forEach((row, id) => row.push(replicator.write(id)?.length ?? 0));
  });
  return lengths;
}

test("the playground and its CSV give a replicator's bytes for the moment on show", async (t) => {
  const demo = await startDemo({ webgpu: false });
  const { page, errors } = await demo
    .visit(t, { prepare: (page) => page.route(RENDERER_WASM, () => {}), reducedMotion: "reduce" })
    .finally(() => t.after(demo.close));
  async function scrubTo(tick) {
    await page.getByRole("slider", { name: "Time in the match" }).fill(String(tick));
    await page.locator("#clock", { hasText: `${(tick / 20).toFixed(2)} s` }).waitFor();
    await nextFrame(page);
  }
  const rates = async () =>
    (await page.locator("#timeline .rates").allTextContents()).map((text) =>
      text.split("\n").map(parseFloat),
    );
  const means = async () =>
    (await page.locator("#scores tr:visible td:last-child").allTextContents()).map(Number);

  await page.getByLabel("Compare with").selectOption("guaranteed");
  await scrubTo(150);
  const players = await exportedRows(page, "Players");
  const sides = [players.slice(0, players.length / 2), players.slice(players.length / 2)];
  assert.deepEqual(
    await rates(),
    sides[0].map((_, id) => sides.map((rows) => +rows[id].bytes_per_second)),
  );
  const expectedMeans = sides.map(
    (rows) => sum(rows.map((row) => +row.received_bytes)) / rows.length / 7.55,
  );
  assert.notEqual(expectedMeans[0], expectedMeans[1]);
  assert.deepEqual(await means(), expectedMeans.map(Math.round));
  (await exportedRows(page, "Policies")).forEach((row, side) =>
    assert.ok(Math.abs(row.mean_bytes_per_second - expectedMeans[side]) < 1e-9),
  );

  await enterRoom(page);
  const lines = FRAMES.flatMap((frame, tick) =>
    frame.map(({ x, y }, id) => [50 * tick, id + 1, x, y].join()),
  );
  await dropFile(page, "circle.csv", ["t_ms,id,x,y", ...lines].join("\n"));
  await page.locator("#bytes-note", { hasText: /steps of 0\.01,.* 320 B\/s/ }).waitFor();
  const lengths = packetLengths();
  for (const tick of [90, 5, 35]) {
    await scrubTo(tick);
    const expected = lengths.map((row) => sum(row.slice(Math.max(tick - 19, 0), tick + 1)));
    assert.deepEqual(
      (await rates()).map(([first]) => first),
      expected,
    );
    assert.equal(expected[0] > 0, tick < 60, "nothing is sent of a player that stands");
  }
  assert.deepEqual(errors, []);
});
