// Animated models with every kind of channel, and three.js's own playback to judge them by.

import { AnimationMixer, Box3, Quaternion, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { meshesIn } from "./baked-scene.js";
import { sheet } from "./mesh-shapes.js";
import { seeded } from "./random.js";

const COMPONENT_TYPES = { Int16Array: 5122, Uint16Array: 5123, Uint32Array: 5125 };
const SIZES = { translation: 3, rotation: 4, scale: 3, weights: 1 };

/** Writes glTF directly, as glTF-Transform would drop or mend what these models are for. */
export class RigMaker {
  json = {
    ...{ asset: { version: "2.0" }, scene: 0, scenes: [{ nodes: [] }] },
    ...{ nodes: [], meshes: [], accessors: [], bufferViews: [], animations: [] },
  };
  #data = [];
  #length = 0;

  accessor(values, size, more) {
    const array = ArrayBuffer.isView(values) ? values : Float32Array.from(values);
    const { byteLength } = array;
    const view = { buffer: 0, byteOffset: this.#length, byteLength };
    this.#data.push(new Uint8Array(array.slice().buffer), new Uint8Array(-byteLength & 3));
    this.#length += byteLength + (-byteLength & 3);
    const bound = (pick) =>
      Array.from({ length: size }, (_, item) =>
        array.filter((_, at) => at % size === item).reduce((a, b) => pick(a, b)),
      );
    const accessor = {
      bufferView: this.json.bufferViews.push(view) - 1,
      componentType: COMPONENT_TYPES[array.constructor.name] ?? 5126,
      type: { 1: "SCALAR", 16: "MAT4" }[size] ?? `VEC${size}`,
      ...{ count: array.length / size, min: bound(Math.min), max: bound(Math.max), ...more },
    };
    return this.json.accessors.push(accessor) - 1;
  }

  node(fields, parent) {
    const { nodes, scenes } = this.json;
    const index = nodes.push({ name: `node${nodes.length}`, ...fields }) - 1;
    (parent === undefined ? scenes[0].nodes : (nodes[parent].children ??= [])).push(index);
    return index;
  }

  /** A square of this side, in the XY plane. */
  panel(side) {
    const POSITION = this.accessor([0, 0, 0, side, 0, 0, 0, side, 0, side, side, 0], 3);
    const indices = this.accessor(Uint16Array.of(0, 1, 2, 2, 1, 3), 1);
    return this.json.meshes.push({ primitives: [{ attributes: { POSITION }, indices }] }) - 1;
  }

  /** Each channel has `path`, `times` and `values`, and `node` or the `nodes` that share it. */
  clip(name, channels) {
    const animation = { name, samplers: [], channels: [] };
    for (const { node, nodes = [node], path, target, times, values, interpolation } of channels) {
      const input = this.accessor(times, 1);
      const normalized = values instanceof Int16Array || undefined;
      const output = this.accessor(values, SIZES[path] ?? 1, { normalized });
      const sampler = animation.samplers.push({ input, output, interpolation }) - 1;
      for (const node of nodes) {
        animation.channels.push({ sampler, target: target ?? { node, path } });
      }
    }
    this.json.animations.push(animation);
    return animation;
  }

  gltf() {
    const uri = `data:application/octet-stream;base64,${Buffer.concat(this.#data).toString("base64")}`;
    return JSON.stringify({ ...this.json, buffers: [{ uri, byteLength: this.#length }] });
  }

  /** The model as GLTFLoader gives it. Node's `fetch` lacks the events that its files need. */
  async open() {
    const loader = new GLTFLoader().register((parser) => {
      parser.loadBuffer = async () => new Uint8Array(Buffer.concat(this.#data)).buffer;
      return { name: "buffer in memory" };
    });
    return loader.parseAsync(this.gltf(), "");
  }
}

export const turn = (axis, angle) =>
  new Quaternion().setFromAxisAngle(new Vector3(...axis).normalize(), angle).toArray();

/** A skinned tube with two morph targets and two materials, on a chain of bones. */
function addTail(maker, bones, unit) {
  const joints = [maker.node({ scale: [1 / unit, 1 / unit, 1 / unit] })];
  for (let bone = 0; bone < bones; bone++) {
    joints.push(maker.node({ translation: [0, bone && unit, 0] }, joints.at(-1)));
  }
  joints.shift();
  const { positions, indices, attributes } = sheet(4, 2 * bones, (u, v) => {
    const along = Math.min(v * bones, bones - 1);
    const [bone, share] = [Math.floor(along), along % 1];
    const [x, z] = [Math.sin(2 * Math.PI * u) / 3, Math.cos(2 * Math.PI * u) / 3];
    return {
      position: [x, v * bones, z],
      skinIndex: [bone, share > 0 ? bone + 1 : 0, 0, 0],
      skinWeight: [1 - share, share, 0, 0],
      morph0: [3 * x, 0, z * v],
    };
  });
  const morph = attributes.morph0.array;
  const vertices = {
    attributes: {
      POSITION: maker.accessor(positions, 3),
      JOINTS_0: maker.accessor(new Uint16Array(attributes.skinIndex.array), 4),
      WEIGHTS_0: maker.accessor(attributes.skinWeight.array, 4),
    },
    targets: [morph, morph.toReversed()].map((each) => ({ POSITION: maker.accessor(each, 3) })),
  };
  maker.json.materials = [{ name: "root" }, { name: "tip" }];
  const halves = [indices.slice(0, indices.length / 2), indices.slice(indices.length / 2)];
  const primitives = halves.map((half, material) => ({
    ...vertices,
    indices: maker.accessor(half, 1),
    material,
  }));
  const toJoint = (_, bone) => [unit, 0, 0, 0, 0, unit, 0, 0, 0, 0, unit, 0, 0, -bone * unit, 0, 1];
  maker.json.skins = [{ joints, inverseBindMatrices: maker.accessor(joints.flatMap(toJoint), 16) }];
  const mesh = maker.json.meshes.push({ primitives, weights: [0.25, 0] }) - 1;
  return { joints, skinned: maker.node({ name: "tail", mesh, skin: 0 }) };
}

/** A tail that holds a panel, with a clip of each interpolation. `unit` is a bone's length. */
export function tailRig({ seed = 1, bones = 10, unit = 100 } = {}) {
  const random = seeded(seed);
  const maker = new RigMaker();
  const { joints, skinned } = addTail(maker, bones, unit);
  const panel = maker.node({ name: "panel", mesh: maker.panel(unit) }, joints.at(-1));

  const wave = (size) => {
    const [speed, phase] = [1 + 5 * random(), 7 * random()];
    return (time) => size * Math.sin(speed * time + phase);
  };
  const curveOf = (path, node) => {
    const [a, b, c] = [wave(1), wave(1), wave(1)];
    const rest = maker.json.nodes[node].translation ?? [0, 0, 0];
    return {
      rotation: (time) => turn([a(time), 2, b(time)], node === joints[0] ? 9 * time : c(time)),
      translation: (time) => [a, b, c].map((each, axis) => rest[axis] + (each(time) * unit) / 5),
      scale: (time) => [a, b, c].map((each) => 1 + each(time) / 10),
      weights: (time) => [a(time), b(time) ** 2],
    }[path];
  };
  const paths = ["translation", "rotation", "scale"];
  const targets = [...joints, panel].flatMap((node) => paths.map((path) => ({ node, path })));
  targets.push({ node: skinned, path: "weights" });
  const frames = Array.from({ length: 46 }, (_, frame) => frame / 30);
  const uneven = () => frames.filter((_, at) => at % 5 === 0).map((time) => time + random() / 8);
  const addClip = (name, interpolation, timesOf, keysOf) =>
    maker.clip(
      name,
      targets.map(({ node, path }) => {
        const times = timesOf();
        const values = keysOf(times, curveOf(path, node), path);
        return { node, path, times, values, interpolation };
      }),
    );
  const sampled = (times, curve) => times.flatMap(curve);
  const slope = (curve, time) =>
    curve(time + 1e-4).map((value, at) => (value - curve(time)[at]) * 1e4);

  addClip("linear", undefined, () => frames, sampled).extras = { loops: true };
  addClip("uneven", "LINEAR", uneven, sampled);
  addClip("step", "STEP", uneven, sampled);
  addClip("spline", "CUBICSPLINE", uneven, (times, curve) =>
    times.flatMap((time) => [slope(curve, time), curve(time), slope(curve, time + 0.1)].flat()),
  );
  addClip(
    "quantised",
    "LINEAR",
    () => frames,
    (times, curve, path) => {
      const values = sampled(times, curve);
      const isFraction = path === "rotation" || path === "weights";
      return isFraction ? Int16Array.from(values, (value) => Math.round(value * 32767)) : values;
    },
  );
  const curl = frames.flatMap((time) => turn([1, 0, 0], time / 3));
  maker.clip("shared", [{ nodes: joints, path: "rotation", times: frames, values: curl }]);
  return Object.assign(maker, { joints, tip: panel });
}

export function sizeOf({ scene }) {
  scene.updateMatrixWorld(true);
  return new Box3().setFromObject(scene, true).getSize(new Vector3()).length();
}

/** Where every `stride`th vertex of a scene is at each of these times of a clip. */
export function posesOf({ scene }, clip, times, stride = 1) {
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(clip).play();
  const points = times.flatMap((time) => {
    mixer.setTime(time);
    scene.updateMatrixWorld(true);
    return meshesIn(scene).flatMap((mesh) =>
      Array.from({ length: Math.ceil(mesh.geometry.attributes.position.count / stride) }, (_, at) =>
        mesh.getVertexPosition(at * stride, new Vector3()).applyMatrix4(mesh.matrixWorld),
      ),
    );
  });
  mixer.stopAllAction();
  return points;
}

/** How far `clip` puts the original's vertices from where the original's own clip does. */
export function clipErrors(original, index, clip, { samples = 40, stride = 1 } = {}) {
  const own = original.animations[index];
  const times = Array.from({ length: samples }, (_, at) => (own.duration * (at + 0.37)) / samples);
  const [right, found] = [own, clip].map((each) => posesOf(original, each, times, stride));
  return right.map((point, at) => point.distanceTo(found[at]));
}

export const largest = (numbers) => numbers.reduce((most, each) => Math.max(most, each), 0);

/** Opens a GLB as GLTFLoader does, but for its images, which Node cannot decode. */
export function openGlb(bytes, loader = new GLTFLoader()) {
  loader.register((parser) => {
    parser.loadTextureImage = async () => null;
    return { name: "no images" };
  });
  return loader.parseAsync(new Uint8Array(bytes).buffer, "");
}
