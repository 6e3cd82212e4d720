import type { AssetLoader } from "../../assets/loader/asset-loader.js";
import type { Manifest } from "../../assets/loader/manifest.js";
import type { AssetLoaderOptions } from "../../assets/loader/types.js";
import { checkData, checkOptions, describe, invalid } from "../../runtime/check.js";
import { SceneLod } from "../lod/scene-lod.js";
import { checkLoader } from "../options.js";
import { defaultLoader } from "../scene/parse.js";
import { prepareDecoding } from "../workers/decoder.js";
import { Axes } from "./axes.js";
import { StreamedScene } from "./streamed-scene.js";
import type { StreamSceneOptions } from "./types.js";

type Source = string | URL | Manifest | AssetLoader;

function isLoader(source: Source): source is AssetLoader {
  return typeof (source as Partial<AssetLoader> | null)?.whySkipped === "function";
}

async function loaderFor(
  source: Source,
  options: Partial<AssetLoaderOptions>,
): Promise<AssetLoader> {
  // The loader is imported on demand, so that a page that only loads scenes does not fetch it.
  if (!isLoader(source)) return (await import("./open-loader.js")).openLoader(source, options);
  checkOptions("streamScene with a loader", options, {});
  if (source.receivedBytes > 0) {
    throw invalid("streamScene needs a loader that has fetched nothing yet");
  }
  return source;
}

/** A world that is still to come is waited for, unless the placements are in three.js's own axes. */
async function axesFor(
  up: "y" | "z" | undefined,
  coming: StreamSceneOptions["world"],
): Promise<Axes> {
  if (up === "y") return new Axes("y", "y");
  // The loader reports a world that fails.
  const world = await Promise.resolve(coming).catch(() => undefined);
  // A world of triangles was made from the scene, so the two have the same axes.
  const hasTriangles = world && "smallestGap" in world && world.smallestGap !== undefined;
  return new Axes(up ?? world?.up ?? "z", hasTriangles ? world.up : "y");
}

/**
 * Fills a three.js group with a manifest's objects as the camera nears them. Add the result's
 * `group` to a scene, and call its `update` once a frame.
 */
export async function streamScene(
  source: string | URL | Manifest | AssetLoader,
  options: StreamSceneOptions = {},
): Promise<StreamedScene> {
  checkData("streamScene", options, { lod: "object?", gltfLoader: "object?", up: "string?" });
  const { lod, gltfLoader, up, ...loaderOptions } = options;
  if (lod && !(lod instanceof SceneLod)) {
    throw invalid(`streamScene: lod must be a SceneLod, got ${describe(lod)}`);
  }
  checkLoader("streamScene: gltfLoader", gltfLoader);
  if (up !== undefined && up !== "y" && up !== "z") {
    throw invalid(`streamScene: up must be "y" or "z", got ${describe(up)}`);
  }
  const tools = Promise.all([
    gltfLoader ?? defaultLoader(),
    import("three/addons/utils/SkeletonUtils.js"),
  ]).then(([parser, { clone }]) => ({ gltfLoader: parser, clone }));
  // These load while the first models do, and a model that needs one reports its failure.
  tools.catch(() => {});
  const loader = await loaderFor(source, loaderOptions);
  if (loader.manifest.assets.some(({ path }) => path.endsWith(".hexnap"))) {
    prepareDecoding().catch(() => {});
  }
  return new StreamedScene({
    loader,
    lod,
    tools,
    world: options.world,
    axes: await axesFor(up ?? loader.manifest.up, options.world),
    ignoresKinds: !isLoader(source) && !options.importance,
  });
}
