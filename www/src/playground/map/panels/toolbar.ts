import { create, find, setData, setText } from "../../../shared/dom.js";
import { kindsOf } from "../download/objects.js";
import { TOOLS, kindToAdd, toolOf } from "../edit/tools.js";
import { ZOOM_STEP, zoomIn } from "../input/commands.js";
import { keysOf } from "../policies.js";
import type { State } from "../state.js";
import {
  type Render,
  button,
  listOf,
  renderAll,
  settingOf,
  slider,
  whenChanged,
} from "./controls.js";

/** The tools, the chosen one's hint and option, undo and zoom. */
export function toolbarPanel(state: State): Render {
  const inputs = keysOf(TOOLS).map((tool) => {
    const input = find(`#tools [value=${tool}]`, HTMLInputElement);
    input.addEventListener("change", () => state.change({ tool, inspected: undefined }));
    return { tool, input };
  });
  const undo = button("undo", () => state.undo());
  const redo = button("redo", () => state.redo());
  button("zoom-in", () => zoomIn(state, ZOOM_STEP));
  button("zoom-out", () => zoomIn(state, 1 / ZOOM_STEP));
  button("zoom-fit", () => zoomIn(state, 0));
  const [action, more] = [find("#hint b", HTMLElement), find("#hint span", HTMLElement)];
  const kind = find("#kind", HTMLSelectElement);
  kind.addEventListener("change", () => state.change({ kind: kind.value }));

  const kinds = listOf(
    kind,
    () => kindsOf(state.scenario),
    (name) => {
      const item = create("option", { value: name }, name);
      return { item, render: () => undefined };
    },
  );
  const show: Render = () => {
    const chosen = toolOf(state);
    for (const { tool, input } of inputs) {
      input.checked = tool === chosen;
      input.disabled = !TOOLS[tool].suits(state.drawn);
    }
    setData(find("#views", HTMLElement), { tool: chosen });
    const [what, why] = hintOf(state);
    setText(action, what);
    setText(more, why);
    find("#brush-option", HTMLElement).hidden = TOOLS[chosen].option !== "brush";
    find("#kind-option", HTMLElement).hidden = TOOLS[chosen].option !== "kind";
    kind.value = kindToAdd(state);
    // `aria-disabled`, unlike `disabled`, leaves the keyboard's focus on the button.
    undo.ariaDisabled = String(state.history.past.length === 0);
    redo.ariaDisabled = String(state.history.future.length === 0);
  };
  return renderAll([
    whenChanged(() => [state.scenario.objects, state.scenario.importance], kinds),
    whenChanged(
      () => [state.history, state.playback.game, toolOf(state), state.settings.kind],
      show,
    ),
    slider(state, "brush", settingOf(state, "brushCells"), String),
  ]);
}

function hintOf(state: State): [string, string] {
  const { game, level } = state.playback;
  const tool = toolOf(state);
  if (level.floors && tool === "erase") return ["Press an object or a player to remove it.", ""];
  if (level.floors?.cuts.length && tool === "move" && !game?.isRecording) {
    return ["Drag any player.", "Try the stairs, or another floor."];
  }
  if (tool === "move" && game && state.drawn.doors?.length) {
    const action = game.isRecording ? "Press a player to follow it." : TOOLS.move.hint[0];
    return [action, "Press a door to open or shut it."];
  }
  if (tool !== "move" || (game && !game.isRecording)) return TOOLS[tool].hint;
  if (game) return ["Press a player to follow it.", "This match is a recording."];
  if ("grid" in level.map) return ["Erase some wall.", "Players need floor to stand on."];
  return ["Point at an area to see its PVS.", "Open a recorded match to add players."];
}
