// Reads the manual's pages: their anchors, their prose and their fenced blocks.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";

import { root } from "../../scripts/lib/shell.js";

export const read = (path) => readFileSync(join(root, path), "utf8").replaceAll("\r\n", "\n");

const NOT_SOURCE = /^(\.git|node_modules|target|out|dist|wasm)$/;

/** Every file under a folder that no build or install made, as a path from the root. */
export function filesIn(folder = "") {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = folder ? `${folder}/${entry.name}` : entry.name;
    if (NOT_SOURCE.test(entry.name)) return [];
    return entry.isDirectory() ? filesIn(path) : [path];
  });
}

/** A heading's anchor, as GitHub makes it. */
const slugOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

/**
 * Gives `{ anchors, prose, blocks }`. A block is `{ id, heading, language, code }`, and the id of
 * the second `js` block under a heading is `docs/page.md#heading js 2`.
 */
export function parsePage(path, text = read(path)) {
  const [anchors, prose, blocks] = [[], [], []];
  let [heading, open] = ["", undefined];
  for (const line of text.split("\n")) {
    const [, indent, fence, language] = /^(\s*)(`{3,}|~{3,})\s*(\S*)/.exec(line) ?? [];
    if (open) {
      if (fence?.startsWith(open.fence)) open = undefined;
      else blocks.at(-1).code += `${line.slice(open.indent.length)}\n`;
    } else if (fence) {
      const stem = `${path}#${anchors.at(-1)} ${language} `;
      const count = blocks.filter(({ id }) => id.startsWith(stem)).length;
      blocks.push({ id: stem + (count + 1), heading, language, code: "" });
      open = { indent, fence };
    } else {
      prose.push(line);
      if (!/^#+ /.test(line)) continue;
      heading = line.replace(/^#+ /, "");
      let anchor = slugOf(heading);
      for (let count = 1; anchors.includes(anchor); count++) anchor = `${slugOf(heading)}-${count}`;
      anchors.push(anchor);
    }
  }
  return { anchors, prose: prose.join("\n"), blocks };
}

const isPage = (path) => path.endsWith(".md");
const paths = ["README.md", ...[...filesIn("docs"), ...filesIn("examples")].filter(isPage)];

export const PAGES = new Map(paths.map((path) => [path, parsePage(path)]));
export const BLOCKS = [...PAGES.values()].flatMap(({ blocks }) => blocks);
