// Opens a visitor's own files in the demo. One page serves every test, to keep them quick.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";

import axe from "axe-core";
import { PNG } from "pngjs";

import {
  RENDERER_WASM,
  dropFile,
  onPage,
  placeOf,
  settled,
  startDemo,
  until,
} from "../support/demo.js";
import { external, intGrid, level, project } from "../support/ldtk.js";
import { scratchFolder } from "../support/scratch.js";

const HOSTILE = "<img src=x onerror=alert(1)>";
const FIELD = `type octile\nheight 8\nwidth 12\nmap\n${"............\n".repeat(8)}`;
const TRACE = `t_ms,id,x,y\n0,${HOSTILE},2.5,3.25\n0,=1+1,9,4\n50,${HOSTILE},2.5,3.25\n50,=1+1,9,4.25\n`;
const CATALOGUE = `id,kind,bytes,x,y\n1,${HOSTILE},900,1.5,1\n2,=1+1,400,4,4\n3,=1+1,400,5,4\n`;

/** As a German spreadsheet saves it. */
const spreadsheet = (csv) =>
  Buffer.from(
    `\ufeffRound 1\n\n${csv
      .replaceAll(",", ";")
      .replaceAll(".", ",")
      .replace(/.*/, (header) => header.toUpperCase())}`.replaceAll("\n", "\r\n"),
    "utf16le",
  );

const layer = (name, tileAt) =>
  `<layer name="${name}" width="8" height="5"><data encoding="csv">` +
  `${Array.from({ length: 40 }, (_, cell) => tileAt(cell % 8))}</data></layer>`;
const tmx = (tileset, ...layers) =>
  '<?xml version="1.0"?>\n<map version="1.10" orientation="orthogonal" width="8" height="5" ' +
  `tilewidth="16" tileheight="16">${tileset}${layers.join("")}</map>`;
const TILES = 'name="t" tilewidth="16" tileheight="16" tilecount="2" columns="2"';
const IMAGE = '<image source="t.png" width="32" height="16"/>';
const TILESET =
  `<tileset ${TILES}>${IMAGE}<tile id="1"><properties>` +
  '<property name="collides" type="bool" value="true"/></properties></tile></tileset>';
const TOWN = tmx(
  '<tileset firstgid="1" source="../sets/stone.tsx"/>',
  layer("World", (x) => (x === 3 ? 2 : 1)),
);

const folder = scratchFolder();
const cleanups = [];
let demo, page, errors;
before(async () => {
  demo = await startDemo({ webgpu: false });
  ({ page, errors } = await demo.visit(
    { after: (cleanup) => cleanups.push(cleanup) },
    { reducedMotion: "reduce", prepare: (page) => page.route(RENDERER_WASM, () => {}) },
  ));
});
after(async () => {
  for (const cleanup of cleanups) await cleanup();
  await demo?.close();
});

const button = (name) => page.getByRole("button", { name, exact: true });
const mapName = () => page.locator("canvas#map").getAttribute("data-map");
const said = (words) => page.locator("#files").getByRole("status").getByText(words).waitFor();

async function choose(files, opener = "Open files…") {
  const chooser = page.waitForEvent("filechooser");
  await button(opener).click();
  const given = ([name, content]) => ({
    name,
    mimeType: "text/plain",
    buffer: Buffer.from(content),
  });
  await (
    await chooser
  ).setFiles(typeof files === "string" ? files : Object.entries(files).map(given));
}

async function savedScenario() {
  const saving = page.waitForEvent("download");
  await button("Save file").click();
  return readFileSync(await (await saving).path());
}

/** The share of walls, as the dialog for changing them gives it. */
async function assertWallShare(percent) {
  await button("Change walls…").click();
  const verdict = page.getByRole("dialog").getByText(/cover|No walls/);
  assert.match(await verdict.textContent(), new RegExp(`cover ${percent}% `));
  await page.keyboard.press("Escape");
  await page.locator("dialog.question").waitFor({ state: "detached" });
}

