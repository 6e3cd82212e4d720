import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";

import { pixelsOf } from "../support/browser.js";
import { dataPath, needsData } from "../support/data.js";
import {
  RENDERER_WASM,
  countChanged,
  countColor,
  dataOf,
  dragPlayer,
  dropFile,
  enterRoom,
  onCanvas,
  placeOf,
  playerRow,
  startDemo,
  until,
} from "../support/demo.js";

/** 40 by 30 cells, with a thick wall from the top down to row 20. */
const WALLED = [
  "type octile\nheight 30\nwidth 40\nmap",
  ...Array.from({ length: 30 }, (_, row) =>
    (row < 20 ? "@@@@" : "....").padStart(22, ".").padEnd(40, "."),
  ),
].join("\n");

let demo;
before(async () => (demo = await startDemo({ webgpu: false })));
after(() => demo?.close());

const visit = (t, options) =>
  demo.visit(t, { prepare: (page) => page.route(RENDERER_WASM, () => {}), ...options });
const mapPixels = (page) => pixelsOf(page.locator("canvas#map"));
const nextFrame = (page) => page.evaluate(() => new Promise(requestAnimationFrame));

async function loadMap(page, name, content) {
  await dropFile(page, name, content, "canvas#map");
  await page.locator(`canvas#map[data-map="${name}"]`).waitFor();
}

async function pauseMatch(page) {
  await page.getByRole("button", { name: "Pause" }).first().click();
  await page.getByRole("button", { name: "Play", exact: true }).first().waitFor();
}

async function twoStillPlayers(page) {
  await page.getByLabel("Bots").selectOption("Stand still");
  await page.getByRole("slider", { name: "Players" }).fill("2");
  await playerRow(page, 3).waitFor({ state: "detached" });
}

/** Hides player 1 from player 2 behind a wall, then drags it out. */
async function hideAndShow(page, { watcher, hidden, exposed }, how) {
  const verdict = page.locator("#verdict");
  /** In the last two seconds of player 1's timeline. */
  const asleepPixels = async () => {
    const row = await pixelsOf(playerRow(page, 1).locator("canvas"));
    const data = row.data.filter((_, at) => Math.floor(at / 4) % row.width > 0.8 * row.width);
    return countColor(page, { data }, "--accent");
  };
  await twoStillPlayers(page);
  await dragPlayer(page, 2, watcher, how);
  await dragPlayer(page, 1, hidden, how);
  await verdict.getByText("Player 1 sleeps for 100 ms").waitFor();
  await verdict.getByText("behind a wall").waitFor();
  await until("the timeline shows sleep", async () => (await asleepPixels()) > 50);

  await dragPlayer(page, 1, exposed, how);
  await verdict.getByText("Player 1 stays awake").waitFor();
  await verdict.getByText("player 2 stands on one of its PVS tiles").waitFor();
  await playerRow(page, 1).and(page.locator("[data-link=contact]")).waitFor();
  await until("the timeline shows none", async () => (await asleepPixels()) === 0);
}

test(
  "on den520d, dragging a player out from behind a wall ends its sleep",
  needsData,
  async (t) => {
    const { page, errors } = await visit(t);
    const text = readFileSync(dataPath("maps", "movingai", "den520d.map"), "utf8");
    await loadMap(page, "den520d.map", text);
    await page.getByText("den520d.map: 256 × 257 cells").waitFor();

    // Walls are drawn where the file has them. Rings, labels and players cover a few.
    const picture = await mapPixels(page);
    const rows = text.split(/\r?\n/).slice(4);
    const shown = { wall: [], open: [] };
    for (let y = 4; y < 256; y += 16) {
      for (let x = 4; x < 256; x += 16) {
        const pixel = await onCanvas(page, { x: x + 0.5, y: y + 0.5 });
        const at = 4 * (Math.floor(pixel.y) * picture.width + Math.floor(pixel.x));
        shown[rows[y][x] === "." ? "open" : "wall"].push(...picture.data.subarray(at, at + 4));
      }
    }
    const wallShare = async (data) =>
      (4 * (await countColor(page, { data }, "--wall"))) / data.length;
    assert.ok((await wallShare(shown.wall)) > 0.7);
    assert.ok((await wallShare(shown.open)) < 0.1);

    await hideAndShow(page, {
      watcher: { x: 164, y: 34 },
      hidden: { x: 164, y: 56 },
      exposed: { x: 177, y: 34 },
    });
    assert.deepEqual(errors, []);
  },
);

test("a finger does the same on a phone", async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
  const { page, errors } = await visit(t, phone);
  await loadMap(page, "walled.map", WALLED);
  const places = { watcher: { x: 16, y: 8 }, hidden: { x: 24, y: 8 }, exposed: { x: 11, y: 4 } };
  await hideAndShow(page, places, { touch: true });
  assert.deepEqual(errors, []);
});

test("it opens moving, and soon shows sleeps, a miss and every overlay", async (t) => {
  const { page, errors } = await visit(t);
  const first = await mapPixels(page);
  await until("the map moves", async () => countChanged(first, await mapPixels(page)) > 500);
  await until("the timeline has sleeps and a miss", async () => {
    const timeline = await pixelsOf(page.locator("#timeline"));
    const count = (color) => countColor(page, timeline, color);
    return (await count("--accent")) > 2000 && (await count("--warn")) > 10;
  });

  await twoStillPlayers(page);
  await loadMap(page, "walled.map", WALLED);
  await dragPlayer(page, 2, { x: 38, y: 28 });
  await dragPlayer(page, 1, { x: 12, y: 8 });
  await page.locator("#verdict[data-rule=dual-ring]").waitFor();
  await pauseMatch(page);
  for (const name of ["PVS", "Vision ring", "Look-ahead", "Field of view"]) {
    const shown = await mapPixels(page);
    await page.getByRole("checkbox", { name }).uncheck();
    assert.ok(countChanged(shown, await mapPixels(page)) > 300, `${name} was not drawn`);
  }
  assert.deepEqual(errors, []);
});

