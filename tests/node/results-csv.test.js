import assert from "node:assert/strict";
import { test } from "node:test";

import { importFromDemo } from "../support/demo-modules.js";

const { toCsv } = await importFromDemo("shared/csv.ts");

const written = (cell) => toCsv([[cell]]).slice(1, -2);

test("rows are RFC 4180, after a byte-order mark", () => {
  const rows = [
    ["name", "share"],
    ['Zoë, "the\nfirst"', 0.1 + 0.2],
  ];
  assert.equal(toCsv(rows), '\ufeffname,share\r\n"Zoë, ""the\nfirst""",0.30000000000000004\r\n');
});

test("a number stays a number, and an unknown one is blank", () => {
  assert.deepEqual([-0.5, 1e21, NaN].map(written), ["-0.5", "1e+21", ""]);
});

test("text that a spreadsheet would compute stays text", () => {
  for (const text of ["=1+1", "+1", "-1", "@SUM(A1)", "  =1+1", "＝1+1"]) {
    assert.equal(written(text), `'${text}`);
  }
  assert.equal(written("a;=1+1"), `"a;'=1+1"`);
  assert.equal(written("\t=1+1"), `"'\t'=1+1"`);
  assert.equal(written("paper-fps"), "paper-fps");
});
