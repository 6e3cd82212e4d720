import { isBuiltin } from "node:module";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { build } from "vite";

/**
 * The gzipped bytes of all that an entry point exports, with its workers and what it loads later.
 * three.js is the game's own, and is left out.
 * @param {string} entry
 * @returns {Promise<{ scriptBytes: number, totalBytes: number, wasm: { name: string, bytes: number }[] }>}
 */
export async function bundledSize(entry) {
  const result = await build({
    configFile: false,
    logLevel: "error",
    worker: { format: "es" },
    build: {
      write: false,
      assetsInlineLimit: 0,
      rolldownOptions: {
        input: fileURLToPath(import.meta.resolve(entry)),
        preserveEntrySignatures: "strict",
        external: (id) => isBuiltin(id) || /^three(\/|$)/.test(id),
      },
    },
  });
  if (!("output" in result)) throw new Error("Vite gave no single bundle");

  let scriptBytes = 0;
  const wasm = [];
  for (const file of result.output) {
    const bytes = gzipSync(file.type === "chunk" ? file.code : file.source, { level: 9 }).length;
    const name = /(\w+)_bg-.*\.wasm$/.exec(file.fileName)?.[1];
    if (name) wasm.push({ name, bytes });
    else scriptBytes += bytes;
  }
  return {
    scriptBytes,
    wasm,
    totalBytes: wasm.reduce((sum, { bytes }) => sum + bytes, scriptBytes),
  };
}
