// A step ticks when it is done and only then, and the course keeps its ticks.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import {
  caption,
  drag,
  drawn,
  opened,
  placeOf,
  press,
  readouts,
  slide,
  startLessons,
  stepsLeft,
} from "../support/lessons.js";

let lessons;
before(async () => (lessons = await startLessons()));
after(() => lessons?.close());

const stepsDone = (page) =>
  page.locator(".steps li.done").evaluateAll((all) => all.map((item) => item.dataset.step));

test("another handle that brings about a step's state does not tick it", async (t) => {
  const page = await lessons.visit(t, "pvs");
  async function go(id) {
    await page.goto(`${lessons.url}#${id}`);
    await opened(page, id);
  }

  await drag(page, "Player A", { x: 2, y: 20.5 });
  assert.equal((await readouts(page))["Line of sight"], "blocked");
  assert.deepEqual(await stepsDone(page), []);

  await go("rings");
  await drag(page, "B's arrow", { x: 29, y: 14 });
  await drag(page, "Player B", { x: 24, y: 16 });
  assert.match(await caption(page), /not closing in/);
  assert.deepEqual(await stepsDone(page), []);

  await go("orientation");
  await drag(page, "Player B", { x: 6, y: 16 });
  assert.match(await caption(page), /A sleeps for/);
  assert.deepEqual(await stepsDone(page), []);

  await go("guarantee");
  await slide(page, "B's charge", 30);
  assert.notEqual((await readouts(page))["Paper's rule misses"], "0 ms");
  assert.deepEqual((await stepsLeft(page)).slice(0, 2), ["miss", "look"]);

  await go("pid");
  await slide(page, "I gain", 0.2);
  assert.equal((await readouts(page)).Verdict, "swings");
  assert.deepEqual(await stepsDone(page), []);
});

test("a pit is no spike, a tap is no turn, and the first error that shows counts", async (t) => {
  const page = await lessons.visit(t, "collapse");
  const { y } = await placeOf(page, "A vertex to lift");
  await drag(page, "A vertex to lift", { y: y + 30 });
  assert.doesNotMatch((await readouts(page))["Ringed vertex"], /2nd/);
  const box = await page.locator(".figure").boundingBox();
  await page.mouse.move(box.x + 50, box.y + 30);
  await page.mouse.down();
  await page.mouse.move(box.x + 53, box.y + 30);
  await page.mouse.up();
  await drawn(page);
  assert.deepEqual(await stepsDone(page), []);

  await press(page, "Reset");
  await slide(page, "Which collapse", 10);
  while (parseFloat((await readouts(page)).Error) === 0) {
    assert.deepEqual(await stepsDone(page), []);
    await page.getByRole("slider", { name: "Which collapse" }).press("ArrowRight");
    await drawn(page);
  }
  assert.deepEqual(await stepsDone(page), ["onward"]);
});

test("a walk that changes neither bag is still a walk", async (t) => {
  const page = await lessons.visit(t, "knapsack");
  const before = await caption(page);
  await drag(page, "Player", { x: 53, y: 52 });
  assert.equal(await caption(page), before);
  assert.deepEqual(await stepsDone(page), ["walk"]);
});

/** Does every step of the lesson on rings. */
async function finishRings(page) {
  await drag(page, "Player B", { x: 17, y: 11 });
  await drag(page, "B's arrow", { x: 24, y: 11 });
  await drag(page, "Player B", { x: 12, y: 11 });
}

test("ticks outlast Back and a reload, and the summary counts and clears them", async (t) => {
  const page = await lessons.visit(t, "rings");
  const inList = (name) => page.locator("#course").getByRole("link", { name, exact: true });
  await drag(page, "Player B", { x: 17, y: 11 });
  await inList("Rings (1 of 3 steps done)").waitFor();
  await page.getByRole("link", { name: /^Next/ }).click();
  await opened(page, "orientation");
  await page.goBack();
  await opened(page, "rings");
  assert.deepEqual(await stepsDone(page), ["near"]);
  await page.reload();
  await opened(page, "rings");
  assert.deepEqual(await stepsDone(page), ["near"]);
  await press(page, "Clear the ticks");
  assert.deepEqual(await stepsDone(page), []);

  await finishRings(page);
  await inList("Rings (done)").waitFor();
  await inList("Summary").click();
  await page.getByRole("heading", { name: /^You have done 1 of the \d+ lessons$/ }).waitFor();

  await page.evaluate(() => {
    const [key] = Object.keys(localStorage).filter((key) => key.endsWith("/rings"));
    for (const { hash } of document.querySelectorAll(".summary li a")) {
      localStorage.setItem(key.replace(/rings$/, hash.slice(1)), "111");
    }
  });
  await page.reload();
  await page.getByRole("heading", { name: "You have finished the course" }).waitFor();
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Clear every tick" }).click();
  await page.getByRole("heading", { name: /^You have done 0 of/ }).waitFor();
});

test("where storage is forbidden, ticks last until the page is left", async (t) => {
  const page = await lessons.newPage(t);
  await page.addInitScript(() => {
    Object.defineProperty(globalThis, "localStorage", {
      get() {
        throw new DOMException("forbidden", "SecurityError");
      },
    });
  });
  await page.goto(`${lessons.url}#rings`);
  await opened(page, "rings");
  await finishRings(page);
  await page.getByRole("link", { name: "Summary" }).click();
  await page.getByRole("heading", { name: /^You have done 1 of/ }).waitFor();
});
