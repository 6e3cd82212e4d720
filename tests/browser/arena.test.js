// Plays examples/arena against its real server, in real pages and with players that run in Node.

import assert from "node:assert/strict";
import { fork, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { dirname, join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import { World, init } from "hexnap";
import { QuietSocket } from "hexnap/ws";
import { runnerImport } from "vite";
import { WebSocket as NodeSocket } from "ws";

import { buildArena } from "../../examples/arena/build.js";
import { root } from "../../scripts/lib/shell.js";
import { launchBrowser } from "../support/browser.js";
import { until } from "../support/waiting.js";

const MARKUP_NAME = "<img src=x><b>Al";

const shared = async (name) =>
  (await runnerImport(join(root, "examples/arena/src/shared", name))).module;
const { cells, doors, routeBetween } = await shared("level.ts");
const { inputFor, step } = await shared("movement.ts");
const { EYE_HEIGHT, TICK_MS, distance } = await shared("rules.ts");

let script, browser;
const [cleanUps, errors] = [[], []];

before(async () => {
  script = await buildArena();
  browser = await launchBrowser({ webgpu: false });
});
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  assert.deepEqual(errors.splice(0), []);
});
after(() => browser?.close());

async function serve(bots = 0, roundSeconds = 600) {
  const server = fork(script, ["--port", "0", "--bots", bots, "--round", roundSeconds], {
    execArgv: ["--import", import.meta.resolve("../support/fast-forward.js")],
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  cleanUps.push(() => server.kill());
  server.stderr.on("data", (text) => errors.push(`${text}`));
  const [url] = /http:\S+/.exec((await once(server.stdout, "data"))[0]);
  return { url, skip: (time) => server.send(time) && once(server, "message") };
}

/** A player in Node, who keeps what it is told and follows a `route` of cells. */
async function connect({ url }, secret = Math.random()) {
  const address = `${url.replace("http", "ws")}?secret=${secret}`;
  const link = new QuietSocket(address, { step, WebSocket: NodeSocket });
  const player = { link, route: [], news: [], moves: [] };
  link.on("message", (news) => player.news.push(news));
  link.on("move", (_, reason) => player.moves.push(reason));
  link.on("state", (state) => (player.snapshot = state));
  const timer = setInterval(() => {
    const [me, [next]] = [link.position, player.route];
    if (next) link.input(inputFor(Math.atan2(next.z - me.z, next.x - me.x), 1));
    if (next && distance(link.position, next) < 0.4) player.route.shift();
    link.tick();
  }, TICK_MS);
  cleanUps.push(() => (clearInterval(timer), link.close()));
  await until(() => link.position && all(player, "clock").length > 0);
  return player;
}

const all = ({ link }, kind) =>
  [...link.replica.latest().values()].filter((it) => it.kind === kind);
const nearest = (places, to) => places.toSorted((a, b) => distance(a, to) - distance(b, to))[0];

async function walkTo(player, place) {
  player.route = routeBetween(nearest(cells, player.link.position), nearest(cells, place));
  await until(() => player.route.length === 0);
}

async function open({ url }, options) {
  const page = await browser.newPage({ viewport: { width: 300, height: 240 }, ...options });
  cleanUps.push(() => page.close());
  page.setDefaultTimeout(90_000);
  page.on("pageerror", (error) => errors.push(error.message));
  await page.addInitScript(() => {
    // At full rate the software renderer takes every core, and starves the game's timers.
    const [request, wanted] = [requestAnimationFrame, new Set()];
    window.requestAnimationFrame = (draw) => {
      const id = setTimeout(() => request((nowMs) => wanted.delete(id) && draw(nowMs)), 1000);
      wanted.add(id);
      return id;
    };
    window.cancelAnimationFrame = (id) => wanted.delete(id);

    window.pans = [];
    window.StereoPannerNode = class extends StereoPannerNode {
      constructor(audio, options) {
        super(audio, options);
        window.pans.push(options.pan);
      }
    };
    // A line is shown for only a few seconds, which a busy test could miss.
    window.lines = [];
    addEventListener("DOMContentLoaded", () => {
      const hint = document.querySelector("#hint");
      const note = () => window.lines.push(hint.textContent);
      new MutationObserver(note).observe(hint, { childList: true });
    });
  });
  await page.goto(url);
  // The cards would cover a view this small.
  await page.addStyleTag({ content: ".card, #stomp { opacity: 0; pointer-events: none }" });
  await page.waitForSelector("#scores .me");
  return page;
}

const boardOf = (page) =>
  page.$$eval("#scores li", (rows) =>
    Object.fromEntries(rows.map((row) => [row.firstChild.textContent, +row.lastChild.textContent])),
  );
const told = (page, pattern) =>
  until(async () => (await page.evaluate(() => window.lines)).some((line) => pattern.test(line)));

test("a player can walk from the start to every floor cell, and through no wall", () => {
  const start = nearest(cells, { x: 31, y: 0, z: 33 });
  for (const goal of cells.filter(({ sign }) => sign === ".")) {
    let me = start;
    for (const next of routeBetween(start, goal)) {
      for (let tick = 0; tick < 20 && distance(me, next) > 0.4; tick++) {
        me = step(me, { data: inputFor(Math.atan2(next.z - me.z, next.x - me.x), 1) });
      }
    }
    assert.ok(distance(me, goal) <= 0.4, `stuck on the way to ${JSON.stringify(goal)}`);
  }

  // The courtyard's east wall has its face at x = 44, and an imp's radius is 0.4.
  let me = start;
  for (let tick = 0; tick < 200; tick++) me = step(me, { data: Uint8Array.of(255, 100) });
  assert.ok(me.x > 43.3 && me.x <= 43.6, `it stopped at x = ${me.x}`);
  for (const data of [null, "up", [200, 200], Uint8Array.of(200)]) {
    assert.equal(step(start, { data }), start);
  }
});

test("after three minutes the bots are spread out, and each has scored", async () => {
  const server = await serve(8);
  await server.skip({ playMs: 180_000 });
  const player = await connect(server);
  player.link.send({ type: "hexnap", isOn: false }, { urgent: true });
  const { rows } = await until(() => player.snapshot);

  const bots = rows.filter(([id]) => id !== player.link.id).map(([, x, y, z]) => ({ x, y, z }));
  const apart = bots.filter((bot, at) => bots.slice(0, at).every((it) => distance(it, bot) > 3));
  assert.ok(apart.length >= 6, `8 bots are in ${apart.length} places`);
  assert.equal(all(player, "score").filter(({ count }) => count > 0).length, 8);
});

test("a rival who runs upstairs and through a door is never left frozen in sight", async () => {
  await init();
  const world = World.fromBytes(readFileSync(join(dirname(script), "public/level.world")));
  cleanUps.push(() => world.free());
  assert.equal(world.visionRadius, Infinity, "a wide screen would show where the range ends");
  const eyeOf = ({ x, y, z }) => [x, y + EYE_HEIGHT, z];

  const server = await serve();
  const [watcher, runner] = [await connect(server), await connect(server)];
  await until(() => all(watcher, "imp").length === 1);
  let [windows, frozen] = [0, 0];
  watcher.link.on("packet", () => {
    if (!watcher.link.isQuiet) return;
    windows++;
    for (const { name, isOpen } of all(watcher, "door")) world.setDoor(name, isOpen);
    const eye = eyeOf(watcher.link.position);
    frozen += all(watcher, "imp").some((imp) => world.lineIsClear(...eye, ...eyeOf(imp)));
  });

  const door = nearest(doors, { x: 15, y: 4, z: 15 });
  await walkTo(runner, { x: 11, y: 4, z: 7 });
  await until(() => windows > 0 && all(watcher, "imp").length === 0);
  assert.equal(frozen, 0);
  assert.equal(runner.link.position.y, 4);
  assert.deepEqual(runner.moves, ["moved"], "the server corrected a predicted move");
  const heardDoor = ({ news }) => news.some(({ type, at }) => type === "door" && at.z === door.z);
  await until(() => heardDoor(runner));
  assert.ok(!heardDoor(watcher), "the door is out of the watcher's earshot");
  await until(() => all(watcher, "door").every(({ isOpen }) => !isOpen));
});

test("two people who join late see each other's scores, and the round ends", async () => {
  const server = await serve(8);
  await server.skip({ playMs: 120_000 });
  const pages = [await open(server), await open(server)];
  for (const page of pages) {
    await until(async () => "Player 2" in (await boardOf(page)));
    const board = await boardOf(page);
    assert.ok("Player 1" in board && Math.max(...Object.values(board)) > 3, JSON.stringify(board));
  }
  assert.match(await pages[0].textContent("#clock"), /^[5-8]:\d\d$/);

  await server.skip({ pauseMs: 480_000 });
  for (const page of pages) {
    await told(page, /^(\w+ \(bot\) wins|A draw)!/);
    await until(async () => /^9:/.test(await page.textContent("#clock")));
    assert.ok(Math.max(...Object.values(await boardOf(page))) <= 3);
  }
});

test("a page hears, robs and loses sight of a rival, and a reload keeps its name and crown", async () => {
  const server = await serve();
  const page = await open(server);
  await page.waitForSelector("#link.quiet");
  await page.locator("#name").focus();
  await page.keyboard.insertText(MARKUP_NAME);
  await page.keyboard.press("Enter");

  // The page looks along -z from here, so a rival at a lesser x is on its left.
  const rival = await connect(server);
  await walkTo(rival, nearest(all(rival, "crown"), rival.link.position));
  await walkTo(rival, { x: 29, y: 0, z: 29 });
  await until(async () => (await boardOf(page))["Player 2"] > 0);
  await page.evaluate(() => (window.pans = []));
  rival.link.send({ type: "stomp" }, { urgent: true });
  await page.waitForFunction(() => window.pans.some((pan) => pan < -0.5), null, { polling: 50 });

  await page.keyboard.press("Space");
  await until(() => rival.news.includes(`${MARKUP_NAME} stole a crown from you`));

  // The rival is drawn until it has run behind a wall.
  await page.locator("#labels span", { hasText: "Player 2" }).waitFor({ state: "attached" });
  await walkTo(rival, { x: 7, y: 0, z: 23 });
  await page.locator("#labels span").waitFor({ state: "detached" });

  await page.reload();
  await told(page, /^Welcome back, <img/);
  await until(async () => (await boardOf(page))[MARKUP_NAME] === 1);
  assert.equal(await page.textContent("#scores .me bdi"), MARKUP_NAME);
  assert.equal(await page.locator("#scores li").count(), 2);
  assert.equal(await page.locator("img").count(), 0);
});

test("a player who comes back before its old link has closed takes that seat", async () => {
  const server = await serve();
  const old = await connect(server, "same");
  const closed = new Promise((resolve) => old.link.on("close", resolve));
  for (const data of [null, 7, { type: "name" }, { type: "name", name: "\u202eAda\n" }]) {
    old.link.send(data, { urgent: true });
  }
  await until(() => all(old, "score")[0].name === "Ada");

  const player = await connect(server, "same");
  assert.equal(await closed, "closed");
  assert.deepEqual(
    all(player, "score").map(({ name }) => name),
    ["Ada"],
  );
});

test("the stick goes on when a second finger comes and goes", async () => {
  const server = await serve();
  const page = await open(server, { hasTouch: true });
  const watcher = await connect(server);
  const input = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    input.send("Input.dispatchTouchEvent", { type, touchPoints });
  const headingNow = () => all(watcher, "imp")[0]?.heading;
  const turns = async () => {
    const from = headingNow();
    await until(() => Math.cos(headingNow() - from) < 0, 20_000);
  };

  const [thumb, finger] = [
    { id: 0, x: 160, y: 150 },
    { id: 1, x: 240, y: 100 },
  ];
  await until(() => headingNow() !== undefined);
  await touch("touchStart", { ...thumb, x: 100 });
  await touch("touchMove", thumb);
  await turns();
  await touch("touchStart", thumb, finger);
  await touch("touchEnd", finger);
  assert.ok(await page.isVisible("#stick"));
  await turns();
  await turns();

  await touch("touchEnd");
  await until(async () => {
    const from = headingNow();
    await pause(500);
    return headingNow() === from;
  });
  assert.ok(await page.isHidden("#stick"));
});

test("the server listens on loopback, and serves only its own files and pages", async () => {
  const { url } = await serve();
  const { hostname, port } = new URL(url);
  assert.equal(hostname, "127.0.0.1");
  const status = async (path, headers) => {
    const [response] = await once(get({ hostname, port, path, headers }), "response");
    return response.resume().statusCode;
  };
  assert.equal(await status("/?x=1"), 200);
  assert.equal(await status("/", { Range: "bytes=999999-" }), 416);
  for (const path of ["/../main.js", "/%2e%2e/main.js", "/main.js", "/models", "/%"]) {
    assert.equal(await status(path), 404, path);
  }

  const foreign = new NodeSocket(url.replace("http", "ws"), { origin: "http://127.0.0.1:1" });
  assert.match((await once(foreign, "error"))[0].message, /401/);

  for (const [args, cause] of [
    [["--port", "high"], /--port must be a whole number/],
    [["--round", "0"], /--round must be a whole number from 1/],
    [["--port", port], /EADDRINUSE/],
  ]) {
    const refusal = spawnSync(process.execPath, [script, ...args], { encoding: "utf8" });
    assert.equal(refusal.status, 1);
    assert.match(refusal.stderr, cause);
  }
});
