import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { bakery, everything } from "../support/bake.js";
import { CLI } from "../support/cli.js";
import { openThreePage } from "../support/three-page.js";

test("a model refines over three visits, and each byte of it is sent once", async (t) => {
  const { folder, bake, save, load } = bakery();
  const [{ file, levels }] = bake(save("model.glb", await everything().glb()));
  rmSync(join(folder, "model.glb"));
  execFileSync(process.execPath, [CLI, "manifest", ".", "-o", "level.json"], { cwd: folder });
  const prefixBytes = JSON.parse(Buffer.from(load("level.json"))).assets[0].levels[0].bytes;

  const ranges = [];
  const handle = ({ url, headers }, response) => {
    if (!url.endsWith(".hexnap")) return false;
    const [first, last] = headers.range.match(/\d+/g).map(Number);
    ranges.push([first, last + 1]);
    response.writeHead(206, {
      "access-control-allow-origin": "*",
      "cache-control": "no-store",
      "content-length": last + 1 - first,
      "content-range": `bytes ${first}-${last}/${file.length}`,
    });
    return response.end(file.subarray(first, last + 1));
  };
  const { page, url, call, problems, close } = await openThreePage({ folders: { folder }, handle });
  t.after(close);
  const visit = async (options) => {
    await page.reload();
    return call("browser/loader-page.js", "visit", "/folder/level.json", options);
  };

  const first = levels.find(({ bytes }) => bytes === prefixBytes);
  const [base, whole] = [first, levels.at(-1)].map(({ bytes, triangles }) => ({
    bytes,
    triangles,
  }));
  const restBytes = file.length - prefixBytes;
  assert.deepEqual(await visit({ totalBytes: prefixBytes }), {
    status: "partial",
    received: prefixBytes,
    ...base,
  });
  // The same server as another origin, which hides Content-Range.
  const baseUrl = url.replace("127.0.0.1", "localhost");
  assert.deepEqual(await visit({ totalBytes: restBytes, baseUrl }), {
    status: "complete",
    received: restBytes,
    ...whole,
  });
  assert.deepEqual(await visit({ totalBytes: 0 }), { status: "complete", received: 0, ...whole });
  assert.deepEqual(ranges, [
    [0, prefixBytes],
    [prefixBytes, file.length],
  ]);
  assert.deepEqual(problems, []);
});
