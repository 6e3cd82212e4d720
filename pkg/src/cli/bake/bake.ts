// Bakes one model into a scene file, and summarises the result.

import type { Binding } from "../../assets/container/format.js";
import { writeScene } from "../../assets/container/write.js";
import { sum } from "../../runtime/sum.js";
import { cheaperWhole, chooseBase } from "./base/choose.js";
import { misplacedByLevel } from "./base/misplaced.js";
import { bundlesOf } from "./bundles.js";
import { takeClips } from "./clips/tracks.js";
import { type SurfaceUse, usesOf } from "./coverage.js";
import { instancesOf } from "./gltf/instances.js";
import type { Gltf, Model } from "./gltf/types.js";
import type { SharedFile } from "./images/shared.js";
import { type ImageSettings, imageTracks } from "./images/tracks.js";
import { withJunctionsLocked } from "./junctions.js";
import { type Track, orderScene } from "./order.js";
import { packGlb } from "./pack.js";
import { type BuiltStream, type StreamSettings, buildStreams, trianglesIn } from "./streams.js";
import { keyframeAccessors, strippedGlb } from "./strip.js";
import { type BakeSummary, summaryOf } from "./summary.js";
import { type Surface, surfacesOf } from "./surfaces.js";
import { dropUnreadTangents } from "./tangents.js";
import { diagonalOf } from "./touching.js";

export interface BakeSettings extends StreamSettings, ImageSettings {
  /** The farthest that a baked clip may put a point from its place, as a share of its rig's size. */
  animationShare: number;
  /** Whether tangents stay even where no material reads them. */
  keepsTangents: boolean;
}

/** The stages of a bake, each with the share of the progress bar at which it starts and ends. */
const STAGES = {
  meshes: [0.05, 0.45],
  "first prefix": [0.45, 0.55],
  textures: [0.55, 0.95],
  animations: [0.95, 1],
};

/** The mesh's name, and the primitive's if the mesh is in several parts. */
function nameOf(json: Gltf, surfaces: Surface[]): string {
  const [{ mesh, primitive }] = surfaces[0].uses;
  const { name, primitives } = json.meshes![mesh];
  const label = `${name || `mesh ${mesh}`}`;
  if (surfaces.length === primitives.length) return label;
  return `${label}/${json.materials?.[primitive.material ?? -1]?.name || primitives.indexOf(primitive)}`;
}

function meshTrack(
  stream: BuiltStream,
  index: number,
  uses: SurfaceUse[],
  baseShare: number,
): Track {
  const { surfaces, bytes, table } = stream;
  const misplaced = misplacedByLevel(
    stream,
    baseShare,
    sum(uses, (each) => each.area),
  );
  const copies = sum(uses, (each) => each.triangles) / trianglesIn(surfaces);
  const weight = sum(uses, (each) => each.weight);
  const prefixes = table.map((level, at) => ({
    bytes: level.bytes,
    triangles: Math.round(level.triangles * copies),
    loss: weight * level.error ** 2,
    misplaced: misplaced[at],
  }));
  return { kind: "mesh", index, bytes, prefixes };
}

export async function bake(
  model: Model,
  settings: BakeSettings,
  onProgress: (share: number, stage: string) => void,
  warnings: string[],
): Promise<{ file: Uint8Array; needs: SharedFile[]; summary: BakeSummary }> {
  const { json } = model;
  const progressOf = (stage: keyof typeof STAGES) => (share: number) => {
    const [start, end] = STAGES[stage];
    onProgress(start + share * (end - start), stage);
  };
  progressOf("meshes")(0);
  const tangents = settings.keepsTangents ? [] : dropUnreadTangents(json);
  const instances = instancesOf(model);
  const surfaces = surfacesOf(model, warnings);
  let fixedTriangles = 0;
  const bundles = withJunctionsLocked(bundlesOf(surfaces, instances), instances);
  const streams = buildStreams(bundles, settings, progressOf("meshes"), (surface, reason) => {
    warnings.push(`${nameOf(json, [surface])} is kept as it is, with no levels: ${reason}`);
    fixedTriangles += sum(usesOf(surface, instances), (each) => each.triangles);
  });

  const usesIn = (stream: BuiltStream): SurfaceUse[] =>
    stream.surfaces.flatMap((surface) => usesOf(surface, instances));
  const bindings = new Map<Surface, Binding>();
  const diagonals = streams.map((stream) => diagonalOf(stream.surfaces));
  /** The loss if each mesh's error were its own diagonal. */
  let sizeLoss = 0;
  let area = 0;
  const tracks = streams.map((stream, index) => {
    progressOf("first prefix")(index / streams.length);
    stream.surfaces.forEach((surface, group) => bindings.set(surface, { stream: index, group }));
    const uses = usesIn(stream);
    sizeLoss += sum(uses, (use) => use.weight) * diagonals[index] ** 2;
    area += sum(uses, (use) => use.area);
    return meshTrack(stream, index, uses, settings.baseShare);
  });
  progressOf("textures")(0);
  const images = await imageTracks(
    model,
    { surfaces, instances },
    settings,
    progressOf("textures"),
    warnings,
  );
  tracks.push(...images.tracks);
  const dropped = tangents.concat(keyframeAccessors(json));
  progressOf("animations")(0);
  const clips = takeClips(model, settings.animationShare);

  const gltf = packGlb(strippedGlb(model, bindings, images.baseImages, dropped));
  const goal = {
    rmsLoss: settings.baseShare ** 2 * sizeLoss,
    sceneBytes: gltf.bytes.length,
    clipBytes: sum(clips, ({ bytes }) => bytes.length),
  };
  const basePrefixes = chooseBase(tracks, goal);
  streams.forEach((stream, index) => {
    const plain = !settings.allLevels && cheaperWhole(stream, tracks[index], basePrefixes[index]);
    if (!plain) return;
    streams[index] = plain;
    tracks[index] = meshTrack(plain, index, usesIn(plain), settings.baseShare);
    basePrefixes[index] = 0;
  });
  const levels = orderScene({ gltf, tracks, clips, area, fixedTriangles, basePrefixes });
  const file = writeScene(levels);
  const misplacedArea = sum(
    [...tracks.keys()],
    (at) => tracks[at].prefixes[basePrefixes[at]].misplaced?.area ?? 0,
  );
  const summary = {
    ...summaryOf(file, levels, images.baseImages),
    triangles: sum(surfaces, (each) => trianglesIn([each]) * each.uses.length),
    misplacedShare: misplacedArea / area || 0,
    meshes: streams.map(({ surfaces, table, isBorderLocked }, index) => ({
      name: nameOf(json, surfaces),
      isBorderLocked,
      diagonal: diagonals[index],
      base: table[basePrefixes[index]],
      full: table.at(-1)!,
    })),
  };
  return { file, needs: images.needs, summary };
}
