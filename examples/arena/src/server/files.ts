// A static host with the `Range` support that progressive models need.

import { readFileSync, readdirSync, statSync } from "node:fs";
import type { RequestListener } from "node:http";
import { extname, join, sep } from "node:path";

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".wasm": "application/wasm",
};

/** The folder is read once, so no request ever becomes a path on disk. */
export function serveFiles(folder: string): RequestListener {
  const files = new Map<string, Buffer>();
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const path = join(folder, name);
    if (statSync(path).isFile()) files.set(`/${name.replaceAll(sep, "/")}`, readFileSync(path));
  }

  return (request, response) => {
    const path = (request.url ?? "/").split("?")[0].replace(/^\/$/, "/index.html");
    const file = files.get(path);
    if (!file) return void response.writeHead(404).end("Not found");
    response.setHeader("Content-Type", TYPES[extname(path)] ?? "application/octet-stream");
    // With no cache, the panel's download figures are what crossed the wire.
    response.setHeader("Cache-Control", "no-store");

    const range = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "");
    if (!range) return void response.end(file);
    const [first, last] = [+range[1], Math.min(+(range[2] || Infinity), file.length - 1)];
    if (first > last) {
      return void response.writeHead(416, { "Content-Range": `bytes */${file.length}` }).end();
    }
    response.writeHead(206, { "Content-Range": `bytes ${first}-${last}/${file.length}` });
    response.end(file.subarray(first, last + 1));
  };
}
