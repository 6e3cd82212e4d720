// GLTFLoader reads only what a scene uses, so real files carry faults in the rest that nobody has
// seen. Such a fault is a warning here, and the broken item is emptied. A fault in something that
// is used refuses the file, or it would fail only in a player's browser.

import { HexnapError } from "../../../runtime/errors.js";
import { badData } from "../../files.js";
import {
  UNUSED_ACCESSOR,
  accessorsOf,
  formatOf,
  lookUp,
  readAccessor,
  viewsOf,
} from "./accessors.js";
import { DracoReader, dracoViewOf } from "./codecs.js";
import { instanceAttributes, parentsFirst } from "./instances.js";
import { textureSlots } from "./materials.js";
import type { Animation, Gltf, Model, Node, Texture } from "./types.js";

/** What these hold is free text, or is not glTF's to interpret. */
const OPAQUE_KEYS = new Set(["asset", "name", "uri", "extras", "extensions"]);

/** Some serialisers write `null` for every property that is not set, or put indices in quotes. */
export function tidyJson(json: object): void {
  const owner = json as Record<string, unknown>;
  for (const [key, value] of Object.entries(owner)) {
    if (value === null) {
      if (!Array.isArray(owner)) delete owner[key];
    } else if (OPAQUE_KEYS.has(key)) continue;
    else if (typeof value === "object") tidyJson(value);
    else if (typeof value === "string" && /^\d+$/.test(value)) owner[key] = Number(value);
  }
}

/** Whether an error is the file's fault. A field of the wrong type surfaces as a TypeError. */
export function isFault(error: unknown): error is Error {
  return error instanceof HexnapError ? error.code === "bad-data" : error instanceof TypeError;
}

/** The nodes that scenes, their skins and animations use. In a file with no scene, all are used. */
function usedNodes({ scenes = [], nodes = [], skins, animations = [] }: Gltf): Set<number> {
  if (scenes.length === 0) return new Set(nodes.keys());
  const channels = animations.flatMap((animation) => animation.channels ?? []);
  const used = new Set([
    ...scenes.flatMap((scene) => scene.nodes ?? []),
    ...channels.flatMap(({ target }) => target.node ?? []),
  ]);
  const seenSkins = new Set<number | undefined>([undefined]);
  for (const index of used) {
    const { children = [], skin } = lookUp("node", nodes, index);
    const joints = seenSkins.has(skin) ? [] : lookUp("skin", skins, skin).joints;
    seenSkins.add(skin);
    for (const next of [...children, ...joints]) used.add(next);
  }
  return used;
}

/** glTF allows a node one parent. Given several, it stays with the last used one, as in three.js. */
function keepOneParent(nodes: Node[], used: Set<number>): void {
  const parents = new Map<number, number>();
  nodes.forEach(({ children = [] }, index) => {
    for (const child of children) {
      if (used.has(index) || !used.has(parents.get(child)!)) parents.set(child, index);
    }
  });
  nodes.forEach((node, index) => {
    const own = [...new Set(node.children)].filter((child) => parents.get(child) === index);
    if (node.children) node.children = own.length > 0 ? own : undefined;
  });
}

export class Mender {
  readonly #model: Model;
  /** Why each buffer view that could not be read is empty. */
  readonly #viewFaults: Map<number, Error>;
  /** The first fault of each kind of item, and how many there were. */
  readonly #faults = new Map<string, { message: string; count: number }>();
  readonly #soundAccessors = new Set<number>();

  constructor(model: Model, viewFaults: Map<number, Error>) {
    this.#model = model;
    this.#viewFaults = viewFaults;
  }

