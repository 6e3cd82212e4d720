import type { StreamStatus } from "hexnap";

import { create, find, setData, setText } from "../../page/dom.js";
import { nameOf } from "../download/catalogue.js";
import { drawObject } from "../draw/objects.js";
import { contextOf } from "../draw/pen.js";
import type { Palette } from "../palette.js";
import { STREAM_POLICIES, type StreamPolicy, keysOf } from "../policies.js";
import type { State } from "../state.js";
import {
  type Render,
  bytesInWords,
  capitalised,
  choice,
  renderAll,
  settingOf,
  showShare,
  slider,
} from "./controls.js";
import { fateInWords } from "./gallery.js";

const STATUS_WORDS: Record<StreamStatus, string> = {
  chosen: "chosen",
  streamed: "streamed",
  skipped: "skipped",
  unseen: "not met",
};

export function streamPanel(state: State): Render {
  const { importance } = state.scene.level.catalogue;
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
      return `${bytesInWords(streaming.budgetBytes)} of the level's ${bytesInWords(level.catalogue.bytes)}`;
    }),
    linkSlider(state),
    receivedBar(state),
    ...keysOf(STREAM_POLICIES).map((policy) => plannerRow(state, policy)),
    ...keysOf(STATUS_WORDS).map((status) => statusEntry(state, status)),
    ...Object.keys(importance[state.settings.activity]).map((kind) => kindEntry(state, kind)),
    objectTip(state),
    () => {
      const { label, about } = STREAM_POLICIES[state.settings.planner];
      setText(
        note,
        `“${label}” ${about} All four plan the same walk once a second, and the one you pick downloads real files.`,
      );
    },
  ]);
}

/** Each step doubles the speed. */
function linkSlider(state: State): Render {
  const speed = settingOf(state, "linkBytesPerSecond");
  return slider(
    "link",
    { get: () => Math.log2(speed.get() / 1000), set: (steps) => speed.set(1000 * 2 ** steps) },
    () => `${bytesInWords(speed.get())}/s`,
  );
}

function receivedBar(state: State): Render {
  const bar = find("#received", HTMLElement);
  find("#start-over", HTMLButtonElement).addEventListener("click", () => {
    state.scene.startOver();
    state.redraw();
  });
  return () => {
    const { receivedBytes, arrivals } = state.scene.download;
    const { budgetBytes } = state.scene.streaming;
    const failed = [...arrivals.values()].filter(({ problem }) => problem).length;
    const words = `Received ${bytesInWords(receivedBytes)} of ${bytesInWords(budgetBytes)}`;
    showShare(bar, failed ? `${words}, ${failed} failed` : words, receivedBytes / budgetBytes);
    setData(bar, { receivedBytes, budgetBytes });
  };
}

function plannerRow(state: State, policy: StreamPolicy): Render {
  const { label, render } = choice(
    "planner",
    policy,
    STREAM_POLICIES[policy].label,
    settingOf(state, "planner"),
  );
  const [spent, gained] = [create("td", { className: "bar" }), create("td", { className: "bar" })];
  const row = create("tr", {}, create("th", { scope: "row" }, label), spent, gained);
  find("#planners tbody", HTMLElement).append(row);
  return (palette) => {
    const { outcomes, budgetBytes } = state.scene.streaming;
    const { spentBytes, gainedImportance } = outcomes[policy];
    const best = Math.max(...Object.values(outcomes).map((each) => each.gainedImportance));
    render(palette);
    showShare(spent, bytesInWords(spentBytes), spentBytes / budgetBytes);
    showShare(gained, gainedImportance.toFixed(1), gainedImportance / best);
    setData(row, { policy, spentBytes, budgetBytes });
  };
}

function statusEntry(state: State, status: StreamStatus): Render {
  const { item, render } = legendEntry("#statuses", "treasure", status, () => {
    const { level, download } = state.scene;
    const found = level.catalogue.objects.filter(({ id }) => download.status(id) === status);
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
    const { inspected } = state.settings;
    if (inspected === undefined) return setText(tip, "");
    const object = state.scene.level.catalogue.objects[inspected];
    const { asset, kind } = object;
    const facts = `${bytesInWords(asset.bytes)}, importance ${importanceOf(state, kind)}`;
    setText(tip, `${capitalised(nameOf(asset))}, ${facts}. ${fateInWords(state, object)}.`);
  };
}

function importanceOf({ scene, settings }: State, kind: string): number {
  return scene.level.catalogue.importance[settings.activity][kind];
}
