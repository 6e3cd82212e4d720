import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

import { ProgressiveMesh, init as initCore } from "hexnap";
import { init, readMesh } from "hexnap/import";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { STLLoader } from "three/addons/loaders/STLLoader.js";

import { dataPath, needsData } from "../support/data.js";
import { assertSound, atCorners } from "../support/mesh-files.js";
import { refuses } from "../support/refuses.js";

await Promise.all([init(), initCore()]);

const bytesOf = (name) => new Uint8Array(readFileSync(dataPath("meshes", name)));
const namesLike = (pattern) => readdirSync(dataPath("meshes")).filter((it) => pattern.test(it));
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

test("content decides the format, and the name only where it cannot", () => {
  const read = (text, name) => readMesh(Buffer.from(text), { name });
  assert.equal(read(TRIANGLE, "wrong.stl").indices.length, 3);
  assert.equal(read("# a long licence\n".repeat(500) + TRIANGLE).indices.length, 3);
  const late = "s off\n".repeat(1000) + TRIANGLE;
  assert.equal(read(late, "late.OBJ").indices.length, 3);
  refuses(() => read(late, "late.txt"), "bad-data", /^late.txt: this is not a PLY, OBJ or STL/);
  refuses(() => read("glTF\x02\0\0\0"), "bad-data", /GLB.*hexnap bake/);
  refuses(() => read('{"asset":{}}'), "bad-data", /glTF.*hexnap bake/);
  refuses(() => read("<!doctype html>", "a.obj"), "bad-data", /HTML/);
  refuses(() => read("\n"), "bad-data", /empty/);
  refuses(() => readMesh(TRIANGLE), "invalid-argument", /Uint8Array or ArrayBuffer/);
  refuses(() => readMesh(new Uint8Array(1), { type: "obj" }), "invalid-argument", /unknown option/);
  refuses(() => readMesh(new Uint8Array(2 ** 29 + 1)), "limit-exceeded", /512 MiB/);
});

test("real files have their published counts", needsData, () => {
  const counts = JSON.parse(readFileSync(dataPath("meshes", "counts.json"), "utf8"));
  const names = namesLike(/\.(ply|obj|stl)$/);
  assert.ok(names.length >= 7);
  for (const name of names) {
    const mesh = readMesh(bytesOf(name));
    assertSound(mesh);
    const point = (at) => mesh.positions.subarray(at * 3, at * 3 + 3).join();
    const used = new Set([...new Set(mesh.indices)].map(point));
    assert.deepEqual(
      [mesh.storedVertexCount, used.size, mesh.indices.length / 3],
      [counts[name].vertices, counts[name].distinct_used_positions, counts[name].triangles],
      name,
    );
  }
  refuses(() => readMesh(bytesOf("Fox.glb")), "bad-data", /hexnap bake/);
});

test("real OBJ and STL files go straight into a progressive mesh", needsData, () => {
  for (const name of namesLike(/\.(obj|stl)$/)) {
    const file = readMesh(bytesOf(name));
    const mesh = ProgressiveMesh.build(file);
    assert.ok(mesh.maxTriangles > (file.indices.length / 3) * 0.99, name);
    if (mesh.maxTriangles > 100) assert.ok(mesh.minTriangles < mesh.maxTriangles / 4, name);
    mesh.free();
  }
});

/** One line for each corner: its material, then its values. */
function cornerLines(channels, materialAt) {
  return Array.from({ length: channels[0].array.length / 3 }, (_, at) => {
    const values = channels.map((it) => it.array.slice(at * it.itemSize, (at + 1) * it.itemSize));
    return [materialAt(at), ...values].join(" ");
  });
}

// three cuts concave quads as a fan, so it is the corners that are compared, and their number.
test("real OBJ files have the corners and materials that three finds", needsData, () => {
  const groupAt = ({ groups }, at) => groups?.find((it) => at < it.start + it.count)?.materialIndex;
  for (const name of namesLike(/\.obj$/)) {
    const mesh = readMesh(bytesOf(name));
    const keys = Object.keys(mesh.attributes);
    const channels = [{ array: mesh.positions, itemSize: 3 }, ...Object.values(mesh.attributes)];
    const ours = cornerLines(
      channels.map((it) => ({ array: atCorners(mesh, it), itemSize: it.itemSize })),
      (at) => mesh.materials?.[groupAt(mesh, at)] ?? "",
    );
    const { children } = new OBJLoader().parse(new TextDecoder().decode(bytesOf(name)));
    const theirs = children.flatMap(({ geometry, material }) =>
      cornerLines(
        ["position", ...keys].map((key) => geometry.attributes[key]),
        (at) => [material].flat()[groupAt(geometry, at) ?? 0].name,
      ),
    );
    assert.ok(keys.includes("uv"));
    assert.equal(ours.length, theirs.length, name);
    assert.deepEqual([...new Set(ours)].sort(), [...new Set(theirs)].sort(), name);
  }
});

test("real STL files have the triangles and normals that three finds", needsData, () => {
  for (const name of namesLike(/\.stl$/)) {
    const { positions, attributes } = readMesh(bytesOf(name));
    const { position, normal } = new STLLoader().parse(bytesOf(name).buffer).attributes;
    assert.deepEqual(positions, position.array, name);
    const differing = normal.array.filter(
      (it, at) => Math.abs(it - attributes.normal.array[at]) > 1e-3,
    );
    assert.equal(differing.length, 0, name);
  }
});
