// Lays the game out as a project that has installed hexnap, and builds each side as its user would.

import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

import { build } from "vite";

import { root } from "../../../scripts/lib/shell.js";
import { scratchFolder } from "../../../tests/support/scratch.js";
import { sum } from "../stats.js";
import { writeArt } from "./art.js";

const GAME = join(root, "benches", "game");
const HERE = join(root, "benches", "lib", "game");
const HEAD = `<!doctype html><link rel="icon" href="data:,"><meta name="viewport" content="width=device-width">`;

/** Lets the probe see each frame's view, which the game has no reason to give out. */
const watchViews = {
  name: "watch-views",
  transform: (code, id) =>
    id.endsWith("/stage.js")
      ? code.replace(/function pose\(.*\{$/m, "$& globalThis.probe?.see({ others });")
      : null,
};

async function buildPage(folder, script, publicDir) {
  const html = `${HEAD}<body style="margin: 0"><script type="module">${script}</script>`;
  writeFileSync(join(folder, "index.html"), html);
  const plugins = [watchViews];
  await build({ root: folder, publicDir, plugins, configFile: false, logLevel: "error" });
}

async function buildSide(project, side) {
  const folder = join(project, side);
  symlinkSync(join(project, "art"), join(folder, "art"));
  const PATH = [join(project, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  await promisify(execFile)("sh", ["-e", "ship.sh"], {
    cwd: folder,
    env: { ...process.env, PATH },
  });
  const script = `
    import { probe } from ${JSON.stringify(join(HERE, "probe.js"))};
    import { play } from "./page.js";
    play(new URLSearchParams(location.search).get("server"), probe.player);`;
  await buildPage(folder, script, "public");
}

/**
 * @param {string} level
 * @param {object} settings What `level.js` exports.
 * @param {string[]} sides
 * @returns {Promise<string>} A folder, in which each side and `reference` has a page in its `dist`.
 */
export async function buildProject(level, settings, sides) {
  const outer = scratchFolder();
  const project = join(outer, "game");
  const inProject = (...parts) => join(project, ...parts);
  cpSync(GAME, project, { recursive: true });
  for (const name of ["art/models", "reference", "node_modules/.bin"]) {
    mkdirSync(inProject(name), { recursive: true });
  }
  symlinkSync(join(root, "node_modules"), join(outer, "node_modules"));
  symlinkSync(root, inProject("node_modules/hexnap"));
  symlinkSync(join(root, "pkg/dist/cli/main.js"), inProject("node_modules/.bin/hexnap"));
  symlinkSync(join(HERE, "gltfpack-webp.js"), inProject("node_modules/.bin/gltfpack-webp"));
  writeFileSync(inProject("package.json"), JSON.stringify({ type: "module" }));
  const constants = Object.entries(settings).map(
    ([name, value]) => `export const ${name} = ${JSON.stringify(value)};`,
  );
  writeFileSync(inProject("level.js"), constants.join("\n"));
  await writeArt(level, inProject("art"));

  await Promise.all(sides.map((side) => buildSide(project, side)));
  cpSync(join(HERE, "reference-page.js"), inProject("reference/page.js"));
  await buildPage(inProject("reference"), `import "./page.js";`, inProject("art"));
  return project;
}

/** @type {(side: string) => number} Lines that are neither blank nor comments. */
export function linesOf(side) {
  const isCode = (line) => !/^\s*($|\/\/|\/\*|\*|#)/.test(line);
  const texts = readdirSync(join(GAME, side)).map((name) => readFileSync(join(GAME, side, name)));
  return sum(texts.map((text) => String(text).split("\n").filter(isCode).length));
}
