// Holds the manual's links, paths and lists to the tree. snippets.test.js runs its code.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";

import ts from "typescript";

import { entryPoints } from "../../scripts/lib/entry-points.js";
import { root } from "../../scripts/lib/shell.js";
import { PAGES, filesIn, parsePage, read } from "../support/manual.js";

const SOURCE_FOLDERS = [
  "src",
  "pkg",
  "www",
  "examples",
  "workloads",
  "tests",
  "benches",
  "scripts",
];
const sources = SOURCE_FOLDERS.flatMap(filesIn).filter((path) => /\.(rs|ts|js|html)$/.test(path));

const captures = (text, pattern) => Array.from(text.matchAll(pattern), (match) => match[1]);
const codeSpansIn = (text) => captures(text, /`([^`]+)`/g);
const distinct = (list) => [...new Set(list)].sort();

/** Every link and image of a page that stays in the repository, as `path#anchor` from the root. */
function linksOf(page, { prose } = PAGES.get(page)) {
  const text = prose.replace(/`[^`]+`/g, "");
  return captures(text, /(?:\]\(|<img src=")(?!https?:)([^)"]+)/g).map((target) =>
    target.startsWith("#") ? page + target : posix.join(posix.dirname(page), target),
  );
}

function leadsNowhere(link) {
  const [path, anchor] = link.split("#");
  return anchor ? !PAGES.get(path)?.anchors.includes(anchor) : !existsSync(join(root, path));
}

/** A page's `##` sections, by heading. */
function sectionsOf(page) {
  const sections = PAGES.get(page).prose.split(/^## /m).slice(1);
  return new Map(sections.map((text) => [text.slice(0, text.indexOf("\n")), text]));
}

/** The cells of each row of the tables in a text, without their headers. */
function rowsIn(text) {
  return captures(text, /^\|[-| ]+\n((?:\|.*\n)+)/gm)
    .flatMap((body) => body.trim().split("\n"))
    .map((row) => row.split("|").slice(1));
}

test("a wrong file, anchor or image is noticed", () => {
  const text =
    '[a](api.md#hexnapws) [b](api.md#no) [c](no.md) <img src="no.png"> [d](../README.md)';
  const links = linksOf("docs/api.md", parsePage("docs/api.md", text));
  assert.deepEqual(links.filter(leadsNowhere), ["docs/api.md#no", "docs/no.md", "docs/no.png"]);
});

for (const [page, { prose }] of PAGES) {
  test(`the links, paths and scripts in ${page} exist`, () => {
    assert.deepEqual(linksOf(page).filter(leadsNowhere), []);

    const isPath = new RegExp(`^(${SOURCE_FOLDERS.join("|")}|docs)/[\\w./-]+$`);
    const words = codeSpansIn(prose).flatMap((span) => span.split(" "));
    const paths = words.filter((word) => isPath.test(word) && !/\/dist\b/.test(word));
    assert.deepEqual(paths.filter(leadsNowhere), []);

    const { scripts } = JSON.parse(read("package.json"));
    const isUnknown = (script) => !Object.hasOwn(scripts, script);
    assert.deepEqual(captures(prose, /npm run ([\w:-]+)/g).filter(isUnknown), []);

    assert.doesNotMatch(prose, /\n\n {4}\S/, "fence this block, so that it is run");
  });
}

test("the pages that code, comments and messages name exist", () => {
  const named = sources
    .filter((path) => !/\/(docs\.test|manual)\.js$/.test(path))
    .flatMap((path) => captures(read(path), /\b(docs\/[\w-]+\.md(?:#[\w-]+)?)/g));
  assert.ok(named.length > 10);
  assert.deepEqual(distinct(named).filter(leadsNowhere), []);
});

test("every page and picture can be reached from the README", () => {
  const reached = new Set(["README.md"]);
  for (const path of reached) {
    if (PAGES.has(path)) for (const link of linksOf(path)) reached.add(link.split("#")[0]);
  }
  assert.deepEqual(
    filesIn("docs").filter((path) => !reached.has(path)),
    [],
  );
});

test("the API page lists exactly the exports of every entry point", async () => {
  const entries = entryPoints().map(({ name, types }) => ({ name, file: join(root, types) }));
  const options = { module: ts.ModuleKind.NodeNext, noLib: true, types: [] };
  const program = ts.createProgram(
    entries.map(({ file }) => file),
    options,
  );
  const checker = program.getTypeChecker();
  const sections = sectionsOf("docs/api.md");
  assert.deepEqual(
    distinct(codeSpansIn([...sections.keys()].join())),
    distinct(entries.map(({ name }) => name)),
  );
  for (const { name, file } of entries) {
    const headings = name === "hexnap" ? [name, "hexnap/governor"] : [name];
    const rows = headings.flatMap((heading) => rowsIn(sections.get(`\`${heading}\``)));
    const values = distinct(["HexnapError", ...rows.flatMap(([first]) => codeSpansIn(first))]);
    const types = distinct(rows.flatMap(([, , third]) => codeSpansIn(third)));
    assert.deepEqual(values, Object.keys(await import(name)).sort(), name);
    const module = checker.getSymbolAtLocation(program.getSourceFile(file));
    const declared = checker.getExportsOfModule(module).map((symbol) => symbol.name);
    assert.deepEqual([...values, ...types].sort(), declared.sort(), name);
  }
});

test("the API page lists exactly the error codes that are thrown", () => {
  const rows = rowsIn(sectionsOf("docs/api.md").get("Rules for all of it"));
  const listed = rows.flatMap(([first]) => codeSpansIn(first));
  const typeScript = filesIn("pkg/src").map(read).join("\n");
  const thrown = [
    ...captures(typeScript, /new HexnapError\(\s*"([a-z-]+)"/g),
    ...captures(read("src/error.rs"), /Self::\w+ => "([a-z-]+)"/g),
  ];
  assert.deepEqual(listed.sort(), distinct(thrown));
});

test("the formats page lists every fixture, with the magic that it holds", () => {
  const [overview] = PAGES.get("docs/formats.md").prose.split(/^## /m);
  const listed = rowsIn(overview).flatMap(([, , , magic, fixtures]) =>
    codeSpansIn(fixtures).map((name) => ({ name, magic: codeSpansIn(magic)[0] })),
  );
  for (const { name, magic } of listed) {
    assert.ok(read(`tests/fixtures/${name}`).slice(0, 64).includes(magic), name);
  }
  const stored = readdirSync(join(root, "tests/fixtures")).filter((name) => /-v\d+\./.test(name));
  assert.deepEqual(listed.map(({ name }) => name).sort(), stored.sort());
});

test("the architecture page names every folder, and what each module uses", () => {
  const page = "docs/architecture.md";
  const folders = ["src", "pkg/src", "tests"].flatMap((parent) =>
    filesIn(parent).flatMap((path) => captures(path, new RegExp(`^(${parent}/[^/]+)/`, "g"))),
  );
  const named = codeSpansIn(PAGES.get(page).prose);
  assert.deepEqual(
    distinct(folders).filter(
      (folder) => !named.some((path) => `${path}/`.startsWith(`${folder}/`)),
    ),
    [],
  );

  const modules = rowsIn(sectionsOf(page).get("The crate"))
    .map(([path, , uses]) => ({ name: codeSpansIn(path)[0].slice(4), uses: codeSpansIn(uses) }))
    .filter(({ name }) => name !== "bindings");
  for (const { name, uses } of modules) {
    const code = filesIn(`src/${name}`).map(read).join("\n");
    const isUsed = (other) => other !== name && new RegExp(`crate::${other}\\b`).test(code);
    assert.deepEqual(uses, modules.map((other) => other.name).filter(isUsed), name);
  }
});
