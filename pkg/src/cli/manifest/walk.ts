import { readdirSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";

import { checkCount } from "../../assets/planner/limits.js";
import { explained } from "../files.js";

/** Names with a leading dot, and what Windows and macOS leave behind without one. */
const HIDDEN = /^(\.|(thumbs\.db|desktop\.ini|__macosx)$)/i;

const MAX_ENTRIES = 1_000_000;

function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}

function targetOf(link: string): string | undefined {
  try {
    return realpathSync(link);
  } catch {
    return undefined;
  }
}

/** The folder's files, as paths from it with forward slashes, sorted alike in every locale. */
export function listFiles(folder: string, warnings: string[]): string[] {
  const root = explained(`cannot read the folder ${folder}`, () => realpathSync(folder));
  const paths: string[] = [];
  let visited = 0;
  const visit = (prefix: string, real: string, above: string[]): void => {
    const entries = explained(`cannot read the folder ${join(folder, prefix)}`, () =>
      readdirSync(real, { withFileTypes: true }),
    );
    // Links that stay inside the folder can still multiply it without end.
    checkCount("files and folders", (visited += entries.length), MAX_ENTRIES);
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (HIDDEN.test(entry.name)) continue;
      const path = prefix + entry.name;
      const leaveOut = (why: string): number => warnings.push(`${path} ${why}; left out`);
      const isLink = entry.isSymbolicLink();
      const target = isLink ? targetOf(join(real, entry.name)) : join(real, entry.name);
      const type = isLink && target ? statSync(target) : entry;
      if (target === undefined) leaveOut("is a link that leads nowhere");
      else if (!isInside(root, target)) leaveOut("is a link that leaves the folder");
      else if (above.includes(target)) leaveOut("is a link that loops");
      else if (entry.name.includes("\\")) {
        leaveOut("has a backslash, which a URL takes for a slash");
      } else if (type.isDirectory()) visit(`${path}/`, target, [...above, target]);
      else if (type.isFile()) paths.push(path);
      else leaveOut("is not a plain file");
    }
  };
  visit("", root, [root]);
  return paths.sort();
}
