// Reads and builds a mesh away from the page, which keeps moving meanwhile.

import { init, type MeshData, ProgressiveMesh } from "hexnap";
import { init as initImport, readMesh } from "hexnap/import";
import { generateShape, init as initSim } from "hexnap/sim";

import { listed } from "../../shared/words.js";
import { answerPage } from "../../shared/worker.js";
import type { GltfSource } from "../files/gltf.js";

/** A request with no file asks for the generated knot. */
export interface BuildRequest {
  source?: GltfSource;
}
export interface BuildReply {
  buffer: ArrayBuffer;
  promisedTriangles: number;
  notes: string[];
}
type OnProgress = (share: number) => void;

const STREAM_MAGIC = "HXPM";
/** A GLB starts with this word, and a glTF is the only JSON that the panel is given. */
const GLTF_START = /^(glTF|\s*\{)/;
const START_BYTES = 64;
/** The readers' own limit, checked here before the file is read into memory. */
const MAX_FILE_MIB = 512;
/** A stream is decoded in this many pieces, to report progress between them. */
const STREAM_PIECES = 50;
/** Reading and building are one call each, so progress can only mark their ends. */
const SHARE_DONE = { loaded: 0.1, parsed: 0.35, built: 0.95 };

function simplify({ positions, indices, attributes }: MeshData): ProgressiveMesh {
  // Triangles are lit by their own normals, so colour is the only attribute that shows.
  const color = attributes?.color;
  return ProgressiveMesh.build({ positions, indices, attributes: color && { color } });
}

function decodeStream(bytes: Uint8Array, onProgress: OnProgress): ProgressiveMesh {
  const baseBytes = ProgressiveMesh.bytesNeeded(bytes);
  const mesh = ProgressiveMesh.fromBytes(bytes.subarray(0, baseBytes));
  const pieceBytes = Math.ceil(bytes.length / STREAM_PIECES);
  for (let start = baseBytes; start < bytes.length; start += pieceBytes) {
    onProgress(Math.max(SHARE_DONE.loaded, (SHARE_DONE.built * start) / bytes.length));
    mesh.append(bytes.subarray(start, start + pieceBytes));
  }
  mesh.setTriangles(mesh.maxTriangles);
  return mesh;
}

/** three.js is fetched only for those who open such a file. */
async function readGltf(source: GltfSource, notes: string[]): Promise<MeshData> {
  const [{ openGltf }, { flatten }] = await Promise.all([
    import("../files/gltf.js"),
    import("./flatten.js"),
  ]);
  const { gltf, missingImages } = await openGltf(source, { colors: true });
  notes.push("Its parts are joined, and coloured at their vertices.");
  if (missingImages.length) notes.push(`It is shown without ${listed(missingImages)}.`);
  return flatten(gltf.scene);
}

async function open(
  source: GltfSource,
  notes: string[],
  onProgress: OnProgress,
): Promise<ProgressiveMesh> {
  const { file } = source.main;
  if (file.size > MAX_FILE_MIB * 2 ** 20) {
    throw new Error(`a mesh file may have ${MAX_FILE_MIB} MiB, and this one is larger`);
  }
  const start = await file.slice(0, START_BYTES).text();
  if (GLTF_START.test(start)) {
    const data = await readGltf(source, notes);
    onProgress(SHARE_DONE.parsed);
    return simplify(data);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  onProgress(SHARE_DONE.loaded);
  if (start.startsWith(STREAM_MAGIC)) return decodeStream(bytes, onProgress);
  await initImport();
  // The reader is given no file name, since the page's message names the file itself.
  const data = readMesh(bytes);
  onProgress(SHARE_DONE.parsed);
  return simplify(data);
}

answerPage<BuildRequest, BuildReply>(
  async ({ source }, onProgress) => {
    await Promise.all([init(), source ? undefined : initSim()]);
    const notes: string[] = [];
    const mesh = source ? await open(source, notes, onProgress) : simplify(generateShape());
    onProgress(SHARE_DONE.built);
    return { buffer: mesh.toTransferable(), promisedTriangles: mesh.fullTriangles, notes };
  },
  ({ buffer }) => [buffer],
);
