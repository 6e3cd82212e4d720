// One card for each kind of object, large enough to watch its model refine.

import { contextOf } from "../../../shared/canvas.js";
import { create, find, setData, setText } from "../../../shared/dom.js";
import { haveSameItems } from "../../../shared/lists.js";
import { capitalised, wholeNumber } from "../../../shared/words.js";
import type { MapObject } from "../download/objects.js";
import { drawObject } from "../draw/objects.js";
import { pictureOf } from "../draw/pictures.js";
import { PORTRAIT_PX } from "../draw/portrait.js";
import { SKIP_REASONS } from "../policies.js";
import type { State } from "../state.js";
import { type Render, listOf, showShare } from "./controls.js";

/** A card stays with its model for this long after the latest bytes. */
const LINGER_MS = 2000;

type Model = Required<MapObject>;

export function galleryPanel(state: State): Render {
  let known: { objects: MapObject[]; byKind: Map<string, Model[]> } | undefined;
  const modelsByKind = (): Map<string, Model[]> => {
    const { objects } = state.playback.streamer.objectList;
    if (known?.objects !== objects) {
      known = { objects, byKind: new Map() };
      for (const model of objects.filter((object): object is Model => object.asset !== undefined)) {
        if (!known.byKind.get(model.kind)?.push(model)) known.byKind.set(model.kind, [model]);
      }
    }
    return known.byKind;
  };
  return listOf(
    find("#gallery", HTMLElement),
    () => [...modelsByKind().keys()].sort(),
    (kind) => card(state, kind, () => modelsByKind().get(kind) ?? []),
  );
}

/** Why an object has no model, or how many triangles its model has. */
export function fateInWords({ playback: { streamer } }: State, object: MapObject): string {
  const { download } = streamer;
  const { mesh } = (object.asset && download.arrivals.get(object.asset.path)) ?? {};
  const problem = object.asset && download.problemOf(object.asset);
  if (problem) return `Failed: ${problem}`;
  if (mesh) return `${wholeNumber(mesh.indices.length / 3)} triangles`;
  const reason = streamer.whySkipped(object);
  if (reason) return `Skipped: ${SKIP_REASONS[reason]}`;
  if (streamer.status(object) === "unseen") return "Not met yet";
  return object.asset ? "On its way" : "In the plan";
}

function card(
  state: State,
  kind: string,
  models: () => Model[],
): { item: HTMLElement; render: Render } {
  const canvas = create("canvas", { width: PORTRAIT_PX, height: PORTRAIT_PX, ariaHidden: "true" });
  const [name, bytes, fate] = [create("b"), create("span", { className: "bar" }), create("span")];
  const item = create("li", {}, canvas, name, bytes, fate);
  let object: Model | undefined;
  let drawnWith: unknown[] = [];

  const render: Render = (palette) => {
    const { download } = state.playback.streamer;
    object = featured(state, models(), object);
    const { asset, id } = object;
    const { receivedBytes = 0, mesh } = download.arrivals.get(asset.path) ?? {};
    setText(name, capitalised(object.name));
    showShare(
      bytes,
      `${(receivedBytes / 1e3).toFixed(1)} of ${(asset.bytes / 1e3).toFixed(1)} kB`,
      receivedBytes / asset.bytes,
    );
    setText(fate, fateInWords(state, object));
    item.classList.toggle("failed", download.problemOf(asset) !== undefined);
    setData(item, { kind, asset: asset.path, triangles: (mesh?.indices.length ?? 0) / 3 });

    const picture = pictureOf(download, asset);
    const status = download.status(id) === "skipped" ? "skipped" : "unseen";
    const inputs = [picture, status, palette];
    if (haveSameItems(inputs, drawnWith)) return;
    drawnWith = inputs;
    const context = contextOf(canvas);
    const middle = { x: PORTRAIT_PX / 2, y: PORTRAIT_PX / 2 };
    context.clearRect(0, 0, PORTRAIT_PX, PORTRAIT_PX);
    if (picture) context.drawImage(picture.large, 0, 0);
    else drawObject(context, palette, kind, status, middle, 5);
  };
  return { item, render };
}

/** The object under the pointer, or else the one of this kind with the latest news. */
function featured(state: State, models: Model[], shown?: Model): Model {
  const { download } = state.playback.streamer;
  const news = (model: Model): number => {
    if (model.id === state.settings.inspected) return Infinity;
    const arrival = download.arrivals.get(model.asset.path);
    if (arrival) return arrival.changedMs + (model === shown ? LINGER_MS : 0);
    return download.status(model.id) === "unseen" ? -2 : -1;
  };
  return models.reduce((best, model) => (news(model) > news(best) ? model : best));
}
