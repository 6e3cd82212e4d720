import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { init, readAreas } from "hexnap/import";

import { dataPath, needsData } from "../support/data.js";
import { refuses } from "../support/refuses.js";

await init();

const box = { min: [0, 0, 0], max: [4, 2.5, 1] };
const MAP = {
  areas: [box, { min: [4, 0, 0], max: [8, 2, 1] }],
  visible: Uint8Array.of(0xfb, 0xff),
  spawns: [[1, 1, 0.5]],
  teleports: [{ from: box, to: [6, 1, 0] }],
};
const json = (change) => JSON.stringify({ ...MAP, visible: "+/8=", ...change }, undefined, 1);

test("a map reads the same however it was saved", () => {
  for (const file of [
    json(),
    gzipSync(json()),
    `\ufeff${json().replaceAll("\n", "\r\n")}`,
    Buffer.from(`\ufeff${json()}`, "utf16le"),
    json({ visible: "-_\n8" }),
    json({ name: "arena", notes: { by: ["an exporter"] } }),
  ]) {
    assert.deepEqual(readAreas(file), MAP);
  }
});

test("spawns and teleports may be left out", () => {
  const map = readAreas(json({ spawns: undefined, teleports: null }));
  assert.deepEqual(map, { ...MAP, spawns: [], teleports: [] });
});

test("a faulty map is refused with its place", () => {
  for (const [file, message] of [
    ["", /JSON/],
    [json().slice(0, -9), /line \d+/],
    [json({ visible: undefined }), /missing field `visible`/],
    [json({ visible: "+/8*" }), /base64/],
    [json({ visible: "AAAA" }), /2 areas, got 3 bytes/],
    [json({ areas: [] }), /empty/],
    [json({ areas: [box, { min: box.max, max: box.min }] }), /areas\[1\].*swap/],
    [json({ spawns: [[1, 2]] }), /length 2.*line \d+/],
    [json({ spawns: [[1, 2, 1e39]] }), /spawns\[0\]/],
    [json({ teleports: undefined, Teleports: MAP.teleports }), /"Teleports".*"teleports"/],
  ]) {
    refuses(() => readAreas(file), "bad-data", message);
  }
  refuses(() => readAreas(MAP), "invalid-argument", /Uint8Array/);
});

test("the manual's example is a map", () => {
  const manual = readFileSync(new URL("../../docs/maps.md", import.meta.url), "utf8");
  assert.deepEqual(readAreas(manual.match(/```json\n([^`]+)/)[1]).visible, Uint8Array.of(1, 2));
});

test("every recorded map has the values that JSON.parse gives", needsData, () => {
  const names = readdirSync(dataPath("traces")).filter((name) => name.endsWith(".areas.json"));
  assert.ok(names.length > 0);
  for (const name of names) {
    const file = readFileSync(dataPath("traces", name));
    const map = JSON.parse(file, (_, value) =>
      typeof value === "number" ? Math.fround(value) : value,
    );
    const visible = new Uint8Array(Buffer.from(map.visible, "base64"));
    assert.deepEqual(readAreas(file), { ...map, visible }, name);
  }
});
