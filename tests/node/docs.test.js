// Runs every snippet in the docs that says what it prints.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { root } from "../../scripts/lib/shell.js";
import { printedBy, snippetsIn } from "../support/snippets.js";

const docs = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));

for (const page of ["README.md", ...docs.map((name) => `docs/${name}`)]) {
  const text = readFileSync(join(root, page), "utf8");
  for (const [index, input] of snippetsIn(text).filter(printedBy).entries()) {
    test(`snippet ${index + 1} of ${page} prints what it says`, () => {
      const output = execFileSync(process.execPath, ["--input-type=module"], { cwd: root, input });
      assert.equal(String(output).trim(), printedBy(input));
    });
  }
  test(`the links in ${page} lead somewhere`, () => {
    const targets = [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
    const isMissing = (target) => !existsSync(join(root, dirname(page), target));
    assert.deepEqual(targets.filter(isMissing), []);
  });
}
