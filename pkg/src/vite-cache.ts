// Before version 8, Vite's development server moves a dependency's code into node_modules/.vite
// and leaves its other files behind, so `new URL(path, import.meta.url)` leads nowhere.

const IN_CACHE = /\/\.vite\/(deps\/)?(?=wasm\/)/;

/** Where a wasm file really is. */
export function mendedUrl(wasm: URL | string): string {
  return String(wasm).replace(IN_CACHE, "/hexnap/pkg/dist/");
}

/** Starts one of the package's Workers, by its path in `pkg/dist`, only if Vite left it behind. */
export function workerLeftBehind(path: string): Worker | undefined {
  const wasm = new URL("./wasm/core_bg.wasm", import.meta.url).href;
  if (!IN_CACHE.test(wasm)) return undefined;
  const script = new URL(`../${path}`, mendedUrl(wasm));
  return new Worker(script, { type: "module" });
}
