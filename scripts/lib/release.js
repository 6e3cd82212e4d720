// Writes a release's tarball and zipped demo from what is already built.

import { execSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, sep } from "node:path";

import { zipSync } from "fflate";

import { root } from "./shell.js";

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const DEMO_README = `The hexnap demo

Put this folder on any web server, under any path, and open index.html there.
A browser will not run it straight from the disk. To serve it on your own computer, run

    python3 -m http.server --bind 127.0.0.1

in this folder, and open http://127.0.0.1:8000/. Without --bind, a class on your network can reach it.
`;

/**
 * Packs a copy of the package that names no script and no tool, so installing it runs nothing.
 * @param {string} folder
 * @returns {string} The tarball's path.
 */
export function writeTarball(folder) {
  const stage = mkdtempSync(join(tmpdir(), "hexnap-release-"));
  try {
    // npm picks from these by the manifest's `files`.
    for (const path of ["pkg/dist", "docs", "README.md", "CHANGELOG.md", "LICENSE"]) {
      cpSync(join(root, path), join(stage, path), { recursive: true });
    }
    const released = { ...manifest, scripts: undefined, devDependencies: undefined };
    writeFileSync(join(stage, "package.json"), `${JSON.stringify(released, null, 2)}\n`);
    execSync("npm pack --ignore-scripts --loglevel error", { cwd: stage });
    const name = `${manifest.name}-${manifest.version}.tgz`;
    cpSync(join(stage, name), join(folder, name));
    return join(folder, name);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

/**
 * @param {string} folder
 * @returns {string} The archive's path. It unpacks to one folder.
 */
export function writeDemoZip(folder) {
  const name = `${manifest.name}-demo-${manifest.version}`;
  const demo = join(root, "www", "dist");
  /** @type {Record<string, Uint8Array>} */
  const files = {
    [`${name}/README.txt`]: Buffer.from(DEMO_README),
    [`${name}/LICENSE.txt`]: readFileSync(join(root, "LICENSE")),
  };
  for (const path of readdirSync(demo, { recursive: true, encoding: "utf8" }).sort()) {
    if (!statSync(join(demo, path)).isFile()) continue;
    files[`${name}/${path.replaceAll(sep, "/")}`] = readFileSync(join(demo, path));
  }
  const archive = join(folder, `${name}.zip`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(archive, zipSync(files));
  return archive;
}
