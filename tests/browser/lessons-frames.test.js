// Walks the lessons on the knapsack, the edge collapse and the PID, and holds each answer against
// what its figure shows.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import {
  caption,
  drag,
  drawn,
  handle,
  placeOf,
  press,
  readouts,
  revealAnswer,
  slide,
  startLessons,
  stepsLeft,
} from "../support/lessons.js";

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };

let lessons;
before(async () => (lessons = await startLessons()));
after(() => lessons?.close());

const numbersIn = (text) => text.match(/\d+(\.\d+)?/g).map(Number);
const labels = (page) => page.locator(".figure text").allTextContents();

/** The greatest importance that fits, by trying every bag. */
function bestOf(things, budgetMb) {
  if (things.length === 0) return 0;
  const [{ megabytes, importance }, ...others] = things;
  const taking = megabytes <= budgetMb ? importance + bestOf(others, budgetMb - megabytes) : 0;
  return Math.max(taking, bestOf(others, budgetMb));
}

test("the knapsack, on a phone", async (t) => {
  const page = await lessons.visit(t, "knapsack", PHONE);
  const thing = (kind) => page.getByRole("application", { name: new RegExp(`^${kind}`) });
  const readThings = () =>
    page.locator(".handle.thing").evaluateAll((all) =>
      all.map(({ ariaLabel, dataset }) => {
        const [megabytes, importance] = ariaLabel.match(/\d+/g).map(Number);
        return { kind: ariaLabel.split(",")[0], megabytes, importance, ...dataset };
      }),
    );
  async function checkBags(budgetMb) {
    const [things, player] = [await readThings(), await placeOf(page, "Player")];
    const away = ({ x, y }) => Math.hypot(x - player.x, y - player.y);
    let [leftMb, nearest] = [budgetMb, 0];
    for (const { megabytes, importance } of things.sort((a, b) => away(a) - away(b))) {
      if (megabytes <= leftMb) [leftMb, nearest] = [leftMb - megabytes, nearest + importance];
    }
    const best = bestOf(things, budgetMb);
    const expected = best === nearest ? [best] : [budgetMb, best, nearest];
    assert.deepEqual(numbersIn(await caption(page)), expected);
    return [best, nearest];
  }

  const things = await readThings();
  const [best, nearest] = await checkBags(10);
  await drag(page, "Player", { x: 58, y: 42 }, { touch: true });
  const [bestAfter, nearestAfter] = await checkBags(10);
  assert.equal(bestAfter, best);
  assert.notEqual(nearestAfter, nearest);
  await press(page, "Exploring");
  await checkBags(10);
  assert.match(await revealAnswer(page), /not here\. The chest earns its 3 MB/);
  await press(page, "Fighting");

  const boss = things.find(({ kind }) => kind === "boss");
  const others = things.filter((other) => other !== boss);
  const withBoss = (budgetMb) => boss.importance + bestOf(others, budgetMb - boss.megabytes);
  let firstMb = boss.megabytes;
  while (withBoss(firstMb) < bestOf(others, firstMb)) firstMb++;
  const answer = numbersIn(await revealAnswer(page));
  assert.deepEqual(answer, [withBoss(10), best, boss.megabytes, firstMb]);
  for (const budgetMb of [firstMb, firstMb - 1, 10]) {
    await slide(page, "Budget", budgetMb);
    await checkBags(budgetMb);
    assert.equal((await labels(page)).includes("boss"), budgetMb === firstMb);
  }

  await thing("enemy").first().tap();
  await thing("boss").press("Enter");
  await drawn(page);
  assert.match(await caption(page), /boss does not fit.*6 left/);
  await thing("enemy").last().press("Space");
  await thing("ammo").press("Enter");
  await drawn(page);
  assert.match(await caption(page), /You matched the knapsack/);
  assert.deepEqual(await stepsLeft(page), []);

  await drag(page, "Player", { x: 95, y: 20 });
  assert.ok((await labels(page)).includes("out of view"));
  assert.match(await caption(page), /Your bag holds 7,/);
});

