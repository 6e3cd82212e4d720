import { defineConfig } from "vite";

export default defineConfig({
  // Relative links let the demo be served under any sub-path.
  base: "./",
  build: { target: "es2022" },
  worker: { format: "es" },
});
