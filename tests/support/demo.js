// Drives the demo as a visitor would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

import { launchBrowser, serveDemo } from "./browser.js";

/** The wait is long, as software rendering on a busy machine gives a few frames a second. */
const PATIENCE_MS = 120_000;

/** The renderer's wasm. A test of the map holds it back, as drawing the mesh takes every core. */
export const RENDERER_WASM = /(webgpu|webgl)[^/]*\.wasm$/;

/** Starts the server and the browser. `visit` opens the page, and closes it after test `t`. */
export async function startDemo(browserOptions) {
  const server = await serveDemo();
  const browser = await launchBrowser(browserOptions).catch(async (error) => {
    await server.close();
    throw error;
  });
  return {
    url: server.url,
    async visit(t, { prepare, url = server.url, ...options } = {}) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
      t.after(() => page.close());
      page.setDefaultTimeout(PATIENCE_MS);
      const errors = [];
      page.on("pageerror", (error) => errors.push(String(error)));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      await prepare?.(page);
      await page.goto(url);
      const failure = page.getByRole("alert").filter({ hasText: "The map" });
      await page.locator("canvas#map[data-map]").or(failure).first().waitFor();
      assert.deepEqual(await failure.allTextContents(), []);
      return { page, errors };
    },
    async close() {
      await browser.close();
      await server.close();
    },
  };
}

/** Shows one of the three parts: "Sleep", "Downloads" or "Frames". */
export const openTab = (page, name) => page.getByRole("tab", { name }).click();

/** Drags a file over the page and drops it. `content` is bytes or text. */
export async function dropFile(page, name, content, selector = "body") {
  const dataTransfer = await page.evaluateHandle(
    ([name, base64]) => {
      const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
      const transfer = new DataTransfer();
      transfer.items.add(new File([bytes], name));
      return transfer;
    },
    [name, Buffer.from(content).toString("base64")],
  );
  for (const type of ["dragenter", "dragover", "drop"]) {
    await page.dispatchEvent(selector, type, { dataTransfer });
  }
}

/** Loads a map so small that every object is in view. */
export async function enterRoom(page) {
  await dropFile(page, "room.map", `type octile\nheight 7\nwidth 7\nmap\n${".......\n".repeat(7)}`);
  await page.locator('canvas#map[data-map="room.map"]').waitFor();
}

/** The bytes of one of the files that Export offers. */
export async function exported(page, name) {
  await page
    .locator("#keep")
    .getByRole("button", { name: /^Export/ })
    .click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("dialog").getByRole("button", { name }).click(),
  ]);
  await page.keyboard.press("Escape");
  return readFileSync(await download.path());
}

export async function exportedRows(page, title) {
  const text = (await exported(page, `${title} (CSV)`)).toString().trim();
  const [header, ...rows] = text.split(/\r?\n/).map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
}

/** Asks until the answer is truthy, and returns it. */
export async function until(what, ask) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const answer = await ask();
    if (answer) return answer;
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await pause(100);
  }
}

export const nextFrame = (page) => page.evaluate(() => new Promise(requestAnimationFrame));

/** Waits until every edit so far has been built and drawn. */
export async function settled(page) {
  await nextFrame(page);
  await page.locator("canvas#map:not([data-building])").waitFor();
}

export const dataOf = (locator) => locator.evaluate((element) => ({ ...element.dataset }));

/** A player's row in the timeline; players are numbered from 1. */
export const playerRow = (page, number) =>
  page.getByRole("button", { name: `Player ${number}`, exact: true });

/** Where a player stands, in cells. */
export async function placeOf(page, number) {
  const { x, y } = await dataOf(playerRow(page, number));
  return { x: Number(x), y: Number(y) };
}

/** Where a place on the map is within its canvas, in CSS pixels. */
export async function onCanvas(page, { x, y }) {
  const { cellPx, originX, originY } = await dataOf(page.locator("canvas#map"));
  return { x: Number(originX) + x * cellPx, y: Number(originY) + y * cellPx };
}

/** Where places on the map are in the window, once the map has been scrolled into it. */
export async function onPage(page, ...places) {
  const canvas = page.locator("canvas#map");
  await canvas.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const box = await canvas.boundingBox();
  const within = await Promise.all(places.map((place) => onCanvas(page, place)));
  return within.map(({ x, y }) => ({ x: box.x + x, y: box.y + y }));
}

/** Puts fingers down, moves them and lifts them. Each step lists the place of every finger. */
export async function touchPath(page, first, ...steps) {
  const session = await page.context().newCDPSession(page);
  const send = (type, touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await send("touchStart", first);
  for (const step of steps) await send("touchMove", step);
  await send("touchEnd", []);
  await session.detach();
}

/** Drags from one place on the map to another. */
export async function dragOnMap(page, from, to, { touch = false } = {}) {
  const [start, end] = await onPage(page, from, to);
  if (touch) {
    await touchPath(page, [start], [{ x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 }], [end]);
  } else {
    await page.mouse.move(start.x, start.y);
    await page.mouse.down();
    await page.mouse.move(end.x, end.y, { steps: 3 });
    await page.mouse.up();
  }
}

/** Drags a player that is standing still to a place on the map, and waits until it is there. */
export async function dragPlayer(page, number, to, how) {
  await dragOnMap(page, await placeOf(page, number), to, how);
  await until(`player ${number} has arrived`, async () => {
    const { x, y } = await placeOf(page, number);
    return Math.hypot(x - to.x, y - to.y) < 1;
  });
}

/** How many pixels of a picture have the colour of the CSS variable `name`. */
export async function countColor(page, { data }, name) {
  const hex = await page.evaluate(
    (name) => getComputedStyle(document.body).getPropertyValue(name).trim().slice(1),
    name,
  );
  // The build shortens #ffffff to #fff.
  const rgb = Buffer.from(hex.length === 3 ? hex.replace(/./g, "$&$&") : hex, "hex");
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    if (rgb.every((value, channel) => Math.abs(data[at + channel] - value) <= 6)) count++;
  }
  return count;
}

/** How many pixels differ between two pictures of one size. */
export function countChanged(before, after) {
  assert.equal(after.data.length, before.data.length);
  let count = 0;
  for (let at = 0; at < before.data.length; at += 4) {
    if (before.data.readUInt32LE(at) !== after.data.readUInt32LE(at)) count++;
  }
  return count;
}
