import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { root } from "../../scripts/lib/shell.js";

function complaintOf(script, changes) {
  const env = { ...process.env, ...changes };
  const { status, stderr } = spawnSync(process.execPath, [script], { cwd: root, env });
  assert.equal(status, 1);
  assert.equal(String(stderr).trim().split("\n").length, 1, String(stderr));
  return String(stderr);
}

test("without Rust, one line says where to get it", () => {
  assert.match(complaintOf("scripts/start.js", { PATH: "" }), /Rust is needed.*rustup/);
});

test("without Chromium, one line says how to get it", () => {
  const complaint = complaintOf("scripts/test.js", { HEXNAP_CHROMIUM: "no-such-browser" });
  assert.match(complaint, /need Chromium.*apt-get/);
});
