import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";

import { PNG } from "pngjs";

import {
  RENDERER_WASM,
  dataOf,
  dragOnMap,
  dragPlayer,
  dropFile,
  placeOf,
  playerRow,
  settled,
  startDemo,
  until,
} from "../support/demo.js";
import { importFromDemo } from "../support/demo-modules.js";
import { downloadFrom } from "../support/download.js";
import { areasScenario, gridScenario } from "../support/scenarios.js";

const { readScenario } = await importFromDemo("playground/scenario/format.ts");

const fixture = (name) => readFileSync(new URL(`../fixtures/scenario-${name}`, import.meta.url));
const file = fixture("grid-v1.hexnap-scenario");
const original = await readScenario(file);
const fragment = String(fixture("link-v1.txt")).trim();

let demo;
before(async () => (demo = await startDemo({ webgpu: false })));
after(() => demo?.close());

/** On a phone, paused, without the mesh, and without what plain http lacks. */
const visit = (t, url, beforeLoad) =>
  demo.visit(t, {
    url,
    viewport: { width: 360, height: 740 },
    reducedMotion: "reduce",
    async prepare(page) {
      await page.route(RENDERER_WASM, () => {});
      await page.addInitScript(() => {
        delete Navigator.prototype.clipboard;
        delete Crypto.prototype.subtle;
      });
      if (beforeLoad) await page.addInitScript(beforeLoad);
    },
  });

const button = (page, name) => page.getByRole("button", { name });
const saved = async (page) => readScenario((await downloadFrom(button(page, "Save file"))).bytes);
const isShowing = (page, name) =>
  page.waitForFunction((name) => document.querySelector("#map").dataset.map === name, name);

const stored = (page) => page.locator('#keep[data-kept="true"]').waitFor();
const paste = (page, hash) => page.evaluate((hash) => (location.hash = hash), hash);

async function rename(page, name) {
  await page.getByLabel("Name", { exact: true }).fill(name);
  await page.keyboard.press("Enter");
  await isShowing(page, name);
  await stored(page);
}

async function undoTo(page, name) {
  await button(page, "Undo").click();
  await isShowing(page, name);
  await stored(page);
}

async function shared(page) {
  await button(page, "Share link").click();
  const dialog = page.getByRole("dialog");
  const [link, frame] = await Promise.all(
    [/^Link/, /^HTML/].map((name) => dialog.getByRole("textbox", { name }).inputValue()),
  );
  await button(dialog, "Copy: Link").click();
  await dialog.getByText("Copied.").waitFor();
  await button(dialog, "Close").click();
  return { link, frame };
}

test("edited work comes back from a reload, a link and a course page", async (t) => {
  const { page, errors } = await visit(t, demo.url + fragment);
  assert.deepEqual(await saved(page), original);

  await page.getByRole("slider", { name: "Battery" }).fill("0.8");
  await page.waitForFunction(() => location.hash === "");
  await page.locator('#keep[data-kept="true"]').waitFor();
  const edited = await saved(page);
  assert.notDeepEqual(edited, original);
  const { link, frame } = await shared(page);

  await page.reload();
  assert.deepEqual(await saved(page), edited);

  const { page: other } = await visit(t, link);
  assert.deepEqual(await saved(other), edited);

  await other.route("**/course", (route) =>
    route.fulfill({ contentType: "text/html; charset=utf-8", body: frame }),
  );
  await other.goto(new URL("course", demo.url).href);
  assert.equal(
    await other.locator("iframe").getAttribute("title"),
    `hexnap: ${gridScenario().name}`,
  );
  const guest = other.frameLocator("iframe");
  assert.deepEqual(await saved(guest), edited);
  assert.ok(await guest.locator("#site").isHidden());
  assert.deepEqual(errors, []);
});

test("a damaged link or file says so, and leaves the work as it was", async (t) => {
  const { page } = await visit(t, demo.url + fragment);
  const told = (hasText) => page.getByRole("alert").filter({ hasText }).waitFor();
  const cutLink = fragment.slice(0, -20);

  await page.evaluate((hash) => (location.hash = hash), cutLink);
  await told("cut short");
  await page.waitForFunction((hash) => location.hash === hash, fragment);
  await dropFile(page, "work.hexnap-scenario", Buffer.from(file).fill(0, 60, 64));
  await told("checksum");
  assert.deepEqual(await saved(page), original);

  await page.locator('#keep[data-kept="true"]').waitFor();
  await page.goto(`${demo.url}?again${cutLink}`);
  await told("cut short");
  await isShowing(page, gridScenario().name);
  assert.deepEqual(await saved(page), original);
});

