import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { HexnapError } from "hexnap";
import { init, readMesh, readStl } from "hexnap/import";

import { assertSound, mutations, savedForms, survivors } from "../support/mesh-files.js";
import { refuses } from "../support/refuses.js";

await init();

// A normal, then three corners.
const FACETS = [
  [0, 0, 1, 0, 0, 0, 2.5, 0, 0, 0, 1, 0],
  [1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 3],
];
const MESH = {
  positions: Float32Array.from(FACETS.flatMap((facet) => facet.slice(3))),
  indices: Uint32Array.of(0, 1, 2, 3, 4, 5),
  attributes: {
    normal: {
      array: Float32Array.from(FACETS.flatMap(([x, y, z]) => [x, y, z, x, y, z, x, y, z])),
      itemSize: 3,
    },
  },
  storedVertexCount: 6,
};

function facetText(facet) {
  const [normal, ...corners] = [0, 3, 6, 9].map((at) => facet.slice(at, at + 3).join(" "));
  const vertices = corners.map((corner) => `vertex ${corner}\n`).join("");
  return `facet normal ${normal}\nouter loop\n${vertices}endloop\nendfacet\n`;
}
const TEXT = `solid my vertex part\n${FACETS.map(facetText).join("")}endsolid my vertex part\n`;

function binary({ header = "", count = FACETS.length, words = [0, 0] } = {}) {
  const file = Buffer.alloc(84 + 50 * FACETS.length);
  file.write(header, "latin1");
  file.writeUInt32LE(count, 80);
  FACETS.forEach((facet, row) => {
    facet.forEach((value, at) => file.writeFloatLE(value, 84 + 50 * row + 4 * at));
    file.writeUInt16LE(words[row], 132 + 50 * row);
  });
  return file;
}

function assertSameMesh(files) {
  for (const file of files) {
    assert.deepEqual(readStl(Buffer.from(file)), MESH, String(file));
    assert.deepEqual(readMesh(Buffer.from(file)), MESH, String(file));
  }
}

test("text gives the same mesh however it was written", () => {
  assertSameMesh([
    ...savedForms(TEXT),
    gzipSync(TEXT),
    TEXT.toUpperCase(),
    TEXT.replaceAll("\n", " "),
    TEXT.replaceAll("end", "end "),
    TEXT.replace("2.5", "2.500000e+000"),
    TEXT.replace("2.5", "2,5"),
    TEXT.replace("endfacet\n", "endfacet\nendsolid\nsolid second\ncolor 1 0 0\n"),
    ...["0 0 0", "0 0 -1", "0 0 7", "-1.#IND00 nan 0"].map((it) => TEXT.replace("0 0 1", it)),
  ]);
});

test("binary gives the same mesh whatever its header, padding or low count", () => {
  const headers = ["", "solid part\nfacet normal", "ply\n", "glTF", "\x1f\x8b", "S\0T\0L\0"];
  assertSameMesh([
    ...headers.map((header) => binary({ header })),
    ...[0, 1, 2 ** 32 - 1].map((count) => binary({ header: "solid".padEnd(80), count })),
    ...[2, 50, 328].map((size) => Buffer.concat([binary(), Buffer.alloc(size)])),
    gzipSync(binary()),
  ]);
});

test("both kinds of facet colour are read", () => {
  const colors = (options) => {
    const { array } = readStl(binary(options)).attributes.color;
    return [...array.subarray(6, 12)];
  };
  assert.deepEqual(colors({ words: [0x801f, 0xfc00] }), [0, 0, 1, 1, 0, 0]);
  const header = "COLOR=\0\xff\0\xff";
  assert.deepEqual(colors({ header, words: [0x001f, 0x8000] }), [1, 0, 0, 0, 1, 0]);
  assertSameMesh([binary({ words: [0x2020, 0x2020] })]);
});

test("a damaged file is refused with its place and cause", () => {
  const infinite = binary();
  infinite.writeFloatLE(Infinity, 84 + 50 + 12);
  const slipped = Buffer.concat([
    binary().subarray(0, 100),
    Buffer.from("\r"),
    binary().subarray(100),
  ]);
  const cases = [
    [binary({ count: 3 }), /declares 3 triangles but holds 2/],
    [binary({ header: "solid" }).subarray(0, 150), /declares 2 triangles but holds 1/],
    [binary({ count: 0 }).subarray(0, 84), /no triangles/],
    [infinite, /triangle 2 .* not a finite/],
    [slipped, /copied as text/],
    [TEXT.replace("vertex 2.5 0 0\n", ""), /line 7: a facet needs 3 vertices, got 2/],
    [TEXT.replace("2.5 0 0", "2.5 0"), /line 5: expected 3 numbers, got 2/],
    [TEXT.replace("2.5 0 0", "2.5 0 0 1"), /line 5: expected vertex/],
    [TEXT.replace("2.5", "nan"), /line 5: .*finite/],
    [TEXT.replace("endfacet\n", ""), /line 8: expected vertex, endloop or endfacet/],
    [TEXT.replace(/endfacet\n.*\n/, ""), /line 8: expected vertex.* "outer loop"/],
    [TEXT.replace(/endsolid.*/, ""), /line 15 with no endsolid/],
  ];
  for (const [file, message] of cases) {
    refuses(() => readStl(Buffer.from(file)), "bad-data", message);
  }
});

test("every cut is refused, and changed bytes give a refusal or a sound mesh", () => {
  for (const [file, wholeAt] of [
    [binary({ header: "solid" }), 184],
    [Buffer.from(TEXT), TEXT.indexOf("endsolid") + 8],
  ]) {
    for (let length = 0; length < wholeAt; length++) {
      assert.throws(() => readMesh(file.subarray(0, length)), HexnapError);
    }
    survivors(readMesh, mutations(file, 3000)).forEach(assertSound);
  }
});
