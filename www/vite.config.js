import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { defineConfig } from "vite";

const folder = fileURLToPath(new URL(".", import.meta.url));
const pages = readdirSync(folder).filter((name) => name.endsWith(".html"));

export default defineConfig({
  // Relative links let the demo be served under any sub-path.
  base: "./",
  build: { target: "es2022", rolldownOptions: { input: pages.map((name) => folder + name) } },
  worker: { format: "es" },
});
