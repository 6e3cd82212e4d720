// Plays examples/arena in real pages, against its real server.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { after, before, test } from "node:test";

import { WebSocket as NodeSocket } from "ws";

import { buildArena } from "../../examples/arena/build.js";
import { launchBrowser, pixelsOf } from "../support/browser.js";

const PATIENCE_MS = 90_000;
const HOSTILE_NAME = "<img src=x><b>Al";

let script, server, url, browser, first;
const errors = [];

before(async () => {
  script = await buildArena();
  server = spawn(process.execPath, [script, "--port", "0", "--bots", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  [url] = /http:\S+/.exec((await once(server.stdout, "data"))[0]);
  browser = await launchBrowser({ webgpu: false });
  first = await join();
});

after(async () => {
  await browser?.close();
  server?.kill();
});

/** A player, with the browser's own record of its packets and downloads. */
async function join(options) {
  const page = await browser.newPage({ viewport: { width: 300, height: 240 }, ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  const player = { page, received: 0, ranges: 0 };
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("websocket", (socket) => socket.on("framereceived", () => player.received++));
  page.on("response", (response) => (player.ranges += response.status() === 206));
  // At full rate the software renderer takes every core, and starves the game's timers.
  await page.addInitScript(() => {
    const [request, wanted] = [requestAnimationFrame, new Set()];
    window.requestAnimationFrame = (draw) => {
      const id = setTimeout(() => request((nowMs) => wanted.delete(id) && draw(nowMs)), 400);
      wanted.add(id);
      return id;
    };
    window.cancelAnimationFrame = (id) => wanted.delete(id);
  });
  await page.goto(url);
  // The cards would cover a view this small.
  await page.addStyleTag({ content: ".card, #stomp { opacity: 0; pointer-events: none }" });
  await page.waitForSelector("#switch:enabled");
  return player;
}

async function until(what, condition) {
  for (const endMs = Date.now() + PATIENCE_MS; !(await condition());) {
    assert.ok(Date.now() < endMs, `gave up waiting until ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

/** Only a rival's ring has this orange. */
async function rivalPixels({ page }) {
  const { data } = await pixelsOf(page);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    count += Math.hypot(data[at] - 0xff, data[at + 1] - 0x6a, data[at + 2]) < 45;
  }
  return count;
}

const labels = ({ page }) => page.locator("#labels span").allTextContents();

async function figure({ page }, row, column) {
  const cell = page.locator(`#${row} td`).nth(["on", "off"].indexOf(column));
  return Number((await cell.textContent()).replaceAll(",", ""));
}

async function flipSwitch({ page }) {
  await page.locator("#switch").evaluate((input) => input.click());
  await page.waitForSelector("#switch:enabled");
}

/** Packets a second, over the next few to arrive. */
async function downlinkRate(player, packets) {
  const [before, startMs] = [player.received, performance.now()];
  await until("packets come", () => player.received >= before + packets);
  return (1000 * (player.received - before)) / (performance.now() - startMs);
}

test("the switch changes the packet rate, the download and the triangles", async () => {
  await until("models come in ranges", () => first.ranges > 0);
  await until("the link is mostly quiet", async () => (await downlinkRate(first, 3)) < 3);
  await until("models are counted", async () => (await figure(first, "models", "on")) > 0);

  await flipSwitch(first);
  await until("the link is busy", async () => (await downlinkRate(first, 20)) > 12);
  for (const row of ["packets", "bytes", "models", "triangles", "energy"]) {
    const on = await figure(first, row, "on");
    assert.ok(on > 0, `${row} with hexnap on is ${on}`);
    await until(`${row} passes ${on}`, async () => (await figure(first, row, "off")) > on);
  }

  await flipSwitch(first);
  await first.page.waitForSelector("#link.quiet");
});

test("a stomp is sent at once from a quiet link", async () => {
  await first.page.waitForSelector("#link.quiet");
  const sent = await first.page.evaluate(() => {
    const [{ send }, packets] = [WebSocket.prototype, []];
    WebSocket.prototype.send = function (packet) {
      packets.push(new TextDecoder().decode(packet));
      send.call(this, packet);
    };
    for (const type of ["keydown", "keyup"]) {
      document.body.dispatchEvent(new KeyboardEvent(type, { code: "Space", bubbles: true }));
    }
    WebSocket.prototype.send = send;
    return packets;
  });
  assert.equal(sent.length, 1);
  assert.match(sent[0], /stomp/);
});

test("two pages each see the other appear, and a name stays text", async () => {
  assert.deepEqual(await labels(first), ["Player 1"]);
  assert.equal(await rivalPixels(first), 0);

  const second = await join({ hasTouch: true });
  await second.page.locator("#name").focus();
  await second.page.keyboard.insertText(HOSTILE_NAME);
  await second.page.keyboard.press("Enter");
  const meet = async () => {
    for (const player of [first, second]) {
      await until("both are named", async () => {
        return `${(await labels(player)).sort()}` === `${HOSTILE_NAME},Player 1`;
      });
      await until("the rival is drawn", async () => (await rivalPixels(player)) > 10);
    }
  };
  await meet();
  assert.equal(await first.page.locator("img").count(), 0);
  assert.ok((await first.page.locator("#scores bdi").allTextContents()).includes(HOSTILE_NAME));

  // One runs out of sight by keyboard, and the other goes after it by touch.
  await first.page.keyboard.down("ArrowLeft");
  for (const player of [first, second]) {
    await until("they part", async () => (await labels(player)).length === 1);
  }
  await second.page.waitForSelector("#link.quiet");
  await first.page.keyboard.up("ArrowLeft");

  const input = await second.page.context().newCDPSession(second.page);
  const touch = (type, ...touchPoints) =>
    input.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: 150, y: 150 });
  await touch("touchMove", { x: 90, y: 150 });
  // The page lets go once the rival is on screen: a round trip to this test could overshoot.
  await second.page.waitForFunction(
    () => {
      const lefts = [...document.querySelectorAll("#labels span")].map(
        (name) => name.getBoundingClientRect().left,
      );
      if (lefts.length < 2 || lefts.some((left) => left < 0)) return false;
      return document.querySelector("#view").dispatchEvent(new PointerEvent("pointercancel"));
    },
    undefined,
    { polling: 50 },
  );
  await touch("touchEnd");
  await meet();

  await second.page.close();
  assert.deepEqual(errors, []);
});

test("the server listens on loopback, and serves only its own files and pages", async () => {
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
    [["--port", port], /EADDRINUSE/],
  ]) {
    const refusal = spawnSync(process.execPath, [script, ...args], { encoding: "utf8" });
    assert.equal(refusal.status, 1);
    assert.match(refusal.stderr, cause);
  }
});
