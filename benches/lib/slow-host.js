// A static host on loopback, behind one slow link that all its replies share.
// The browser's own throttle is no use here, since it leaves Workers out.

import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

const STEP_MS = 10;
/** About what a reply's headers take on the link. */
const HEADER_BYTES = 200;
const COMPRESSED_TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".json": "application/json",
  ".wasm": "application/wasm",
  ".glb": "model/gltf-binary",
  ".world": "application/octet-stream",
};

/** Files are compressed beforehand, so that the host's work is not timed. */
function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const paths = entries.filter((it) => it.isFile()).map((it) => join(it.parentPath, it.name));
  return new Map(
    paths.map((path) => {
      const [bytes, type] = [readFileSync(path), COMPRESSED_TYPES[extname(path)]];
      const gzipped = type && gzipSync(bytes, { level: 9 });
      return [`/${relative(folder, path)}`, { bytes, type, gzipped }];
    }),
  );
}

function replyTo(file, range) {
  if (!file) return { status: 404, headers: {}, body: Buffer.alloc(0) };
  const headers = {
    "content-type": file.type ?? "application/octet-stream",
    "cache-control": "max-age=600",
    "accept-ranges": "bytes",
  };
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(range) ?? [];
  if (first) {
    const body = file.bytes.subarray(+first, last ? +last + 1 : undefined);
    headers["content-range"] = `bytes ${first}-${+first + body.length - 1}/${file.bytes.length}`;
    return { status: 206, headers, body };
  }
  if (file.gzipped) headers["content-encoding"] = "gzip";
  return { status: 200, headers, body: file.gzipped ?? file.bytes };
}

/**
 * @param {string} folder
 * @param {{ kbitPerSecond: number, roundTripMs: number }} link Open replies get equal shares of it.
 * @returns {Promise<{ url: string, sent: Map<string, number>, close: () => Promise<void> }>}
 *   `sent` has the bytes so far, by path.
 */
export async function serveSlowly(folder, { kbitPerSecond, roundTripMs }) {
  const files = filesIn(folder);
  const [open, sent] = [new Set(), new Map()];
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
    const file = files.get(path === "/" ? "/index.html" : path);
    const { status, headers, body } = replyTo(file, request.headers.range);
    await sleep(roundTripMs);
    response.writeHead(status, { ...headers, "content-length": body.length });
    open.add({ path, response, body, at: -HEADER_BYTES });
  });

  let lastMs = performance.now();
  const timer = setInterval(() => {
    const nowMs = performance.now();
    let leftBytes = ((nowMs - lastMs) * kbitPerSecond) / 8;
    lastMs = nowMs;
    for (const reply of open) if (reply.response.destroyed) open.delete(reply);
    // The shortest go first, so that what they leave of their share goes to the others.
    const missing = ({ body, at }) => body.length - at;
    const replies = [...open].sort((a, b) => missing(a) - missing(b));
    replies.forEach((reply, place) => {
      const bytes = Math.min(missing(reply), Math.round(leftBytes / (replies.length - place)));
      const [from, to] = [reply.at, (reply.at += bytes)].map((at) => Math.max(at, 0));
      leftBytes -= bytes;
      sent.set(reply.path, (sent.get(reply.path) ?? 0) + bytes);
      reply.response.write(reply.body.subarray(from, to));
      if (missing(reply) === 0 && open.delete(reply)) reply.response.end();
    });
  }, STEP_MS);

  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    sent,
    close() {
      clearInterval(timer);
      return new Promise((resolve) => server.close(resolve).closeAllConnections());
    },
  };
}
