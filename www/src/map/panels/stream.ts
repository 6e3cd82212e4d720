import type { StreamStatus } from "hexnap";

import { create, find, setData, setText } from "../../page/dom.js";
import { drawObject } from "../draw/objects.js";
import { contextOf } from "../draw/pen.js";
import type { Palette } from "../palette.js";
import { SKIP_REASONS, STREAM_POLICIES, type StreamPolicy, keysOf } from "../policies.js";
import { MAX_ROUNDS } from "../scene.js";
import type { State } from "../state.js";
import { STATUSES } from "../streaming.js";
import {
  type Render,
  bytesInWords,
  capitalised,
  choice,
  renderAll,
  settingOf,
  slider,
} from "./controls.js";

const STATUS_WORDS: Record<StreamStatus, string> = {
  chosen: "chosen",
  streamed: "streamed",
  skipped: "skipped",
  unseen: "not met",
};

export function streamPanel(state: State): Render {
  const { importance } = state.scene.level.scenery;
  const note = find("#planner-note", HTMLElement);
  const activities = Object.keys(importance).map((activity) => {
    const { label, render } = choice(
      "activity",
      activity,
      capitalised(activity),
      settingOf(state, "activity"),
    );
    find("#activity", HTMLElement).append(label);
    return render;
  });
  return renderAll([
    ...activities,
    slider("budget", settingOf(state, "budgetShare"), () => {
      const { streaming, level } = state.scene;
      return `${bytesInWords(streaming.budgetBytes)} of the level's ${bytesInWords(level.sceneryBytes)}`;
    }),
    ...keysOf(STREAM_POLICIES).map((policy) => plannerRow(state, policy)),
    ...keysOf(STATUS_WORDS).map((status) => statusEntry(state, status)),
    ...Object.keys(importance[state.settings.activity]).map((kind) => kindEntry(state, kind)),
    objectTip(state),
    () => {
      const { label, about } = STREAM_POLICIES[state.settings.planner];
      const round = `round ${state.scene.walk.length} of ${MAX_ROUNDS}`;
      setText(
        note,
        `“${label}” ${about} All four plan the same walk, once a second (${round}), and plan it afresh when you change anything.`,
      );
    },
  ]);
}

function plannerRow(state: State, policy: StreamPolicy): Render {
  const { label, render } = choice(
    "planner",
    policy,
    STREAM_POLICIES[policy].label,
    settingOf(state, "planner"),
  );
  const [spent, gained] = [create("td"), create("td")];
  const row = create("tr", {}, create("th", { scope: "row" }, label), spent, gained);
  find("#planners tbody", HTMLElement).append(row);
  const showBar = (cell: HTMLElement, text: string, share: number): void => {
    setText(cell, text);
    cell.style.setProperty("--share", `${(100 * share || 0).toFixed(1)}%`);
  };
  return (palette) => {
    const { outcomes, budgetBytes } = state.scene.streaming;
    const { spentBytes, gainedImportance } = outcomes[policy];
    const best = Math.max(...Object.values(outcomes).map((each) => each.gainedImportance));
    render(palette);
    showBar(spent, bytesInWords(spentBytes), spentBytes / budgetBytes);
    showBar(gained, gainedImportance.toFixed(1), gainedImportance / best);
    setData(row, { policy, spentBytes, budgetBytes });
  };
}

function statusEntry(state: State, status: StreamStatus): Render {
  const { item, render } = legendEntry("#statuses", "treasure", status, () => {
    const { level, streaming } = state.scene;
    const { statuses } = streaming.outcomes[state.settings.planner];
    const found = level.scenery.objects.filter((_, index) => STATUSES[statuses[index]] === status);
    setData(item, { status, ids: found.map((object) => object.id).join(" ") });
    return `${found.length} ${STATUS_WORDS[status]}`;
  });
  return render;
}

function kindEntry(state: State, kind: string): Render {
  const words = (): string => `${kind} ${importanceOf(state, kind)}`;
  return legendEntry("#kinds", kind, "streamed", words).render;
}

function legendEntry(
  list: string,
  kind: string,
  status: StreamStatus,
  words: () => string,
): { item: HTMLElement; render: Render } {
  const side = 48;
  const icon = create("canvas", { width: side, height: side, ariaHidden: "true" });
  const text = create("span");
  const item = create("li", {}, icon, text);
  find(list, HTMLElement).append(item);
  let drawnWith: Palette | undefined;
  const render: Render = (palette) => {
    setText(text, words());
    if (drawnWith === palette) return;
    drawnWith = palette;
    const context = contextOf(icon);
    context.clearRect(0, 0, side, side);
    drawObject(context, palette, kind, status, { x: side / 2, y: side / 2 }, 2.15);
  };
  return { item, render };
}

/** Describes the object under the pointer, in a corner of the map. */
function objectTip(state: State): Render {
  const tip = find("#object-tip", HTMLElement);
  return () => {
    const { inspected, planner } = state.settings;
    if (inspected === undefined) return setText(tip, "");
    const { level, streaming } = state.scene;
    const { id, kind, bytes } = level.scenery.objects[inspected];
    const status = STATUSES[streaming.outcomes[planner].statuses[inspected]];
    const reason = streaming.whySkipped(planner, id);
    const why = reason ? `: ${SKIP_REASONS[reason]}` : "";
    const facts = `${bytesInWords(bytes)}, importance ${importanceOf(state, kind)}`;
    setText(tip, `${capitalised(kind)}, ${facts}. ${capitalised(STATUS_WORDS[status])}${why}.`);
  };
}

function importanceOf({ scene, settings }: State, kind: string): number {
  return scene.level.scenery.importance[settings.activity][kind];
}
