import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** Runs `child.js` in a process where neither a wasm's memory nor the heap can pass `capMiB`. */
export function runCapped(capMiB, ...args) {
  const caps = [`--wasm-max-mem-pages=${capMiB * 16}`, `--max-old-space-size=${capMiB}`];
  const child = fileURLToPath(new URL("child.js", import.meta.url));
  return JSON.parse(execFileSync(process.execPath, [...caps, child, ...args]));
}

/** `HEXNAP_FUZZ=100` runs a hundred times as many seeded cases, and the slow cases too. */
export const effort = Number(process.env.HEXNAP_FUZZ ?? 1);
