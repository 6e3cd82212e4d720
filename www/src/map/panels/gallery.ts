// One card for each kind of object, large enough to watch its model refine.

import { create, find, setData, setText } from "../../page/dom.js";
import { type MapObject, nameOf } from "../download/catalogue.js";
import { drawObject } from "../draw/objects.js";
import { contextOf } from "../draw/pen.js";
import { pictureOf } from "../draw/pictures.js";
import { PORTRAIT_PX } from "../draw/portrait.js";
import { SKIP_REASONS } from "../policies.js";
import type { State } from "../state.js";
import { type Render, capitalised, renderAll, showShare } from "./controls.js";

/** A card stays with its model for this long after the latest bytes. */
const LINGER_MS = 2000;

export function galleryPanel(state: State): Render {
  const { importance } = state.scene.level.catalogue;
  const kinds = Object.keys(importance[state.settings.activity]);
  return renderAll(kinds.map((kind) => card(state, kind)));
}

/** Why an object has no model, or how many triangles its model has. */
export function fateInWords({ scene: { download } }: State, { id, asset }: MapObject): string {
  const { mesh, problem } = download.arrivals.get(asset.path) ?? {};
  if (problem) return `Failed: ${problem}`;
  if (mesh) return `${(mesh.indices.length / 3).toLocaleString("en")} triangles`;
  const reason = download.whySkipped(id);
  if (reason) return `Skipped: ${SKIP_REASONS[reason]}`;
  return download.status(id) === "unseen" ? "Not met yet" : "On its way";
}

function card(state: State, kind: string): Render {
  const canvas = create("canvas", { width: PORTRAIT_PX, height: PORTRAIT_PX, ariaHidden: "true" });
  const [name, bytes, fate] = [create("b"), create("span", { className: "bar" }), create("span")];
  const item = create("li", {}, canvas, name, bytes, fate);
  find("#gallery", HTMLElement).append(item);
  let object: MapObject | undefined;
  let drawnWith: unknown[] = [];

  return (palette) => {
    const { download } = state.scene;
    object = featured(state, kind, object);
    if (item.hidden !== !object) item.hidden = !object;
    if (!object) return;
    const { asset, id } = object;
    const { receivedBytes = 0, mesh, problem } = download.arrivals.get(asset.path) ?? {};
    setText(name, capitalised(nameOf(asset)));
    showShare(
      bytes,
      `${(receivedBytes / 1e3).toFixed(1)} of ${(asset.bytes / 1e3).toFixed(1)} kB`,
      receivedBytes / asset.bytes,
    );
    setText(fate, fateInWords(state, object));
    item.classList.toggle("failed", problem !== undefined);
    setData(item, { kind, asset: asset.path, triangles: (mesh?.indices.length ?? 0) / 3 });

    const picture = pictureOf(download, asset);
    const status = download.status(id) === "skipped" ? "skipped" : "unseen";
    const inputs = [picture, status, palette];
    if (inputs.every((input, index) => input === drawnWith[index])) return;
    drawnWith = inputs;
    const context = contextOf(canvas);
    const middle = { x: PORTRAIT_PX / 2, y: PORTRAIT_PX / 2 };
    context.clearRect(0, 0, PORTRAIT_PX, PORTRAIT_PX);
    if (picture) context.drawImage(picture.large, 0, 0);
    else drawObject(context, palette, kind, status, middle, 5);
  };
}

/** The object under the pointer, or else the one of this kind with the latest news. */
function featured(state: State, kind: string, shown?: MapObject): MapObject | undefined {
  const { download, level } = state.scene;
  const { objects } = level.catalogue;
  const inspected = objects[state.settings.inspected ?? -1] as MapObject | undefined;
  if (inspected?.kind === kind) return inspected;
  const news = (object: MapObject): number => {
    const arrival = download.arrivals.get(object.asset.path);
    if (arrival) return arrival.changedMs + (object === shown ? LINGER_MS : 0);
    return download.status(object.id) === "unseen" ? -2 : -1;
  };
  return objects.filter((object) => object.kind === kind).sort((a, b) => news(b) - news(a))[0];
}
