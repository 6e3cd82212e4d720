import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";

import { PNG } from "pngjs";

import { RENDERER_WASM, dropFile, startDemo } from "../support/demo.js";
import { downloadFrom } from "../support/download.js";
import { areasScenario, fieldsOf, gridScenario } from "../support/scenarios.js";

const fixture = (name) => readFileSync(new URL(`../fixtures/scenario-${name}`, import.meta.url));
const file = fixture("grid-v1.hexnap-scenario");
const fragment = String(fixture("link-v1.txt")).trim();

let demo;
before(async () => (demo = await startDemo({ webgpu: false })));
after(() => demo?.close());

/** On a phone, paused, without the mesh, and without what plain http lacks. */
const visit = (t, url) =>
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
    },
  });

const button = (page, name) => page.getByRole("button", { name });
const saved = async (page) => fieldsOf((await downloadFrom(button(page, "Save file"))).bytes);
const isShowing = (page, name) =>
  page.waitForFunction((name) => document.querySelector("#map").dataset.map === name, name);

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
  assert.deepEqual(await saved(page), fieldsOf(file));

  await page.getByRole("slider", { name: "Battery" }).fill("0.8");
  await page.waitForFunction(() => location.hash === "");
  await page.locator('#keep[data-kept="true"]').waitFor();
  const edited = await saved(page);
  assert.notDeepEqual(edited, fieldsOf(file));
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
  assert.deepEqual(await saved(page), fieldsOf(file));

  await page.locator('#keep[data-kept="true"]').waitFor();
  await page.goto(`${demo.url}?again${cutLink}`);
  await told("cut short");
  await isShowing(page, gridScenario().name);
  assert.deepEqual(await saved(page), fieldsOf(file));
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
