// Runs `hexnap bake` as a user would, and makes models for it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { Document, Logger, NodeIO } from "@gltf-transform/core";
import * as extensions from "@gltf-transform/extensions";
import { PNG } from "pngjs";

import { CLI } from "./cli.js";
import { arm, sheet, uvSphere } from "./mesh-shapes.js";
import { seeded } from "./random.js";
import { scratchFolder } from "./scratch.js";

/** A scratch folder that goes when the test file ends. */
export function bakery() {
  const folder = scratchFolder();
  const run = (...args) =>
    spawnSync(process.execPath, [CLI, "bake", ...args], {
      cwd: folder,
      encoding: "utf8",
    });
  const load = (name) => new Uint8Array(readFileSync(join(folder, name)));
  /** What `--json` says of each input, with the baked `file`. */
  const bake = (...args) => {
    const { status, stdout, stderr } = run(...args, "--json");
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout).files.map((each) => ({ ...each, file: load(each.output) }));
  };
  const save = (name, contents) => (writeFileSync(join(folder, name), contents), name);
  return { folder, run, bake, save, load };
}

/** Red rises to the right and green downward, under noise that keeps the file large. */
export function noisyPng(side, options) {
  const random = seeded(side);
  const png = new PNG({ width: side, height: side });
  for (let at = 0; at < side * side; at++) {
    const colour = [(at % side) / side, Math.floor(at / side) / side, 0.5];
    png.data.set([...colour.map((value) => value * 200 + random() * 50), 255], at * 4);
  }
  return PNG.sync.write(png, options);
}

export const gltfIo = new NodeIO()
  .setLogger(new Logger(Logger.Verbosity.ERROR))
  .registerExtensions(extensions.ALL_EXTENSIONS);

const SEMANTICS = {
  normal: "NORMAL",
  tangent: "TANGENT",
  uv: "TEXCOORD_0",
  color: "COLOR_0",
  skinIndex: "JOINTS_0",
  skinWeight: "WEIGHTS_0",
};

/** Builds a glTF document from the meshes of `mesh-shapes.js`. */
export class ModelMaker {
  document = new Document();
  scene = this.document.createScene("level");
  #buffer = this.document.createBuffer();
  #accessors = new Map();

  /** The same array gives the same accessor. */
  accessor(array, size) {
    if (!this.#accessors.has(array)) {
      const accessor = this.document.createAccessor("", this.#buffer).setArray(array);
      this.#accessors.set(
        array,
        accessor.setType({ 1: "SCALAR", 16: "MAT4" }[size] ?? `VEC${size}`),
      );
    }
    return this.#accessors.get(array);
  }

  material(name, colour = [1, 1, 1, 1]) {
    return this.document.createMaterial(name).setMetallicFactor(0).setBaseColorFactor(colour);
  }

  primitive({ positions, indices, attributes = {} }, material = null) {
    const primitive = this.document.createPrimitive().setMaterial(material);
    primitive.setAttribute("POSITION", this.accessor(positions, 3));
    if (indices) primitive.setIndices(this.accessor(indices, 1));
    for (const [name, { array, itemSize }] of Object.entries(attributes)) {
      const accessor = this.accessor(array, itemSize);
      if (name !== "morph0") primitive.setAttribute(SEMANTICS[name], accessor);
      else
        primitive.addTarget(
          this.document.createPrimitiveTarget("bulge").setAttribute("POSITION", accessor),
        );
    }
    return primitive;
  }

  /** With a new mesh of these primitives, if there are any. */
  node(name, ...primitives) {
    const node = this.document.createNode(name);
    if (primitives.length > 0) node.setMesh(this.document.createMesh(`${name}Mesh`));
    for (const primitive of primitives) node.getMesh().addPrimitive(primitive);
    this.scene.addChild(node);
    return node;
  }

  glb() {
    return gltfIo.writeBinary(this.document);
  }
}

/** A mesh's triangles between two shares of its list. */
export function slice(mesh, from, to) {
  const { indices } = mesh;
  return { ...mesh, indices: indices.slice(indices.length * from, indices.length * to) };
}