test("results export, with names as text, and a ready scenario has a short link", async (t) => {
  const { page, errors } = await visit(t, demo.url + fragment);
  await dropFile(page, "halls.hexnap-scenario", fixture("areas-v1.hexnap-scenario"));
  await isShowing(page, areasScenario().name);
  await button(page, "Export…").click();
  const dialog = page.getByRole("dialog");
  const downloads = async (kind) => {
    const all = [];
    for (const each of await button(dialog, kind).all()) all.push(await downloadFrom(each));
    assert.ok(all.length > 0, `no ${kind} is offered`);
    return all;
  };
  const tables = await downloads("CSV");
  assert.match(tables[0].name, /^two-halls-[a-z-]+\.csv$/);
  const cells = tables.flatMap(({ bytes }) => String(bytes).split(/,|\r\n/));
  assert.ok(cells.includes("'=1+1") && cells.includes("<img src=x onerror=alert(1)>"));
  assert.deepEqual(
    cells.filter((cell) => /^"?=/.test(cell)),
    [],
  );
  for (const { name, bytes } of await downloads("PNG")) {
    const { data } = PNG.sync.read(bytes);
    const colours = new Set(new Uint32Array(Uint8Array.from(data).buffer));
    assert.ok(colours.size > 10, `${name} is blank`);
    assert.ok(
      [...colours].every((colour) => colour >>> 24 === 255),
      `${name} is see-through`,
    );
  }
  assert.equal(await page.locator('img[src="x"]').count(), 0);
  await button(dialog, "Close").click();

  await page.getByLabel("Ready scenario").selectOption({ label: "Indoor shooter" });
  await isShowing(page, "Indoor shooter");
  await page.waitForFunction(() => location.hash === "#ready=shooter");
  assert.equal((await shared(page)).link, `${demo.url}#ready=shooter`);
  assert.deepEqual(errors, []);
});

test("a drawn level is there after a visit to a linked match, and one undo from it", async (t) => {
  const { page, errors } = await visit(t, demo.url);
  await page.getByRole("radio", { name: "Wall", exact: true }).check();
  await dragOnMap(page, { x: 5, y: 15 }, { x: 35, y: 15 });
  await settled(page);
  await rename(page, "Year 9");
  const level = await saved(page);
  assert.equal((await downloadFrom(button(page, "Save file"))).name, "year-9.hexnap-scenario");

  await page.goto(new URL("lessons.html", demo.url).href);
  await page.goto(new URL("index.html#ready=shooter", demo.url).href);
  await page.getByText("Your work “Year 9” is one Undo away.").waitFor();
  await rename(page, "Year 10");
  await page.goBack();
  await page.goBack();
  await isShowing(page, "Year 9");
  assert.deepEqual(await saved(page), level);
  await undoTo(page, "Year 10");
  assert.deepEqual(errors, []);
});

const STORAGES = {
  "with session storage": undefined,
  "with none to spare": () => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  },
};

for (const [name, beforeLoad] of Object.entries(STORAGES)) {
  test(`no link takes work further than one undo, even after a reload, ${name}`, async (t) => {
    const { page, errors } = await visit(t, `${demo.url}#ready=shooter`, beforeLoad);
    await paste(page, fragment);
    await isShowing(page, gridScenario().name);
    await rename(page, "Mine");
    const work = await saved(page);

    await paste(page, "#ready=streaming");
    await isShowing(page, "Paper: object streaming");
    await paste(page, "#ready=shooter");
    await isShowing(page, "Indoor shooter");
    await page.getByText("Your work “Mine” is one Undo away.").waitFor();
    await page.evaluate(() => history.go(-2));
    await isShowing(page, "Mine");
    await stored(page);

    await page.goBack();
    await isShowing(page, "Indoor shooter");
    await stored(page);
    await page.reload();
    await isShowing(page, "Indoor shooter");
    await undoTo(page, "Mine");
    await page.reload();
    assert.deepEqual(await saved(page), work);
    assert.deepEqual(errors, []);
  });
}

