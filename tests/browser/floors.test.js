// A 3D level on the map.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { Document, NodeIO } from "@gltf-transform/core";
import { World, init } from "hexnap";
import { Match, generateBuilding, init as initSim } from "hexnap/sim";

import { CLI } from "../support/cli.js";
import {
  dataOf,
  dropFile,
  playerRow,
  RENDERER_WASM,
  settled,
  startDemo,
  touchPath,
  until,
} from "../support/demo.js";
import { scratchFolder } from "../support/scratch.js";

await Promise.all([init(), initSim()]);
const demo = await startDemo();
after(() => demo.close());

const building = generateBuilding({ seed: 3 });
const io = new NodeIO();

function documentOf({ positions, doors = [] }) {
  const document = new Document();
  const [buffer, scene] = [document.createBuffer(), document.createScene()];
  for (const part of [{ name: "walls", positions }, ...doors]) {
    const corners = document.createAccessor("", buffer).setType("VEC3").setArray(part.positions);
    const primitive = document.createPrimitive().setAttribute("POSITION", corners);
    scene.addChild(
      document.createNode(part.name).setMesh(document.createMesh().addPrimitive(primitive)),
    );
  }
  return document;
}

function visit(t, { fragment = "", ...options } = {}) {
  const prepare = (page) => page.route(RENDERER_WASM, () => {});
  return demo.visit(t, { url: demo.url + fragment, prepare, reducedMotion: "reduce", ...options });
}

const canvasOf = (page) => page.locator("canvas#map");
const titles = async (page) => (await canvasOf(page).getAttribute("aria-description")).split(". ");
const opened = (page, name) => page.locator(`canvas#map[data-map="${name}"]`).waitFor();

/** Where a place on a floor, counted from 0, is in the window. */
async function onFloor(page, { x, y, floor }) {
  const { floorOrigins, cellPx } = await dataOf(canvasOf(page));
  const [origin, box] = [JSON.parse(floorOrigins)[floor], await canvasOf(page).boundingBox()];
  return { x: box.x + origin.x + x * cellPx, y: box.y + origin.y + y * cellPx };
}

async function placeOf(page, number) {
  const { x, y, z, link } = await dataOf(playerRow(page, number));
  return { x: Number(x), y: Number(y), z: Number(z), floor: z > 3.2 ? 1 : 0, link };
}

async function drag(page, number, to) {
  const [start, end] = [await onFloor(page, await placeOf(page, number)), await onFloor(page, to)];
  await touchPath(page, [start], [{ x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 }], [end]);
  await until(`player ${number} has arrived`, async () => {
    const { x, y, floor } = await placeOf(page, number);
    return floor === to.floor && Math.hypot(x - to.x, y - to.y) < 0.7;
  });
}

test("by touch, a floor hides as a shut door does, and a reload keeps both", async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, hasTouch: true };
  const { page, errors } = await visit(t, { fragment: "#ready=two-storeys", ...phone });
  await page.locator("#players").fill("2");
  await page.locator("#movement").selectOption("still");
  await page.evaluate(() => scrollTo(0, 0));
  await settled(page);
  const isInSight = async () => (await placeOf(page, 1)).link === "contact";

  // This door is in the wall x = 12, between the first row's second and third rooms.
  const door = { x: 12, y: 3, floor: 0 };
  await drag(page, 1, { x: 7.5, y: 3, floor: 0 });
  await drag(page, 2, { x: 7.5, y: 3, floor: 1 });
  await until("the floor hides them", async () => !(await isInSight()));
  assert.match((await titles(page)).join(), /^Floor 1: out of sight,Floor 2: [\d.]+% in sight$/);
  await drag(page, 2, { x: 16.5, y: 3, floor: 0 });
  await until("they see each other through the door", isInSight);

  const shareSeen = async () => parseFloat((await titles(page))[0].split(": ")[1]);
  const before = await shareSeen();
  const { x, y } = await onFloor(page, door);
  await page.touchscreen.tap(x, y);
  await until("the door hides them", async () => !(await isInSight()));
  assert.ok((await shareSeen()) < before);

  await canvasOf(page).press("PageUp");
  await until("the player is upstairs", async () => (await placeOf(page, 2)).z === 4.8);
  const kept = [await placeOf(page, 2), await titles(page)];
  await page.waitForFunction(() => location.hash !== "#ready=two-storeys");
  await until("a reload shows the same", async () => {
    await page.reload();
    await opened(page, "Two storeys");
    return JSON.stringify([await placeOf(page, 2), await titles(page)]) === JSON.stringify(kept);
  });
  assert.deepEqual(errors, []);
});

test("a glTF opens as a level, and a recording with z up scores as in the command", async (t) => {
  const { page, errors } = await visit(t);
  const { json, resources } = await io.writeJSON(documentOf(building), { basename: "house" });
  const given = (name, content) => ({ name, mimeType: "", buffer: Buffer.from(content) });
  await page.setInputFiles("#file", [
    given("house.gltf", JSON.stringify(json)),
    given("house.bin", resources["house.bin"]),
  ]);
  await opened(page, "house.gltf");
  assert.match(await page.locator("#map-name").textContent(), /2 floors, 9 doors/);
  assert.doesNotMatch(await page.locator("#files").textContent(), /Not opened/);

  const world = World.fromTriangles(building, { smallestGap: 0.25 }).toBytes();
  const bots = new Match({ world, players: 4, seed: 2, scheduler: { maxSpeed: 6 } });
  const rows = ["t_ms,id,x,y,z"];
  for (let tick = 0; tick < 400; tick++, bots.step()) {
    const { xy, z } = bots.snapshot();
    z.forEach((depth, id) =>
      rows.push([50 * tick, id + 1, xy[2 * id], -depth, xy[2 * id + 1] - 1.6].join()),
    );
  }
  await dropFile(page, "match.csv", rows.join("\n"));
  await page.getByText("The recording has z up, and eyes are 1.6 above").waitFor();
  await settled(page);

  const folder = scratchFolder();
  writeFileSync(join(folder, "house.glb"), await io.writeBinary(documentOf(building)));
  writeFileSync(join(folder, "match.csv"), rows.join("\n"));
  const command = [CLI, "simulate", "house.glb", "--trace", "match.csv"];
  const printed = execFileSync(process.execPath, command, { cwd: folder, encoding: "utf8" });
  const [, quiet] = /^guaranteed +([\d.]+%)/m.exec(printed);
  assert.ok(parseFloat(quiet) > 1);
  await page.locator("#scrub").press("End");
  const [, , x, y, z] = rows.at(-4).split(",").map(Number);
  await until("player 1 is at its last place", async () => {
    const shown = await placeOf(page, 1);
    return Math.hypot(shown.x - x, shown.y + y, shown.z - z - 1.6) < 0.02;
  });
  await page.locator("#scores").getByText(quiet, { exact: true }).waitFor({ timeout: 10_000 });
  assert.deepEqual(errors, []);
});

test("a model with no floor is sent to the Frames tab, and the map stays", async (t) => {
  const { page } = await visit(t);
  const { map } = await dataOf(canvasOf(page));
  const sign = { positions: Float32Array.of(0, 0, 0, 3, 0, 0, 0, 3, 0) };
  await dropFile(page, "sign.glb", await io.writeBinary(documentOf(sign)));
  await page
    .getByRole("alert")
    .getByText(/no floor that players could walk on.*Frames tab/)
    .waitFor();
  assert.equal((await dataOf(canvasOf(page))).map, map);
});