function addArm(maker) {
  const { document } = maker;
  const tube = arm();
  const parts = [slice(tube, 0, 0.75), slice(tube, 0.75, 1)].map((part, at) =>
    maker.primitive(part, maker.material(["sleeve", "glove"][at], [at, 0.4, 1 - at, 1])),
  );
  const bones = Array.from({ length: 8 }, (_, at) => maker.node(`bone${at}`));
  const skin = bones.reduce((each, bone) => each.addJoint(bone), document.createSkin("rig"));
  const node = maker.node("arm", ...parts).setSkin(skin);
  node.getMesh().setWeights([0.25]);
  const animation = document.createAnimation("wave");
  for (const [target, path, values, size] of [
    [node, "weights", [0, 1], 1],
    [bones[7], "translation", [0, 0, 0, 1, 0, 0], 3],
  ]) {
    const sampler = document
      .createAnimationSampler()
      .setInput(maker.accessor(Float32Array.of(0, 1), 1))
      .setOutput(maker.accessor(Float32Array.from(values), size));
    const channel = document.createAnimationChannel().setTargetNode(target).setTargetPath(path);
    animation.addSampler(sampler).addChannel(channel.setSampler(sampler));
  }
}

function addCrowd(maker) {
  const batch = maker.document
    .createExtension(extensions.EXTMeshGPUInstancing)
    .createInstancedMesh()
    .setAttribute("TRANSLATION", maker.accessor(Float32Array.of(0, 0, 0, 3, 0, 0, 6, 0, 0), 3))
    .setAttribute("_TEAM", maker.accessor(Float32Array.of(1, 2, 3), 1));
  maker
    .node("crowd", maker.primitive(uvSphere(12, 8), maker.material("green", [0, 1, 0, 1])))
    .setTranslation([-3, -2, 0])
    .setExtension("EXT_mesh_gpu_instancing", batch);
}

/** A scene with one of everything. */
export function everything() {
  const maker = new ModelMaker();
  const { document } = maker;
  const picture = document.createTexture("paint").setMimeType("image/png").setImage(noisyPng(80));
  const coat = document.createExtension(extensions.KHRMaterialsClearcoat).createClearcoat();
  const paint = maker.material("paint").setBaseColorTexture(picture).setExtras({ grip: 2 });
  paint.setExtension("KHR_materials_clearcoat", coat.setClearcoatFactor(0.5));
  const ball = maker.node("ball", maker.primitive(uvSphere(24, 12), paint).setExtras({ lid: 1 }));
  ball.setTranslation([3, 2, 0]).setExtras({ health: 3 });
  ball.addChild(document.createNode("moon").setMesh(ball.getMesh()).setTranslation([0, 2.5, 0]));
  addArm(maker);
  addCrowd(maker);

  const { positions } = sheet(1, 2, (u, v) => ({ position: [u - 3, 2 * v, 0] }));
  for (const [name, mode] of Object.entries({ dots: 0, wire: 3, strip: 5, fan: 6 })) {
    const indices = name === "fan" ? Uint16Array.of(0, 1, 3, 5, 4) : undefined;
    const primitive = maker.primitive({ positions, indices }, maker.material(name));
    maker.node(name, primitive.setMode(mode)).setTranslation([-mode / 4, mode / 2, 0]);
  }
  maker.node("eye").setCamera(document.createCamera().setYFov(0.7));
  const light = document.createExtension(extensions.KHRLightsPunctual).createLight();
  maker.node("lamp").setExtension("KHR_lights_punctual", light.setType("spot").setIntensity(0.3));
  return maker;
}

/** One triangle, with its buffer inline. `edit` may spoil it. */
export function triangleGltf(edit = () => {}) {
  const data = Buffer.from(Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0).buffer).toString("base64");
  const json = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, type: "VEC3", count: 3 }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: `data:application/octet-stream;base64,${data}`, byteLength: 36 }],
  };
  Object.assign(json.accessors[0], { min: [0, 0, 0], max: [1, 1, 0] });
  edit(json);
  return JSON.stringify(json);
}
