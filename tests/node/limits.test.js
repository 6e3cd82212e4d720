// The limits of docs/limits.md, tried under a memory cap; and memory at ten times the size.

import assert from "node:assert/strict";
import { test } from "node:test";

import { work } from "../support/limits/growing.js";
import { effort, runCapped } from "../support/limits/run.js";

const MIB = 2 ** 20;

function assertRefusals(t, group, code, capMiB) {
  for (const [name, outcome] of Object.entries(runCapped(capMiB, "./oversized.js", group))) {
    const { refusal = "no refusal", cpuMs, peakProcessBytes } = outcome;
    const account = `${name} gave ${refusal.slice(0, 1000)}`;
    if (effort > 1) t.diagnostic(`${Math.round(cpuMs)} ms: ${account}`);
    assert.ok(refusal.startsWith(`${code}: `) && refusal.includes(name.split(": ")[1]), account);
    assert.ok(refusal.length < 1000, account);
    // The caps do not cover typed arrays.
    assert.ok(peakProcessBytes < (capMiB + 512) * MIB, `${name} took ${peakProcessBytes} bytes`);
  }
}

test("input past a limit is refused within 128 MiB", (t) => {
  assertRefusals(t, "pastLimits", "limit-exceeded", 128);
});

test("a file that lies about its size is refused within 64 MiB", (t) => {
  assertRefusals(t, "lies", "bad-data", 64);
});

test(
  "a limit that is met only on the way is met within 1.5 GiB",
  { skip: effort === 1 && "slow; set HEXNAP_FUZZ=2" },
  (t) => assertRefusals(t, "pastLargeLimits", "limit-exceeded", 1536),
);

for (const name of Object.keys(work)) {
  test(`${name}: ten times the size takes about ten times the memory`, (t) => {
    const [small, large] = (effort > 1 ? [10, 100] : [1, 10]).map(
      (size) => runCapped(2048, "./growing.js", "work", name, String(size))[name],
    );
    const costOf = ({ cpuMs, grownBytes }) =>
      `${Math.round(cpuMs)} ms and ${(grownBytes / MIB).toFixed(1)} MiB`;
    const account = `${costOf(small)}, then ${costOf(large)}`;
    if (effort > 1) t.diagnostic(account);
    assert.deepEqual([small.refusal, large.refusal], [undefined, undefined]);
    // Lists grow by doubling, and a small job may fit in the room that the wasm starts with.
    assert.ok(large.grownBytes > 0 && large.grownBytes < 20 * small.grownBytes + 4 * MIB, account);
  });
}
