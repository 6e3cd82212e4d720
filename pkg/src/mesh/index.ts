export { ProgressiveMesh } from "./progressive-mesh.js";
export type {
  MeshAttribute,
  MeshBuildOptions,
  MeshChanges,
  MeshData,
  MeshGroup,
  MeshLevel,
  MeshStreamLevel,
  MeshStreamOptions,
  MeshTarget,
} from "./types.js";
