import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";

import { init, ProgressiveMesh } from "hexnap";

import { arm, uvSphere } from "../support/mesh-shapes.js";
import { refuses } from "../support/refuses.js";

await init();

function assertSame(copy, mesh) {
  assert.deepEqual(copy.toMesh(), mesh.toMesh());
  for (const share of [0, 0.6, 0.1, 1]) {
    for (const each of [copy, mesh]) {
      each.setTriangles(share * mesh.maxTriangles);
      each.blendToward(each.triangles / 2, 0.5);
    }
    assert.deepEqual([copy.error, copy.toMesh()], [mesh.error, mesh.toMesh()]);
  }
  assert.deepEqual(copy.toBytes(), mesh.toBytes());
}

test("a mesh built in a Worker arrives exactly", async () => {
  const source = `
    const { parentPort, workerData } = require("node:worker_threads");
    import("hexnap").then(async ({ init, ProgressiveMesh }) => {
      await init();
      const buffer = ProgressiveMesh.build(workerData).toTransferable();
      parentPort.postMessage(buffer, [buffer]);
    });`;
  const [buffer] = await once(new Worker(source, { eval: true, workerData: arm() }), "message");
  assertSame(ProgressiveMesh.fromTransferable(buffer), ProgressiveMesh.build(arm()));
});

test("the level and the materials cross too, and so does part of a stream", () => {
  const groups = [
    { start: 0, count: 900, materialIndex: 7 },
    { start: 900, count: Infinity },
  ];
  const built = ProgressiveMesh.build({ ...uvSphere(), groups });
  const bytes = built.toBytes();
  for (const mesh of [built, ProgressiveMesh.fromBytes(bytes.subarray(0, bytes.length >> 1))]) {
    mesh.setTriangles(200);
    assertSame(ProgressiveMesh.fromTransferable(mesh.toTransferable()), mesh);
  }
});

test("damage, another build's buffer and the wrong thing are refused", () => {
  const mesh = ProgressiveMesh.build(uvSphere(4, 3));
  const buffer = mesh.toTransferable();
  const read = (buffer) => () => ProgressiveMesh.fromTransferable(buffer);
  for (let at = 0; at < buffer.byteLength; at++) {
    const bytes = new Uint8Array(buffer.slice());
    bytes[at] ^= 1 << (at % 8);
    if (at >> 2 === 1) refuses(read(bytes.buffer), "unsupported", /another build/);
    else refuses(read(bytes.buffer), "bad-data", /transferable mesh/);
    refuses(read(buffer.slice(0, at)), "bad-data", /transferable mesh|empty/);
  }
  refuses(read(mesh.toBytes().buffer), "bad-data", /not a transferable mesh/);
  refuses(read(new Uint8Array(buffer)), "invalid-argument", /ArrayBuffer/);
  structuredClone(buffer, { transfer: [buffer] });
  refuses(read(buffer), "bad-data", /it was transferred/);
});
