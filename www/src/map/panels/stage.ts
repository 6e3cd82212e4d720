import { create, find, setText } from "../../page/dom.js";
import { keysOf } from "../policies.js";
import type { Overlay, State } from "../state.js";
import { type Render, renderAll } from "./controls.js";

const OVERLAYS: Record<Overlay, { name: string; meaning: string }> = {
  pvs: { name: "PVS", meaning: "tiles it could see" },
  vision: { name: "Vision ring", meaning: "area of interest" },
  rings: { name: "Look-ahead", meaning: "100 ms a ring" },
  view: { name: "Field of view", meaning: "where it faces" },
};

/** The buttons on the map, and the legend under it, whose entries switch the overlays. */
export function stagePanel(state: State): Render {
  const pause = find("#pause", HTMLButtonElement);
  const name = find("#map-name", HTMLElement);
  pause.addEventListener("click", () => state.change({ paused: !state.settings.paused }));
  return renderAll([
    ...keysOf(OVERLAYS).map((overlay) => overlaySwitch(state, overlay)),
    () => {
      const { level } = state.scene;
      const size = `${level.grid.width} × ${level.grid.height} cells`;
      setText(pause, state.settings.paused ? "Play" : "Pause");
      setText(name, `${level.name}: ${size}, ${level.world.areaCount} hex tiles.`);
    },
  ]);
}

function overlaySwitch(state: State, overlay: Overlay): Render {
  const { name, meaning } = OVERLAYS[overlay];
  const input = create("input", { type: "checkbox" });
  input.addEventListener("change", () => {
    state.change({ overlays: { ...state.settings.overlays, [overlay]: input.checked } });
  });
  const swatch = create("i", { className: `swatch ${overlay}` });
  const words = create("span", {}, create("b", {}, name), ` ${meaning}`);
  find("#overlays", HTMLElement).append(
    create("li", {}, create("label", {}, input, swatch, words)),
  );
  return () => (input.checked = state.settings.overlays[overlay]);
}