  /** Checks every item, undoes Draco compression, and returns warnings. */
  async run(): Promise<string[]> {
    const { json } = this.#model;
    const { nodes = [], meshes = [], skins = [], accessors = [] } = json;
    const used = usedNodes(json);
    const usedMeshes = new Set([...used].map((node) => nodes[node].mesh));
    const usedSkins = new Set([...used].map((node) => nodes[node].skin));
    if (
      !this.#passes("scene", false, () => lookUp("scene", json.scenes ?? [{}], json.scene ?? 0))
    ) {
      json.scene = json.scenes?.length ? 0 : undefined;
    }

    const draco = await DracoReader.for(this.#model);
    meshes.forEach((mesh, index) => {
      const check = (): void => {
        for (const primitive of mesh.primitives) {
          if (primitive.material !== undefined) {
            lookUp("material", json.materials, primitive.material);
          }
          this.#checkView(dracoViewOf(primitive));
          draco?.decode(primitive);
          for (const accessor of accessorsOf(primitive)) this.#checkAccessor(accessor);
        }
      };
      if (!this.#passes("mesh", usedMeshes.has(index), check)) mesh.primitives = [];
    });
    draco?.dropSpent();

    const soundSkins = skins.map(({ joints, inverseBindMatrices }, index) =>
      this.#passes("skin", usedSkins.has(index), () => {
        for (const joint of joints) lookUp("node", nodes, joint);
        if (inverseBindMatrices !== undefined) this.#checkAccessor(inverseBindMatrices);
      }),
    );
    const ordered = new Set(parentsFirst(nodes));
    nodes.forEach((node, index) => {
      const check = (): void => {
        if (!ordered.has(index)) throw badData("a node is its own ancestor");
        for (const child of node.children ?? []) lookUp("node", nodes, child);
        if (node.mesh !== undefined) lookUp("mesh", meshes, node.mesh);
        if (node.skin !== undefined && !soundSkins[node.skin]) lookUp("skin", [], node.skin);
        for (const accessor of Object.values(instanceAttributes(node))) {
          this.#checkAccessor(accessor);
        }
      };
      if (!this.#passes("node", used.has(index), check)) nodes[index] = { name: node.name };
    });
    keepOneParent(nodes, used);
    for (const animation of json.animations ?? []) this.#checkAnimation(animation);
    for (const index of accessors.keys()) {
      const check = (): void => this.#checkAccessor(index);
      if (!this.#passes("accessor", false, check)) accessors[index] = UNUSED_ACCESSOR;
    }
    const imageViews = new Set(json.images?.map(({ bufferView }) => bufferView));
    for (const index of this.#viewFaults.keys()) {
      if (!imageViews.has(index)) this.#passes("buffer view", false, () => this.#checkView(index));
    }
    return [...this.#faults].map(([kind, { message, count }]) => {
      const items = count === 1 ? `one unused ${kind} is` : `${count} unused ${kind} entries are`;
      return `${items} broken, and left out: ${message}`;
    });
  }

  /** Runs the check of one item, and lets its failure through only if the item is used. */
  #passes(kind: string, isUsed: boolean, check: () => void): boolean {
    try {
      check();
      return true;
    } catch (error) {
      if (isUsed || !isFault(error)) throw error;
      const { message, count } = this.#faults.get(kind) ?? { message: error.message, count: 0 };
      this.#faults.set(kind, { message, count: count + 1 });
      return false;
    }
  }

  #checkView(index: number | undefined): void {
    if (index === undefined) return;
    if (this.#viewFaults.has(index)) throw this.#viewFaults.get(index)!;
    lookUp("buffer view", this.#model.views, index);
  }

  #checkAccessor(index: number): void {
    if (this.#soundAccessors.has(index)) return;
    const accessor = lookUp("accessor", this.#model.json.accessors, index);
    for (const view of viewsOf(accessor)) this.#checkView(view);
    // An accessor with no data may be too long to read, since its limit has not been checked yet.
    if (accessor.bufferView === undefined) formatOf(`accessor ${index}`, accessor);
    else readAccessor(this.#model, index);
    this.#soundAccessors.add(index);
  }

  #checkAnimation(animation: Animation): void {
    const { channels = [], samplers = [] } = animation;
    const played = channels.filter(({ target }) => target.node !== undefined);
    for (const { sampler } of played) lookUp("sampler", samplers, sampler);
    const used = new Set(played.map(({ sampler }) => sampler));
    const sound = samplers.filter(({ input, output }, index) =>
      this.#passes("sampler", used.has(index), () => {
        for (const accessor of [input, output]) this.#checkAccessor(accessor);
      }),
    );
    const places = new Map(sound.map((sampler, place) => [sampler, place]));
    animation.samplers = sound;
    animation.channels = channels.flatMap((channel) => {
      const sampler = places.get(samplers[channel.sampler]);
      return sampler === undefined ? [] : { ...channel, sampler };
    });
  }
}

/**
 * Takes the images that are `missing` or not listed out of the textures, and the textures that are
 * left with none out of the materials. Returns warnings for what no missing image explains.
 */
export function dropEmptyTextures(json: Gltf, missing: Set<number>): string[] {
  const slots = textureSlots(json, json.materials);
  const isLost = (image: number | undefined): boolean =>
    image !== undefined && (missing.has(image) || !json.images?.[image]);
  for (const texture of json.textures ?? []) {
    if (isLost(texture.source)) delete texture.source;
    const choices = Object.entries(texture.extensions ?? {}) as [string, Texture | null][];
    const kept = choices.filter(([, choice]) => !isLost(choice?.source));
    texture.extensions = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }
  // An unknown extension may supply a texture with no image.
  const empty = slots.filter(({ texture }) => texture.source === undefined && !texture.extensions);
  for (const slot of empty) slot.remove();
  const isExplained = empty.every(({ images }) => images.some((image) => missing.has(image)));
  return isExplained ? [] : ["a material names a texture that has no image; baked without it"];
}
