import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { HexnapError } from "hexnap";
import { init, readPly } from "hexnap/import";

import { refuses } from "../support/refuses.js";

await init();

const FORMATS = ["ascii", "binary_little_endian", "binary_big_endian"];
const SETTERS = {
  char: "Int8",
  uchar: "Uint8",
  short: "Int16",
  ushort: "Uint16",
  int: "Int32",
  uint: "Uint32",
  float: "Float32",
  double: "Float64",
};

/** Writes a file from `{ element: [properties, rows] }`; a list's value is an array. */
function writePly(format, elements) {
  const header = ["ply", `format ${format} 1.0`, "comment made for a test"];
  const body = [];
  const encode = (type, value) => {
    if (format === "ascii") return Buffer.from(`${value} `);
    const view = new DataView(new ArrayBuffer(SETTERS[type].replace(/\D/g, "") / 8));
    view[`set${SETTERS[type]}`](0, value, format === "binary_little_endian");
    return Buffer.from(view.buffer);
  };
  for (const [name, [properties, rows]] of Object.entries(elements)) {
    header.push(`element ${name} ${rows.length}`, ...properties.map((it) => `property ${it}`));
    for (const row of rows) {
      properties.forEach((property, column) => {
        const [type, lengthType, itemType] = property.split(" ");
        const value = row[column];
        if (type !== "list") return body.push(encode(type, value));
        body.push(encode(lengthType, value.length), ...value.map((it) => encode(itemType, it)));
      });
      if (format === "ascii") body.push(Buffer.from("\n"));
    }
  }
  return Buffer.concat([Buffer.from(`${header.join("\n")}\nend_header\n`), ...body]);
}

const typed = (type, names) => names.split(" ").map((name) => `${type} ${name}`);
const verticesOf = (points) => [typed("float", "x y z"), points];
const facesOf = (...faces) => [["list uchar int vertex_indices"], faces.map((face) => [face])];
const CORNERS = [
  [0, 0, 0],
  [10, 0, 0],
  [10, 3, 0],
  [0, 3, 0],
];
const SQUARE = { vertex: verticesOf(CORNERS), face: facesOf([0, 1, 2, 3]) };
const SQUARE_MESH = {
  positions: Float32Array.from(CORNERS.flat()),
  indices: Uint32Array.of(0, 1, 2, 0, 2, 3),
  attributes: {},
  storedVertexCount: 4,
};
const squareText = writePly("ascii", SQUARE).toString();
const readText = (text) => readPly(Buffer.from(text));

test("every format and scalar type gives the same mesh", () => {
  for (const format of FORMATS) {
    for (const type of Object.keys(SETTERS)) {
      const points = type.startsWith("u") ? CORNERS : CORNERS.map(([x, y]) => [x, y, -7]);
      const vertex = [typed(type, "x y z"), points];
      const face = [[`list ${type} ${type} vertex_index`], [[[0, 1, 2, 3]]]];
      const expected = { ...SQUARE_MESH, positions: Float32Array.from(points.flat()) };
      assert.deepEqual(readPly(writePly(format, { vertex, face })), expected, `${format} ${type}`);
    }
  }
});

test("normals, colours and UVs are kept, and other properties and elements skipped", () => {
  const properties = [
    "list uchar short neighbours",
    ...typed("float", "z y x confidence nx ny nz s t"),
    ...typed("uchar", "red green blue alpha"),
  ];
  const rows = CORNERS.map(([x, y, z]) => [[1, 2], z, y, x, 0.5, 0, 0, 1, x, y, 255, 0, 51, 9]);
  const repeated = (values) => Float32Array.from(CORNERS.flatMap(() => values));
  for (const format of FORMATS) {
    const edge = [typed("int", "vertex1 vertex2"), [[0, 1]]];
    const mesh = readPly(writePly(format, { face: SQUARE.face, edge, vertex: [properties, rows] }));
    const attributes = {
      normal: { array: repeated([0, 0, 1]), itemSize: 3 },
      color: { array: repeated([1, 0, 0.2]), itemSize: 3 },
      uv: { array: Float32Array.from(CORNERS.flatMap(([x, y]) => [x, y])), itemSize: 2 },
    };
    assert.deepEqual(mesh, { ...SQUARE_MESH, attributes });
  }
});

