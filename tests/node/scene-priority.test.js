// What a game waits for uses the link before other scenes' detail.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { loadScene } from "hexnap/three";

import { bakery, everything } from "../support/bake.js";
import { terrain } from "../support/mesh-shapes.js";

const { bake, save } = bakery();
const maker = everything();
maker.node("ground", maker.primitive(terrain(100, 0.1)));
const [{ file, levels }] = bake(save("all.glb", await maker.glb()));
const [base, clip] = levels.map(({ bytes }) => bytes);

/**
 * A plain request gets the base, and the rest once `finish` is called. A range is answered at once.
 * `/late` is not answered until `release` is called.
 */
async function host(t, { hasRanges = true } = {}) {
  const state = { requests: [] };
  const released = new Promise((resolve) => (state.release = resolve));
  const finished = new Promise((resolve) => (state.finish = resolve));
  const server = createServer(async ({ url, headers: { range } }, response) => {
    state.requests.push(`${url} ${range ?? "whole"}`);
    if (url === "/late") await released;
    const [, start, last] = /(\d+)-(\d+)?/.exec(range) ?? [];
    if (range) return response.writeHead(206).end(file.subarray(start, last && Number(last) + 1));
    const ranges = hasRanges ? "bytes" : "none";
    response.writeHead(200, { "accept-ranges": ranges, "content-length": file.length });
    response.write(file.subarray(0, base));
    await finished;
    response.end(file.subarray(base));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  state.load = (path, options) =>
    loadScene(`http://127.0.0.1:${server.address().port}/${path}`, options);
  state.of = (path) => state.requests.filter((each) => each.startsWith(`/${path}`));
  return state;
}

// This is the first test, because the wasm is compiled once.
test("a first clip is fetched while the wasm is still on its way", async (t) => {
  const { load, of, release, finish } = await host(t);
  // Node's first fetch compiles a wasm of its own.
  await fetch("data:,");
  const { compile } = WebAssembly;
  let letWasmCome;
  const wasm = new Promise((resolve) => (letWasmCome = resolve));
  const held = t.mock.method(WebAssembly, "compile", (bytes) => wasm.then(() => compile(bytes)));
  const loads = [load("late"), load("early", { firstClip: 0 })];
  for (let tries = 0; tries < 500 && of("early").length < 2; tries++) await sleep(10);
  const requests = of("early");
  letWasmCome();
  release();
  finish();
  for (const { done } of await Promise.all(loads)) await done;
  assert.equal(held.mock.callCount(), 1);
  assert.deepEqual(requests, ["/early whole", `/early bytes=${base}-${clip - 1}`]);
});

test("detail waits for another scene's base, but an awaited clip does not", async (t) => {
  const { load, of, release, finish } = await host(t);
  const late = load("late");
  const early = await load("early");
  await early.loadClip(0);
  await sleep(50);
  assert.deepEqual(of("early"), ["/early whole", `/early bytes=${base}-${clip - 1}`]);
  release();
  finish();
  for (const { done } of [early, await late]) assert.equal((await done).bytes, file.length);
  assert.deepEqual(of("early").slice(2), [`/early bytes=${base}-`]);
  assert.deepEqual(of("late"), ["/late whole"]);
});

test("a file is one request if nothing else waits, or if its server has no ranges", async (t) => {
  const alone = await host(t);
  const only = await alone.load("only");
  const arrival = only.loadClip(0);
  alone.finish();
  await Promise.all([arrival, only.done]);
  assert.deepEqual(alone.requests, ["/only whole"]);

  const { load, of, release, finish } = await host(t, { hasRanges: false });
  const late = load("late");
  const early = await load("early");
  finish();
  await early.done;
  assert.deepEqual(of("early"), ["/early whole"]);
  release();
  await (
    await late
  ).done;
});

test("a scene that never comes holds the others up only briefly, and an abort not at all", async (t) => {
  const { load, of } = await host(t);
  const aborter = new AbortController();
  const late = load("late", { signal: aborter.signal });
  const [kept, dropped] = await Promise.all([load("kept"), load("dropped")]);
  dropped.dispose();
  await assert.rejects(dropped.done, { code: "freed" });
  assert.deepEqual(of("kept"), ["/kept whole"]);
  assert.equal((await kept.done).bytes, file.length);
  assert.deepEqual(of("dropped"), ["/dropped whole"]);
  aborter.abort();
  await assert.rejects(late, { name: "AbortError" });
});
