// Runs the real command line, as a user would.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, linkSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { World, init } from "hexnap";

import { root } from "../../scripts/lib/shell.js";
import { dataPath, needsData } from "../support/data.js";
import { scratchFolder } from "../support/scratch.js";

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const bin = join(root, manifest.bin.hexnap);
const folder = scratchFolder();

const save = (name, contents) => writeFileSync(join(folder, name), contents);
const load = (name) => readFileSync(join(folder, name), "utf8");
const words = (line) => (Array.isArray(line) ? line : line.split(" ").filter(Boolean));
const hexnap = (line, nodeFlags = []) =>
  spawnSync(process.execPath, [...nodeFlags, bin, ...words(line)], {
    cwd: folder,
    encoding: "utf8",
  });

function stdoutOf(line) {
  const { status, stdout, stderr } = hexnap(line);
  assert.equal(status, 0, stderr);
  return stdout;
}
const proseOf = (line) => stdoutOf(line).replace(/\s+/g, " ");
const jsonOf = (line) => JSON.parse(stdoutOf([...words(line), "--json"]));
const outcome = (report, name) => report.outcomes.find((each) => each.name === name);

const field = (width, height) =>
  `type octile\nheight ${height}\nwidth ${width}\nmap\n${`${".".repeat(width)}\n`.repeat(height)}`;
save("room.map", field(12, 12));
save("hall.map", field(100, 8));

// Ten seconds. One player stands at x = 2; the other comes from x = 92 at 8 cells a second.
const rows = Array.from({ length: 200 }, (_, tick) => [
  `${tick * 50},0,2,4,0,0,0,1,0`,
  `${tick * 50},1,${(92 - 0.4 * tick).toFixed(1)},4,0,3.14,0,1,0`,
]);
const trace = ["t_ms,id,x,y,z,heading,area,alive,jump", ...rows.flat(), ""].join("\n");
save("walk.csv", trace);
save("walk.csv.gz", gzipSync(trace));
const box = { min: [0, 0, -50], max: [100, 8, 50] };
save("hall.areas.json", JSON.stringify({ areas: [box], visible: "AQ==" }));

const radio = { sendMw: 100, receiveMw: 100, awakeMw: 100, packetMs: 1, stages: [] };
save("sleepless.json", JSON.stringify(radio));

