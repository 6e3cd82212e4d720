// A page on loopback that can import three and the built hexnap, with no bundler.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

import { entryPoints } from "../../scripts/lib/entry-points.js";
import { root } from "../../scripts/lib/shell.js";
import { launchBrowser } from "./browser.js";
import { dataPath } from "./data.js";

const FOLDERS = {
  three: join(root, "node_modules", "three"),
  hexnap: join(root, "pkg", "dist"),
  tests: join(root, "tests"),
  data: dataPath(),
};
const IMPORTS = {
  three: "/three/build/three.module.js",
  "three/addons/": "/three/examples/jsm/",
  "three/webgpu": "/three/build/three.webgpu.js",
  ...Object.fromEntries(
    entryPoints().map(({ name }) => [
      name,
      import.meta.resolve(name).replace(/.*\/dist/, "/hexnap"),
    ]),
  ),
};
const pageWith = (imports) => `<!doctype html><link rel="icon" href="data:,">
<script type="importmap">${JSON.stringify({ imports: { ...IMPORTS, ...imports } })}</script>`;
const TYPES = {
  ".css": "text/css",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
  ".html": "text/html",
};

/**
 * Serves `/three/`, `/hexnap/`, `/tests/` and `/data/`, and `folders` (`{ name: path }`) likewise.
 * `imports` adds to the import map.
 * `handle(request, response)` sees each request first, and returns true if it has answered.
 */
export async function serveThreePage({ folders = {}, imports, handle } = {}) {
  const mounts = new Map(Object.entries({ ...FOLDERS, ...folders }));
  const server = createServer(async (request, response) => {
    if (await handle?.(request, response)) return;
    // The URL parser has resolved any "..".
    const [, mount, ...parts] = new URL(request.url, "http://localhost").pathname.split("/");
    if (mount === "") {
      return response.setHeader("content-type", TYPES[".html"]).end(pageWith(imports));
    }
    const path = mounts.has(mount) ? join(mounts.get(mount), ...parts) : "";
    const body = await readFile(path).catch(() => undefined);
    response.statusCode = body ? 200 : 404;
    response.setHeader("content-type", TYPES[extname(path)] ?? "application/octet-stream");
    response.end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}

/** Gathers a page's uncaught errors, console errors and WebGL warnings. */
export function problemsOf(page) {
  const problems = [];
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => {
    const text = message.text();
    if (message.type() === "error" || /GL_INVALID|WebGL: INVALID/.test(text)) problems.push(text);
  });
  return problems;
}

/**
 * Opens the page of `serveThreePage`. `call(module, name, ...args)` runs an export of `tests/<module>` in it;
 * `three-stage.js` has a renderer and picture comparisons for such code.
 */
export async function openThreePage(options = {}) {
  const server = await serveThreePage(options);
  const browser = await launchBrowser({ webgpu: options.webgpu ?? false });
  const page = await browser.newPage();
  const problems = problemsOf(page);
  await page.goto(server.url);
  const run = async ([module, name, args]) => (await import(`/tests/${module}`))[name](...args);
  return {
    browser,
    page,
    url: server.url,
    problems,
    call: (module, name, ...args) => page.evaluate(run, [module, name, args]),
    close: () => browser.close().finally(server.close),
  };
}
