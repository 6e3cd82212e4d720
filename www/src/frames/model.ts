import { ProgressiveMesh } from "hexnap";
import type { MeshData, MeshTarget } from "hexnap";
import type { Renderer } from "hexnap/render";

/** Below this a model stops looking like itself. */
const FEWEST_TRIANGLES = 400;

/** A progressive mesh, and the buffers through which its level reaches the renderer. */
export class Model {
  readonly maxTriangles: number;
  triangles: number;
  readonly #mesh: ProgressiveMesh;
  readonly #renderer: Renderer;
  readonly #buffers: MeshTarget;

  /** Builds every level, and shows the finest. If it throws, the renderer keeps its old mesh. */
  constructor(renderer: Renderer, { positions, indices, attributes }: MeshData) {
    // Triangles are lit by their own normals, so colour is the only attribute that shows.
    const color = attributes?.color;
    const mesh = ProgressiveMesh.build({ positions, indices, attributes: color && { color } });
    this.#mesh = mesh;
    this.#renderer = renderer;
    this.maxTriangles = this.triangles = mesh.maxTriangles;
    try {
      this.#buffers = mesh.createTarget();
      mesh.writeChanges(this.#buffers);
      renderer.setMesh(this.#buffers);
    } catch (cause) {
      mesh.free();
      throw cause;
    }
  }

  /** Detail, from 0 to 1, is how fine the edges are, so triangles go with its square. */
  setDetail(detail: number): void {
    const fewest = Math.min(FEWEST_TRIANGLES, this.maxTriangles / 10);
    const wanted = Math.round(fewest + (this.maxTriangles - fewest) * detail ** 2);
    const triangles = this.#mesh.setTriangles(wanted);
    if (triangles === this.triangles) return;
    this.triangles = triangles;
    this.#renderer.update(this.#mesh.writeChanges(this.#buffers), triangles);
  }

  free(): void {
    this.#mesh.free();
  }
}
