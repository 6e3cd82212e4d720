// Writes `dist`: the server, and in `dist/public` the page, its models and the baked world.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { build, runnerImport } from "vite";

const root = fileURLToPath(new URL(".", import.meta.url));
const dist = join(root, "dist");

/** @param {string[]} args As for `npx hexnap`, run in `dist`. */
function hexnap(...args) {
  const cli = fileURLToPath(new URL("cli/main.js", import.meta.resolve("hexnap")));
  execFileSync(process.execPath, [cli, ...args], { cwd: dist, stdio: ["ignore", "ignore", 2] });
}

/** Generates the GLB files. A file of your own in `art` replaces the one of its name. */
async function writeArt() {
  const { module } = await runnerImport(join(root, "src/art/main.ts"));
  await module.writeArt(join(dist, "art"));
  if (existsSync(join(root, "art"))) {
    cpSync(join(root, "art"), join(dist, "art"), { recursive: true });
  }
}

function bakeArt() {
  const models = readdirSync(join(dist, "art")).filter((name) => name.endsWith(".glb"));
  hexnap("world", "art/level.glb", "-o", "public/level.world");
  hexnap("bake", ...models.map((name) => `art/${name}`), "-o", "public/models/");
  hexnap("manifest", "public/models", "--objects", "art/objects.json", "--up", "y");
}

/** @returns {Promise<string>} The path of the server's script. */
export async function buildArena() {
  rmSync(dist, { recursive: true, force: true });
  /** @type {import("vite").InlineConfig} */
  const common = { root, configFile: false, logLevel: "warn", worker: { format: "es" } };
  await build({
    ...common,
    build: {
      target: "es2022",
      outDir: "dist/public",
      chunkSizeWarningLimit: 2000,
      // The page is one script, since a browser may never retry an `import()` that has failed.
      rolldownOptions: { output: { codeSplitting: false } },
    },
  });
  await build({
    ...common,
    build: {
      ssr: "src/server/main.ts",
      emptyOutDir: false,
      rolldownOptions: { external: [/^hexnap($|\/)/] },
    },
  });
  await writeArt();
  bakeArt();
  return join(dist, "main.js");
}

const isRunByNode = realpathSync(process.argv[1] ?? ".") === fileURLToPath(import.meta.url);
if (isRunByNode) await buildArena();
