import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { root } from "../../scripts/lib/shell.js";
import { targetFolder } from "../../scripts/lib/wasm.js";
import { checkManualExample, newProject, run } from "./user.js";

test("the manual's example runs from a git URL", async () => {
  // A repository of the working tree, so that uncommitted changes are tested too.
  const repository = newProject();
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  for (const file of (await run(root, "git", list)).stdout.split("\0")) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(repository, file));
  }
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  const git = (...args) => run(repository, "git", [...author, ...args]);
  await git("init", "--quiet");
  await git("add", ".");
  await git("commit", "--quiet", "--no-gpg-sign", "-m", "Snapshot");

  // Cargo's folder holds every wasm of these very sources, so the install compiles nothing.
  const env = { CARGO_TARGET_DIR: targetFolder() };
  const flags = ["--no-audit", "--no-fund", "--prefer-offline"];
  const game = newProject();
  await run(game, "npm", ["install", ...flags, `git+${pathToFileURL(repository)}`], env);
  await checkManualExample(game);
});
