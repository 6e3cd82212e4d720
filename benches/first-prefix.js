// Whether a baked level's first prefix can be played: its floors, walls and doors beside the
// original's.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { loadScene } from "hexnap/three";
import { BufferAttribute, BufferGeometry, DoubleSide, Ray, Triangle, Vector3 } from "three";
import { MeshBVH } from "three-mesh-bvh";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { root } from "../scripts/lib/shell.js";
import { drawnBy, finish, meshesIn } from "../tests/support/baked-scene.js";
import { dataPath, needsData } from "../tests/support/data.js";
import { seeded } from "../tests/support/random.js";
import { recordingNames } from "../tests/support/recordings.js";
import { bakeInto } from "./lib/baking.js";
import { readMatch } from "./lib/levels.js";
import { excerpt, isQuick, percent, region, size, skipWithout, whole } from "./lib/report.js";

skipWithout(needsData);

const LEVELS = ["oa_dm1", "czest3ctf", "wrackdm17", "islandctf"].slice(0, isQuick ? 1 : undefined);
const STAIR_STEP = 18;
const PLAYER_WIDTH = 32;
const STANDING_EYE = 50;
/** A floor or a wall farther than this from the eye does not count. */
const REACH = 256;
/** One sample in each second of a match is used. */
const TICKS_APART = 20;
const PLACED_EYES = 5000;
const DOWN = new Vector3(0, -1, 0);

function cornersOf(scene) {
  scene.updateMatrixWorld(true);
  return meshesIn(scene).flatMap((mesh) => {
    const { positions, indices } = drawnBy(mesh);
    const cornerAt = (vertex) => new Vector3().fromArray(positions, 3 * vertex);
    return Array.from(indices, (vertex) => cornerAt(vertex).applyMatrix4(mesh.matrixWorld));
  });
}

/** Gives the distance along a ray to the first triangle. */
function rangeFinder(corners) {
  const positions = new BufferAttribute(Float32Array.from(corners.flatMap((each) => [...each])), 3);
  const tree = new MeshBVH(new BufferGeometry().setAttribute("position", positions));
  return (ray) => tree.raycastFirst(ray, DoubleSide)?.distance ?? Infinity;
}

function recordedEyes(level) {
  const matches = recordingNames().filter((name) => name.startsWith(`${level}.`));
  const frames = matches.flatMap((name) => readMatch(name).frames);
  return frames.flatMap((frame, tick) =>
    tick % TICKS_APART ? [] : frame.filter((it) => it.isAlive),
  );
}

/** For a level with no match: an eye over the middle of random faces that could be stood on. */
function placedEyes(corners) {
  const random = seeded(1);
  const eyes = [];
  while (eyes.length < PLACED_EYES) {
    const start = 3 * Math.floor((random() * corners.length) / 3);
    const face = new Triangle(...corners.slice(start, start + 3));
    if (face.getNormal(new Vector3()).y < 0.7 || face.getArea() < PLAYER_WIDTH ** 2) continue;
    const { x, y, z } = face.getMidpoint(new Vector3());
    eyes.push({ x, y: y + STANDING_EYE, z, heading: 2 * Math.PI * random() });
  }
  return eyes;
}

async function measure(level, { input, output, levels }) {
  const skipTextures = () => ({ name: "skip", loadTexture: () => Promise.resolve(null) });
  const loader = new GLTFLoader().register(skipTextures);
  const original = await loader.parseAsync(new Uint8Array(readFileSync(input)).buffer, "");
  const first = await loadScene(readFileSync(output).subarray(0, levels[0].bytes));
  await first.done;
  finish(first);

  const corners = cornersOf(original.scene);
  const [expected, drawn] = [corners, cornersOf(first.scene)].map(rangeFinder);
  const recorded = recordedEyes(level);
  const eyes = recorded.length > 0 ? recorded : placedEyes(corners);
  const shareOut = (directionOf, tolerance) => {
    const ranges = eyes
      .map((eye) => new Ray(new Vector3(eye.x, eye.y, eye.z), directionOf(eye)))
      .map((ray) => [expected(ray), drawn(ray)])
      .filter((both) => Math.min(...both) < REACH);
    return ranges.filter(([a, b]) => Math.abs(a - b) > tolerance).length / ranges.length;
  };
  const ahead = ({ heading }) => new Vector3(Math.cos(heading), 0, Math.sin(heading));
  return {
    Level: `\`${level}\``,
    "First prefix": size(levels[0].bytes),
    Positions: `${whole(eyes.length)}, ${recorded.length > 0 ? "recorded" : "placed"}`,
    "Floor out by a stair step": percent(
      shareOut(() => DOWN, STAIR_STEP),
      2,
    ),
    "Wall out by a player's width": percent(shareOut(ahead, PLAYER_WIDTH), 2),
  };
}

const inputs = LEVELS.map((level) => dataPath("levels", `${level}.glb`));
const rows = [];
for (const [place, level] of LEVELS.entries()) {
  const [report] = bakeInto([inputs[place]], join(root, "out", "first-prefix"));
  rows.push(await measure(level, report));
}
region("first-prefix", excerpt(rows, { without: ["First prefix", "Positions"] }));
