import { ProgressiveMesh } from "hexnap";

import type { Job } from "../../shared/job.js";
import { askWorker } from "../../shared/worker.js";
import type { GltfSource } from "../files/gltf.js";
import type { BuildReply, BuildRequest } from "./build.worker.js";

export interface Built {
  mesh: ProgressiveMesh;
  /**
   * The triangles that the file announces, which is more than the mesh has if a stream was cut
   * short.
   */
  promisedTriangles: number;
  /** Sentences on what the picture leaves out. */
  notes: string[];
}

/** Builds a file's mesh, or the generated knot, in a worker. */
export async function buildMesh(source?: GltfSource, job?: Job): Promise<Built> {
  const worker = new Worker(new URL("./build.worker.ts", import.meta.url), { type: "module" });
  const { buffer, ...about } = await askWorker<BuildRequest, BuildReply>(worker, { source }, job);
  return { mesh: ProgressiveMesh.fromTransferable(buffer), ...about };
}
