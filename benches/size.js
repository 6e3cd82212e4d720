// What each entry point adds to a game's download: `import * from` it, bundled and minified by
// Vite, then gzipped.

import { entryPoints } from "../scripts/lib/entry-points.js";
import { bundledSize } from "./lib/bundle.js";
import { atMost, region, size, table } from "./lib/report.js";

const TARGET_KB = 150;

const sizes = [];
for (const { name } of entryPoints()) sizes.push({ name, ...(await bundledSize(name)) });

const rows = sizes.map(({ name, scriptBytes, wasm, totalBytes }) => ({
  "Entry point": `\`${name}\``,
  JavaScript: size(scriptBytes),
  Wasm: wasm.map((file) => `${size(file.bytes)} (${file.name})`).join(", "),
  "In all": size(totalBytes),
}));
const core = sizes.find(({ name }) => name === "hexnap");
region(
  "size",
  table(rows),
  table([atMost("All of `hexnap`, in kB", core.totalBytes / 1000, TARGET_KB)]),
);
