import type { StreamStatus } from "hexnap";

import { contextOf } from "../../../shared/canvas.js";
import { create, find, setData, setText } from "../../../shared/dom.js";
import type { Palette } from "../../../shared/palette.js";
import { bytesInWords, capitalised } from "../../../shared/words.js";
import { NO_MODELS, importanceOf, kindsOf } from "../download/objects.js";
import { drawObject } from "../draw/objects.js";
import { STREAM_POLICIES, type StreamPolicy, keysOf } from "../policies.js";
import type { State } from "../state.js";
import {
  type Render,
  button,
  choice,
  fieldOf,
  listOf,
  renderAll,
  showShare,
  slider,
  whenChanged,
} from "./controls.js";
import { fateInWords } from "./gallery.js";

const STATUS_WORDS: Record<StreamStatus, string> = {
  chosen: "chosen",
  streamed: "streamed",
  skipped: "skipped",
  unseen: "not met",
};

/** The legend lists no more kinds than this. */
const MAX_KINDS = 24;

export function streamPanel(state: State): Render {
  const [note, empty] = [find("#planner-note", HTMLElement), find("#no-objects", HTMLElement)];
  const unlisted = find("#no-models", HTMLElement);
  const activities = listOf(
    find("#activity", HTMLElement),
    () => Object.keys(state.scenario.importance),
    (name) => choice("activity", name, capitalised(name), fieldOf(state, "activity")),
  );
  const kinds = listOf(
    find("#kinds", HTMLElement),
    () => kindsOf(state.scenario).slice(0, MAX_KINDS),
    (kind) => legendEntry(kind, "streamed", () => `${kind} ${importanceOf(state.scenario, kind)}`),
  );
  const plans = renderAll([
    ...keysOf(STREAM_POLICIES).map((policy) => plannerRow(state, policy)),
    ...keysOf(STATUS_WORDS).map((status) => statusEntry(state, status)),
  ]);
  const notes: Render = () => {
    const { label, about } = STREAM_POLICIES[state.scenario.planner];
    const { manifest, objects, modelBytes } = state.playback.streamer.objectList;
    const fetches = modelBytes > 0 ? ", and the one you pick downloads real files" : "";
    setText(note, `“${label}” ${about} All four plan the same walk once a second${fetches}.`);
    unlisted.hidden = manifest !== NO_MODELS || objects.length === state.scenario.objects.length;
    empty.hidden = objects.length > 0 || !unlisted.hidden;
    for (const part of document.querySelectorAll<HTMLElement>("#stream .with-models")) {
      part.hidden = modelBytes === 0;
    }
  };
  return renderAll([
    whenChanged(
      () => [state.scenario, state.playback.streamer],
      renderAll([activities, kinds, notes]),
    ),
    whenChanged(() => [state.scenario, state.playback.streamer.download.look], plans),
    slider(state, "budget", fieldOf(state, "budgetShare"), () => {
      const { streaming, objectList } = state.playback.streamer;
      return `${bytesInWords(streaming.budgetBytes)} of the level's ${bytesInWords(objectList.bytes)}`;
    }),
    linkSlider(state),
    receivedBar(state),
    objectTip(state),
  ]);
}

/** Each step of the slider doubles the link's speed. */
function linkSlider(state: State): Render {
  const speed = fieldOf(state, "linkBytesPerSecond");
  return slider(
    state,
    "link",
    { get: () => Math.log2(speed.get() / 1000), set: (steps) => speed.set(1000 * 2 ** steps) },
    () => `${bytesInWords(speed.get())}/s`,
  );
}

function receivedBar(state: State): Render {
  const bar = find("#received", HTMLElement);
  button("start-over", () => {
    state.playback.startOver();
    state.redraw();
  });
  return () => {
    const { receivedBytes, arrivals } = state.playback.streamer.download;
    const { budgetBytes } = state.playback.streamer.streaming;
    const failed = [...arrivals.values()].filter(({ problem }) => problem).length;
    const words = `Received ${bytesInWords(receivedBytes)} of ${bytesInWords(budgetBytes)}`;
    showShare(bar, failed ? `${words}, ${failed} failed` : words, receivedBytes / budgetBytes);
    setData(bar, { receivedBytes, budgetBytes });
  };
}

function plannerRow(state: State, policy: StreamPolicy): Render {
  const { item, render } = choice(
    "planner",
    policy,
    STREAM_POLICIES[policy].label,
    fieldOf(state, "planner"),
  );
  const [spent, gained] = [create("td", { className: "bar" }), create("td", { className: "bar" })];
  const row = create("tr", {}, create("th", { scope: "row" }, item), spent, gained);
  find("#planners tbody", HTMLElement).append(row);
  return (palette) => {
    const { planners, budgetBytes } = state.playback.streamer.streaming;
    const { spentBytes, gainedImportance } = planners[policy];
    const best = Math.max(...Object.values(planners).map((each) => each.gainedImportance));
    render(palette);
    showShare(spent, bytesInWords(spentBytes), spentBytes / budgetBytes);
    showShare(gained, gainedImportance.toFixed(1), gainedImportance / best);
    setData(row, { policy, spentBytes, budgetBytes });
  };
}

function statusEntry(state: State, status: StreamStatus): Render {
  const { item, render } = legendEntry("treasure", status, () => {
    const { streamer } = state.playback;
    const found = streamer.objectList.objects.filter(
      (object) => streamer.status(object) === status,
    );
    setData(item, { status, ids: found.map((object) => object.id).join(" ") });
    return `${found.length} ${STATUS_WORDS[status]}`;
  });
  find("#statuses", HTMLElement).append(item);
  return render;
}

function legendEntry(
  kind: string,
  status: StreamStatus,
  words: () => string,
): { item: HTMLElement; render: Render } {
  const side = 48;
  const icon = create("canvas", { width: side, height: side, ariaHidden: "true" });
  const text = create("span");
  const item = create("li", {}, icon, text);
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
    const { playback, settings } = state;
    const { objects } = playback.streamer.objectList;
    const object =
      settings.inspected === undefined
        ? undefined
        : objects.find(({ id }) => id === settings.inspected);
    if (!object) return setText(tip, "");
    const facts = `${bytesInWords(object.bytes)}, importance ${importanceOf(playback.scenario, object.kind)}`;
    setText(tip, `${capitalised(object.name)}, ${facts}. ${fateInWords(state, object)}.`);
  };
}