test("a map, a trace and a catalogue open together under any names, and names stay text", async () => {
  await choose({
    "a.csv": FIELD,
    "b.map": spreadsheet(TRACE),
    c: gzipSync(spreadsheet(CATALOGUE)),
  });
  await said(/Opened a\.csv, b\.map and c\. 2 recorded players.* 3 objects of 2 kinds/);
  await said(HOSTILE);
  await until("the map shows", async () => (await mapName()) === "a.csv");
  const { x, y } = await page
    .locator("#timeline [data-x]")
    .first()
    .evaluate((row) => ({ ...row.dataset }));
  assert.deepEqual([Number(x), Number(y)], [2.5, 3.25]);
  assert.equal(await page.locator("main img").count(), 0);
});

test("a file that fails says why, and the saved scenario is the same after it", async () => {
  const saved = await savedScenario();
  for (const [files, cause] of [
    [{ [`${HOSTILE}.map`]: FIELD.slice(0, -26) }, /<img src=x.*\.map failed: .*8/],
    [
      { "good.map": FIELD, "bad.csv": TRACE.replace("9,4", "n/a,4") },
      /bad\.csv.*line 3: x is "n\/a"/,
    ],
    [{ "far.csv": TRACE.replace(/,(9|2\.5),/g, ",900,") }, /does not fit a\.csv.*x 900 to 900/],
    [{ "objects.csv": "id,asset,x,z\n1,a,2,3\n" }, /the header lacks y; .* id, x, y$/],
    [{ "things.csv": "ID,Type,X,Y,Size\n1,oak,2,3,400\n" }, /needs an asset, or else both bytes/],
    [{ "cut.bin": saved.subarray(0, -9) }, /cut short/],
    [{ "stone.tsx": TILESET }, /opens with its Tiled map/],
    [{ "notes.txt": "hello" }, /the demo opens saved scenarios, maps/],
  ]) {
    await choose(files);
    await page.getByRole("alert").getByText(cause).waitFor();
    assert.equal(await page.getByRole("alert").locator("*").count(), 0);
    await button("Dismiss").click();
  }
  assert.deepEqual(await savedScenario(), saved);

  await dropFile(page, "field.map", FIELD);
  await said("Opened field.map");
  await dropFile(page, "kept", saved);
  await said("Opened kept");
  assert.deepEqual(await savedScenario(), saved);
});

test("reading can be cancelled", async () => {
  const name = await mapName();
  await page.route(/import[^/]*\.wasm$/, () => {});
  await dropFile(page, "slow.map", FIELD);
  await button("Cancel: Opening slow.map").click();
  await page.getByRole("progressbar").waitFor({ state: "detached" });
  await page.unroute(/import[^/]*\.wasm$/);
  assert.deepEqual([await mapName(), await page.getByRole("alert").textContent()], [name, ""]);
});

test("an LDtk project opens with its level file, and says what hides", async () => {
  const yard = level("Yard", [intGrid("Collisions", Array(5).fill("..#..~..").join(" "))]);
  const game = project([external(yard, "game/Yard.ldtkl")]);
  await choose({ "Yard.ldtkl": JSON.stringify(yard), "game.ldtk": game });
  await said(/Opened game\.ldtk.*hidden by "Collisions\/Stone_walls".*"Collisions\/water"/);
  await assertWallShare(25);
});

