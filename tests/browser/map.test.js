import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";

import { PNG } from "pngjs";

import { pixelsOf } from "../support/browser.js";
import { dataPath, needsData } from "../support/data.js";
import {
  RENDERER_WASM,
  countChanged,
  countColor,
  dataOf,
  dragOnMap,
  dragPlayer,
  dropFile,
  enterRoom,
  exported,
  exportedRows,
  nextFrame,
  onCanvas,
  onPage,
  openTab,
  placeOf,
  playerRow,
  settled,
  startDemo,
  touchPath,
  until,
} from "../support/demo.js";

/** 40 by 30 cells, with a thick wall from the top down to row 20. */
const WALLED = [
  "type octile\nheight 30\nwidth 40\nmap",
  ...Array.from({ length: 30 }, (_, row) =>
    (row < 20 ? "@@@@" : "....").padStart(22, ".").padEnd(40, "."),
  ),
].join("\n");

/** Three rooms in a row. Each sees its neighbours. */
const ROOMS = {
  areas: [0, 400, 800].map((x) => ({ min: [x, 0, 0], max: [x + 400, 300, 100] })),
  visible: Buffer.from([0b011, 0b111, 0b110]).toString("base64"),
};

let demo;
before(async () => (demo = await startDemo({ webgpu: false })));
after(() => demo?.close());

const visit = (t, options) =>
  demo.visit(t, { prepare: (page) => page.route(RENDERER_WASM, () => {}), ...options });
const mapPixels = (page) => pixelsOf(page.locator("canvas#map"));
const press = (page, name) =>
  page.locator("#playground").getByRole("button", { name, exact: true }).click();
const pickTool = (page, name) => page.getByRole("radio", { name, exact: true }).check();
const cellPxOf = async (page) => Number((await dataOf(page.locator("canvas#map"))).cellPx);

async function loadMap(page, name, content) {
  await dropFile(page, name, content, "canvas#map");
  await page.locator(`canvas#map[data-map="${name}"]`).waitFor();
}

