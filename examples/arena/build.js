// Writes `dist`: the server, and in `dist/public` the page and its baked models.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "vite";

import { Clay } from "../../scripts/lib/models/clay.js";
import { MODELS } from "../../scripts/lib/models/models.js";

const root = fileURLToPath(new URL(".", import.meta.url));
const dist = join(root, "dist");
const VARIANTS = { enemy: 4, treasure: 1, tree: 10, statue: 4 };

/** @param {string[]} args As for `npx hexnap`. */
function hexnap(...args) {
  const cli = fileURLToPath(new URL("cli/main.js", import.meta.resolve("hexnap")));
  execFileSync(process.execPath, [cli, ...args], { stdio: ["ignore", "ignore", "pipe"] });
}

/** @param {Clay} clay */
function toPly(clay) {
  const { positions, indices, attributes } = clay.toMesh();
  const colors = Uint8ClampedArray.from(attributes.color.array, (share) => 255 * share);
  /** @type {(list: Float32Array | Uint32Array | Uint8ClampedArray) => string[]} */
  const triples = (list) =>
    Array.from({ length: list.length / 3 }, (_, at) => list.subarray(3 * at, 3 * at + 3).join(" "));
  const paints = triples(colors);
  return [
    "ply\nformat ascii 1.0",
    `element vertex ${paints.length}`,
    ...["x", "y", "z"].map((axis) => `property float ${axis}`),
    ...["red", "green", "blue"].map((channel) => `property uchar ${channel}`),
    `element face ${indices.length / 3}`,
    "property list uchar uint vertex_indices\nend_header",
    ...triples(positions).map((point, at) => `${point} ${paints[at]}`),
    ...triples(indices).map((corners) => `3 ${corners}`),
    "",
  ].join("\n");
}

/** These are sculpted by code. A game of your own would bake its GLB files the same way. */
function bakeModels() {
  const [sources, models] = [join(dist, "sources"), join(dist, "public", "models")];
  mkdirSync(sources, { recursive: true });
  const files = Object.entries(VARIANTS).flatMap(([kind, count]) =>
    Array.from({ length: count }, (_, variant) => {
      const clay = new Clay(1.2);
      MODELS[/** @type {keyof typeof VARIANTS} */ (kind)](clay, variant, (0.618 * variant) % 1);
      const file = join(sources, `${kind}-${variant}.ply`);
      writeFileSync(file, toPly(clay));
      return file;
    }),
  );
  hexnap("bake", ...files, "-o", `${models}/`, "--base-error", "1");
  hexnap("manifest", models);
  rmSync(sources, { recursive: true });
}

/** @returns {Promise<string>} The path of the server's script. */
export async function buildArena() {
  rmSync(dist, { recursive: true, force: true });
  /** @type {import("vite").InlineConfig} */
  const common = { root, configFile: false, logLevel: "warn", worker: { format: "es" } };
  await build({
    ...common,
    build: { target: "es2022", outDir: "dist/public", chunkSizeWarningLimit: 1000 },
  });
  await build({
    ...common,
    build: {
      ssr: "src/server/main.ts",
      emptyOutDir: false,
      rolldownOptions: { external: [/^hexnap($|\/)/] },
    },
  });
  bakeModels();
  return join(dist, "main.js");
}
