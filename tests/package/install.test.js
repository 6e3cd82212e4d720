// Installs the package outside the checkout, as a user would, and runs the README's example.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { root } from "../../scripts/lib/shell.js";
import { targetFolder } from "../../scripts/lib/wasm.js";
import { printedBy, snippetsIn } from "../support/snippets.js";

const scratch = mkdtempSync(join(tmpdir(), "hexnap-install-"));
after(() => rmSync(scratch, { recursive: true, force: true }));

// Sharing Cargo's folder spares the git install from compiling every dependency again.
const env = { ...process.env, CARGO_TARGET_DIR: targetFolder() };
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });

function runsTheReadmeExample(name, source) {
  const game = join(scratch, name);
  mkdirSync(game);
  writeFileSync(join(game, "package.json"), JSON.stringify({ name, private: true }));
  run(game, "npm", "install", "--no-audit", "--no-fund", source);

  const [example] = snippetsIn(readFileSync(join(root, "README.md"), "utf8"));
  writeFileSync(join(game, "example.mjs"), example);
  assert.notEqual(printedBy(example), "");
  assert.equal(run(game, process.execPath, "example.mjs").trim(), printedBy(example));
}

test("the README's example runs from a packed tarball", () => {
  const tarball = run(root, "npm", "pack", "--silent", "--pack-destination", scratch).trim();
  runsTheReadmeExample("from-tarball", join(scratch, tarball));
});

test("every entry point's types hold without skipLibCheck", () => {
  const game = join(scratch, "from-tarball");
  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const entries = Object.keys(exports).filter((path) => exports[path].types);
  const lines = entries.map((path, at) => `export * as entry${at} from "hexnap${path.slice(1)}";`);
  writeFileSync(join(game, "types.mts"), lines.join("\n"));
  mkdirSync(join(game, "node_modules", "@types"), { recursive: true });
  const threeTypes = join("node_modules", "@types", "three");
  symlinkSync(join(root, threeTypes), join(game, threeTypes), "junction");
  const tsc = join(root, "node_modules", "typescript", "bin", "tsc");
  const flags = "--noEmit --strict --module nodenext --target es2023 types.mts".split(" ");
  const { stdout, status } = spawnSync(process.execPath, [tsc, ...flags], { cwd: game });
  assert.deepEqual([String(stdout), status], ["", 0]);
});

test("the README's example runs from a git URL", () => {
  // A repository of the working tree, so that uncommitted changes are tested too.
  const repository = join(scratch, "repository");
  const files = run(root, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0").filter((file) => file && existsSync(join(root, file)))) {
    cpSync(join(root, file), join(repository, file));
  }
  run(repository, "git", "init", "--quiet");
  run(repository, "git", "add", ".");
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  run(repository, "git", ...author, "commit", "--quiet", "--no-gpg-sign", "-m", "Snapshot");
  runsTheReadmeExample("from-git", `git+${pathToFileURL(repository)}`);
});
