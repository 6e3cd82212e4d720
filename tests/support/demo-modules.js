import { join } from "node:path";

import { runnerImport } from "vite";

import { root } from "../../scripts/lib/shell.js";

/** Imports one of the demo's TypeScript modules, by its path in `www/src`. It must need no page. */
export async function importFromDemo(path) {
  // Node loads the package itself, so that the test and the module share its wasm.
  const sharePackage = {
    name: "share-package",
    enforce: "pre",
    resolveId: (id) =>
      /^hexnap(\/|$)/.test(id) ? { id: import.meta.resolve(id), external: true } : null,
  };
  const skipStyles = {
    name: "skip-styles",
    enforce: "pre",
    resolveId: (id) => (id.endsWith(".css") ? "\0no-styles" : null),
    load: (id) => (id === "\0no-styles" ? "" : null),
  };
  const options = { root, logLevel: "error", plugins: [sharePackage, skipStyles] };
  return (await runnerImport(join(root, "www/src", path), options)).module;
}
