import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { pixelsOf } from "../support/browser.js";
import { RENDERER_WASM, countColor, placeOf, startDemo, until } from "../support/demo.js";

let demo;
before(async () => (demo = await startDemo({ webgpu: false })));
after(() => demo?.close());

test("the page fits a desktop and a phone, follows the theme and asks nobody else", async (t) => {
  const requests = [];
  const { page, errors } = await demo.visit(t, {
    prepare: (page) => page.on("request", (request) => requests.push(request.url())),
  });
  for (const id of ["map", "mesh"]) {
    await page.locator(`canvas#${id}`).waitFor();
    const { y, height } = await page.locator(`canvas#${id}`).boundingBox();
    assert.ok(height > 200 && y + height <= 900, `#${id} is not in the first screen`);
  }

  await page.setViewportSize({ width: 360, height: 740 });
  const cutOff = await page
    .locator("body *")
    .evaluateAll((elements) =>
      elements
        .filter((each) => each.getBoundingClientRect().right > innerWidth)
        .map((each) => each.outerHTML),
    );
  assert.deepEqual(cutOff, []);

  const walls = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await until(`the walls are ${colorScheme}`, async () => {
      const picture = await pixelsOf(page.locator("canvas#map"));
      return (await countColor(page, picture, "--wall")) > 10_000;
    });
    walls.push(
      await page.evaluate(() => getComputedStyle(document.body).getPropertyValue("--wall")),
    );
  }
  assert.notEqual(walls[0], walls[1]);

  assert.deepEqual(
    requests.filter((url) => !url.replace("blob:", "").startsWith(demo.url)),
    [],
  );
  assert.deepEqual(errors, []);
});

test("the map runs when the renderer cannot load", async (t) => {
  const { page } = await demo.visit(t, {
    prepare: (page) => page.route(RENDERER_WASM, (route) => route.abort()),
  });
  await page
    .getByText(/could not load the wasm/)
    .first()
    .waitFor();
  const { x } = await placeOf(page, 1);
  await until("player 1 moves", async () => (await placeOf(page, 1)).x !== x);
});

test("every control has a label", async (t) => {
  const { page } = await demo.visit(t, { prepare: (page) => page.route(RENDERER_WASM, () => {}) });
  const unnamed = await page
    .locator("input, select")
    .evaluateAll((controls) =>
      controls
        .filter((each) => !each.hidden && !each.labels.length && !each.ariaLabel)
        .map((each) => each.outerHTML),
    );
  assert.deepEqual(unnamed, []);
});
