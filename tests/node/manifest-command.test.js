// Runs `hexnap manifest` as a user would.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";

import { ProgressiveMesh, StreamPlanner, init } from "hexnap";
import { readSceneTable } from "hexnap/three";
import { AssetLoader } from "hexnap/loader";

import { joinGlb } from "../../pkg/dist/cli/bake/gltf/glb.js";
import { levelsOf } from "../../pkg/dist/cli/manifest/levels.js";
import { root } from "../../scripts/lib/shell.js";
import { sha256 } from "../support/asset-host.js";
import { CLI } from "../support/cli.js";
import { torus } from "../support/mesh-shapes.js";
import { texturedSquare } from "../support/textures.js";

await init();
const scratch = fs.mkdtempSync(join(tmpdir(), "hexnap-manifest-"));
after(() => fs.rmSync(scratch, { recursive: true, force: true }));

const SCENE = fs.readFileSync(join(root, "tests/fixtures/scene-everything-v1.hexnap"));
const built = ProgressiveMesh.build(torus(60, 40, 0.3, 0.05));
const STREAM = built.toBytes();
built.free();

/** A folder of assets, and the command on it. */
function folderOf(files) {
  const folder = join(fs.mkdtempSync(join(scratch, "case-")), "assets");
  for (const [path, contents] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), contents);
  }
  const run = (...args) =>
    spawnSync(process.execPath, [CLI, "manifest", ".", ...args], {
      cwd: folder,
      encoding: "utf8",
    });
  const text = () => fs.readFileSync(join(folder, "manifest.json"), "utf8");
  const make = (...args) => {
    const { status, stdout, stderr } = run(...args);
    assert.equal(status, 0, stderr);
    return { stdout, stderr, ...JSON.parse(text()) };
  };
  return { folder, run, text, make };
}

test("lists files in order, by their true names, and the same way twice", () => {
  const files = {
    "Z.txt": "",
    "a b/100% #1?.bin": "abc",
    "trees/deep/oak.bin": Buffer.alloc(2 ** 20 + 5, 7),
    "樹/é.png": "x",
  };
  const { make, text } = folderOf({ ...files, ".env": "", ".git/x": "", "trees/Thumbs.db": "" });
  const { assets, objects, stdout } = make();
  assert.deepEqual(
    assets,
    Object.entries(files).map(([path, contents], index) => ({
      path,
      kind: ["other", "a b", "trees", "樹"][index],
      bytes: contents.length,
      hash: sha256(contents),
    })),
  );
  assert.equal(objects, undefined);
  assert.match(stdout, /4 assets, 1.05 MB/);
  const first = text();
  assert.equal(JSON.parse(make("--json", "-o", "second.json").stdout).bytes, 2 ** 20 + 9);
  make();
  assert.equal(text(), first);
});

test("follows only links that stay inside and end", () => {
  const { folder, make } = folderOf({ "a/file": "1", "b/file": "2", "../assets-2/secret": "3" });
  const links = { "a/up": "..", "a/b": "../b", "b/a": "../a", out: "../assets-2", self: "self" };
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(target, join(folder, link));
  const { assets, stderr } = make();
  assert.deepEqual(
    assets.map(({ path }) => path),
    ["a/b/file", "a/file", "b/a/file", "b/file"],
  );
  for (const why of [/a\/up .* loops/, /a\/b\/a .* loops/, /out .* leaves/, /self .* nowhere/]) {
    assert.match(stderr, why);
  }
});

test("streams get levels from their own tables, which the planner takes", () => {
  const { assets } = folderOf({ "a/mesh.bin": STREAM, "a/scene.hexnap": SCENE }).make();
  [ProgressiveMesh.readTable(STREAM), readSceneTable(SCENE)].forEach((table, index) => {
    const { levels, bytes } = assets[index];
    assert.deepEqual([levels[0].bytes, levels[0].quality], [table[0].bytes, 0.5]);
    for (const level of levels) {
      assert.equal(
        level.hash,
        sha256([STREAM, SCENE][index].subarray(0, level.bytes)).slice(0, 16),
      );
    }
    assert.ok(levels.length > 1 && levels.length < table.length);
    assert.ok(levels.every((level) => table.some((row) => row.bytes === level.bytes)));
    const steps = levels.map(({ bytes, quality }) => ({ bytes, quality }));
    const objects = [{ id: 0, kind: "a", x: 0, y: 0, bytes, levels: steps }];
    const importance = { any: { a: 1 } };
    new StreamPlanner({ objects, importance, totalBytes: 0, visionRadius: 1 }).free();
  });
});

