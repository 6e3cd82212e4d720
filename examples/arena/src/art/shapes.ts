// The few shapes that the models are put together from.

import * as THREE from "three";
import { mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";

import { pointsOf } from "./gltf.js";

type Triple = [x: number, y: number, z: number];

export function box(size: Triple, middle: Triple): THREE.BufferGeometry {
  return new THREE.BoxGeometry(...size).translate(...middle);
}

/** `bumps` is the height of its ripples, as a share of the radius. */
export function ball(radius: number, middle: Triple, detail = 4, bumps = 0): THREE.BufferGeometry {
  const sphere = new THREE.IcosahedronGeometry(1, detail);
  const shape = mergeVertices(sphere.deleteAttribute("normal").deleteAttribute("uv"));
  const ripple = (along: number): number => Math.sin(7 * along + 5 * middle[0]);
  shape.setFromPoints(
    pointsOf(shape).map((point) => {
      const swell = bumps * ripple(point.x) * ripple(point.y) * ripple(point.z);
      return point.multiplyScalar(radius * (1 + swell));
    }),
  );
  shape.computeVertexNormals();
  return shape.translate(...middle);
}

/** Turns a smooth outline about the y axis. It runs upward, as radius, height, radius, height... */
export function turned(outline: number[], sides = 32): THREE.BufferGeometry {
  const stops = Array.from({ length: outline.length / 2 }, (_, index) =>
    new THREE.Vector2().fromArray(outline, 2 * index),
  );
  return new THREE.LatheGeometry(new THREE.SplineCurve(stops).getPoints(4 * stops.length), sides);
}

/** Calls `make` for each of `count` angles around a circle. */
export function around<Made>(count: number, make: (angle: number, index: number) => Made): Made[] {
  return Array.from({ length: count }, (_, index) => make((2 * Math.PI * index) / count, index));
}
