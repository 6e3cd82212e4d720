// Generated three.js objects, for Node and for the page.

import * as THREE from "three";

export const lumpyBall = (segments = 48) => {
  const geometry = new THREE.SphereGeometry(1, segments, segments / 2);
  const { position } = geometry.attributes;
  const point = new THREE.Vector3();
  for (let vertex = 0; vertex < position.count; vertex++) {
    const { x, y, z } = point.fromBufferAttribute(position, vertex);
    point.multiplyScalar(1 + 0.1 * Math.sin(5 * x) * Math.sin(4 * y) * Math.cos(5 * z));
    position.setXYZ(vertex, point.x, point.y, point.z);
  }
  return geometry;
};

/** A ball whose one morph target, "horn", stretches its top to a height of about 2. */
export function hornedBall({ relative }) {
  const geometry = lumpyBall();
  const { position } = geometry.attributes;
  const target = new THREE.BufferAttribute(new Float32Array(position.count * 3), 3);
  if (!relative) target.copy(position);
  for (let vertex = 0; vertex < position.count; vertex++) {
    target.setY(vertex, target.getY(vertex) + Math.max(0, position.getY(vertex)) ** 4);
  }
  target.name = "horn";
  geometry.morphAttributes.position = [target];
  geometry.morphTargetsRelative = relative;
  return new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color: 0x88aadd }));
}

/** `side` by `side` balls, 3 apart, each with its own colour. */
export function crowd(side, geometry = lumpyBall()) {
  const mesh = new THREE.InstancedMesh(geometry, new THREE.MeshLambertMaterial(), side * side);
  const across = (place) => (place - (side - 1) / 2) * 3;
  for (let copy = 0; copy < mesh.count; copy++) {
    const [x, y] = [across(copy % side), across(Math.floor(copy / side))];
    mesh.setMatrixAt(copy, new THREE.Matrix4().makeTranslation(x, y, 0));
    mesh.setColorAt(copy, new THREE.Color().setHSL(copy / mesh.count, 0.7, 0.5));
  }
  return mesh;
}

/** A ball in three bands of colour, one material each. */
export function bandedBall() {
  const geometry = lumpyBall();
  const third = Math.floor(geometry.index.count / 9) * 3;
  geometry.addGroup(0, third, 2);
  geometry.addGroup(third, third, 0);
  geometry.addGroup(2 * third, Infinity, 1);
  const colours = [0xff2020, 0x20ff20, 0x2020ff];
  return new THREE.Mesh(
    geometry,
    colours.map((color) => new THREE.MeshLambertMaterial({ color })),
  );
}