test("each halving of the error earns the same, and the largest table is thinned", () => {
  const table = (errors, step) =>
    errors.map((error, at) => ({ bytes: step(at), triangles: 1, error }));
  const qualities = (errors) =>
    levelsOf(table(errors, (at) => 1e4 * 2 ** at)).map(({ quality }) => quality);
  assert.deepEqual(qualities([16, 8, 4, 2, 1]), [0.5, 0.625, 0.75, 0.875]);
  assert.deepEqual(qualities([16, 8, 9, 1, 1]), [0.5, 0.625]);
  assert.deepEqual(qualities([4, 2, 0]), [0.5, 0.75]);
  assert.deepEqual(qualities([0, 0]), []);
  const falling = Array.from({ length: 4096 }, (_, at) => 4096 - at);
  const { length } = levelsOf(table(falling, (at) => Math.round(2 ** (5 + (26 * at) / 4095))));
  assert.ok(length > 20 && length < 40, `${length}`);
});

test("a level that lacks clips states no error, and the first that has them all is listed", () => {
  const row = (bytes, error, holds) => ({ bytes, triangles: 9, error, holds });
  const table = [row(9000, 4), row(9500, 4, "clip"), row(11_000, 4, "clip"), row(40_000, 1)];
  assert.deepEqual(levelsOf(table), [
    { bytes: 9000, quality: 0.5 },
    { bytes: 11_000, quality: 0.75, error: 4 },
  ]);
});

test("a model's radius reaches its farthest point, through its nodes", () => {
  const nodes = [
    { children: [1], scale: [2, 2, 2] },
    { mesh: 0, translation: [2, 3, 0] },
  ];
  const { assets } = folderOf({ "square.gltf": texturedSquare([], { nodes }) }).make();
  assert.equal(assets[0].radius, 10);
});

test("a catalogue's axes are kept, and a rotation in degrees is refused", () => {
  const { run, make } = folderOf({
    "a.bin": "a",
    ".good.csv": "id,asset,x,y,z,scale,rotation\n1,a.bin,1,2,3,4,5",
    ".bad.csv": "id,asset,x,y,rotation\n1,a.bin,1,2,90",
  });
  const { up, objects } = make("--objects", ".good.csv", "--up", "y");
  assert.equal(up, "y");
  assert.deepEqual(objects, [{ id: 1, asset: "a.bin", x: 1, y: 2, z: 3, scale: 4, rotation: 5 }]);
  assert.match(run("--objects", ".bad.csv").stderr, /radians, not degrees/);
});

test("models list the files that they name, and what is missing is named", () => {
  const asset = { version: "2.0" };
  const images = (...uris) => uris.map((uri) => ({ uri }));
  const fallback = { uri: "none.bin", extensions: { EXT_meshopt_compression: { fallback: true } } };
  const { assets, stderr } = folderOf({
    "huts/a.gltf": JSON.stringify({
      asset,
      buffers: [{ uri: "a%20%231.bin" }, { uri: "data:;base64,AA==" }, fallback],
      images: images("../wood.png", "../Wood.png", "../../up.png", "https://example.com/a.png"),
    }),
    "huts/a #1.bin": "1",
    "huts/b.glb": joinGlb({ asset, images: images("../wood.png", "caf%C3%A9.png") }, []),
    "huts/cafe\u0301.png": "2",
    "huts/c.obj": "mtllib m/c.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    "huts/m/c.mtl": "newmtl a\nmap_Kd -s 2 2 ..\\..\\wood.png\nmap_Ks 50%.png\nbump gone.png\n",
    "huts/m/50%.png": "3",
    "wood.png": "4",
  }).make();
  assert.deepEqual(
    assets.filter(({ needs }) => needs).map(({ path, needs }) => [path, ...needs]),
    [
      ["huts/a.gltf", "huts/a #1.bin", "wood.png"],
      ["huts/b.glb", "huts/cafe\u0301.png", "wood.png"],
      ["huts/c.obj", "huts/m/50%.png", "huts/m/c.mtl", "wood.png"],
    ],
  );
  assert.deepEqual(stderr.replaceAll("hexnap: warning: ", "").trim().split("\n"), [
    "huts/a.gltf needs ../Wood.png, which is missing; did you mean wood.png?",
    "huts/a.gltf needs ../../up.png, which is outside the folder",
    "huts/a.gltf needs https://example.com/a.png, which is outside the folder",
    "huts/m/c.mtl needs gone.png, which is missing",
  ]);
});

