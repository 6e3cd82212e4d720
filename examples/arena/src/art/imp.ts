// The players' character: a skinned mesh that faces +z, with the clips Idle, Run and Stomp.

import * as THREE from "three";

import { SKIN } from "../shared/models.js";
import { Model, type Paint, paint, pointsOf } from "./gltf.js";
import { ball, turned } from "./shapes.js";

const BONES = {
  body: [0, 0.4, 0],
  leftArm: [0.36, 0.8, 0],
  rightArm: [-0.36, 0.8, 0],
  leftLeg: [0.17, 0.45, 0],
  rightLeg: [-0.17, 0.45, 0],
} satisfies Record<string, [number, number, number]>;
type Bone = keyof typeof BONES;
const NAMES = Object.keys(BONES) as Bone[];

/** Evenly spaced keys: how far the imp is lifted, and each bone's swing about x. */
const CLIPS: Record<string, { seconds: number } & Record<Bone | "lift", number[]>> = {
  Idle: {
    seconds: 1.6,
    lift: [0, 0.02, 0],
    body: [0, 0.05, 0],
    leftArm: [0, -0.2, 0],
    rightArm: [0, -0.2, 0],
    leftLeg: [0, 0],
    rightLeg: [0, 0],
  },
  Run: {
    seconds: 0.45,
    lift: [0.1, 0, 0.1, 0, 0.1],
    body: [0.08, 0.08],
    leftArm: [0.9, -0.9, 0.9],
    rightArm: [-0.9, 0.9, -0.9],
    leftLeg: [-0.8, 0.8, -0.8],
    rightLeg: [0.8, -0.8, 0.8],
  },
  Stomp: {
    seconds: 0.45,
    lift: [0, 0.25, 0, 0],
    body: [0, -0.1, 0.1, 0],
    leftArm: [0, -2.8, -0.6, 0],
    rightArm: [0, -2.8, -0.6, 0],
    leftLeg: [0, -0.9, 0, 0],
    rightLeg: [0, -0.9, 0, 0],
  },
};

/** A painted shape that follows one bone. */
function part(bone: Bone, shape: THREE.BufferGeometry, color: Paint): THREE.BufferGeometry {
  const each = (values: number[]): number[] => pointsOf(shape).flatMap(() => values);
  const bones = each([NAMES.indexOf(bone), 0, 0, 0]);
  return paint(shape, color)
    .setAttribute("skinIndex", new THREE.Uint16BufferAttribute(bones, 4))
    .setAttribute("skinWeight", new THREE.Float32BufferAttribute(each([1, 0, 0, 0]), 4));
}

export function imp(): Model {
  const skin = [part("body", ball(0.44, [0, 0, 0], 12).scale(1, 1.2, 0.95), 0xffffff)];
  skin[0].translate(0, 0.86, 0);
  const smile = new THREE.TorusGeometry(0.11, 0.02, 8, 16, Math.PI).rotateZ(Math.PI);
  const details = [
    part("body", ball(0.26, [0, 0.62, 0.15], 7), 0xfff0d0),
    part("body", smile.translate(0, 0.93, 0.41), 0x40121f),
  ];
  for (const [side, arm, leg] of [
    [1, "leftArm", "leftLeg"],
    [-1, "rightArm", "rightLeg"],
  ] as const) {
    const limb = new THREE.CapsuleGeometry(0.08, 0.26, 6, 16);
    const horn = turned([0.1, 0, 0.08, 0.16, 0, 0.34], 16).rotateZ(-0.4 * side);
    skin.push(
      part(arm, limb.clone().translate(0.44 * side, 0.66, 0), 0xdddddd),
      part(leg, limb.translate(0.17 * side, 0.28, 0), 0xdddddd),
    );
    details.push(
      part(leg, ball(0.13, [0.17 * side, 0.12, 0.04]), 0x4a2f45),
      part("body", horn.translate(0.2 * side, 1.26, 0), 0xfff0d0),
      part("body", ball(0.13, [0.15 * side, 1.1, 0.3], 5), 0xffffff),
      part("body", ball(0.06, [0.14 * side, 1.11, 0.39]), 0x1a1420),
    );
  }

  const model = new Model();
  const root = model.node("root");
  const joints = NAMES.map((name) => model.createNode(name).setTranslation(BONES[name]));
  for (const joint of joints) root.addChild(joint);
  const unbind = joints.flatMap((joint) => {
    return new THREE.Matrix4().fromArray(joint.getMatrix()).invert().elements;
  });
  const skeleton = model.createSkin().setInverseBindMatrices(model.values(unbind, 16));
  for (const joint of joints) skeleton.addJoint(joint);
  model
    .node("Imp", [model.material(SKIN, 0.5), skin], [model.material("Details", 0.4), details])
    .setSkin(skeleton);

  for (const [name, { seconds, lift, ...swings }] of Object.entries(CLIPS)) {
    const clip = model.createAnimation(name);
    const track = (node: typeof root, path: "translation" | "rotation", keys: number[][]): void => {
      const times = keys.map((_, index) => (seconds * index) / (keys.length - 1));
      const sampler = model.createAnimationSampler();
      sampler.setInput(model.values(times, 1)).setOutput(model.values(keys.flat(), keys[0].length));
      const channel = model.createAnimationChannel().setTargetNode(node).setTargetPath(path);
      clip.addSampler(sampler).addChannel(channel.setSampler(sampler));
    };
    const raise = (y: number): number[] => [0, y, 0];
    const swing = (angle: number): number[] => [Math.sin(angle / 2), 0, 0, Math.cos(angle / 2)];
    track(root, "translation", lift.map(raise));
    NAMES.forEach((bone, index) => track(joints[index], "rotation", swings[bone].map(swing)));
  }
  return model;
}
