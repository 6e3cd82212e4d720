import { ProgressiveMesh } from "hexnap";

import type { Job } from "../page/job.js";
import type { BuildReply, BuildRequest } from "./build.worker.js";

/** Builds a file's mesh, or the generated knot, in a worker that takes its memory with it. */
export async function buildMesh(file?: File, job?: Job): Promise<ProgressiveMesh> {
  job?.signal.throwIfAborted();
  const worker = new Worker(new URL("./build.worker.ts", import.meta.url), { type: "module" });
  const buffer = await new Promise<ArrayBuffer>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<BuildReply>) => {
      if ("share" in data) job?.onProgress(data.share);
      else if ("problem" in data) reject(new Error(data.problem));
      else resolve(data.buffer);
    };
    worker.onerror = () => reject(new Error("the worker that builds meshes could not run"));
    job?.signal.addEventListener("abort", () => reject(job.signal.reason as Error));
    worker.postMessage({ file } satisfies BuildRequest);
  }).finally(() => worker.terminate());
  return ProgressiveMesh.fromTransferable(buffer);
}
