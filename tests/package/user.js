// A new user's project, outside the checkout.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { root } from "../../scripts/lib/shell.js";
import { scratchFolder } from "../support/scratch.js";
import { printedBy, snippetsIn } from "../support/snippets.js";

/** An empty project, which goes when the process ends. */
export function newProject() {
  const folder = scratchFolder();
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "game", private: true }));
  return folder;
}

/** Resolves to `{ stdout, stderr }`. A failure's message holds both. */
export function run(cwd, command, args, env = {}) {
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd, env: { ...process.env, ...env } }, (error, stdout, stderr) => {
      if (error) reject(new Error(`${error.message}\n${stdout}`));
      else resolve({ stdout, stderr });
    });
  });
}

/** Saves a program and runs it. Resolves to what it printed; any warning is a failure. */
export async function runNode(project, file, code, env = {}) {
  writeFileSync(join(project, file), code);
  const { stdout, stderr } = await run(project, process.execPath, [file], env);
  assert.equal(stderr, "");
  return stdout.trim();
}

export async function checkManualExample(project, env = {}) {
  const [example] = snippetsIn(readFileSync(join(root, "docs/replication.md"), "utf8"));
  assert.notEqual(printedBy(example), "");
  assert.equal(await runNode(project, "example.mjs", example, env), printedBy(example));
}

/** The first fenced block under a heading of docs/install.md. */
export function manualSnippet(heading) {
  const [, section] = readFileSync(join(root, "docs/install.md"), "utf8").split(`## ${heading}\n`);
  return section.match(/^```\w+\n([^]*?)^```/m)[1];
}
