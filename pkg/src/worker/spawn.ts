import type { Port } from "./port.js";

export interface OwnWorker extends Port {
  terminate(): unknown;
  /** Node only. */
  unref?(): void;
}

/** Starts the package's own Worker. It throws where there are none, or they are forbidden. */
export function spawnGovernor(): OwnWorker {
  const threads = globalThis.process?.getBuiltinModule?.("node:worker_threads");
  if (threads) {
    // Through a variable, so that bundlers do not copy the file as an asset too.
    const here = import.meta.url;
    // Flags such as --input-type would be inherited, and stop it.
    return new threads.Worker(new URL("./governor.worker.js", here), { execArgv: [] });
  }
  // Bundlers find the Worker by this very form.
  return new Worker(new URL("./governor.worker.js", import.meta.url), { type: "module" });
}