test("colours come out from 0 to 1 on every scale", () => {
  for (const [type, white] of [
    ["ushort", 65535],
    ["float", 1],
    ["float", 255],
    ["int", 255],
  ]) {
    const properties = [...typed("float", "x y z"), ...typed(type, "red green blue")];
    const vertex = [properties, CORNERS.map((point) => [...point, white, white / 5, 0])];
    const { array } = readPly(writePly("ascii", { ...SQUARE, vertex })).attributes.color;
    assert.deepEqual(array.subarray(0, 3), Float32Array.of(1, 0.2, 0), `${type} ${white}`);
  }
});

test("UVs on faces split only the vertices that have two", () => {
  const rows = [
    [
      [0, 1, 2],
      [0, 0, 1, 0, 1, 1],
    ],
    [
      [0, 2, 3],
      [0, 0, 0.5, 1, 0, 1],
    ],
  ];
  const face = [["list uchar int vertex_indices", "list uchar float texcoord"], rows];
  const { positions, indices, attributes } = readPly(writePly("ascii", { ...SQUARE, face }));
  assert.deepEqual([...indices], [0, 1, 2, 0, 4, 3]);
  assert.deepEqual([...positions], [...CORNERS, CORNERS[2]].flat());
  assert.deepEqual([...attributes.uv.array], [0, 0, 1, 0, 1, 1, 0, 1, 0.5, 1]);
});

test("strips keep their winding", () => {
  const tristrips = facesOf([0, 1, 3, 2, -1, 0, 0, 1, 2]);
  const { indices } = readPly(writePly("binary_big_endian", { vertex: SQUARE.vertex, tristrips }));
  assert.deepEqual([...indices], [0, 1, 3, 3, 1, 2, 1, 0, 2]);
});

