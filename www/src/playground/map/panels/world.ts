import { find } from "../../../shared/dom.js";
import { showProblem } from "../../../shared/messages.js";
import { type Edit, setEyeHeight, setVisionRadius } from "../edit/edits.js";
import { gridOf } from "../level.js";
import { SIGHTS, canHaveScreen, sightOf } from "../sight.js";
import type { State } from "../state.js";
import { type Render, menu, renderAll, whenChanged } from "./controls.js";

/**
 * The lengths that a world is built with. The viewer types them, as no slider suits every scale.
 */
export function worldPanel(state: State): Render {
  const vision = find("#vision-radius", HTMLInputElement);
  return renderAll([
    sightMenu(state),
    length(state, "visionRadius", vision, (radius) => setVisionRadius(state.scenario, radius)),
    length(state, "tileRadius", find("#tile-radius", HTMLInputElement), (tileRadius) => ({
      tileRadius,
    })),
    length(state, "maxSpeed", find("#max-speed", HTMLInputElement), (maxSpeed) => ({
      maxSpeed,
    })),
    eyeHeight(state),
    roundTrip(state),
    whenChanged(
      () => [!gridOf(state.scenario)],
      () => {
        vision.required = gridOf(state.scenario) !== undefined;
        find("#tile-option", HTMLElement).hidden = !vision.required;
      },
    ),
  ]);
}

function sightMenu(state: State): Render {
  const show = menu("sight", SIGHTS, {
    get: () => sightOf(state.scenario),
    set: (sight) => state.edit({ view: SIGHTS[sight].view }),
  });
  const option = find("#sight-option", HTMLElement);
  return (palette) => {
    option.hidden = !canHaveScreen(state.scenario);
    show(palette);
  };
}

/** A length shows in the units of the map's file, as `hexnap simulate` takes it, and not in cells. */
function length(
  state: State,
  name: "visionRadius" | "tileRadius" | "maxSpeed",
  input: HTMLInputElement,
  edit: (value: number) => Edit,
): Render {
  const cellsPerUnit = (): number => state.scenario.cellsPerUnit ?? 1;
  const shown = (): number => state.scenario[name] / cellsPerUnit();
  return numberBox(state, input, shown, (value) => edit(value * cellsPerUnit()));
}

function eyeHeight(state: State): Render {
  const shown = (): number =>
    "level" in state.scenario.map ? state.scenario.map.level.eyeHeight : NaN;
  const input = find("#eye-height", HTMLInputElement);
  const show = numberBox(state, input, shown, (height) => setEyeHeight(state.scenario, height));
  const option = find("#eye-option", HTMLElement);
  return (palette) => {
    option.hidden = Number.isNaN(shown()) || "trace" in state.scenario.players;
    show(palette);
  };
}

function roundTrip(state: State): Render {
  const input = find("#round-trip", HTMLInputElement);
  const shown = (): number => state.scenario.roundTripMs ?? 0;
  return numberBox(state, input, shown, (roundTripMs) => ({ roundTripMs }));
}

/** An empty input, where it is allowed, means no limit. */
function numberBox(
  state: State,
  input: HTMLInputElement,
  shown: () => number,
  edit: (value: number) => Edit,
): Render {
  const show = (): void => {
    const value = shown();
    input.value = Number.isFinite(value) ? String(Number(value.toPrecision(4))) : "";
  };
  /** The browser's own bubble would close as soon as the box had its true value back. */
  const refuse = (): void => {
    const [label, reason] = [input.labels?.[0].innerText.trim(), input.validationMessage];
    show();
    showProblem(`${label} was not changed`, reason);
  };
  input.addEventListener("change", () => {
    if (input.validity.valid) state.edit(edit(input.value ? input.valueAsNumber : Infinity));
    else refuse();
  });
  // Text that is no number counts as empty, so in an empty box it sends no "change".
  input.addEventListener("blur", () => input.validity.badInput && refuse());
  // An edit that cannot be played is taken back before any frame has seen it.
  let changes = 0;
  state.listeners.push(() => changes++);
  return whenChanged(() => [changes], show);
}