test("every damaged file is named, and the old manifest stays", () => {
  const flipped = (file) => Uint8Array.from(file, (byte, at) => byte ^ (at === file.length - 9));
  const damaged = {
    "cut.hexnap": SCENE.subarray(0, readSceneTable(SCENE)[1].bytes),
    "flipped.hexnap": flipped(SCENE),
    "longer.hexnap": Buffer.concat([SCENE, Buffer.alloc(1)]),
    "empty.hexnap": "",
    "cut.bin": STREAM.subarray(0, -1),
    "flipped.bin": flipped(STREAM),
    "half.gltf": '{"asset":',
    "pointer.png": "version https://git-lfs.github.com/spec/v1\n",
  };
  const old = '{"format":"hexnap-manifest"}';
  const { run, text } = folderOf({ ...damaged, "good.hexnap": SCENE, "manifest.json": old });
  const { status, stderr } = run();
  assert.equal(status, 1);
  const named = [...stderr.matchAll(/cannot use (\S+):/g)].map((match) => match[1]);
  assert.deepEqual(named, Object.keys(damaged).sort());
  assert.equal(text(), old);
});

test("objects are placed by id, and must name an asset that is there", () => {
  const { make, run } = folderOf({
    "trees/oak.bin": "1",
    "level.csv":
      "ID;Asset;X;Y;Kind;Required\n9;trees\\oak.bin;1,5;2;;\n3;trees/oak.bin;0;7;boss;yes\n",
    "../kinds.json": '[{"id":1,"asset":"trees/oak.bin","x":0,"y":0,"kind":"Trees"}]',
    "../typo.csv": "id,asset,x,y\n4,Oak.bin,0,0\n",
  });
  const { assets, objects } = make("--objects", "level.csv");
  assert.equal(assets.length, 1);
  assert.deepEqual(objects, [
    { id: 3, asset: "trees/oak.bin", x: 0, y: 7, kind: "boss", required: true },
    { id: 9, asset: "trees/oak.bin", x: 1.5, y: 2 },
  ]);
  assert.match(make("--objects", "../kinds.json").stderr, /"trees" and "Trees" count as two/);
  assert.match(run("--objects", "../typo.csv").stderr, /object 4 .* did you mean trees\/oak.bin/);
});

test("writes over nothing but a manifest, and refuses an empty folder", () => {
  const { run, text } = folderOf({ "a.bin": "1", "manifest.json": '{"name":"My app"}' });
  assert.match(run().stderr, /manifest.json: it is not a hexnap manifest/);
  assert.match(run("-o", "a.bin").stderr, /a.bin: it is not a hexnap manifest/);
  assert.equal(text(), '{"name":"My app"}');
  assert.match(folderOf({ ".keep": "" }).run().stderr, /has no assets/);
});

test("the loader streams what the command wrote, over HTTP", async (t) => {
  const files = {
    "a b/100% #é?.hexnap": SCENE,
    "a b/hut.gltf": '{"asset":{"version":"2.0"},"images":[{"uri":"../wood%2B.png"}]}',
    "a b/mesh.bin": STREAM,
    "wood+.png": "wood",
  };
  const rows = Object.keys(files).map((path, id) => `${id},${path},0,0\n`);
  const { folder, make } = folderOf({
    ...files,
    "../level.csv": `id,asset,x,y\n${rows.slice(0, 3).join("")}`,
  });
  make("--objects", "../level.csv");
  const server = createServer((request, reply) =>
    reply.end(fs.readFileSync(join(folder, decodeURIComponent(request.url.split("?")[0])))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());

  const loader = await AssetLoader.open(`http://127.0.0.1:${server.address().port}/manifest.json`, {
    importance: { any: { "a b": 1 } },
    totalBytes: Infinity,
    visionRadius: 1,
  });
  const hashes = {};
  loader.on("level", ({ asset, bytes }) => (hashes[asset] = sha256(bytes)));
  loader.update({ x: 0, y: 0, activity: "any" });
  await loader.idle();
  loader.free();
  const expected = Object.entries(files).map(([path, contents]) => [path, sha256(contents)]);
  assert.deepEqual(hashes, Object.fromEntries(expected));
});
