// The Rust crate. Nothing is compiled here: `cargo test` has built the example.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { root } from "../../scripts/lib/shell.js";
import { targetFolder } from "../../scripts/lib/wasm.js";
import { newProject, run } from "./user.js";

test("cargo packs every source and the example, and nothing of the web side", async () => {
  const folder = newProject();
  await run(root, "cargo", ["package", "--no-verify", "--allow-dirty", "--target-dir", folder]);
  const crate = await run(join(folder, "package"), "sh", ["-c", "tar -tzf hexnap-*.crate"]);
  const packed = crate.stdout.trim().split("\n");
  const found = packed.map((path) => path.replace(/^[^/]+\//, ""));

  const list = ["ls-files", "--cached", "--others", "--exclude-standard", "src"];
  const sources = (await run(root, "git", list)).stdout.trim().split("\n");
  assert.deepEqual(
    found.filter((path) => !/^(Cargo\.|\.cargo_)/.test(path)).sort(),
    ["LICENSE", "README.md", "examples/scheduler.rs", ...sources].sort(),
  );
});

test("the native example keeps players quiet, and tells them of each other in time", async () => {
  const { stdout } = await run(root, join(targetFolder(), "debug/examples/scheduler"), []);
  const distance = Number(stdout.match(/at a distance of ([\d.]+)/)[1]);
  assert.ok(distance >= 20 && distance < 30, stdout);
  const quietTicks = [...stdout.matchAll(/quiet for (\d+) of 300/g)].map(([, ticks]) => ticks);
  // They are in sight of each other for the last 40 ticks.
  assert.equal(quietTicks.filter((ticks) => ticks > 150 && ticks <= 260).length, 2, stdout);
});