test("one edge collapse", async (t) => {
  const page = await lessons.visit(t, "collapse");
  const counts = async () =>
    (await labels(page)).flatMap((text) => /^(\d+) triangles$/.exec(text)?.[1] ?? []).map(Number);
  const vanishingArea = () =>
    page
      .locator('.figure path[style*="vanishing"]')
      .first()
      .evaluate((path) => {
        const [ax, ay, bx, by, cx, cy] = path.getAttribute("d").match(/[-\d.]+/g);
        return Math.abs((bx - ax) * (cy - ay) - (cx - ax) * (by - ay));
      });

  const [full, area] = [await counts(), await vanishingArea()];
  assert.deepEqual(await readouts(page), {
    Triangles: "90 → 88",
    Error: "0.0\u00a0cm",
    "Ringed vertex": "goes 2nd",
  });
  assert.match(await caption(page), /flat around this edge/);
  await slide(page, "This collapse", 50);
  assert.ok(Math.abs((await vanishingArea()) / area - 0.5) < 0.02);
  await slide(page, "This collapse", 100);
  assert.ok((await vanishingArea()) / area < 0.01);
  assert.deepEqual(await counts(), full.with(1, full[1] - 2));
  await slide(page, "Which collapse", 9);
  assert.match(await caption(page), /along a crease/);
  await press(page, "Collapse this edge");
  assert.equal(await page.getByRole("slider", { name: "Which collapse" }).inputValue(), "10");

  async function checkAnswer() {
    const answer = await revealAnswer(page);
    const [first, limitCm, hill, fullHill, ridge, fullRidge, plain, fullPlain] = numbersIn(answer);
    assert.match(answer, /^The hill/);
    assert.deepEqual(full, [fullRidge, fullPlain, fullHill]);
    await slide(page, "Which collapse", first - 1);
    assert.ok(parseFloat((await readouts(page)).Error) <= limitCm);
    await slide(page, "Which collapse", first);
    assert.ok(parseFloat((await readouts(page)).Error) >= limitCm);
    assert.deepEqual(await counts(), [ridge, plain, hill]);
    return answer;
  }
  const flatAnswer = await checkAnswer();

  const flat = await placeOf(page, "A vertex to lift");
  await drag(page, "A vertex to lift", { y: flat.y - 50 });
  assert.ok(numbersIn((await readouts(page))["Ringed vertex"])[0] > 40);
  assert.notDeepEqual(numbersIn(await checkAnswer()), numbersIn(flatAnswer));
  const lifted = await placeOf(page, "A vertex to lift");
  await handle(page, "A vertex to lift").press("ArrowDown");
  assert.ok((await placeOf(page, "A vertex to lift")).y > lifted.y);

  const { x, y } = await page.locator(".figure").boundingBox();
  await page.mouse.move(x + 50, y + 30);
  await page.mouse.down();
  await page.mouse.move(x + 150, y + 30);
  await page.mouse.up();
  assert.ok(Math.abs((await placeOf(page, "A vertex to lift")).x - flat.x) > 10);
  assert.deepEqual(await stepsLeft(page), []);
});

test("a PID, tuned until it swings", async (t) => {
  const page = await lessons.visit(t, "pid");
  async function tune(gain) {
    await slide(page, "P gain", gain);
    return Object.values(await readouts(page));
  }

  assert.equal((await readouts(page)).Verdict, "sluggish");
  // The paper: 0.1 settles in one step, and 0.3 swings. A fixed step needs eight, from 20 to 12.
  assert.deepEqual(await tune(0.1), ["settles", "0.5 s", "4 s"]);
  assert.deepEqual(await tune(0.3), ["swings", "not yet", "4 s"]);
  assert.match(await caption(page), /overshoots/);
  await tune(0.1);
  await slide(page, "Sensor delay", 1);
  assert.equal((await readouts(page)).Verdict, "swings");
  assert.match(await caption(page), /too late/);

  const answer = await revealAnswer(page);
  const [gain, takesS] = numbersIn(answer).slice(-2);
  assert.match(answer, /^A lower one/);
  assert.deepEqual((await tune(gain)).slice(0, 2), ["settles", `${takesS} s`]);
  for (const change of [-0.01, 0.01]) {
    const [, takes] = await tune(Number((gain + change).toFixed(2)));
    assert.ok(parseFloat(takes) > takesS);
  }

  await slide(page, "Sensor delay", 0);
  const { y } = await placeOf(page, "The step in load");
  await drag(page, "The step in load", { y: y + 100 });
  assert.equal((await readouts(page)).Verdict, "steady");
  assert.match(await revealAnswer(page), /never leaves the band/);
  await handle(page, "The step in load").press("Shift+ArrowUp");
  await drawn(page);
  assert.ok((await labels(page)).includes("detail costs 1.5 times as much"));
  assert.deepEqual(await stepsLeft(page), []);
});
