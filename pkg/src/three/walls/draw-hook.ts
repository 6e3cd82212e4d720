// Narrows what a mesh draws, for the length of one draw call. Outside it the geometry is as the
// game left it, so shadows, other cameras and raycasts have every triangle.

import type { BufferAttribute, BufferGeometry, Camera, Material, Mesh } from "three";

import type { Range } from "./parts.js";

/** What one draw call takes of a geometry. */
export interface Draw extends Range {
  index: BufferAttribute | null;
}

/** Gives what to draw of a group or of the whole mesh, or `undefined` to draw it all. */
export type Narrow = (camera: Camera, material: Material, group: Range | null) => Draw | undefined;

type Callback = Mesh["onBeforeRender"];
type CallbackName = "onBeforeRender" | "onAfterRender";

/** Gives a function that exchanges what the geometry draws with `draw`. A second call undoes it. */
function exchange(geometry: BufferGeometry, group: Range | null, draw: Draw): () => void {
  let { index } = draw;
  // three draws what is in both the draw range and the group.
  const ranges = group ? [geometry.drawRange, group] : [geometry.drawRange];
  const others = ranges.map(() => ({ start: draw.start, count: draw.count }));
  return () => {
    [geometry.index, index] = [index, geometry.index];
    ranges.forEach((range, at) => {
      const { start, count } = range;
      Object.assign(range, others[at]);
      others[at] = { start, count };
    });
  };
}

/** Sets one of a mesh's callbacks. Gives a function that puts back the game's, if ours is still set. */
function replace(mesh: Mesh, name: CallbackName, ours: Callback): () => void {
  const own = Object.getOwnPropertyDescriptor(mesh, name);
  mesh[name] = ours;
  return () => {
    if (mesh[name] !== ours) return;
    if (own) Object.defineProperty(mesh, name, own);
    else Reflect.deleteProperty(mesh, name);
  };
}

/** The callbacks on one mesh. They call those that the game had set. */
export class DrawHook {
  readonly #mesh: Mesh;
  readonly #before: Callback;
  readonly #after: Callback;
  readonly #putBack: (() => void)[];
  /** The draws under way. `WebGPURenderer` draws shadow maps in the middle of another draw. */
  readonly #open: ((() => void) | undefined)[] = [];

  constructor(mesh: Mesh, narrow: Narrow) {
    this.#mesh = mesh;
    const open = this.#open;
    const onBeforeRender = mesh.onBeforeRender.bind(mesh);
    const onAfterRender = mesh.onAfterRender.bind(mesh);
    this.#before = (...args) => {
      onBeforeRender(...args);
      if (!this.#isIntact) return;
      const [, , camera, geometry, material] = args;
      const group = (args[5] as unknown as Range | undefined) ?? null;
      open.at(-1)?.();
      const draw = narrow(camera, material, group);
      open.push(draw && exchange(geometry, group, draw));
      open.at(-1)?.();
    };
    this.#after = (...args) => {
      this.#endDraw();
      onAfterRender(...args);
    };
    this.#putBack = [
      replace(mesh, "onBeforeRender", this.#before),
      replace(mesh, "onAfterRender", this.#after),
    ];
  }

  /** False once the game has set a callback of its own, or a draw has thrown before its end. */
  get isSound(): boolean {
    return this.#isIntact && this.#open.length === 0;
  }

  get #isIntact(): boolean {
    return this.#mesh.onBeforeRender === this.#before && this.#mesh.onAfterRender === this.#after;
  }

  remove(): void {
    while (this.#open.length > 0) this.#endDraw();
    for (const putBack of this.#putBack) putBack();
  }

  #endDraw(): void {
    this.#open.pop()?.();
    this.#open.at(-1)?.();
  }
}