test("a concave polygon is covered exactly, whichever corner comes first", () => {
  const comb = [
    [0, 0],
    [5, 0],
    [5, 3],
    [4, 3],
    [4, 1],
    [3, 1],
    [3, 3],
    [2, 3],
    [2, 1],
    [0, 1],
  ];
  for (let first = 0; first < comb.length; first++) {
    const face = facesOf(comb.map((_, index) => (first + index) % comb.length));
    const vertex = verticesOf(comb.map(([x, y]) => [y, 2, x]));
    const { indices } = readPly(writePly("ascii", { vertex, face }));
    assert.equal(indices.length, (comb.length - 2) * 3);
    let area = 0;
    for (let at = 0; at < indices.length; at += 3) {
      const [[ax, ay], [bx, by], [cx, cy]] = [...indices.subarray(at, at + 3)].map((i) => comb[i]);
      area += Math.abs((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) / 2;
    }
    assert.equal(area, 9);
  }
});

test("text as editors save it gives the same mesh", () => {
  const forms = [
    squareText.replaceAll("\n", "\r\n"),
    squareText.replaceAll("\n", "\r"),
    squareText.replaceAll("\n", "\n\n"),
    squareText.replaceAll(" ", " \t"),
    squareText.toUpperCase(),
    squareText.replace("float x", "float\u00a0x"),
    squareText.replace("10 3 0", "10,0 3,00 0"),
    squareText.trimEnd(),
    `\ufeff${squareText}`,
    squareText.replace("comment", "Created by"),
  ];
  for (const form of forms) assert.deepEqual(readText(form), SQUARE_MESH, JSON.stringify(form));
  assert.deepEqual(readPly(new TextEncoder().encode(squareText).buffer), SQUARE_MESH);
  assert.deepEqual(readPly(gzipSync(squareText)), SQUARE_MESH);
  assert.deepEqual(readPly(Buffer.from(`\ufeff${squareText}`, "utf16le")), SQUARE_MESH);
});

test("binary data may start with a line feed, after any line ending", () => {
  const vertex = [typed("uchar", "x y z"), [[10, 13, 10], ...CORNERS.slice(1)]];
  const file = writePly("binary_little_endian", { ...SQUARE, vertex });
  const split = file.indexOf("end_header\n") + "end_header\n".length;
  for (const ending of ["\n", "\r\n", "\r"]) {
    const header = Buffer.from(file.subarray(0, split).toString().replaceAll("\n", ending));
    const { positions } = readPly(Buffer.concat([header, file.subarray(split)]));
    assert.deepEqual([...positions], vertex[1].flat());
  }
});

test("a damaged file is refused with its cause", () => {
  const cases = [
    ["ply", "solid", /starts with the line "ply"/],
    ["format ascii 1.0\n", "", /no format line/],
    ["float x", "quad x", /line 5 of the PLY header.*quad x/],
    ["float y", "float x", /"x" twice/],
    ["float z", "float w", /x, y and z/],
    ["vertex 4", "vertex -4", /line 4/],
    ["vertex 4", "vertex 29000000", /cut short.*29000000 "vertex"/],
    ["vertex 4", "vertex 5", /line 15 .* more values/],
    ["face 1", "face 0", /point cloud/],
    ["vertex_indices", "corners", /vertex_indices/],
    ["10 3 0", "10 3", /line 13 .* fewer values/],
    ["10 3 0", "10.0 3,5 0", /line 13 .* "3,5" mixes/],
    ["10 3 0", "10 x 0", /line 13 .* number .* "x"/],
    ["10 3 0", "10 nan 0", /vertex 2 .* not a finite/],
    ["4 0 1 2 3", "4 0 1 2 4", /face 0 uses vertex 4.* 0 to 3/],
    ["4 0 1 2 3", "4 0 1 2 -1", /vertex -1/],
    ["4 0 1 2 3", "4 0 1 2 2.5", /vertex 2.5/],
    ["4 0 1 2 3", "4000000000 0", /impossible length/],
    ["4 0 1 2 3", "2 0 1", /three or more corners/],
    ["4 0 1 2 3", "3 0 1 2\n3 0 2 3", /more than its header declares/],
  ];
  for (const [from, to, message] of cases) {
    refuses(() => readText(squareText.replace(from, to)), "bad-data", message);
  }
  refuses(() => readText(""), "bad-data", /empty/);
  refuses(() => readPly(squareText), "invalid-argument", /Uint8Array/);
  const endless = squareText.replace("face 1", `face ${"9".repeat(30)}`);
  refuses(() => readText(endless), "limit-exceeded", /at most 30000000/);
});

test("a huge concave face is refused before it takes long", () => {
  const star = Array.from({ length: 40_000 }, (_, index) => {
    const [radius, angle] = [1 + (index % 2), (index / 20_000) * Math.PI];
    return [radius * Math.cos(angle), radius * Math.sin(angle), 0];
  });
  const face = [["list int int vertex_indices"], [[[...star.keys()]]]];
  const file = writePly("binary_little_endian", { vertex: verticesOf(star), face });
  refuses(() => readPly(file), "limit-exceeded", /export it as triangles/);
});

test("every cut is refused, and any changed byte gives a refusal or a sound mesh", () => {
  for (const format of FORMATS) {
    const file = writePly(format, SQUARE);
    for (let at = 0; at < file.length; at++) {
      if (at < file.length - 2) assert.throws(() => readPly(file.subarray(0, at)), HexnapError);
      for (const byte of [0, 10, 32, 45, 57, 127, 255]) {
        let mesh;
        try {
          mesh = readPly(Uint8Array.from(file).with(at, byte));
        } catch (error) {
          assert.ok(error instanceof HexnapError, String(error));
          continue;
        }
        assert.ok(mesh.indices.every((index) => index < mesh.positions.length / 3));
        assert.ok(mesh.positions.every(Number.isFinite));
      }
    }
  }
});