test("an export pauses the match, and is of the moment on show", async (t) => {
  const { page, errors } = await visit(t, `${demo.url}#ready=shooter`);
  await page.getByRole("slider", { name: "Time in the match" }).fill("40");
  await button(page, /^Play$/).click();
  await button(page, "Export…").click();
  const dialog = page.getByRole("dialog");
  const csv = String((await downloadFrom(button(dialog, "Policies"))).bytes);
  const [header, cells] = csv.split("\r\n").map((line) => line.split(","));
  const cell = (name) => Number(cells[header.indexOf(name)]);
  const clock = `${(cell("time_ms") / 1000).toFixed(2)} s`;
  await dialog.getByText(`paused at ${clock}`).waitFor();
  await settled(page);
  assert.equal(await page.locator("#clock").textContent(), clock);
  const shown = await page.locator("#scores tbody tr").first().locator("td").allTextContents();
  assert.equal(shown[0], `${(100 * cell("quiet_share")).toFixed(1)}%`);
  assert.equal(shown[2], `${cell("worst_delay_ms")} ms`);
  assert.deepEqual(errors, []);
});

test("a paused sleeper wakes beside another, whose miss is explained", async (t) => {
  const { page, errors } = await visit(t, demo.url);
  await dropFile(
    page,
    "hall.map",
    `type octile\nheight 30\nwidth 90\nmap\n${`${".".repeat(90)}\n`.repeat(30)}`,
  );
  await isShowing(page, "hall.map");
  await page.getByRole("slider", { name: "Players" }).fill("2");
  await page.getByLabel("Sleep policy").selectOption("Guaranteed");
  await settled(page);
  await dragPlayer(page, 2, { x: 84, y: 15 });
  await dragPlayer(page, 1, { x: 6, y: 15 });
  const links = () =>
    Promise.all([1, 2].map(async (id) => (await dataOf(playerRow(page, id))).link));
  for (let step = 0; step < 3; step++) await button(page, "One tick on").click();
  await settled(page);
  assert.deepEqual(await links(), ["quiet", "quiet"]);

  await dragPlayer(page, 1, { x: 80, y: 15 });
  await page.locator("#verdict").getByText("player 2 is in sight").waitFor();
  assert.deepEqual(await links(), ["contact", "contact"]);
  await page.locator("#misses").getByText("You moved player 1").waitFor();
  await button(page, "Show: Latest miss").click();
  await page.locator("#verdict").getByText("Player 2 is asleep with somebody in sight").waitFor();

  await button(page, "Restart the match").click();
  await settled(page);
  assert.equal(Math.round((await placeOf(page, 2)).x), 84);
  assert.deepEqual(errors, []);
});

test("quick changes of policy come back to the same moment, and new players move no start", async (t) => {
  const { page, errors } = await visit(t, `${demo.url}#ready=shooter`);
  const note = await page.locator(".keep-watch").boundingBox();
  assert.ok(note.y + note.height <= 740, "a phone shows what to watch for");
  const places = () => Promise.all([1, 2, 3].map((id) => placeOf(page, id)));
  const atMoment = page.locator("#clock").getByText("4.00 s", { exact: true });
  await page.getByRole("slider", { name: "Time in the match" }).fill("80");
  await atMoment.waitFor();
  const later = await places();

  await page.getByLabel("Sleep policy").evaluate((menu) => {
    for (const policy of ["balanced", "paper-mmorpg"]) {
      menu.value = policy;
      for (const type of ["input", "change"]) menu.dispatchEvent(new Event(type));
    }
  });
  await settled(page);
  await atMoment.waitFor();
  assert.deepEqual(await places(), later);

  await button(page, "Restart the match").click();
  await settled(page);
  const starts = await places();
  assert.notDeepEqual(starts, later);
  await button(page, /^Play$/).click();
  await until("the bots walk", async () => (await placeOf(page, 1)).x !== starts[0].x);
  await page.getByRole("slider", { name: "Players" }).fill("12");
  await playerRow(page, 12).waitFor({ state: "attached" });
  await button(page, /^Pause$/).click();
  await button(page, "Restart the match").click();
  await settled(page);
  assert.deepEqual(await places(), starts);
  assert.deepEqual(errors, []);
});
