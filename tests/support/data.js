import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

import { root } from "../../scripts/lib/shell.js";

const folder = resolve(root, process.env.HEXNAP_DATA ?? "../shared/data");
const present = existsSync(folder);
if (!present && process.env.CI) throw new Error(`no test data at ${folder}; set HEXNAP_DATA`);

/** Options for a test that reads real data: it is skipped, and says so, where there is none. */
export const needsData = { skip: present ? false : `no data at ${folder}; set HEXNAP_DATA` };

export const dataPath = (...parts) => join(folder, ...parts);
