// Runs the manual's blocks that need a browser, one after another in one page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { root } from "../../scripts/lib/shell.js";
import { BLOCKS } from "../support/manual.js";
import { PLANS, programOf } from "../support/snippet-plans.js";
import { makeProject } from "../support/snippet-project.js";
import { printedBy } from "../support/snippets.js";
import { openThreePage } from "../support/three-page.js";

const project = await makeProject();
project.hexnap("bake", "truck.glb", "-o", "public/");
project.hexnap("bake", "models/oak.glb", "-o", "public/assets/trees/");
project.hexnap("manifest", "public/assets", "--objects", "level.csv");

let program = "";

/** Serves the snippet, and the project's `public` folder with ranges. */
function handle(request, response) {
  if (request.url === "/snippet.js") {
    return response.setHeader("content-type", "text/javascript").end(program);
  }
  if (!/^\/(assets\/[\w/]+|\w+)\.(hexnap|json)$/.test(request.url)) return false;
  const file = readFileSync(join(project.folder, "public", request.url));
  const [, first, last] = /bytes=(\d+)-(\d*)/.exec(request.headers.range) ?? [];
  if (!first) return response.end(file);
  const part = file.subarray(Number(first), last ? Number(last) + 1 : undefined);
  const range = `bytes ${first}-${Number(first) + part.length - 1}/${file.length}`;
  return response.writeHead(206, { "content-range": range }).end(part);
}

const folders = { demo: join(root, "www", "dist") };
const { page, url, problems, close } = await openThreePage({ folders, handle, webgpu: true });
after(close);

const printed = new Set();
page.on("console", (message) => message.type() === "log" && printed.add(message.text()));

/** An `html` block is put in a page that lies beside the demo's. */
function embedding(html, { before, after }) {
  const markup = JSON.stringify(`<base href="/demo/">${html}`);
  return `${before}\ndocument.body.innerHTML = ${markup};\n${after}`;
}

for (const { id, language, code } of BLOCKS.filter(({ id }) => PLANS[id]?.inPage)) {
  test(id, async () => {
    program = language === "html" ? embedding(code, PLANS[id]) : programOf(id);
    await page.goto(url);
    printed.clear();
    await page.evaluate(() => import("/snippet.js").then(() => {}));
    assert.deepEqual(problems.splice(0), []);
    // A listener may print its line for each of several events.
    assert.equal([...printed].join("\n"), printedBy(program));
  });
}
