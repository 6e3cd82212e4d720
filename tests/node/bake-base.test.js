// The first prefix: what it must have in place, and what it costs.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ProgressiveMesh, init } from "hexnap";
import { loadScene } from "hexnap/three";
import { Ray, Triangle, Vector3 } from "three";

import { ModelMaker, bakery, everything, noisyPng, triangleGltf } from "../support/bake.js";
import { drawnBy, finish, meshesIn } from "../support/baked-scene.js";
import { errorAgainst, trianglesOf } from "../support/mesh-measures.js";
import { bare, sheet, torus, uvSphere } from "../support/mesh-shapes.js";
import { seeded } from "../support/random.js";

const { bake, run, save } = bakery();

async function bakeShape(name, shape, ...flags) {
  const maker = new ModelMaker();
  maker.node(name, maker.primitive(bare(shape)));
  return bake(save(`${name}.glb`, await maker.glb()), ...flags)[0];
}

async function firstDrawn({ file, levels }) {
  const loaded = await loadScene(file.subarray(0, levels[0].bytes));
  await loaded.done;
  finish(loaded);
  return drawnBy(meshesIn(loaded.scene)[0]);
}

/** The height of the highest triangle over a spot. */
function heightsOf(mesh) {
  const triangles = trianglesOf(mesh).map((each) => each.map((point) => new Vector3(...point)));
  return (x, z) => {
    const ray = new Ray(new Vector3(x, 1000, z), new Vector3(0, -1, 0));
    const hits = triangles.map((each) => ray.intersectTriangle(...each, false, new Vector3())?.y);
    return Math.max(...hits.filter((height) => height !== undefined));
  };
}

function joined(shapes) {
  const [positions, indices] = [[], []];
  for (const { shape, scale = 1, at = [0, 0, 0] } of shapes) {
    indices.push(...shape.indices.map((vertex) => vertex + positions.length / 3));
    positions.push(...shape.positions.map((value, place) => value * scale + at[place % 3]));
  }
  return { positions: Float32Array.from(positions), indices: Uint32Array.from(indices) };
}

test("terraces of a 100 m level are at their heights, though an RMS of 0.5% would flatten them", async () => {
  const random = seeded(3);
  const heights = Array.from({ length: 100 }, () => 0.25 * Math.floor(4 * random()));
  const heightAt = (x, z) => heights[10 * Math.floor(z / 10) + Math.floor(x / 10)];
  // Each terrace has two rows and two columns of points, which meet its neighbours' in a wall.
  const level = sheet(19, 19, (u, v) => {
    const [column, row] = [u, v].map((share) => Math.round(19 * share));
    const [x, z] = [column, row].map((line) => 10 * Math.ceil(line / 2));
    return { position: [x, heightAt(5 * column, 5 * row), z] };
  });
  const worstOf = async (...flags) => {
    const drawn = heightsOf(await firstDrawn(await bakeShape("terraces", level, ...flags)));
    const middles = heights.map((_, at) => [10 * (at % 10) + 4, 10 * Math.floor(at / 10) + 5]);
    return Math.max(...middles.map((spot) => Math.abs(drawn(...spot) - heightAt(...spot))));
  };
  assert.ok((await worstOf()) < 0.125);
  assert.ok((await worstOf("--base-error", "5")) > 0.25, "the option loosens this too");
});

test("a head keeps its eyes, and its first prefix is still coarse", async () => {
  const centres = [-0.3, 0.3].map((x) => [x, 0.2, 0.93]);
  const eyes = centres.map((at) => ({ shape: uvSphere(12, 8), scale: 0.04, at }));
  const baked = await bakeShape("head", joined([{ shape: uvSphere(160, 80) }, ...eyes]));
  const { positions, indices } = await firstDrawn(baked);
  for (const eye of eyes) {
    const isNear = (vertex) =>
      Math.hypot(...eye.at.map((value, axis) => value - positions[3 * vertex + axis])) < 0.06;
    const own = indices.filter((_, at) =>
      [0, 1, 2].every((k) => isNear(indices[at - (at % 3) + k])),
    );
    assert.ok(own.length > 0, "an eye has gone");
    const { max } = errorAgainst(joined([eye]), 300)({ positions, indices: own });
    assert.ok(max < 0.15, `an eye of ${own.length / 3} triangles is out by ${max} of its size`);
  }
  assert.equal(baked.misplacedShare, 0);
  assert.ok(baked.levels[0].triangles < baked.triangles / 4, `${baked.levels[0].triangles}`);
});

test("a smooth thing starts from a small share of its triangles", async () => {
  const { levels, triangles } = await bakeShape("ring", torus(160, 80, 0.3, 0.2));
  assert.ok(levels[0].triangles < triangles / 10, `${levels[0].triangles} of ${triangles}`);
});

