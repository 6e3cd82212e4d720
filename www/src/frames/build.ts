import { ProgressiveMesh } from "hexnap";

import type { BuildReply, BuildRequest } from "./build.worker.js";

/** Builds a file's mesh, or the generated knot, in a worker that takes its memory with it. */
export async function buildMesh(file?: File): Promise<ProgressiveMesh> {
  const worker = new Worker(new URL("./build.worker.ts", import.meta.url), { type: "module" });
  const reply = await new Promise<BuildReply>((resolve) => {
    worker.onmessage = (event: MessageEvent<BuildReply>) => resolve(event.data);
    worker.onerror = () => resolve({ problem: "the worker that builds meshes could not run" });
    worker.postMessage({ file } satisfies BuildRequest);
  });
  worker.terminate();
  if ("problem" in reply) throw new Error(reply.problem);
  return ProgressiveMesh.fromTransferable(reply.buffer);
}
