// The Worker that `WorkerGovernor.start` runs when it is given no port.

import { serveGovernor } from "./serve-governor.js";

serveGovernor(globalThis.process?.getBuiltinModule?.("node:worker_threads")?.parentPort ?? self);
