import { Camera } from "./camera.js";
import type { Level } from "./level.js";
import { Scene, type SceneSettings } from "./scene.js";

export type Overlay = "pvs" | "vision" | "rings" | "view";

/** All that the viewer can choose, as plain data. */
export interface Settings extends SceneSettings {
  paused: boolean;
  overlays: Record<Overlay, boolean>;
  /** The object under the pointer, as an index into the level's objects. */
  inspected: number | undefined;
}

export const DEFAULTS: Settings = {
  policy: "rings-pvs",
  players: 6,
  movement: "walkers",
  battery: 1,
  seed: 1,
  activity: "fighting",
  budgetShare: 0.15,
  linkBytesPerSecond: 16_000,
  selected: 0,
  paused: false,
  planner: "optimal",
  overlays: { pvs: true, vision: true, rings: true, view: true },
  inspected: undefined,
};

/** What every view reads and every control changes. Each change ends in `redraw`. */
export class State {
  settings: Readonly<Settings>;
  scene: Scene;
  camera: Camera;
  readonly redraw: () => void;

  constructor(level: Level, settings: Settings, redraw: () => void) {
    this.redraw = redraw;
    this.settings = settings;
    this.scene = new Scene(level, settings, this.redraw);
    this.camera = new Camera(level.grid);
  }

  change(changes: Partial<Settings>): void {
    const settings = { ...this.settings, ...changes };
    settings.selected = Math.min(settings.selected, settings.players - 1);
    if (this.scene.needsRestart(settings)) this.#restart(this.scene.level, settings);
    else this.scene.apply(settings);
    this.settings = settings;
    this.redraw();
  }

  /** Selects a player, and pans to it if it is out of view. */
  select(id: number): void {
    this.change({ selected: id });
    this.camera.reveal(this.scene.game.pose(id));
  }

  /** Takes over `level`. If no match can start on it, nothing changes. */
  setLevel(level: Level): void {
    let unused = level;
    try {
      const old = this.scene.level;
      this.#restart(level, this.settings);
      unused = old;
    } finally {
      unused.world.free();
    }
    const { width, height } = this.camera;
    this.camera = new Camera(level.grid);
    this.camera.resize(width, height);
    this.change({ inspected: undefined });
  }

  #restart(level: Level, settings: Settings): void {
    const scene = new Scene(level, settings, this.redraw);
    this.scene.free();
    this.scene = scene;
  }
}
