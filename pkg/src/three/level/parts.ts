// The triangles that one three.js object draws, and whether they can be trusted to block sight.

import {
  BackSide,
  type BatchedMesh,
  type BufferGeometry,
  type InstancedMesh,
  type Material,
  Matrix4,
  type Mesh,
  NoBlending,
  NormalBlending,
  type Object3D,
  StaticDrawUsage,
} from "three";

import type { MeshGroup } from "../../frames/mesh/index.js";
import type { Part } from "../../links/level/rules.js";
import type { LeftOutReason } from "../../links/level/types.js";
import { invalid } from "../../runtime/check.js";
import { bufferOf, drawnBy, readFloats } from "../geometry/read.js";
import { modelsByGeometry } from "../lod/registry.js";
import { hasFlag } from "../objects.js";

/** The fields that only some kinds of material have. */
type AnyMaterial = Material &
  Partial<
    Record<"transmission", number> &
      Record<"wireframe" | "displacementMap" | "positionNode" | "maskNode", unknown>
  >;

function materialFlaw(material: AnyMaterial | undefined): LeftOutReason | undefined {
  if (!material?.visible || !material.colorWrite) return "hidden";
  const isBlended = material.blending !== NormalBlending && material.blending !== NoBlending;
  if (material.transparent || material.transmission || isBlended) return "transparent";
  const hasHoles = material.alphaTest > 0 || material.alphaHash || material.alphaToCoverage;
  const isClipped = material.clippingPlanes?.length || material.maskNode;
  if (hasHoles || isClipped || material.wireframe) return "cut-out";
  // A shader of the game's own may move or discard anything.
  const isShaped = material.displacementMap || material.positionNode;
  return isShaped || hasFlag(material, "isShaderMaterial") ? "morphing" : undefined;
}

function meshFlaw(mesh: Mesh): LeftOutReason | undefined {
  const { attributes, morphAttributes } = mesh.geometry;
  if (hasFlag(mesh, "isSkinnedMesh")) return "skinned";
  const { usage } = bufferOf(attributes.position);
  if (morphAttributes.position?.length || usage !== StaticDrawUsage) return "morphing";
  const { instanceMatrix } = mesh as Partial<InstancedMesh>;
  return instanceMatrix && instanceMatrix.usage !== StaticDrawUsage ? "moves" : undefined;
}

/** Whether only the GPU or a shader knows where the mesh is drawn. */
function isUnreadable(mesh: Mesh): boolean {
  const { attributes, index } = mesh.geometry;
  return (
    hasFlag(mesh.geometry, "isInstancedBufferGeometry") ||
    hasFlag(mesh, "isInstancedMesh2") ||
    attributes.position.itemSize !== 3 ||
    !attributes.position.array ||
    (index !== null && !index.array)
  );
}

/** A run of corners, and its place in the world each time that it is drawn. */
interface Draw {
  run: MeshGroup;
  matrices: number[][];
}

function instanceMatrix(mesh: InstancedMesh | BatchedMesh, id: number): number[] {
  const matrix = new Matrix4();
  mesh.getMatrixAt(id, matrix);
  return matrix.premultiply(mesh.matrixWorld).elements;
}

function batchedDraws(mesh: BatchedMesh): Draw[] {
  const draws = new Map<number, Draw>();
  for (let id = 0, found = 0; found < mesh.instanceCount && id < mesh.maxInstanceCount; id++) {
    let geometryId: number;
    try {
      geometryId = mesh.getGeometryIdAt(id);
    } catch {
      // three has no other way to say that an instance was deleted.
      continue;
    }
    found++;
    if (!mesh.getVisibleAt(id)) continue;
    const draw: Draw = draws.get(geometryId) ?? {
      run: mesh.getGeometryRangeAt(geometryId),
      matrices: [],
    };
    draw.matrices.push(instanceMatrix(mesh, id));
    draws.set(geometryId, draw);
  }
  return [...draws.values()];
}

function drawsOf(mesh: Mesh, geometry: BufferGeometry): Draw[] {
  if (hasFlag(mesh, "isBatchedMesh")) return batchedDraws(mesh as BatchedMesh);
  const instanced = mesh as InstancedMesh;
  const matrices = hasFlag(mesh, "isInstancedMesh")
    ? Array.from({ length: instanced.count }, (_, id) => instanceMatrix(instanced, id))
    : [mesh.matrixWorld.elements];
  const { runs } = drawnBy({ geometry, material: mesh.material });
  return runs.map((run) => ({ run, matrices }));
}

/** A coarse level may close a window, so a mesh under a `SceneLod` is read at its full detail. */
function fullGeometryOf({ geometry, name }: Mesh): BufferGeometry {
  const model = modelsByGeometry.get(geometry);
  if (!model) return geometry;
  if (model.original) return model.original;
  const { live } = model;
  const shown = live.triangles;
  live.setTriangles(Infinity);
  const isWhole = live.triangles === live.mesh.fullTriangles;
  const copy = geometry.clone();
  live.setTriangles(shown);
  if (isWhole) return copy;
  throw invalid(`${name || "a mesh"} is still arriving; await the scene's "done" first`);
}

export function partsOf(object: Object3D): Part[] {
  const mesh = object as Mesh;
  if (!hasFlag(mesh, "isMesh") || !mesh.geometry.hasAttribute("position")) return [];
  const geometry = fullGeometryOf(mesh);
  const { position } = geometry.attributes;
  let positions: Float32Array | undefined;
  return drawsOf(mesh, geometry).map(({ run: { start, count, materialIndex = 0 }, matrices }) => {
    const material = Array.isArray(mesh.material) ? mesh.material[materialIndex] : mesh.material;
    const triangles = Math.floor(count / 3);
    // A triangle's front is the side that is drawn, since it hides nothing from the other.
    const isTurned = material?.side === BackSide;
    const vertexAt = (_: number, at: number): number => {
      const corner = start + (isTurned ? 3 * triangles - 1 - at : at);
      return geometry.index ? geometry.index.getX(corner) : corner;
    };
    return {
      triangles,
      matrices,
      material: material?.name,
      flaw: isUnreadable(mesh) ? "unsupported" : (materialFlaw(material) ?? meshFlaw(mesh)),
      read: () => ({
        positions: (positions ??= readFloats(position, position.count)),
        indices: new Uint32Array(3 * triangles).map(vertexAt),
      }),
    };
  });
}
