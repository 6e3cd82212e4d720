import type { AnimationClip } from "three";
import type { GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import type { SceneLevel } from "../../assets/container/index.js";
import type { SceneLod } from "../lod/scene-lod.js";

/** A baked scene, or where to find one. Bytes and a 206 response may be a prefix of it. */
export type SceneSource =
  string | URL | Response | ReadableStream<Uint8Array> | Uint8Array | ArrayBuffer;

/** The level that a scene has reached. */
export interface SceneProgress extends SceneLevel {
  /** The size of the whole file. */
  totalBytes: number;
}

/** A clip's name, its index in the file, or one of a scene's `animations`. */
export type ClipChoice = string | number | AnimationClip;

export interface LoadSceneOptions {
  /** Shares a budget with other scenes. By default the scene gets a `SceneLod` of its own. */
  lod?: SceneLod;
  /** Your own `GLTFLoader`, if it needs a KTX2 loader or plugins. */
  loader?: GLTFLoader;
  /** Aborting stops the download. A scene that was given out stays at the level that it had. */
  signal?: AbortSignal;
  /** The name or index of a clip to fetch ahead of the others, as `loadClip` would. */
  firstClip?: string | number;
  /** Called once for each clip, as its keys come. */
  onClip?: (clip: AnimationClip) => void;
  /** Called for the base, and for each level after it. */
  onProgress?: (progress: SceneProgress) => void;
  /**
   * Called for each failure after the base, but not for an abort. The default warns on the console.
   */
  onError?: (error: Error) => void;
}

/** What a scene's textures and clips know of the load that they belong to. */
export interface LoadContext {
  /** The scene's address, if it came from a URL or a `Response`. */
  url: string | undefined;
  /** Aborts with the game's signal, and when the scene is disposed of. */
  signal: AbortSignal;
  /** Resolves in a later task if this one has run long. Await it between pieces of work. */
  pause: () => Promise<void>;
  /** Tells the game of a failure that nothing awaits. */
  report: (error: Error) => void;
}

/** What `GLTFLoader` would give, and the means to refine it. */
export interface LoadedScene extends GLTF {
  /** Call its `update` once a frame: that is what brings new detail to the screen. */
  readonly lod: SceneLod;
  /** Resolves when all that the source held is in. Rejects on damage, a lost link or an abort. */
  readonly done: Promise<SceneProgress>;
  /** Whether a clip's keys have come. Until then it can be played, and holds the rest pose. */
  readonly hasClip: (clip: ClipChoice) => boolean;
  /**
   * Resolves with a clip once its keys have come, and fetches them out of turn if the scene has a
   * URL whose server takes ranges. With a prefix of bytes, it waits for `append`.
   */
  readonly loadClip: (clip: ClipChoice) => Promise<AnimationClip>;
  /** The names of the shared textures that the scene shows, which are files beside it. */
  readonly needs: readonly string[];
  /** Every level of the file. */
  readonly levels: readonly SceneLevel[];
  readonly progress: SceneProgress;
  /** The offset in the file that `append` goes on from, once earlier calls have settled. */
  readonly receivedBytes: number;
  /**
   * Takes the next bytes, or a reply to a request for them. Leave an array unchanged until this has
   * settled.
   */
  readonly append: (more: SceneSource) => Promise<SceneProgress>;
  /**
   * Ends the download, takes the scene out of its parent and its `lod`, and frees its meshes,
   * materials and textures, which its copies share. Safe to call twice.
   */
  readonly dispose: () => void;
}
