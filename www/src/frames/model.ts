import type { MeshTarget, ProgressiveMesh } from "hexnap";
import type { Renderer } from "hexnap/render";

/** Below this a model stops looking like itself. */
const FEWEST_TRIANGLES = 400;
/** Long enough to read as movement. Triangles are only saved at its end, so no longer. */
const MORPH_MS = 200;

/** A change of level under way. The finer level is drawn throughout. */
interface Morph {
  from: number;
  to: number;
  progress: number;
}

/** A progressive mesh, and the buffers through which its level reaches the renderer. */
export class Model {
  readonly maxTriangles: number;
  triangles: number;
  /** A geomorph is keeping the triangles drawn from those that the detail asks for. */
  isBehind = false;
  readonly #mesh: ProgressiveMesh;
  readonly #renderer: Renderer;
  readonly #buffers: MeshTarget;
  #morph: Morph | undefined;
  /** The count asked for by the last change to start. */
  #goal: number;

  /** Takes the mesh over, at full detail. If it throws, the renderer keeps its old mesh. */
  constructor(renderer: Renderer, mesh: ProgressiveMesh) {
    this.#mesh = mesh;
    this.#renderer = renderer;
    this.maxTriangles = this.triangles = this.#goal = mesh.maxTriangles;
    try {
      this.#buffers = mesh.createTarget();
      mesh.writeChanges(this.#buffers);
      renderer.setMesh(this.#buffers);
    } catch (cause) {
      mesh.free();
      throw cause;
    }
  }

  get isMorphing(): boolean {
    return this.#morph !== undefined;
  }

  /** Detail, from 0 to 1, is how fine the edges are, so triangles go with its square. */
  approach(detail: number, elapsedMs: number, geomorphs: boolean): void {
    const fewest = Math.min(FEWEST_TRIANGLES, this.maxTriangles / 10);
    const wanted = Math.round(fewest + (this.maxTriangles - fewest) * detail ** 2);
    // Changing level ends a blend with a jump, so the one under way finishes first.
    if (!this.#morph && wanted !== this.#goal) {
      this.#morph = { from: this.triangles, to: wanted, progress: 0 };
      this.#goal = wanted;
      if (wanted > this.triangles) this.#mesh.setTriangles(wanted);
    }
    if (this.#morph) this.#advance(this.#morph, geomorphs ? elapsedMs / MORPH_MS : 1);
    this.isBehind = wanted !== this.#goal || (this.isMorphing && wanted < this.triangles);
  }

  #advance(morph: Morph, step: number): void {
    const mesh = this.#mesh;
    const progress = (morph.progress += step);
    if (progress >= 1) {
      mesh.setTriangles(morph.to);
      this.#morph = undefined;
    } else if (morph.to < morph.from) {
      mesh.blendToward(morph.to, progress);
    } else {
      mesh.blendToward(morph.from, 1 - progress);
    }
    this.triangles = mesh.triangles;
    this.#renderer.update(mesh.writeChanges(this.#buffers), this.triangles);
  }

  free(): void {
    this.#mesh.free();
  }
}
