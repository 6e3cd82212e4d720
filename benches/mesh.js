// The progressive mesh's error beside meshoptimizer's, and the size of its stream.

import { gzipSync } from "node:zlib";

import { ProgressiveMesh } from "hexnap";
import { MeshoptSimplifier } from "meshoptimizer";

import { meshesIn, simplifiedWithAttributes, skinLeftOut } from "../tests/support/mesh-assets.js";
import { appearanceAgainst, errorAgainst } from "../tests/support/mesh-measures.js";
import { simplifiedByPeer } from "../tests/support/mesh-shapes.js";
import { MESHES } from "./lib/meshes.js";
import { atMost, excerpt, isQuick, percent, region, rounded, span, targets } from "./lib/report.js";
import { mean } from "./lib/stats.js";

const SAMPLES = isQuick ? 400 : 20_000;
const ASSETS = {
  "Cesium Man (Cesium)": "CesiumMan.glb",
  "Fox (PixelMannen), unindexed": "Fox.glb",
  "Milk truck (Cesium)": "CesiumMilkTruck.glb",
  "Pirate (Clint Bellanger)": "pirate-meshopt.glb",
  "Spot (Keenan Crane)": "spot_quadrangulated.obj",
  "`featuretype.stl` (trimesh), CAD": "featuretype.stl",
  "`ADIS16480.stl` (trimesh), CAD": "ADIS16480.stl",
  "`cycloidal.ply` (trimesh), 100 parts": "cycloidal.ply",
};

const twoPlaces = (value) => value.toFixed(2);
const listed = (levels, key) => levels.map((level) => twoPlaces(level[key])).join(", ");

function compareMesh([name, load]) {
  const mesh = load();
  const [ours, measure] = [ProgressiveMesh.build(mesh), errorAgainst(mesh, SAMPLES)];
  const levels = [0.5, 0.1, 0.02].map((share) => {
    const peer = simplifiedByPeer(MeshoptSimplifier, mesh, Math.floor(ours.maxTriangles * share));
    ours.setTriangles(ours.maxTriangles * share);
    const [own, theirs] = [measure(ours.toMesh()), measure(peer)];
    const estimate = ours.error / own.diagonal / own.rms;
    return { rms: own.rms / theirs.rms, max: own.max / theirs.max, estimate };
  });
  const bytesPerTriangle = gzipSync(ours.toBytes()).length / ours.maxTriangles;
  ours.free();
  return { name, levels, bytesPerTriangle };
}

async function assetRow([name, file]) {
  const [mesh] = await meshesIn(file);
  const ours = ProgressiveMesh.build(mesh, skinLeftOut(mesh));
  const [error, appearance] = [errorAgainst, appearanceAgainst].map((of) => of(mesh, SAMPLES / 4));
  const levels = [0.5, 0.2].map((share) => {
    const peer = simplifiedWithAttributes(mesh, ours.setTriangles(ours.maxTriangles * share));
    const pair = [ours.toMesh(), peer].map((level) => ({ ...error(level), ...appearance(level) }));
    const peerShare = peer.indices.length / 3 / ours.maxTriangles;
    return { pair, rms: pair[0].rms / pair[1].rms, peerShare };
  });
  ours.free();
  const { pair, peerShare } = levels.at(-1);
  // A mesh without that attribute has nothing to lose.
  const both = (key, show) =>
    pair.some((level) => level[key] > 0) ? pair.map((level) => show(level[key])).join(", ") : "";
  const stop = peerShare > 0.22 ? `; meshoptimizer stops at ${percent(peerShare, 0)}` : "";
  return {
    Asset: name,
    "RMS error at 50, 20%": listed(levels, "rms") + stop,
    "Area whose UVs are over 2% off": both("slipped", percent),
    "Mean turn of normals": both("degrees", (degrees) => `${degrees.toFixed(1)}°`),
  };
}

const meshes = Object.entries(MESHES).map(compareMesh);
const all = (key) => meshes.flatMap(({ levels }) => levels.map((level) => level[key]));
const meanRatio = Math.exp(mean(all("rms").map(Math.log)));
region(
  "mesh",
  excerpt(
    meshes.map(({ name, levels, bytesPerTriangle }) => ({
      Mesh: name,
      "RMS error at 50, 10, 2%": listed(levels, "rms"),
      "Maximum error": listed(levels, "max"),
      "Bytes a triangle": twoPlaces(bytesPerTriangle),
    })),
    { rows: /Bunny|Terrain|871k/ },
  ),
  `Over all ${meshes.length} meshes, the RMS ratios' geometric mean is ${rounded(meanRatio)}.
  A level's \`error\` is ${span(all("estimate"), twoPlaces)} times its measured RMS error.`,
  targets([
    atMost("The RMS ratios' geometric mean", meanRatio, 0.92),
    atMost("The largest of them", Math.max(...all("rms")), 1.05),
    atMost("The bunny's bytes a triangle", meshes[0].bytesPerTriangle, 3),
  ]),
);
region(
  "mesh/assets",
  excerpt(await Promise.all(Object.entries(ASSETS).map(assetRow)), { rows: /Cesium|featuretype/ }),
);