test("the bin is executable, and gives its version and help", () => {
  assert.match(readFileSync(bin, "utf8"), /^#!\/usr\/bin\/env node\n/);
  if (process.platform !== "win32") assert.ok(statSync(bin).mode & 0o100);
  assert.equal(stdoutOf("--version"), `${manifest.version}\n`);
  assert.match(stdoutOf(""), /simulate +What would my game save/);
});

test("every flag that the manual names is in the help", () => {
  const flagsIn = (text) => [...new Set(text.match(/(?<![\w-])--[a-z][a-z-]*/g))].sort();
  const manual = readFileSync(join(root, "docs", "simulate.md"), "utf8");
  const help = stdoutOf("simulate --help");
  const isUnknown = (flag) => !flagsIn(help).includes(flag);
  assert.ok(flagsIn(manual).includes("--trace"));
  assert.deepEqual(flagsIn(manual).filter(isUnknown), []);
});

test("the bare command compares every policy, within 80 columns", () => {
  const { status, stdout, stderr } = hexnap("simulate");
  assert.deepEqual([status, stderr], [0, ""]);
  for (const name of [
    "always-on",
    "guaranteed",
    "balanced",
    "paper-fps",
    "paper-mmorpg",
    "oracle",
  ]) {
    assert.equal(stdout.match(new RegExp(`^${name}  +\\d`, "gm")).length, 2, name);
  }
  assert.match(stdout, /round trip 100 ms/);
  assert.match(stdout, /generated dungeon.*vision 30, tile radius 1/);
  assert.match(stdout.replace(/\s+/g, " "), /Energy is modelled .* There is room to save/);
  assert.ok(stdout.split("\n").every((line) => line.length <= 80));
});

test("a trace gives the figures worked out by hand, gzipped or not", () => {
  const report = jsonOf("simulate hall.map --trace walk.csv --vision 30.2");
  assert.equal(report.settings.speedFrom, "trace");
  assert.ok(Math.abs(report.maxSpeed - 8) < 0.05);
  // They are within 30.2 cells from tick 150 of 200.
  assert.equal(report.contactShare, 0.25);
  assert.equal(outcome(report, "always-on").packetsPerSecond, 40);
  const { quietShare, missedShare } = outcome(report, "guaranteed").score;
  assert.ok(quietShare > 0.5 && quietShare < 0.75 && missedShare === 0);

  const zipped = "simulate --map hall.map --trace walk.csv.gz --vision 30.2";
  assert.deepEqual(jsonOf(zipped).outcomes, report.outcomes);
  const text = proseOf(zipped);
  assert.match(text, /a second, from the trace/);
  const ofOracle = Math.round((100 * quietShare) / outcome(report, "oracle").score.quietShare);
  assert.ok(text.includes(`guaranteed ${(100 * quietShare).toFixed(1)}% ${ofOracle}% `), text);
  assert.doesNotMatch(text, /Warning/);
});

test("the verdict names a crowd, limits that allow no sleep, and speed breaches", () => {
  assert.match(proseOf("simulate room.map --seconds 5"), /crowded, so it has little to gain/);
  const walk = "simulate hall.map --trace walk.csv";
  assert.match(proseOf(`${walk} --min-sleep 0 --max-sleep 0`), /limits leave little to gain/);
  assert.match(proseOf(`${walk} --speed 4`), /Warning: 199 moves broke the speed limit of 4/);
});

test("every setting reaches the match", () => {
  const base = "simulate hall.map --vision 10 --players 4 --seconds 30";
  const outcomes = (flags) => jsonOf(`${base} ${flags}`).outcomes;
  const standard = outcomes("");
  assert.deepEqual(outcomes("--seed 1 --miss-budget 1%"), standard);
  for (const flags of [
    "--seed 2",
    "--movement erratic",
    "--speed 3",
    "--tick 25",
    "--min-sleep 600",
    "--max-sleep 300",
    "--wake-latency never",
    "--round-trip 200",
    "--miss-budget 0",
    "--max-delay 0",
  ]) {
    assert.notDeepEqual(outcomes(flags), standard, flags);
  }
  // With no walls, tiles change no figure.
  assert.equal(jsonOf(`${base} --tile-radius 3`).settings.map.tileRadius, 3);
  const names = outcomes("--policies balanced,paper-fps").map(({ name }) => name);
  assert.deepEqual(names, ["always-on", "balanced", "paper-fps", "oracle"]);
});

test("a baked world plays as its map does, and areas take a negative eye height", async () => {
  await init();
  const grid = { width: 100, height: 8, blocked: new Uint8Array(800) };
  save("hall.world", World.fromGrid(grid, { visionRadius: 30, tileRadius: 1 }).toBytes());
  const play = (map) => jsonOf(`simulate ${map} --seconds 10`).outcomes;
  assert.deepEqual(play("hall.world"), play("hall.map"));

  const areas = "simulate hall.areas.json --trace walk.csv";
  assert.deepEqual(jsonOf(areas).settings.map.eyeHeight, [-16, 26]);
  assert.deepEqual(jsonOf(`${areas} --eye-height -8,-2`).settings.map.eyeHeight, [-8, -2]);
});

test("a user's radio stands beside a built-in one", () => {
  const report = jsonOf("simulate hall.map --trace walk.csv --radio sleepless.json --radio wifi");
  const { energy } = outcome(report, "oracle");
  assert.deepEqual(Object.keys(energy), ["sleepless.json", "wifi"]);
  assert.ok(Math.abs(energy["sleepless.json"].saving) < 0.01 && energy.wifi.saving > 0.3);

  const [, example] = readFileSync(join(root, "docs", "simulate.md"), "utf8").match(
    /```json\n([^`]*)/,
  );
  save("manual.json", example);
  assert.match(stdoutOf("simulate room.map --seconds 1 --radio manual.json"), /manual\.json/);
});

test("with --json and --html, stdout holds only JSON", () => {
  assert.equal(jsonOf("simulate room.map --seconds 1 --html both.html").players, 8);
  assert.match(load("both.html"), /^<!doctype html>/);
  assert.doesNotMatch(load("both.html"), /NaN|undefined|Infinity/);
});

