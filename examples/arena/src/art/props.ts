// Crowns and scenery. Each stands on its origin, and scenery fills a cell at the height of feet.

import * as THREE from "three";

import { Model, mix, paint } from "./gltf.js";
import { around, ball, box, turned } from "./shapes.js";

const [STONE, GOLD, LEAF] = [0xf1e6d2, 0xffc21f, 0x3f9440];

function prop(name: string, roughness: number, shapes: THREE.BufferGeometry[]): Model {
  const model = new Model();
  model.node(name, [model.material(name, roughness), shapes]);
  return model;
}

function plinth(top: number): THREE.BufferGeometry[] {
  return [
    paint(box([1.9, 0.3, 1.9], [0, 0.15, 0]), STONE),
    paint(box([1.6, 0.1, 1.6], [0, 0.33, 0]), top),
  ];
}

function flowers(count: number, radius: number, y: number): THREE.BufferGeometry[] {
  return around(count, (angle, index) => [
    paint(ball(0.2, [radius, y, 0], 3, 0.2).rotateY(angle), LEAF),
    paint(
      ball(0.1, [radius + 0.06, y + 0.2, 0], 3, 0.3).rotateY(angle),
      [0xff5d7a, 0xffe14d, 0xffffff][index % 3],
    ),
  ]).flat();
}

export function crown(): Model {
  const model = prop("Crown", 0.3, [
    paint(turned([0.24, 0.04, 0.32, 0, 0.3, 0.1, 0.33, 0.2, 0.26, 0.2]), GOLD),
    paint(ball(0.25, [0, 0.16, 0]), 0xd81b4a),
    ...around(6, (angle) => [
      paint(new THREE.ConeGeometry(0.1, 0.3, 12).translate(0.27, 0.32, 0).rotateY(angle), GOLD),
      paint(ball(0.045, [0.27, 0.48, 0], 2).rotateY(angle), 0xffffff),
      paint(ball(0.045, [0.3, 0.11, 0], 2).rotateY(angle), 0x29c5ff),
    ]).flat(),
  ]);
  // A glow makes a crown easy to spot in the shade.
  model.getRoot().listMaterials()[0].setEmissiveFactor([0.3, 0.16, 0]);
  return model;
}

export function tree(shade: number, light: number): Model {
  const leaves = ({ y }: THREE.Vector3): THREE.Color => mix(shade, light, (y - 2.4) / 2);
  return prop("Tree", 1, [
    ...plinth(0x5c4028),
    ...flowers(9, 0.62, 0.42),
    paint(turned([0.4, 0.3, 0.22, 0.7, 0.17, 1.8, 0.3, 2.9], 16), 0x8a5a36),
    paint(ball(1.1, [0, 3.9, 0], 12, 0.12), leaves),
    ...around(6, (angle, index) =>
      paint(ball(0.75, [0.95, 3 + 0.35 * (index % 2), 0], 9, 0.14).rotateY(angle), leaves),
    ),
  ]);
}

export function statue(): Model {
  const knot = new THREE.TorusKnotGeometry(0.4, 0.12, 200, 20).translate(0, 2.05, 0);
  return prop("Statue", 0.4, [
    ...plinth(0xd8c7a8),
    paint(turned([0.6, 0.35, 0.5, 0.5, 0.26, 0.7, 0.24, 1.2, 0.42, 1.4, 0, 1.45]), STONE),
    paint(knot, ({ y }) => mix(0x0f8f9a, 0x7df0d2, y - 1.5)),
  ]);
}

export function urn(): Model {
  const vase = turned([0.45, 0.35, 0.2, 0.55, 0.55, 0.9, 0.62, 1.2, 0.5, 1.4, 0.64, 1.5], 48);
  return prop("Urn", 0.6, [
    ...plinth(0xd8c7a8),
    paint(vase, ({ y }) => new THREE.Color(Math.abs(y - 1.1) < 0.1 ? STONE : 0x3569c9)),
    paint(ball(0.5, [0, 1.65, 0], 9, 0.2), LEAF),
    ...flowers(9, 0.52, 1.55),
    ...flowers(6, 0.3, 1.95),
  ]);
}
