import { readFileSync } from "node:fs";
import { join } from "node:path";

import { root } from "../../scripts/lib/shell.js";

const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** What a user can import, and the file that declares each. */
export const entryPoints = Object.entries(exports)
  .filter(([, target]) => target.types)
  .map(([path, { types }]) => ({ specifier: `hexnap${path.slice(1)}`, types: join(root, types) }));