test("a terminal gets a progress bar, which is erased", () => {
  save("terminal.cjs", "process.stderr.isTTY = true; process.env.TERM = 'xterm';");
  const { stderr } = hexnap("simulate room.map --seconds 5", ["--require", "./terminal.cjs"]);
  assert.match(stderr, /Playing the match \[#+-+\] \d+%/);
  assert.ok(stderr.endsWith("100%\r\x1b[2K"));
});

test("--paper shows the paper's trends", () => {
  const line = "simulate hall.map --paper --vision 10 --players 8,2 --seconds 60";
  const { note, maps } = jsonOf(`${line} --html paper.html`);
  assert.match(note, /measured on hardware.*not ours/);
  const [{ byPlayers, bySpeedEstimate }] = maps;
  for (const policy of ["paper-fps", "paper-mmorpg"]) {
    const [few, many] = byPlayers.filter((trial) => trial.policy === policy);
    assert.deepEqual([few.players, many.players], [2, 8]);
    assert.ok(few.saving > many.saving && few.macroShare > many.macroShare, policy);
  }
  const [low, , standard, high] = bySpeedEstimate.filter(({ players }) => players === 8);
  assert.ok(low.saving > high.saving && low.missedShare > high.missedShare);
  const byDefault = byPlayers.find((each) => each.policy === "paper-mmorpg" && each.players === 8);
  assert.deepEqual(standard, { ...byDefault, speedEstimate: 12 });
  assert.equal(load("paper.html").match(/<svg class="chart"/g).length, 6);

  const text = proseOf("simulate --paper --players 2 --seconds 1 --vision 5 --tile-radius 2");
  assert.match(
    text,
    /not ours.*player count.*dungeon.*open field.*speed estimate.*Macro and micro/,
  );
});

test("each mistake gets one clear line", () => {
  save("empty", "");
  save("cell.map", field(1, 1));
  save("cut.map", field(12, 12).slice(0, 60));
  save("broken.json", "{\n\n nope");
  save("negative.json", JSON.stringify({ ...radio, awakeMw: -1 }));
  // A run that long would never end, so these must be refused before it.
  const long = "simulate room.map --players 1000 --seconds 3000";
  for (const [line, message] of [
    ["simulat", /unknown command "simulat"; the commands are .*simulate/],
    ["simulate --sped 3", /unknown option --sped; the options are .*--speed/],
    ["simulate --speed fast", /--speed must be a number above 0, got "fast"/],
    ["simulate --speed -3", /--speed must be a number above 0, got "-3"/],
    ["simulate --players 2.5", /--players must be a whole number/],
    ["simulate room.map --solid-walls", /--solid-walls does not apply to a grid/],
    ["simulate --players 2,4", /only with --paper/],
    ["simulate room.map --seconds 0.001", /raise --seconds/],
    ["simulate --html --json", /--html needs a value/],
    ["simulate --json=no", /--json takes no value/],
    ["simulate --miss-budget 5", /--miss-budget must be a share/],
    ["simulate --eye-height 3,1", /--eye-height must be/],
    ["simulate --policies best", /one of guaranteed, balanced/],
    ["simulate --min-sleep 2000", /--min-sleep \(2000\) must not exceed --max-sleep/],
    ["simulate --radio 4g", /one of paper-card, wifi, lte, 5g or a \.json file/],
    ["simulate --radio broken.json", /cannot read the radio model broken\.json/],
    [`${long} --radio negative.json`, /negative\.json.*awakeMw/],
    ["simulate gone.map", /cannot read the map gone\.map: no such file/],
    ["simulate .", /it is a folder/],
    ["simulate empty", /not a Moving AI/],
    ["simulate cut.map", /cannot read the map cut\.map/],
    ["simulate walk.csv", /a trace goes after --trace/],
    ["simulate hall.map walk.csv", /give one map/],
    ["simulate hall.map --trace hall.map", /cannot read the trace hall\.map/],
    ["simulate --trace walk.csv", /needs the map/],
    ["simulate cell.map --trace walk.csv", /outside the map/],
    ["simulate hall.map --trace walk.csv --tick 20", /--tick is 20/],
    ["simulate hall.map --trace walk.csv --players 3", /--players does not apply/],
    ["simulate hall.map --eye-height 3", /--eye-height does not apply/],
    ["simulate hall.areas.json", /bots need a grid/],
    ["simulate --paper --radio wifi", /--radio does not apply/],
    [`${long} --html nowhere/report.html`, /cannot write nowhere\/report\.html/],
    [`${long} --html .`, /cannot write \.: it is a folder/],
  ]) {
    const { status, stdout, stderr } = hexnap(line);
    assert.deepEqual([status, stdout], [1, ""], line);
    assert.match(stderr, /^hexnap: .*\n$/, line);
    assert.match(stderr, message, line);
  }
});

test("no input is overwritten under any name, and a failed run writes nothing", () => {
  linkSync(join(folder, "walk.csv"), join(folder, "hard.html"));
  symlinkSync("hall.map", join(folder, "soft.html"));
  for (const output of ["./hall.map", "hard.html", "soft.html", "sleepless.json"]) {
    const line = `simulate hall.map --trace walk.csv --radio sleepless.json --html ${output}`;
    assert.match(hexnap(line).stderr, /it is one of the inputs/);
  }
  assert.deepEqual([load("hall.map"), load("walk.csv")], [field(100, 8), trace]);
  hexnap("simulate gone.map --html never.html");
  assert.ok(!existsSync(join(folder, "never.html")));
});

test("a recorded crowd has little to gain, and a duel has more", needsData, () => {
  const play = (name, ...flags) => {
    const [map, trace] = ["areas.json", `${name}.csv.gz`].map((end) =>
      dataPath("traces", `oa_dm1.${end}`),
    );
    return jsonOf(["simulate", map, "--trace", trace, "--policies", "guaranteed", ...flags]);
  };
  const [crowd, duel] = [play("bots16"), play("bots02")];
  assert.deepEqual([crowd.verdict.littleToGain, duel.verdict.littleToGain], [true, false]);
  assert.deepEqual([duel.speedBreaches, outcome(duel, "guaranteed").score.unexcusedMisses], [0, 0]);
  const [walled, open] = [play("bots02", "--solid-walls"), duel].map(
    (report) => outcome(report, "guaranteed").score.quietShare,
  );
  assert.ok(walled > open, `${walled} against ${open}`);
});
