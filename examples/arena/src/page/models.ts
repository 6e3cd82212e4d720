// Streams the models and draws them, with hexnap's savings or without.

// The panel's energy model needs the core. A page without it takes these from "hexnap/world".
import { World, init } from "hexnap";
import { SceneLod, type StreamedScene, governRenderer, streamScene } from "hexnap/three";

import { showNotice } from "./dom.js";
import { Figures } from "./figures.js";
import { showLabels } from "./labels.js";
import type { Panel } from "./panel.js";
import type { Stage, View } from "./stage.js";

const MANIFEST = "/models/manifest.json";
const TRIANGLE_BUDGET = 80_000;
const RETRY_MS = 2000;
const PATIENCE_MS = 15_000;

interface Parts {
  stage: Stage;
  panel: Panel;
  link: { readonly isQuiet: boolean };
  view: () => View;
}

async function loadWorld(): Promise<World> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const [response] = await Promise.all([fetch("/level.world", { signal }), init()]);
  if (!response.ok) throw new Error(`level.world answered ${response.status}`);
  return World.fromBytes(new Uint8Array(await response.arrayBuffer()));
}

function dispose(scenery: StreamedScene): void {
  scenery.dispose();
  scenery.lod.free();
}

export class Models {
  readonly #parts: Parts;
  #world?: World;
  #isOnWanted = true;
  #shown?: { isOn: boolean; figures: Figures };
  #steering?: Awaited<ReturnType<typeof governRenderer>>;
  #changes = Promise.resolve();

  constructor(parts: Parts) {
    this.#parts = parts;
    const frame = (nowMs: number): void => {
      requestAnimationFrame(frame);
      if (this.#steering) this.#steering.frame(nowMs, () => this.#draw());
      else this.#draw();
    };
    requestAnimationFrame(frame);
  }

  /** Loads the models afresh. Those on show stay until the new ones can take their place. */
  show(isOn: boolean): void {
    this.#isOnWanted = isOn;
    this.#parts.panel.stop();
    this.#changes = this.#changes.then(() => this.#change());
  }

  async #change(): Promise<void> {
    showNotice("Loading the castle…");
    while (this.#shown?.isOn !== this.#isOnWanted) {
      try {
        await this.#replace(this.#isOnWanted);
      } catch (error) {
        console.warn(error);
        showNotice("The castle did not load. Trying again…");
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    showNotice();
    this.#parts.panel.start(this.#isOnWanted);
  }

  #stream(isOn: boolean, world: World): Promise<StreamedScene> {
    const { panel, link } = this.#parts;
    // With no cache, each side of the comparison starts from nothing.
    const options = { fetch: panel.fetch, cache: false as const, retries: 1 };
    if (!isOn) {
      const lod = new SceneLod({ minErrorPx: 0 }); // every triangle in front of the camera
      return streamScene(MANIFEST, { ...options, lod, maxErrorPx: 0 }); // every file whole
    }
    return streamScene(MANIFEST, {
      ...options,
      lod: new SceneLod({ triangles: TRIANGLE_BUDGET }),
      world, // what the walls hide is not drawn, and is fetched last
      link, // no request starts while the link is quiet
    });
  }

  async #replace(isOn: boolean): Promise<void> {
    const { stage, view } = this.#parts;
    this.#world ??= await loadWorld();
    const scenery = await this.#stream(isOn, this.#world);
    const figures = new Figures(stage, scenery, this.#world);
    try {
      this.#pose(figures, view()); // the first update starts the downloads
      await scenery.playable();
    } catch (error) {
      dispose(scenery);
      throw error;
    }

    this.#steering?.stop();
    this.#steering = undefined;
    if (this.#shown) dispose(this.#shown.figures.scenery);
    this.#shown = { isOn, figures };
    stage.scene.add(scenery.group);
    stage.redrawShadows();
    // The governor gives up triangles and pixels to hold the frame rate.
    if (isOn) this.#steering = await governRenderer(stage.renderer, { lod: scenery.lod });
  }

  #pose(figures: Figures, view: View): void {
    const { stage } = this.#parts;
    stage.pose(view.me, performance.now());
    figures.pose(view, performance.now());
    figures.scenery.update(stage.camera, stage.renderer);
  }

  #draw(): void {
    const { stage, panel } = this.#parts;
    if (!this.#shown) return;
    const view = this.#parts.view();
    const { figures } = this.#shown;
    this.#pose(figures, view);
    showLabels(view.rivals, stage.camera, figures.world);
    stage.renderer.render(stage.scene, stage.camera);
    panel.countFrame(stage.renderer.info.render.triangles, figures.scenery.loader.receivedBytes);
  }
}
