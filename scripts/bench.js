// Runs benchmarks, each in a process of its own, and writes their figures into docs/benchmarks.md.
//   npm run bench -- [NAME... | timed | untimed] [--quick] [--no-build]

import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";

import { BENCHMARKS, PLOT_FOLDER, SKIPPED_STATUS, select } from "./lib/bench/catalogue.js";
import { describeMachine, isBusy, recordMachine } from "./lib/bench/machine.js";
import { copyRegions, regionsIn, rewrite } from "./lib/bench/regions.js";
import { buildDemo, buildPackage } from "./lib/build.js";
import { prepareToolchain } from "./lib/prerequisites.js";
import { fail, root } from "./lib/shell.js";

const PAGE = join(root, "docs", "benchmarks.md");
const README = join(root, "README.md");
const LIMIT_MINUTES = 15;

/** @type {(error: unknown) => string} */
const reasonOf = (error) => (error instanceof Error ? error.message : String(error));

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      options: { quick: { type: "boolean" }, "no-build": { type: "boolean" } },
      allowPositionals: true,
    });
    // A page with broken marks is refused now, rather than after the first benchmark.
    regionsIn(readFileSync(PAGE, "utf8"));
    return { names: select(positionals), isQuick: values.quick, builds: !values["no-build"] };
  } catch (error) {
    return fail(reasonOf(error));
  }
}

const { names, isQuick, builds } = readArguments();

/**
 * Runs one benchmark and writes its figures at once, so that a run that is cut short keeps them.
 * @param {string} name
 * @returns {Promise<string>} The outcome, for the summary.
 */
async function runBenchmark(name) {
  const { isTimed, hasPlot } = BENCHMARKS[name];
  const plot = join(root, PLOT_FOLDER, `${name}.png`);
  rmSync(plot, { force: true });
  const wasBusy = isTimed === true && (await isBusy());
  const args = [join(root, "benches", `${name}.js`), ...(isQuick ? ["--quick"] : [])];
  const child = spawn(process.execPath, args, {
    cwd: root,
    stdio: ["ignore", "pipe", "inherit"],
    timeout: LIMIT_MINUTES * 60_000,
  });
  const [output, [status, signal]] = await Promise.all([text(child.stdout), once(child, "close")]);
  console.log(output);
  if (status === SKIPPED_STATUS) return "skipped for lack of data; its figures are as they were";
  if (child.killed) throw new Error(`it ran for over ${LIMIT_MINUTES} minutes`);
  if (status !== 0) throw new Error(`it ended with ${signal ?? `status ${status}`}`);

  let page = rewrite(readFileSync(PAGE, "utf8"), name, output);
  if (isTimed) page = recordMachine(page, name, describeMachine({ wasBusy }));
  if (isQuick) return "ran; nothing is written after --quick";
  if (hasPlot) copyFileSync(plot, join(root, "docs", "images", `${name}.png`));
  writeFileSync(PAGE, page);
  writeFileSync(README, copyRegions(readFileSync(README, "utf8"), page));
  const missed = output.match(/\*\*missed\*\*/g)?.length;
  return `written${wasBusy ? ", from a busy machine" : ""}${missed ? `; targets missed: ${missed}` : ""}`;
}

/** @type {string[]} */
const summary = [];

/** @param {string[]} queue Benchmarks to run in turn. Calls that share a queue run side by side. */
async function drain(queue) {
  for (let name = queue.shift(); name; name = queue.shift()) {
    console.error(`hexnap: running ${name}`);
    const startMs = performance.now();
    const outcome = await runBenchmark(name).catch((error) => {
      process.exitCode = 1;
      return `FAILED, and its figures are as they were: ${reasonOf(error)}`;
    });
    const seconds = ((performance.now() - startMs) / 1000).toFixed(0);
    summary.push(`${name.padEnd(12)}${seconds.padStart(4)} s  ${outcome}`);
  }
}

if (builds) {
  prepareToolchain();
  buildPackage();
  if (names.some((name) => BENCHMARKS[name].needsDemo)) buildDemo();
}
await drain(names.filter((name) => BENCHMARKS[name].isTimed));
const untimed = names.filter((name) => !BENCHMARKS[name].isTimed);
await Promise.all(Array.from({ length: availableParallelism() }, () => drain(untimed)));
console.log(summary.join("\n"));