async function pauseMatch(page) {
  await press(page, "Pause");
  await page.locator("#pause", { hasText: "Play" }).waitFor();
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
    const [origin, cellPx] = [await onCanvas(page, { x: 0, y: 0 }), await cellPxOf(page)];
    for (let y = 4; y < 256; y += 16) {
      for (let x = 4; x < 256; x += 16) {
        const pixel = { x: origin.x + (x + 0.5) * cellPx, y: origin.y + (y + 0.5) * cellPx };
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

test("a finger does the same on a phone, draws a wall and pinches", async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
  const { page, errors } = await visit(t, phone);
  await loadMap(page, "walled.map", WALLED);
  const places = { watcher: { x: 16, y: 8 }, hidden: { x: 24, y: 8 }, exposed: { x: 11, y: 4 } };
  await hideAndShow(page, places, { touch: true });

  await pickTool(page, "Wall");
  await dragOnMap(page, { x: 14, y: 1 }, { x: 13, y: 14 }, { touch: true });
  await page.locator("#verdict").getByText("behind a wall").waitFor();

  // A pinch zooms, and its first finger leaves no wall: one undo takes the only one away.
  const whole = await cellPxOf(page);
  const [a, b, c, d] = await onPage(page, ...[8, 12, 4, 16].map((x) => ({ x, y: 25 })));
  await touchPath(page, [a, b], [c, d]);
  await until("it zooms", async () => (await cellPxOf(page)) > 2 * whole);
  await press(page, "Undo");
  await page.locator("#verdict").getByText("Player 1 stays awake").waitFor();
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

  await loadMap(page, "walled.map", WALLED);
  await twoStillPlayers(page);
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
  await openTab(page, "Downloads");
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

test("the keyboard selects and moves a player, stops at walls, erases and zooms", async (t) => {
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

  // The cursor starts where the mouse left player 2. Rub a door through the wall from there.
  await dragPlayer(page, 1, { x: 24.5, y: 15.5 });
  await dragPlayer(page, 2, { x: 15.5, y: 15.5 });
  await page.locator("#verdict").getByText("behind a wall").waitFor();
  await canvas.press("3");
  for (let step = 0; step < 2; step++) await canvas.press("ArrowRight");
  await page.keyboard.down("Shift");
  for (let step = 0; step < 4; step++) await page.keyboard.press("ArrowRight");
  await page.keyboard.up("Shift");
  await page.locator("#verdict").getByText("Player 2 stays awake").waitFor();
  await canvas.press("Escape");

  const whole = await cellPxOf(page);
  await canvas.press("+");
  await until("it zooms", async () => (await cellPxOf(page)) > whole);
  await dragPlayer(page, 2, { x: 12.5, y: 12.5 });
  await page.getByRole("button", { name: "Whole map" }).click();
  await until("it fits", async () => (await cellPxOf(page)) === whole);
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
      // The facing rule lets these two sleep in sight of each other, which is told as a miss.
      if (rule === "orientation") await page.locator("#verdict").getByText("facing rule").waitFor();
      else await page.locator(`#verdict[data-rule=${rule}]`).waitFor();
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

test("each tool's edit is one step, which can be undone and redone", async (t) => {
  const { page, errors } = await visit(t, { reducedMotion: "reduce" });
  await loadMap(page, "walled.map", WALLED);
  await twoStillPlayers(page);
  await dragPlayer(page, 2, { x: 3, y: 5 });
  await dragPlayer(page, 1, { x: 11, y: 5 });
  /** What the edits below change, read from the canvas and the panels. */
  const look = async () => {
    await page.mouse.move(0, 0);
    await settled(page);
    return page.evaluate(() => {
      const map = document.querySelector("#map");
      const { cellPx, originX, originY } = map.dataset;
      const at = (x, y) => [+originX + x * cellPx, +originY + y * cellPx, 1, 1];
      const colorAt = (x, y) =>
        map
          .getContext("2d")
          .getImageData(...at(x, y))
          .data.join();
      const ids = [...document.querySelectorAll("#statuses li")].map((li) => li.dataset.ids);
      return {
        asleep: document.querySelector("#verdict").dataset.sleepMs !== "0",
        players: document.querySelectorAll("#timeline button").length,
        objects: ids.join(" ").match(/\d+/g).length,
        zoneHandle: colorAt(30, 25),
      };
    });
  };
  const drag = (from, to) => () => dragOnMap(page, from, to);
  const tap = (at) => drag(at, at);
  const looks = [await look()];
  assert.equal(looks[0].asleep, false);
  for (const [tool, act, check] of [
    ["Wall", drag({ x: 7, y: 0.5 }, { x: 7, y: 12 }), (now) => now.asleep],
    [
      "Safe",
      drag({ x: 30, y: 25 }, { x: 33, y: 25 }),
      (now, old) => now.zoneHandle !== old.zoneHandle,
    ],
    ["Player", tap({ x: 36, y: 3 }), (now) => now.players === 3],
    ["Object", tap({ x: 25, y: 3 }), (now, old) => now.objects === old.objects + 1],
    ["Erase", tap({ x: 36, y: 3 }), (now) => now.players === 2],
    ["Erase", tap({ x: 25, y: 3 }), (now, old) => now.objects < old.objects],
    ["Erase", tap({ x: 30, y: 25 }), (now, old) => now.zoneHandle !== old.zoneHandle],
    ["Erase", drag({ x: 7, y: 2 }, { x: 7, y: 8 }), (now) => !now.asleep],
  ]) {
    await pickTool(page, tool);
    await act();
    const now = await look();
    assert.ok(check(now, looks.at(-1)), `${tool} failed ${check}`);
    looks.push(now);
  }
  for (const expected of looks.slice(0, -1).reverse()) {
    await page.keyboard.press("Control+z");
    assert.deepEqual(await look(), expected);
  }
  // Faster than worlds can be built.
  for (let step = 1; step < looks.length; step++) await page.keyboard.press("Control+Shift+z");
  assert.deepEqual(await look(), looks.at(-1));
  assert.equal(await page.locator("#redo").getAttribute("aria-disabled"), "true");

  // The library refuses this one, so it is taken back.
  await page.getByLabel("Tile radius").fill("1e40");
  await page.getByLabel("Tile radius").press("Enter");
  await page.getByRole("alert").getByText("Building the map failed").waitFor();
  assert.deepEqual(await look(), looks.at(-1));
  assert.equal(await page.getByLabel("Tile radius").inputValue(), "1");

  // So is one whose build is cancelled. This build never ends, as its worker never starts.
  await page.route(/bake\.worker/, () => {});
  await pickTool(page, "Wall");
  await dragOnMap(page, { x: 7, y: 0.5 }, { x: 7, y: 12 });
  await page.getByRole("button", { name: "Cancel: Building the map" }).click();
  assert.deepEqual(await look(), looks.at(-1));
  assert.deepEqual(errors, []);
});

test("scrubbing shows the past, and a second policy plays the same match", async (t) => {
  const { page, errors } = await visit(t, { reducedMotion: "reduce" });
  const scrub = page.getByRole("slider", { name: "Time in the match" });
  const scores = page.locator("#scores tbody tr:visible");
  const look = async () => {
    await nextFrame(page);
    const cells = await scores.first().locator("td").allTextContents();
    return {
      place: await placeOf(page, 1),
      cells,
      verdict: await page.locator("#verdict").textContent(),
    };
  };
  const seen = new Map([["200", await look()]]);
  for (let step = 0; step < 2; step++) await press(page, "One tick on");
  await page.locator("#clock", { hasText: "10.10 s" }).waitFor();
  await scrub.fill("60");
  seen.set("60", await look());
  assert.notDeepEqual(seen.get("60").place, seen.get("200").place);
  await press(page, "One tick back");
  await page.locator("#clock", { hasText: "2.95 s" }).waitFor();

  await page.getByLabel("Compare with").selectOption("Guaranteed");
  await page.locator("canvas#map-b").waitFor();
  for (const [tick, expected] of seen) {
    await scrub.fill(tick);
    assert.deepEqual(await look(), expected);
  }
  await scrub.fill("202");
  const [first, second] = await exportedRows(page, "Policies");
  assert.deepEqual(
    [first.played_ms, second.policy, second.unexcused_misses],
    ["10150", "Guaranteed", "0"],
  );
  assert.ok(first.missed_share > 0 && first.quiet_share !== second.quiet_share);
  const shown = await scores.locator("td:first-of-type").allTextContents();
  assert.deepEqual(
    shown,
    [first, second].map((row) => `${(100 * row.quiet_share).toFixed(1)}%`),
  );

  // Who is in sight depends on the walk alone.
  const inSight = (await exportedRows(page, "Players")).map(
    (row) => +row.contact_ticks + +row.missed_ticks,
  );
  assert.deepEqual(inSight.slice(0, 6), inSight.slice(6));
  assert.ok(inSight.some((ticks) => ticks > 0));
  for (const name of ["Map (PNG)", "Timeline (PNG)"]) {
    const picture = PNG.sync.read(await exported(page, name));
    assert.ok((await countColor(page, picture, "--accent")) > 200, name);
  }
  assert.deepEqual(errors, []);
});

test("a recording on an engine's areas can be scrubbed from end to end", async (t) => {
  const { page, errors } = await visit(t, { reducedMotion: "reduce" });
  await loadMap(page, "rooms.areas.json", JSON.stringify(ROOMS));
  await page.getByText("Point at an area").waitFor();
  const bare = await mapPixels(page);
  const [inRoom] = await onPage(page, { x: 100, y: 100 });
  await page.mouse.move(inRoom.x, inRoom.y);
  await until("a PVS shows", async () => countChanged(bare, await mapPixels(page)) > 10_000);

  // Bo walks from the third room, which is hidden from Ann's, into hers.
  // They then stand for longer than the page keeps ticks.
  const samples = Array.from({ length: 4001 }, (_, tick) => [
    `${50 * tick},Ann,50,100,20`,
    `${50 * tick},<b>Bo,${Math.max(1100 - 10 * tick, 100)},100,20`,
  ]);
  await dropFile(page, "walk.csv", ["t_ms,id,x,y,z", ...samples.flat()].join("\n"));
  await playerRow(page, "<b>Bo").waitFor();
  const scrub = page.getByRole("slider", { name: "Time in the match" });
  for (const [tick, x, links] of [
    [4000, 100, ["contact"]],
    [10, 1000, ["awake", "quiet"]],
  ]) {
    await scrub.fill(String(tick));
    await page
      .locator("#clock")
      .getByText(`${(tick / 20).toFixed(2)} s`, { exact: true })
      .waitFor();
    assert.equal((await placeOf(page, "<b>Bo")).x, x);
    assert.ok(links.includes((await dataOf(playerRow(page, "Ann"))).link));
  }
  await scrub.fill("3980");
  await page.getByLabel("Playback speed").selectOption("8×");
  await press(page, "Play");
  await page.locator("#clock", { hasText: "200.00 s" }).waitFor();
  await page.locator("#pause", { hasText: "Play" }).waitFor();
  assert.deepEqual(errors, []);
});

test("a crowd plays, and once paused the page draws nothing", async (t) => {
  const { page, errors } = await visit(t);
  await page.getByRole("slider", { name: "Players" }).press("End");
  await page.locator("#players-value", { hasText: "400" }).waitFor();
  await playerRow(page, 1).press("End");
  await page.locator("#verdict").getByText("Player 400").waitFor();
  const { x, y } = await placeOf(page, 400);
  await until("the last player walks", async () => {
    const now = await placeOf(page, 400);
    return Math.hypot(now.x - x, now.y - y) > 0;
  });

  await page.evaluate(() => {
    const [ask, heard] = [requestAnimationFrame, []];
    let asked = 0;
    globalThis.requestAnimationFrame = (callback) => (asked++, ask(callback));
    document.addEventListener("hexnap-pause", ({ detail }) => heard.push(detail));
    globalThis.watch = async () => {
      const before = asked;
      for (let frame = 0; frame < 10; frame++) await new Promise(ask);
      return { frames: asked - before, heard };
    };
  });
  const watch = () => page.evaluate(() => globalThis.watch());
  assert.ok((await watch()).frames >= 9);
  await pauseMatch(page);
  await until("no frame is asked for", async () => (await watch()).frames === 0);
  assert.deepEqual((await watch()).heard, [true]);
  assert.deepEqual(errors, []);
});
