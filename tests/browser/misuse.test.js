// The part of tests/node/misuse.test.js that needs a page.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { openThreePage } from "../support/three-page.js";

const { call, close, problems } = await openThreePage();
after(close);

for (const name of ["Overlay", "Renderer"]) {
  test(`the ${name} cannot be broken by mistake`, async (t) => {
    const { faults, tried } = await call("browser/misuse-page.js", `sweep${name}`);
    t.diagnostic(`${tried} mistakes`);
    assert.deepEqual([faults, problems], [[], []]);
    assert.ok(tried > 0);
  });
}
