import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { init, readMovingAi } from "hexnap/import";

import { dataPath, needsData } from "../support/data.js";
import { refuses } from "../support/refuses.js";

await init();

const text = "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.@T\r\nGSW\r\n";

test("text, bytes and UTF-16 give the same grid", () => {
  const grid = { width: 3, height: 2, blocked: Uint8Array.of(0, 1, 1, 0, 0, 1) };
  for (const file of [text, Buffer.from(text), Buffer.from(`\ufeff${text}`, "utf16le")]) {
    assert.deepEqual(readMovingAi(file), grid);
  }
});

test("what is not a map is refused with the cause", () => {
  refuses(() => readMovingAi(text.replace("@", "#")), "bad-data", /line 5, column 2/);
  refuses(() => readMovingAi('{ "tiles": [] }'), "bad-data", /line 1: .*Moving AI/);
  refuses(() => readMovingAi(undefined), "invalid-argument", /Uint8Array or ArrayBuffer or String/);
});

test("every benchmark map has its walls where the file does", needsData, () => {
  for (const name of readdirSync(dataPath("maps/movingai"))) {
    const file = readFileSync(dataPath("maps/movingai", name));
    const rows = file.toString().trim().split(/\r?\n/).slice(4);
    const blocked = Uint8Array.from(rows.join(""), (cell) => "@OTW".includes(cell));
    assert.deepEqual(readMovingAi(file), { width: rows[0].length, height: rows.length, blocked });
  }
});

test("a gzipped map in an ArrayBuffer gives the same grid", () => {
  const text = "type octile\nheight 1\nwidth 2\nmap\n.@\n";
  assert.deepEqual([...readMovingAi(new Uint8Array(gzipSync(text)).buffer).blocked], [0, 1]);
});
