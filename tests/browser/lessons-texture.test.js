// The lesson on textures. At 1080p and 60 degrees, a metre at distance d covers 935 / d pixels.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import {
  caption,
  drag,
  drawn,
  handle,
  press,
  readouts,
  revealAnswer,
  startLessons,
  stepsLeft,
} from "../support/lessons.js";

let lessons;
before(async () => (lessons = await startLessons()));
after(() => lessons.close());

const looksTheSame = (page) =>
  page
    .locator("canvas.magnified")
    .evaluateAll(([whole, sent]) => whole.toDataURL() === sent.toDataURL());

const counts = async (page) => (await caption(page)).match(/\d+/g).slice(0, 2).map(Number);

test("by touch, a far poster needs a small texture, and a sharper screen a larger one", async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, hasTouch: true };
  const page = await lessons.visit(t, "texture", phone);
  assert.deepEqual(await stepsLeft(page), ["far", "screen", "blur"]);

  await drag(page, "Poster", { x: 73 }, { touch: true });
  const { Distance, Sent, Whole } = await readouts(page);
  assert.deepEqual([Distance, await counts(page)], ["32 m", [64, 29]]);
  assert.ok(10 * parseFloat(Sent) < parseFloat(Whole));
  assert.match(await revealAnswer(page), /At 32 m the poster is 29 pixels wide, so 64 × 64/);
  assert.deepEqual(await stepsLeft(page), ["screen", "blur"]);

  await press(page, "4K");
  assert.deepEqual(await counts(page), [256, 58]);
  await press(page, "64²");
  assert.ok(await looksTheSame(page));
  assert.deepEqual(await stepsLeft(page), ["blur"]);
  await press(page, "16²");
  assert.ok(!(await looksTheSame(page)));
  assert.deepEqual(await stepsLeft(page), []);
});

test("at every distance the loader's size loses nothing, and the next size down would", async (t) => {
  const page = await lessons.visit(t, "texture");
  await drag(page, "Poster", { x: 1 });
  const sides = new Set();
  for (let stop = 0; stop <= 42; stop += 2) {
    const [side, widthPx] = await counts(page);
    assert.equal(widthPx, Math.round(935.3 / 2 ** (stop / 6)));
    assert.ok(side >= widthPx && (await looksTheSame(page)));
    // The loader judges the poster as if it were an eighth nearer.
    assert.ok(side === 16 || side / 4 <= (8 / 7) * (widthPx + 0.5));
    sides.add(side);
    for (let step = 0; step < 2; step++) await handle(page, "Poster").press("ArrowRight");
    await drawn(page);
  }
  assert.deepEqual([...sides], [1024, 256, 64, 16]);
});
