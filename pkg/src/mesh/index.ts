export { ProgressiveMesh } from "./progressive-mesh.js";
export type {
  MeshAttribute,
  MeshBuildOptions,
  MeshChanges,
  MeshData,
  MeshGroup,
  MeshLevel,
  MeshTarget,
} from "./types.js";