test("a Tiled map asks for its tileset, or finds it in its folder", async () => {
  await dropFile(page, "lone.tmx", TOWN);
  await page.getByRole("dialog").getByText("../sets/stone.tsx").waitFor();
  await choose({ "STONE.TSX": TILESET }, "Choose files…");
  await said("Opened lone.tmx");
  await assertWallShare(12.5);

  await dropFile(
    page,
    "bare.tmx",
    TOWN.replace("</map>", `${layer("Walls", (x) => Number(x < 2))}</map>`),
  );
  await button("Go on without").click();
  await said(/Opened bare\.tmx.*without "\.\.\/sets\/stone\.tsx"/);

  for (const [path, content] of Object.entries({
    "maps/town.tmx": TOWN,
    "sets/stone.tsx": TILESET,
    "unused/stone.tsx": TILESET.replace('id="1"', 'id="0"'),
    "credits.csv": "name,licence\nstone,CC0\n",
    "server.js": 'log("t_ms,id,x,y");\nconst { id, x, y } = player;\n',
    "spawns.csv": "id,x,y\n1,2,3\n",
    "logs/old.csv": TRACE.replace("9,4", "n/a,4"),
  })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  await choose(folder, "Open a folder…");
  await said(/Opened town\.tmx\..*old\.csv is left out: line 3.*spawns\.csv is left out/);
  await assertWallShare(12.5);
});

test("a drawn wall and the button outlast a change of walls that changes nothing, and a reload", async () => {
  await page.getByRole("radio", { name: "Wall" }).check();
  const [place] = await onPage(page, { x: 6, y: 2 });
  await page.mouse.click(place.x, place.y);
  await page.getByRole("radio", { name: "Move" }).check();
  await settled(page);
  const drawn = await savedScenario();
  await page.locator("#keep[data-kept=true]").waitFor();
  await page.reload();
  await button("Change walls…").click();
  await button("Use these walls").click();
  await said("The walls are as they were");
  assert.deepEqual(await savedScenario(), drawn);
});

test("a recording shows the command's radius and round trip, and an error goes after a success", async () => {
  const fence =
    '<objectgroup name="Collision"><object id="1" x="0" y="0" width="8" height="8"/></objectgroup>';
  await choose({ "fine.tmx": tmx("", fence), "match.csv": TRACE.replaceAll(",9,", ",6,") });
  await said("They play with the settings of “hexnap simulate”.");
  await settled(page);
  const boxes = ["Vision radius", "Tile radius", "Round trip"].map((name) =>
    page.getByRole("spinbutton", { name }),
  );
  assert.deepEqual(await Promise.all(boxes.map((box) => box.inputValue())), ["30", "1", "100"]);

  await dropFile(page, "notes.txt", "hello");
  await page.getByRole("alert").getByText("notes.txt").waitFor();
  await boxes[2].fill("40");
  await boxes[2].press("Enter");
  await settled(page);
  assert.equal(await page.getByRole("alert").textContent(), "");
});

test("a texture that is dropped on the mesh is not taken for a map", async () => {
  await dropFile(page, "mask.png", PNG.sync.write(new PNG({ width: 8, height: 8 })), "#frames");
  await page.getByRole("alert").getByText("a texture opens with its model").waitFor();
  assert.equal(await mapName(), "fine.tmx");
});

test("where the walls are unclear, the layers are listed and previewed", async () => {
  const name = HOSTILE.replace("<", "&lt;");
  const layers = [layer("Grass", () => 1), layer(name, (x) => Number(x < 6))];
  await dropFile(
    page,
    "vague.tmx",
    tmx(`<tileset firstgid="1" ${TILES}>${IMAGE}</tileset>`, ...layers),
  );
  const dialog = page.getByRole("dialog", { name: "Which layers of vague.tmx are walls?" });
  await dialog.getByLabel("Grass").check();
  await dialog.getByText("no floor").waitFor();
  assert.ok(await button("Use these walls").isDisabled());
  await dialog.getByLabel("Grass").uncheck();
  await dialog.getByLabel(HOSTILE).check();
  await dialog.getByText("cover 75%").waitFor();

  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run("dialog[open]"));
  assert.deepEqual(violations, []);

  await button("Use these walls").click();
  await said("Opened vague.tmx");
  await until("the map shows", async () => (await mapName()) === "vague.tmx");
  assert.ok((await placeOf(page, 1)).x >= 6);
});

test("a picture's walls and floor can be swapped", async () => {
  const picture = new PNG({ width: 8, height: 8 });
  picture.data.forEach((_, at, all) => (all[at] = at % 4 === 3 || at % 32 >= 8 ? 255 : 0));
  await dropFile(page, "plan.png", PNG.sync.write(picture));
  await said("Opened plan.png");
  await button("Change walls…").click();
  await page.getByText("cover 25%").waitFor();
  await page.getByLabel("Swap walls and floor").check();
  await page.getByText("cover 75%").waitFor();
  await button("Use these walls").click();
  await until("player 1 is on the new floor", async () => (await placeOf(page, 1)).x <= 2);
  assert.deepEqual(errors, []);
});
