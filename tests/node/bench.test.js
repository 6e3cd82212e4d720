// The rewriting behind `npm run bench`, and that the page and the benchmarks agree.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { atLeast, atMost, table, excerpt, targets } from "../../benches/lib/report.js";
import { BENCHMARKS, select } from "../../scripts/lib/bench/catalogue.js";
import { recordMachine } from "../../scripts/lib/bench/machine.js";
import { benchmarkOf, marked, regionsIn, rewrite } from "../../scripts/lib/bench/regions.js";
import { root } from "../../scripts/lib/shell.js";

const read = (...path) => readFileSync(join(root, ...path), "utf8");
const pageWith = (a, part, ab) =>
  `Intro\n\n${marked("a", a)}\n\nMethod\n\n${marked("a/part", part)}\n\n${marked("ab", ab)}\n\nEnd\n`;
const page = pageWith("1", "2", "3");

test("a benchmark rewrites its own regions, to the letter, and nothing else", () => {
  const output = `chatter\n${marked("a/part", "$& $1")}\n${marked("a", "| x |\n\ny")}\n`;
  const rewritten = rewrite(page, "a", output);
  assert.equal(rewritten, pageWith("| x |\n\ny", "$& $1", "3"));
  assert.equal(rewrite(rewritten, "a", output), rewritten);
});

test("output that is partial, empty, cut short or for another's region is refused", () => {
  const both = `${marked("a", "x")}\n${marked("a/part", "y")}`;
  assert.throws(() => rewrite(page, "a", marked("a", "x")), /nothing for the region "a\/part"/);
  assert.throws(() => rewrite(page, "ab", marked("ab", "")), /nothing for the region "ab"/);
  assert.throws(() => rewrite(page, "a", both.slice(0, -5)), /needs its own/);
  assert.throws(() => rewrite(page, "a", `${both}\n${marked("ab", "z")}`), /printed "ab"/);
});

test("a page that has lost a mark, or has a region twice, is refused", () => {
  assert.throws(() => regionsIn(page.replace("<!-- end -->", "")), /needs its own/);
  assert.throws(() => regionsIn(page.replace("<!-- bench ab -->", "")), /needs its own/);
  assert.throws(() => regionsIn(page + marked("a", "again")), /"a" stands twice/);
});

test("each timing is listed under the machine that last took it", () => {
  const start = marked("machine", "- Old; Node 18: `a`, `b`");
  const once = recordMachine(start, "b", "New; Node 20");
  assert.equal(once, marked("machine", "- Old; Node 18: `a`\n- New; Node 20: `b`"));
  assert.equal(
    recordMachine(once, "a", "New; Node 20"),
    marked("machine", "- New; Node 20: `a`, `b`"),
  );
});

test("a target is judged before rounding, and a figure that is no number misses it", () => {
  assert.equal(
    table([atMost("A", 1, 1), atMost("B", 1.0001, 1), atLeast("C", NaN, 0)]),
    `| Target | Measured |
|---|---|
| A: at most 1 | 1, met |
| B: at most 1 | 1, **missed** |
| C: at least 0 | NaN, **missed** |`,
  );
});

test("the page shows part of a table, and every missed target", (context) => {
  const printed = context.mock.method(console, "error", () => {}).mock;
  const rows = [atMost("Bytes", 1, 2), atMost("Packets", 1, 2), atMost("Time", 3, 2)];
  assert.equal(
    excerpt(rows, { rows: /Bytes/, without: ["Target"] }),
    "| Measured |\n|---|\n| 1, met |\n| 3, **missed** |",
  );
  assert.match(printed.calls[0].arguments[0], /Packets/);
  assert.equal(targets(rows), "Targets met: 2 of 3. Time: at most 2, measured 3, **missed**.");
});

test("every region has a benchmark that prints it, and every benchmark has a region", () => {
  const names = Object.keys(BENCHMARKS);
  const files = readdirSync(join(root, "benches")).filter((name) => name.endsWith(".js"));
  assert.deepEqual(files.sort(), names.map((name) => `${name}.js`).sort());

  const regions = [...regionsIn(read("docs", "benchmarks.md")).keys()];
  assert.deepEqual(new Set(regions.map(benchmarkOf)), new Set([...names, "machine"]));
  for (const name of names) {
    const calls = read("benches", `${name}.js`).matchAll(/\bregion\(\s*"([^"]+)"/g);
    assert.deepEqual(
      new Set(Array.from(calls, ([, region]) => region)),
      new Set(regions.filter((region) => benchmarkOf(region) === name)),
    );
  }
});

test("names and groups choose benchmarks", () => {
  assert.deepEqual([...select(["timed"]), ...select(["untimed"])], select([]));
  assert.deepEqual(select(["mesh", "world", "mesh"]), ["world", "mesh"]);
  assert.throws(() => select(["mesch"]), /no benchmark is called "mesch"; choose from .*mesh/);
});

test("a benchmark that lacks its data says so, and leaves the page as it was", () => {
  const before = read("docs", "benchmarks.md");
  const env = { ...process.env, CI: "", HEXNAP_DATA: "no-such-folder" };
  const args = ["scripts/bench.js", "bake", "--no-build"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: root,
    env,
    encoding: "utf8",
  });
  assert.match(stderr, /no data at .*no-such-folder/);
  assert.match(stdout, /^bake .* skipped for lack of data/m);
  assert.equal(status, 0);
  assert.equal(read("docs", "benchmarks.md"), before);
});

test("the README's table is the benchmark page's", () => {
  const [readme, page] = ["README.md", "docs/benchmarks.md"].map((path) => regionsIn(read(path)));
  assert.deepEqual([...readme], [["game", page.get("game")]]);
});
