// The playground's layout: a cause and its effect are on one screen, on a laptop and on a phone.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { pixelsOf } from "../support/browser.js";
import {
  RENDERER_WASM,
  countColor,
  dataOf,
  nextFrame,
  openTab,
  playerRow,
  settled,
  startDemo,
  until,
} from "../support/demo.js";

const LAPTOP = { viewport: { width: 1280, height: 800 } };
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
const SIDEWAYS = { ...PHONE, viewport: { width: 740, height: 360 } };
/** What each tab must show without any scrolling. */
const EFFECTS = {
  Downloads: ["#activity", "#budget", "#received", "#planners"],
  Frames: ["#mesh", "#triangles", "#load", "#time-plot"],
  Sleep: ["#timeline", "#verdict"],
};

let demo;
before(async () => (demo = await startDemo({ webgpu: false })));
after(() => demo?.close());

const visit = (t, options) =>
  demo.visit(t, {
    reducedMotion: "reduce",
    prepare: (page) => page.route(RENDERER_WASM, () => {}),
    ...options,
  });

/** Those of the elements whose top or bottom is outside the window, clipped or covered. */
const outOfView = (page, ...selectors) =>
  page.evaluate(
    (selectors) =>
      selectors.filter((selector) => {
        const element = document.querySelector(selector);
        const { x, width, top, bottom } = element.getBoundingClientRect();
        const shows = (y) => element.contains(document.elementFromPoint(x + width / 2, y));
        return !shows(top + 2) || !shows(bottom - 2);
      }),
    selectors,
  );

for (const [name, device] of Object.entries({ laptop: LAPTOP, phone: PHONE })) {
  test(`on a ${name}, the map stays in view with each part's effect`, async (t) => {
    const { page, errors } = await visit(t, device);
    const first = ["#hint", "#map", "#radio .lead", "#timeline button"];
    assert.deepEqual(await outOfView(page, ...first), []);
    const map = await page.locator("#map").boundingBox();
    assert.ok((await page.locator(".shelf").boundingBox()).y > map.y + map.height);

    for (const [tab, effects] of Object.entries(EFFECTS)) {
      await openTab(page, tab);
      assert.deepEqual(await outOfView(page, "#map", "#pause", ...effects), [], tab);
      assert.equal(await page.getByRole("tabpanel").count(), 1);
      // The focus goes to a part's last control and back, and neither hides the other.
      const controls = page.getByRole("tabpanel").locator(":is(input, select):visible");
      for (const control of [controls.last(), controls.first(), controls.last()]) {
        await control.focus();
        assert.deepEqual(await outOfView(page, "#map", "#tabs", ":focus"), [], tab);
      }
    }
    if (device === PHONE) {
      const { y, height } = await page.locator("#tabs").boundingBox();
      assert.ok(y + height < device.viewport.height / 2, `the tabs end at ${y + height} px`);
    }
    assert.deepEqual(errors, []);
  });
}

test("a phone shows one of two policies at a time, and a laptop shows both", async (t) => {
  const { page } = await visit(t, { ...PHONE, url: `${demo.url}#ready=shooter` });
  await page.getByRole("radio", { name: "B", exact: true }).check();
  for (const [{ viewport }, canvases] of [
    [PHONE, ["#map-b"]],
    [SIDEWAYS, ["#map-b"]],
    [LAPTOP, ["#map", "#map-b"]],
  ]) {
    await page.setViewportSize(viewport);
    await page.locator("#views").evaluate((views) => views.scrollIntoView({ block: "center" }));
    assert.equal(await page.locator("#views canvas:visible").count(), canvases.length);
    assert.deepEqual(await outOfView(page, ...canvases, "#pause"), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    for (const canvas of canvases.map((id) => page.locator(id))) {
      await until("the scenario's 64 by 44 cells just fit the canvas", async () => {
        const { width, height } = await canvas.boundingBox();
        const { cellPx } = await dataOf(page.locator("#map"));
        return Math.abs(Math.min(width / 64, height / 44) - cellPx) < 0.05;
      });
      assert.ok((await countColor(page, await pixelsOf(canvas), "--floor")) > 3000);
    }
  }

  // A ready scenario opens the tab that it is about.
  await page.getByLabel("Ready scenario").selectOption("#ready=streaming");
  await page.getByRole("tabpanel", { name: "Downloads" }).waitFor();
});

test("the keyboard goes round the tabs, and the timeline keeps up while hidden", async (t) => {
  const { page } = await visit(t, LAPTOP);
  await page.getByRole("slider", { name: "Players" }).fill("18");
  await page.getByRole("tab", { name: "Sleep" }).focus();
  for (const [key, name] of [
    ["ArrowLeft", "Frames"],
    ["ArrowRight", "Sleep"],
    ["End", "Frames"],
    ["Home", "Sleep"],
    ["ArrowRight", "Downloads"],
  ]) {
    await page.keyboard.press(key);
    assert.equal(await page.getByRole("tabpanel", { name }).count(), 1, key);
    assert.equal(await page.locator("[role=tab][aria-selected=true]:focus").count(), 1, key);
  }

  await page.locator("#map").press("p");
  await nextFrame(page);
  await openTab(page, "Sleep");
  await playerRow(page, 24).and(page.locator("[aria-pressed=true][data-x]")).waitFor();
  assert.deepEqual(await outOfView(page, "#timeline [aria-pressed=true]"), []);
});

test("a refused length says why, and its box shows the one in use", async (t) => {
  const { page } = await visit(t, LAPTOP);
  const alert = page.getByRole("alert");
  for (const [label, typed] of [
    ["Vision radius", "-3"],
    ["Tile radius", ""],
    ["Top speed", "0"],
    ["Top speed", "1e"],
    ["Tile radius", "1e40"],
  ]) {
    const box = page.getByRole("spinbutton", { name: label });
    const inUse = await box.inputValue();
    const told = await alert.textContent();
    await box.clear();
    await box.pressSequentially(typed);
    await box.press("Tab");
    await until(`"${typed}" is refused`, async () => (await alert.textContent()) !== told);
    await settled(page);
    assert.equal(await box.inputValue(), inUse, `${label}: "${typed}"`);
    assert.equal(await page.locator("#undo").getAttribute("aria-disabled"), "true");
  }
  assert.match(await alert.textContent(), /Vision radius was not changed: .*0\.5/);

  await page.getByRole("spinbutton", { name: "Top speed" }).fill("4");
  await page.keyboard.press("Enter");
  await until("the refusals have gone", async () => (await alert.textContent()) === "");
});
