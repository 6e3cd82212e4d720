import assert from "node:assert/strict";
import { once } from "node:events";
import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, before, test } from "node:test";

import { root } from "../../scripts/lib/shell.js";
import { pixelsOf } from "../support/browser.js";
import {
  RENDERER_WASM,
  countChanged,
  dataOf,
  enterRoom,
  openTab,
  startDemo,
  until,
} from "../support/demo.js";

const DIST = join(root, "www", "dist");
const MODEL = /\.hxm/;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

let demo;
before(async () => (demo = await startDemo({ webgpu: false })));
after(() => demo?.close());

/** Opens the page paused, and lists its requests for models. */
async function visit(t, { prepare, ...options } = {}) {
  const requests = [];
  const visited = await demo.visit(t, {
    ...options,
    reducedMotion: "reduce",
    async prepare(page) {
      page.on("request", (request) => MODEL.test(request.url()) && requests.push(request));
      await page.route(RENDERER_WASM, () => {});
      await prepare?.(page);
    },
  });
  await openTab(visited.page, "Downloads");
  return { ...visited, requests };
}

const press = (page, name) => page.locator("#pause", { hasText: name }).click();
const setLink = (page, step) => page.getByRole("slider", { name: "Link speed" }).fill(step);
const received = async (page) => Number((await dataOf(page.locator("#received"))).receivedBytes);

/** Watches the enemy's card until one model has shown three levels, and returns them. */
const watchLevels = (page) =>
  page.locator("#gallery [data-kind=enemy]").evaluate(async (card) => {
    const seen = {};
    for (;;) {
      await new Promise(requestAnimationFrame);
      const [levels, triangles] = [(seen[card.dataset.asset] ??= []), +card.dataset.triangles];
      if (triangles === (levels.at(-1)?.triangles ?? 0)) continue;
      levels.push({ triangles, picture: card.querySelector("canvas").toDataURL() });
      if (levels.length === 3) return levels;
    }
  });

/** Whole files from `www/dist` under /course/week-3/, whatever Range asks. */
async function servePlainly(t) {
  const server = createServer(({ url }, response) => {
    const path = /^\/course\/week-3\/([^?]*)/.exec(url)?.[1] ?? "outside";
    const file = join(DIST, path || "index.html");
    response.setHeader("content-type", TYPES[extname(file)] ?? "application/octet-stream");
    readFile(file).then(
      (bytes) => response.end(bytes),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/course/week-3/`;
}

test("models sharpen as real ranges arrive, within the budget", { timeout: 240_000 }, async (t) => {
  const { page, errors, requests } = await visit(t);
  await enterRoom(page);
  await openTab(page, "Sleep");
  await page.getByLabel("Bots").selectOption("Stand still");
  await openTab(page, "Downloads");
  await page.getByRole("slider", { name: "Budget" }).fill("0.2");
  const bare = await pixelsOf(page.locator("canvas#map"));
  assert.deepEqual([await received(page), requests.length], [0, 0], "it began while paused");

  await setLink(page, "5");
  const [levels] = await Promise.all([watchLevels(page), press(page, "Play")]);
  assert.ok(levels[0].triangles < levels[1].triangles && levels[1].triangles < levels[2].triangles);
  assert.equal(new Set(levels.map(({ picture }) => picture)).size, 3);

  await press(page, "Pause");
  await page.locator("#pause", { hasText: "Play" }).waitFor();
  await setLink(page, "10");
  const pausedBytes = await received(page);
  assert.ok(countChanged(bare, await pixelsOf(page.locator("canvas#map"))) > 1000);
  assert.equal(await received(page), pausedBytes);

  await press(page, "Play");
  await page.locator("[data-status=chosen][data-ids='']").waitFor();
  const replies = await Promise.all(requests.map((request) => request.response()));
  // A whole file may come in chunks, with no length in its headers.
  const lengthOf = (reply) =>
    +(
      reply.headers()["content-length"] ?? statSync(join(DIST, new URL(reply.url()).pathname)).size
    );
  const sentBytes = replies.reduce((sum, reply) => sum + lengthOf(reply), 0);
  const { budgetBytes } = await dataOf(page.locator("#received"));
  assert.ok(replies.filter((reply) => reply.status() === 206).length > 5);
  assert.ok(requests.some((request) => /^bytes=0-\d+$/.test(request.headers().range)));
  assert.ok(sentBytes > pausedBytes && sentBytes <= budgetBytes, `${sentBytes} of ${budgetBytes}`);
  assert.equal(await received(page), sentBytes);
  assert.deepEqual(errors, []);
});

test("it works under a sub-path on a server that ignores Range, and shows a failure", async (t) => {
  const { page } = await visit(t, {
    url: await servePlainly(t),
    prepare: (page) => page.route(/weapon\/.*\.hxm/, (route) => route.fulfill({ status: 404 })),
  });
  await enterRoom(page);
  await setLink(page, "10");
  await press(page, "Play");
  await page
    .locator("#gallery [data-kind=weapon]")
    .getByText(/Failed: .*404/)
    .waitFor();
  await page
    .locator("#received")
    .getByText(/\d+ failed/)
    .waitFor();
  const enemy = page.locator("#gallery [data-kind=enemy]");
  await until("other models are drawn", async () => (await dataOf(enemy)).triangles > 100);
  const { receivedBytes, budgetBytes } = await dataOf(page.locator("#received"));
  assert.ok(Number(receivedBytes) <= Number(budgetBytes));
  assert.equal(await page.getByRole("alert").textContent(), "");
});

test("a model says why it failed when the file that it stands on is missing", async (t) => {
  const { page } = await visit(t, {
    prepare: (page) => page.route(MODEL, (route) => route.fulfill({ status: 404 })),
  });
  await enterRoom(page);
  await press(page, "Play");
  const cards = page.locator("#gallery li");
  await cards
    .getByText(/Failed: .*404/)
    .first()
    .waitFor();
  await until("no model is said to be coming", async () => {
    return !/On its way/.test((await cards.allTextContents()).join());
  });
});

test("without its manifest the map says so and runs", async (t) => {
  const { page } = await visit(t, {
    prepare: (page) => page.route(/manifest\.json/, (route) => route.fulfill({ status: 503 })),
  });
  await enterRoom(page);
  assert.equal(
    await page.getByRole("alert").textContent(),
    "Could not load the list of models: the server answered 503",
  );
});

test("the map runs while its manifest hangs, and takes it when it comes", async (t) => {
  const held = [];
  const { page } = await visit(t, {
    async prepare(page) {
      await page.clock.install();
      await page.route(/manifest\.json/, (route) => held.push(route));
    },
  });
  await page.getByText("The list of models has not come").waitFor();
  await page.clock.fastForward(15_000);
  await page.getByRole("alert").getByText("the server did not answer in 15 s").waitFor();

  await page.reload();
  await page.locator("canvas#map[data-map]").waitFor();
  await held.at(-1).continue();
  await openTab(page, "Downloads");
  await page.locator("#gallery [data-kind=enemy]").waitFor();
  assert.ok(await page.locator("#no-models").isHidden());
});
