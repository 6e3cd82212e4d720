import { join } from "node:path";

import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import { preview } from "vite";

import { findChromium } from "../../scripts/lib/prerequisites.js";
import { root } from "../../scripts/lib/shell.js";

const SOFTWARE_GL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
// Without the two Vulkan flags every WebGPU call succeeds and the canvas stays blank.
const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

export function launchBrowser({ webgpu = true, flags = [] } = {}) {
  const args = ["--disable-quic", ...SOFTWARE_GL, ...(webgpu ? SOFTWARE_WEBGPU : []), ...flags];
  return chromium.launch({ executablePath: findChromium(), args });
}

/** Serves `www/dist` on a free loopback port. */
export async function serveDemo() {
  const server = await preview({
    root: join(root, "www"),
    logLevel: "silent",
    preview: { host: "127.0.0.1", port: 0 },
  });
  return { url: server.resolvedUrls.local[0], close: () => server.close() };
}

/** What an element shows on screen: `{ width, height, data }`, in RGBA. */
export async function pixelsOf(locator) {
  return PNG.sync.read(await locator.screenshot());
}
