// Reads and builds a mesh away from the page, which keeps moving meanwhile.

import { ProgressiveMesh, init } from "hexnap";
import type { MeshData } from "hexnap";
import { init as initImport, readMesh } from "hexnap/import";
import { generateShape, init as initSim } from "hexnap/sim";

/** With no file, the generated knot. */
export interface BuildRequest {
  file?: File;
}
export type BuildReply = { share: number } | { buffer: ArrayBuffer } | { problem: string };

async function read(file?: File): Promise<MeshData> {
  await (file ? initImport() : initSim());
  return file ? readMesh(await file.arrayBuffer(), { name: file.name }) : generateShape();
}

async function build({ file }: BuildRequest): Promise<BuildReply> {
  try {
    const [{ positions, indices, attributes }] = await Promise.all([read(file), init()]);
    // Triangles are lit by their own normals, so colour is the only attribute that shows.
    const color = attributes?.color;
    const mesh = ProgressiveMesh.build({ positions, indices, attributes: color && { color } });
    return { buffer: mesh.toTransferable() };
  } catch (cause) {
    const problem = cause instanceof Error ? cause.message : String(cause);
    // The page names the file itself.
    return { problem: file ? problem.replace(`${file.name}: `, "") : problem };
  }
}

addEventListener("message", (event: MessageEvent<BuildRequest>) => {
  void build(event.data).then((reply) => {
    postMessage(reply, { transfer: "buffer" in reply ? [reply.buffer] : [] });
  });
});
