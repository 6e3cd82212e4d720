import { join } from "node:path";

import { root } from "../../scripts/lib/shell.js";

/** The script of the built `hexnap` command. */
export const CLI = join(root, "pkg/dist/cli/main.js");