test("locked vertices are corners of every level", async () => {
  await init();
  const ring = bare(torus(40, 20, 0.3, 0.2));
  const lockVertices = Uint32Array.of(45, 333, 700);
  const keptBy = (options) => {
    const mesh = ProgressiveMesh.build(ring, options);
    mesh.setTriangles(0);
    const corners = new Set(trianglesOf(mesh.toMesh()).flat().map(String));
    mesh.free();
    return lockVertices.filter((at) => corners.has(`${ring.positions.slice(3 * at, 3 * at + 3)}`));
  };
  assert.deepEqual([keptBy({ lockVertices }), keptBy({}).length], [lockVertices, 0]);
  assert.throws(() => keptBy({ lockVertices: Uint32Array.of(1e6) }), { code: "invalid-argument" });
});

test("meshes that share only a few points keep those, and not their whole borders", async () => {
  const hill = (side) =>
    sheet(40, 40, (u, v) => ({
      position: [side * u + 0.5, side * v + 0.25, u * v * Math.sin(5 * v)],
    }));
  const maker = new ModelMaker();
  for (const side of [1, -1]) maker.node("hill", maker.primitive(bare(hill(side))));
  const baked = bake(save("hills.glb", await maker.glb()), "--base-error", "100")[0];
  const { positions, indices } = await firstDrawn(baked);
  assert.ok(indices.length / 3 < 4 * 40 - 2, "a whole border takes 158 triangles");
  const corners = trianglesOf({ positions, indices }).flat();
  assert.ok(corners.some(([x, y, z]) => Math.hypot(x - 0.5, y - 0.25, z) < 1e-3));
});

test("a fine mesh stays on the edge of a coarse one that it meets at T-junctions", async () => {
  const hill = sheet(48, 48, (u, v) => ({
    position: [u, v, 0.3 * Math.sqrt(u) * Math.sin(9 * v + 5 * u)],
  }));
  const field = sheet(1, 1, (u, v) => ({ position: [-u, 1.2 * v - 0.1, 0] }));
  const maker = new ModelMaker();
  for (const shape of [hill, field]) maker.node("ground", maker.primitive(bare(shape)));
  const flags = ["--all-levels", "--base-error", "100"];
  const drawn = await firstDrawn(bake(save("ground.glb", await maker.glb()), ...flags)[0]);
  const triangles = trianglesOf(drawn).map((each) => each.map((point) => new Vector3(...point)));
  assert.ok(triangles.length < 48 * 48);
  for (let y = 0; y <= 1; y += 0.125) {
    const point = new Vector3(0, y, 0);
    const gapTo = (corners) =>
      new Triangle(...corners).closestPointToPoint(point, new Vector3()).distanceTo(point);
    const gap = Math.min(...triangles.map(gapTo));
    assert.ok(gap < 2e-4, `a gap of ${gap} at ${y}`);
  }
});

test("tangents are kept only for a normal map, or on request", async () => {
  const maker = new ModelMaker();
  const bumps = maker.document.createTexture().setMimeType("image/png").setImage(noisyPng(4));
  const materials = [maker.material("plain"), maker.material("rough").setNormalTexture(bumps)];
  const ball = uvSphere(8, 4);
  const array = new Float32Array((4 * ball.positions.length) / 3).map((_, at) => +(at % 4 > 1));
  ball.attributes.tangent = { array, itemSize: 4 };
  for (const material of materials) maker.node("ball", maker.primitive(ball, material));
  save("balls.glb", await maker.glb());
  const withTangents = async (...flags) => {
    const { scene } = await loadScene(bake("balls.glb", ...flags)[0].file);
    return meshesIn(scene).map(({ geometry }) => geometry.hasAttribute("tangent"));
  };
  assert.deepEqual(await withTangents(), [false, true]);
  assert.deepEqual(await withTangents("--keep-tangents"), [true, true]);
});

test("the report accounts for every byte, and a tiny model has few", async () => {
  const inputs = [save("all.glb", await everything().glb()), save("tiny.gltf", triangleGltf())];
  const [{ contents, file, levels }, tiny] = bake(...inputs);
  const total = (key) => Object.values(contents).reduce((sum, each) => sum + each[key], 0);
  assert.deepEqual([total("bytes"), total("baseBytes")], [file.length, levels[0].bytes]);
  assert.ok(Object.values(contents).every(({ bytes }) => bytes > 0));
  assert.equal(contents.animations.baseBytes, 0);
  assert.ok(tiny.contents.scene.bytes < 150, `${tiny.contents.scene.bytes}`);
  assert.match(run(...inputs).stdout, /All 2 files[^]*Meshes[^]*Textures[^]*Animations[^]*Scene/);
});
