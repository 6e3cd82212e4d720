// `governRenderer` and the overlay in Chromium. The test turns the knobs, so load does not matter.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { openThreePage } from "../support/three-page.js";

const MODULE = "browser/three-govern-page.js";

let session;
before(async () => (session = await openThreePage({ webgpu: true })));
after(() => session?.close());

for (const kind of ["WebGLRenderer", "WebGPURenderer"]) {
  test(`${kind}: knobs change the cost, not the picture`, { timeout: 120_000 }, async () => {
    const seen = await session.call(MODULE, "turnKnobs", kind);
    const { full, lowered, restored } = seen;
    assert.equal(seen.timing, "timestamps");
    assert.ok(seen.workMs > 0);
    assert.deepEqual(full.sizes, [160, 160, 512]);
    assert.deepEqual(lowered.sizes, [160, 80, 256]);
    assert.ok(Math.abs(lowered.triangles / full.triangles - 0.5) < 0.02);
    assert.ok(full.dark > 0.03 && full.dark < 0.3, `the shadow covers ${full.dark}`);
    assert.ok(Math.abs(lowered.dark / full.dark - 1) < 0.25, `${lowered.dark} of ${full.dark}`);
    assert.equal(lowered.programs, full.programs);
    assert.deepEqual([restored, seen.style], [full, ""]);
    assert.deepEqual(session.problems, []);
  });
}

test("the overlay fits a phone, shows names as text and lets input through", async () => {
  const { page } = session;
  await page.setViewportSize({ width: 360, height: 640 });
  const name = `<img src="data:,"> ${"long".repeat(40)}`;
  const { text, images, right, bottom, under } = await session.call(
    MODULE,
    "overlayOnButton",
    name,
  );
  assert.match(text, /50\.0 ms · 20 fps\s+budget 16\.7 ms · work 40\.0/);
  assert.match(text, /of 70k\s+Lowered: frames took too long/);
  assert.ok(text.includes(name));
  assert.deepEqual([images, under], [0, "BUTTON"]);
  assert.ok(right < 220 && bottom < 200);

  await page.evaluate(() => (window.governor.free(), window.overlay.frame(1e6)));
  assert.equal(await page.locator(".hexnap-overlay").count(), 0);
  assert.deepEqual(session.problems, []);
});
