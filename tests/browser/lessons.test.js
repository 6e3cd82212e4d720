// The lessons on sleep, and the page around them. Expected figures are worked out by hand.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { World, init } from "hexnap";

import { importFromDemo } from "../support/demo-modules.js";
import {
  caption,
  drag,
  drawn,
  fitted,
  handle,
  openCoursePage,
  opened,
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
after(() => lessons.close());

const values = async (page) => Object.values(await readouts(page));

async function type(page, name, ...keys) {
  for (const key of keys) await handle(page, name).press(key);
  await drawn(page);
}

test("the PVS hides a player behind a wall, and smaller tiles hide more", async (t) => {
  const page = await lessons.visit(t, "pvs");
  assert.deepEqual(await stepsLeft(page), ["margin", "hide", "shrink"]);
  assert.deepEqual((await values(page)).slice(0, 2), ["clear", "may see"]);

  await drag(page, "Player B", { x: 22, y: 20 });
  assert.deepEqual((await values(page)).slice(0, 2), ["blocked", "hidden"]);
  await drag(page, "Player B", { x: 20.8, y: 14 });
  const coarse = await values(page);
  assert.deepEqual(coarse.slice(0, 2), ["blocked", "may see"]);
  await slide(page, "Tile radius", 0.5);
  const fine = await values(page);
  assert.deepEqual(fine.slice(0, 2), ["blocked", "hidden"]);
  const pairs = (row) => Number(row[2].replaceAll(",", ""));
  assert.ok(pairs(fine) > 50 * pairs(coarse));
  assert.deepEqual(await stepsLeft(page), []);

  await drag(page, "Player B", { x: 15.5, y: 4 });
  assert.equal((await placeOf(page, "Player B")).x, 16.5, "a player keeps out of walls");
  const answer = await revealAnswer(page);
  const [, smallest, largest] = answer.match(/0\.5 m tiles.*hid 0\..* (\d+)%.* (\d+)% with 2\.5/);
  assert.ok(Number(largest) > Number(smallest));
});

test("by touch on a phone, only the single ring notices where B is heading", async (t) => {
  const page = await lessons.visit(t, "rings", PHONE);
  const touch = { touch: true };
  assert.deepEqual(await stepsLeft(page), ["near", "away", "inside"]);
  assert.deepEqual(await values(page), ["1 s", "700 ms"]);

  // 3 m outside the vision, at 8 m/s: 375 ms, and one empty ring of 2 m.
  await drag(page, "Player B", { x: 17, y: 11 }, touch);
  assert.deepEqual(await values(page), ["350 ms", "100 ms"]);
  await drag(page, "B's arrow", { x: 24, y: 11 }, touch);
  assert.deepEqual(await values(page), ["1 s", "100 ms"]);
  assert.match(await revealAnswer(page), /1 s against 100 ms.*after 300 ms/);
  await drag(page, "Player B", { x: 12, y: 11 }, touch);
  assert.deepEqual(await values(page), ["none", "none"]);
  assert.match(await revealAnswer(page), /neither sleeps/);
  assert.deepEqual(await stepsLeft(page), []);

  await press(page, "Reset");
  assert.deepEqual(await values(page), ["1 s", "700 ms"]);
});

test("orientation sleeps for the smaller turn, whatever the distance", async (t) => {
  const page = await lessons.visit(t, "orientation");
  assert.deepEqual(await stepsLeft(page), ["turn", "both", "flick"]);
  await drag(page, "Player B", { x: 20, y: 12 });
  await drag(page, "A's facing", { x: 2, y: 12 });
  assert.deepEqual(await values(page), ["120°", "0°", "none"]);
  assert.match(await caption(page), /B sees A/);

  // 120° at 180° a second takes 667 ms.
  await drag(page, "B's facing", { x: 38, y: 12 });
  assert.deepEqual(await values(page), ["120°", "120°", "650 ms"]);
  await drag(page, "Player B", { x: 34 });
  assert.deepEqual(await values(page), ["120°", "120°", "650 ms"]);
  assert.match(await revealAnswer(page), /650 ms at 2 m, and for 650 ms at 28 m/);
  await type(page, "B's facing", "ArrowLeft");
  await slide(page, "Turn rate", 720);
  assert.deepEqual(await values(page), ["120°", "110°", "150 ms"]);
  assert.match(await revealAnswer(page), /720° a second.*150 ms at 2 m, and for 150 ms at 28 m/);
  assert.deepEqual(await stepsLeft(page), []);
});

test("by keyboard, the paper's rule misses, and the guarantee only past top speed", async (t) => {
  const page = await lessons.visit(t, "guarantee", { reducedMotion: "reduce" });
  assert.deepEqual(await stepsLeft(page), ["miss", "look", "cheat"]);
  assert.deepEqual(await values(page), ["0 ms", "0 ms"]);
  assert.equal(await page.getByRole("button", { name: "Play slowly" }).count(), 0);

  // B turns at 50 ms, 4.37 m out, so it is in sight in the 11 ticks from 500 ms to 1 s.
  await type(page, "B's turn", ...Array(3).fill("Shift+ArrowLeft"));
  assert.deepEqual(await values(page), ["550 ms", "0 ms"]);
  await type(page, "Now", "Shift+ArrowRight", "Shift+ArrowRight");
  const [paper, guaranteed] = await page.locator(".figure svg").allTextContents();
  assert.match(paper, /misses B/);
  assert.match(guaranteed, /awake/);

  await press(page, "Wake calls");
  assert.deepEqual(await values(page), ["550 ms", "0 ms"]);
  assert.match(await revealAnswer(page), /off, it misses in 0 of.* the paper's rule in [1-9]/);
  await press(page, "Wake calls");
  await slide(page, "B's charge", 30);
  assert.notEqual((await values(page))[1], "0 ms");
  assert.match(await caption(page), /void/);
  assert.match(await revealAnswer(page), /30 m\/s, with wake calls on, it misses in [1-9]/);
  assert.deepEqual(await stepsLeft(page), []);
});

test("no setting of that lesson up to top speed makes the guaranteed rule miss", async () => {
  const { LATEST_TURN_MS, VISION, play } = await importFromDemo("lessons/guarantee/chase.ts");
  await init();
  const field = { width: 40, height: 22, blocked: new Uint8Array(40 * 22) };
  const world = World.fromGrid(field, { visionRadius: VISION, tileRadius: 2 });
  for (let turnMs = 0; turnMs <= LATEST_TURN_MS; turnMs += 50) {
    for (let chargeSpeed = 5; chargeSpeed <= 10; chargeSpeed++) {
      for (const wakeLatencyMs of [300, Infinity]) {
        const script = { turnMs, chargeSpeed, wakeLatencyMs };
        const links = new Set(play(world, "guaranteed", script).map((tick) => tick.link));
        assert.deepEqual([...links], ["awake", "asleep"], JSON.stringify(script));
      }
    }
  }
  world.free();
});

test("a phone's radio dozes only past its tail, and a ping keeps it awake", async (t) => {
  const page = await lessons.visit(t, "radio");
  assert.deepEqual(await stepsLeft(page), ["phone", "longer", "ping"]);
  assert.deepEqual(await values(page), ["100 ms", "87%", "1%"]);
  // A tick costs 7.05 mJ awake and 1.82 mJ in packets; two in three of those are skipped.
  await press(page, "Phone Wi-Fi");
  assert.deepEqual(await values(page), ["100 ms", "0%", "14%"]);
  await type(page, "Sleep", "ArrowRight");
  assert.match(await caption(page), /never dozes/);
  // 50 ms at 129 mW less, out of five ticks.
  await type(page, "Sleep", "ArrowRight");
  assert.deepEqual(await values(page), ["200 ms", "15%", "16%"]);

  await drag(page, "Sleep", { x: 780 });
  assert.deepEqual((await values(page)).slice(0, 2), ["1 s", "59%"]);
  assert.match(await revealAnswer(page), /^200 ms\. At this 1 s sleep, dozing saves 59% on Wi-Fi/);
  await press(page, "A ping every 200 ms");
  assert.deepEqual((await values(page)).slice(0, 2), ["1 s", "0%"]);
  assert.deepEqual(await stepsLeft(page), []);
  assert.match(await revealAnswer(page), /^None, while the ping.* saves 0% on Wi-Fi.*modelled/);
});

test("a lesson asks for frames only while it plays, and not after it is left", async (t) => {
  const page = await lessons.newPage(t);
  await page.addInitScript(() => {
    const ask = requestAnimationFrame;
    globalThis.asked = 0;
    globalThis.requestAnimationFrame = (draw) => (globalThis.asked++, ask(draw));
    globalThis.askedInFrames = async (count) => {
      const frame = () => new Promise((resolve) => ask(resolve));
      // A new board's first layout brings one more drawing.
      for (let left = 3; left > 0; left--) await frame();
      const before = globalThis.asked;
      for (let left = count; left > 0; left--) await frame();
      return globalThis.asked - before;
    };
  });
  const asked = () => page.evaluate(() => globalThis.askedInFrames(5));
  await page.goto(`${lessons.url}#guarantee`);
  await opened(page, "guarantee");
  assert.equal(await asked(), 0);

  const whilePlaying = await page.getByRole("button", { name: "Play slowly" }).evaluate((play) => {
    play.click();
    return globalThis.askedInFrames(5);
  });
  assert.ok(whilePlaying > 0);
  await page.getByRole("link", { name: /^Next/ }).click();
  await opened(page, "radio");
  assert.equal(await asked(), 0);

  await page.evaluate(() => (location.hash = "nothing"));
  await page.getByRole("alert").getByText("There is no lesson “nothing”").waitFor();
  await page.locator('[data-lesson="pvs"]').waitFor();
});

test("the HTML under Embed puts one lesson, or the course, in a frame that fits", async (t) => {
  const page = await lessons.visit(t, "rings");
  await page.getByText("Embed", { exact: true }).click();
  const one = await page.getByLabel("HTML to embed").inputValue();
  await page.getByLabel("The whole course").check();
  const whole = await page.getByLabel("HTML to embed").inputValue();

  await openCoursePage(t, page, one + whole);
  for (const [index, id] of ["rings", "pvs"].entries()) {
    const frame = await (await page.locator("iframe").nth(index).elementHandle()).contentFrame();
    await page.locator("iframe").nth(index).scrollIntoViewIfNeeded();
    await opened(frame, id);
    assert.equal(await frame.locator("#site").isVisible(), false);
    assert.equal(await frame.locator("#course").isVisible(), id === "pvs");
    await fitted(frame);
  }
});