test("activity, budget and planner each change the selection at once", async (t) => {
  // Reduced motion starts it paused, so nothing else changes the picture.
  const { page, errors } = await visit(t, { reducedMotion: "reduce" });
  const look = async () => ({
    picture: await mapPixels(page),
    skipped: (await dataOf(page.locator("[data-status=skipped]"))).ids,
  });
  await enterRoom(page);
  // Too little for even the first level of every model.
  await page.getByRole("slider", { name: "Budget" }).fill("0.02");
  const start = await look();
  await nextFrame(page);
  assert.equal(countChanged(start.picture, (await look()).picture), 0);

  let last = start;
  for (const change of [
    () => page.getByRole("radio", { name: "Exploring" }).check(),
    () => page.getByRole("slider", { name: "Budget" }).fill("0.01"),
    () => page.getByRole("radio", { name: "Nearest first" }).check(),
  ]) {
    await change();
    await nextFrame(page);
    const now = await look();
    assert.notEqual(now.skipped, last.skipped, String(change));
    assert.ok(countChanged(last.picture, now.picture) > 20, String(change));
    last = now;
  }
  const rows = await page.locator("#planners tbody tr").all();
  assert.equal(rows.length, 4);
  for (const row of rows) {
    const { policy, spentBytes, budgetBytes } = await dataOf(row);
    assert.ok(Number(spentBytes) <= Number(budgetBytes), `${policy} overspent`);
  }
  assert.deepEqual(errors, []);
});

test("the keyboard selects and moves a player, stops at walls, and zooms", async (t) => {
  const { page, errors } = await visit(t);
  const canvas = page.locator("canvas#map");
  await loadMap(page, "walled.map", WALLED);
  await twoStillPlayers(page);
  await dragPlayer(page, 2, { x: 15.5, y: 8.5 });
  await playerRow(page, 1).press("Enter");
  await page.getByRole("button", { name: "Player 1", pressed: true }).waitFor();
  for (const key of ["n", "ArrowDown", ...Array(5).fill("ArrowRight")]) await canvas.press(key);
  await nextFrame(page);
  await page.getByRole("button", { name: "Player 2", pressed: true }).waitFor();
  const { x, y } = await placeOf(page, 2);
  assert.deepEqual([Math.floor(x), Math.floor(y)], [17, 9]);

  const whole = Number((await dataOf(canvas)).cellPx);
  await canvas.press("+");
  await until("it zooms", async () => Number((await dataOf(canvas)).cellPx) > whole);
  await dragPlayer(page, 2, { x: 12.5, y: 12.5 });
  await page.getByRole("button", { name: "Whole map" }).click();
  await until("it fits", async () => Number((await dataOf(canvas)).cellPx) === whole);
  assert.deepEqual(errors, []);
});

test("every policy and every kind of bot runs, and names its own rules", async (t) => {
  const { page, errors } = await visit(t);
  await loadMap(page, "walled.map", WALLED);
  await twoStillPlayers(page);
  await dragPlayer(page, 2, { x: 4, y: 4 });
  for (const [place, rules] of [
    [{ x: 36, y: 26 }, ["dual-ring", "single-ring", "dual-ring", "single-ring", "reach"]],
    [{ x: 9, y: 4 }, ["visibility", "visibility", "orientation", "orientation", "contact"]],
  ]) {
    await dragPlayer(page, 1, place);
    for (const [index, rule] of rules.entries()) {
      await page.getByLabel("Sleep policy").selectOption({ index });
      await page.locator(`#verdict[data-rule=${rule}]`).waitFor();
    }
  }
  await page.getByRole("slider", { name: "Battery" }).fill("0.05");
  await page.getByText("5%, high risk").waitFor();
  for (const bots of ["Walk about", "Dash and respawn"]) {
    const { x } = await placeOf(page, 1);
    await page.getByLabel("Bots").selectOption(bots);
    await until(`they ${bots}`, async () => (await placeOf(page, 1)).x !== x);
  }
  assert.equal(await page.getByRole("alert").textContent(), "");
  assert.deepEqual(errors, []);
});

test("a bad file names the cause, as text, and leaves the map", async (t) => {
  const { page, errors } = await visit(t, { reducedMotion: "reduce" });
  const alert = page.getByRole("alert");
  const start = await mapPixels(page);
  for (const [name, content, cause] of [
    ["<img src=x onerror=alert(1)>.map", WALLED.slice(0, -82), /30/],
    ["solid.map", WALLED.replaceAll(".", "@"), /no open cell/],
    ["notes.txt", "hello", /opens \.map, \.ply, \.obj and \.stl files/],
  ]) {
    await dropFile(page, name, content);
    await alert.getByText(`Could not load ${name}`).waitFor();
    assert.match(await alert.textContent(), cause);
    assert.equal(await alert.locator("*").count(), 0);
    await page.getByRole("button", { name: "Dismiss" }).click();
    assert.equal(countChanged(start, await mapPixels(page)), 0);
  }

  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Open a map or mesh" }).click();
  await (
    await chooser
  ).setFiles({ name: "GOOD.MAP", mimeType: "text/plain", buffer: Buffer.from(WALLED) });
  await page.getByText("GOOD.MAP: 40 × 30 cells").waitFor();
  assert.deepEqual(errors, []);
});
