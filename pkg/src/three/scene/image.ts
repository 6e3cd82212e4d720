// One image of a loaded scene, which gives each size that comes to every texture that shows it.

import type { Texture } from "three";

import { closeImage } from "./decode-image.js";

/** A decoded size, held by a texture that is never drawn. */
export interface Picture {
  texture: Texture;
  /** Whether other scenes show it too, so that this one must not close it. */
  isShared: boolean;
}

export class SceneImage {
  /** The shared texture that this shows or waits for, which lives as long as its textures do. */
  shared: object | undefined;
  /** The size that is shown. There is none until the parser loads the image. */
  #shown: { source: Texture["source"]; image: unknown; isShared: boolean } | undefined;
  /** The sources of earlier sizes, which a texture that was made with `copy` may still have. */
  readonly #oldSources: Texture["source"][] = [];
  /** The textures are held weakly, since a game may clone and drop any number. */
  #textures: WeakRef<Texture>[] = [];
  /** Decodes the best size that has come, if that is not shown yet. */
  #next: (() => Promise<Picture>) | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  /** Takes the textures that the parser made of the base's size. Later calls do nothing. */
  adopt(textures: Texture[]): void {
    if (this.#shown) return;
    const [{ source }] = textures;
    this.#shown = { source, image: source.data, isShared: false };
    for (const texture of textures) this.#follow(texture);
  }

  /** Shows a larger size. If no texture shows the image yet, it is decoded once one does. */
  offer(decode: () => Promise<Picture>): Promise<void> {
    this.#next = decode;
    return this.refresh();
  }

  refresh(): Promise<void> {
    const turn = this.#queue.then(async () => {
      const decode = this.#next;
      if (!decode || !this.#shown || this.#isClosed) return;
      this.#next = undefined;
      this.#show(await decode());
    });
    this.#queue = turn.catch(() => {});
    return turn;
  }

  close(): void {
    this.#isClosed = true;
    this.#next = undefined;
    if (!this.#shown?.isShared) closeImage(this.#shown?.image);
  }

  #show({ texture: next, isShared }: Picture): void {
    const old = this.#shown!;
    // The game may have set `texture.image`, which changes the source in place.
    if (this.#isClosed || old.source.data !== old.image) {
      if (!isShared) closeImage(next.source.data);
      return;
    }
    this.#textures = this.#textures.filter((held) => held.deref()?.source === old.source);
    const textures = this.#textures.map((held) => held.deref()!);
    // A texture on the GPU cannot change its size.
    for (const texture of textures) texture.dispose();
    for (const texture of textures) {
      texture.source = next.source;
      texture.mipmaps = next.mipmaps.slice(0);
      texture.userData.mimeType = next.userData.mimeType as string;
      // `needsUpdate` would also upload a shared source again, once for each scene.
      Object.assign(texture, { version: texture.version + 1 });
    }
    this.#shown = { source: next.source, image: next.source.data, isShared };
    if (old.isShared || next.mipmaps.length > 0) return;
    this.#oldSources.push(old.source);
    for (const source of this.#oldSources) source.data = next.source.data;
    closeImage(old.image);
  }

  /** three.js has no event for a clone, so the texture gets a `clone` that tracks each copy. */
  #follow(texture: Texture): Texture {
    this.#textures.push(new WeakRef(texture));
    const clone = texture.clone.bind(texture);
    const value = (): Texture => this.#follow(clone());
    return Object.defineProperty(texture, "clone", { value, configurable: true, writable: true });
  }
}
