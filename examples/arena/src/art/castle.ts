// The level, built from the plans in `shared/level.ts`.

import type { Material } from "@gltf-transform/core";
import * as THREE from "three";

import { CELL, COLUMNS, type Cell, PLANS, ROWS, STAIR_CELLS, STOREY } from "../shared/level.js";
import { cells, doors } from "../shared/level.js";
import { Model, type Paint, mix, paint, pointsOf } from "./gltf.js";
import { around, ball, box } from "./shapes.js";
import { blocks } from "./textures.js";

const [SLAB, DOOR_HEIGHT, UPPER_WALL, STEPS] = [0.3, 2.5, 3, 4];
const [SAND, CREAM, WOOD, GOLD] = [0xf3d9ae, 0xfff3dc, 0xa8693a, 0xffc21f];
const COLORS = [0xe2493f, 0x2f7fdb, 0x24a889, 0x9a5bd6, 0xffa62b];

/** Shapes by material. Those of `trim` are too small to hide anybody. */
type Shapes = Record<"bricks" | "paving" | "grass" | "trim", THREE.BufferGeometry[]>;

function signAt(floor: number, row: number, column: number): string {
  return PLANS[floor][row]?.[column] ?? "#";
}

/** Each wing has a colour, so that players can tell where they are. */
function colorOf({ row, column }: Cell): number {
  const wings = [column < 7, column >= COLUMNS - 7, row < 5, row >= ROWS - 5, true];
  return COLORS[wings.indexOf(true)];
}

/** Paints a shape that is in its place, and lays a texture on it by its position. */
function tiled(shape: THREE.BufferGeometry, color: Paint): THREE.BufferGeometry {
  const uvs = pointsOf(shape).flatMap(({ x, y, z }, index) => {
    const isLevel = Math.abs(shape.attributes.normal.getY(index)) > 0.5;
    return isLevel ? [x / CELL, z / CELL] : [(x + z) / CELL, y / CELL];
  });
  return paint(shape, color).setAttribute("uv", new THREE.Float32BufferAttribute(uvs, 2));
}

function flat({ x, z }: Cell, y: number, facing: 1 | -1): THREE.BufferGeometry {
  return new THREE.PlaneGeometry(CELL, CELL).rotateX((-facing * Math.PI) / 2).translate(x, y, z);
}

function addFloorAndCeiling(shapes: Shapes, cell: Cell): void {
  const { sign, floor, row, column, x, y, z } = cell;
  const isUnderSky = signAt(1, row, column) === " ";
  if (/\d/.test(sign)) {
    for (let step = 0; step < STEPS; step++) {
      const rise = STOREY / STAIR_CELLS / STEPS;
      const middle = rise * (Number(sign) * STEPS + step + 0.5);
      const depth = z + CELL / 2 - ((step + 0.5) * CELL) / STEPS;
      shapes.paving.push(tiled(box([CELL, rise, CELL / STEPS], [x, middle, depth]), CREAM));
    }
  } else if (floor === 0 && isUnderSky) {
    const isPath = column === (COLUMNS - 1) / 2 || row === (ROWS - 1) / 2;
    if (isPath) shapes.paving.push(tiled(flat(cell, y, 1), SAND));
    else shapes.grass.push(tiled(flat(cell, y, 1), (row + column) % 2 ? 0x6db345 : 0x7cc04e));
  } else if (sign !== " ") {
    const tint = mix(CREAM, colorOf(cell), (row + column) % 2 ? 0.55 : 0.1);
    shapes.paving.push(tiled(flat(cell, y, 1), tint.getHex()));
  }
  if (floor === 0 && !isUnderSky) shapes.bricks.push(tiled(flat(cell, STOREY - SLAB, -1), CREAM));
  if (sign === "D") shapes.bricks.push(tiled(flat(cell, y + DOOR_HEIGHT, -1), CREAM));
}

/** Builds what a cell sees on one side. Shapes are made facing +z, about the foot of that side. */
function addSide(shapes: Shapes, cell: Cell, angle: number): void {
  const { sign, floor, x, z } = cell;
  const [east, south] = [-Math.round(Math.sin(angle)), -Math.round(Math.cos(angle))];
  const [row, column] = [cell.row + south, cell.column + east];
  const [next, belowNext] = [signAt(floor, row, column), signAt(0, row, column)];
  const place = (shape: THREE.BufferGeometry): THREE.BufferGeometry =>
    shape
      .translate(0, 0, -CELL / 2)
      .rotateY(angle)
      .translate(x, floor * STOREY, z);
  const wall = (from: number, to: number, color: Paint): void => {
    const face = new THREE.PlaneGeometry(CELL, to - from).translate(0, (from + to) / 2, 0);
    shapes.bricks.push(tiled(place(face), color));
  };
  const trim = (shape: THREE.BufferGeometry, color: number): void => {
    shapes.trim.push(paint(place(shape), color));
  };

  const top = floor === 0 ? STOREY : UPPER_WALL;
  if (next === "#") {
    wall(0, top, ({ y }) => mix(0xeec89a, 0xffeccb, y / STOREY - floor));
    if (/[.ST]/.test(sign)) trim(box([CELL, 0.3, 0.08], [0, 0.15, 0]), colorOf(cell));
    if (sign === "." && (row + column) % 3 === 0) {
      trim(box([0.8, 1.3, 0.06], [0, 1.95, 0]), colorOf(cell));
      trim(box([1, 0.07, 0.12], [0, 2.6, 0]), WOOD);
      trim(new THREE.CircleGeometry(0.24, 4).translate(0, 1.9, 0.04), GOLD);
    }
  } else if (next === "D") {
    wall(DOOR_HEIGHT, top, 0xffeccb);
    trim(box([CELL + 0.4, 0.3, 0.16], [0, DOOR_HEIGHT + 0.14, 0]), WOOD);
    for (const side of [-1, 1]) trim(box([0.24, 2.5, 0.14], [1.1 * side, 1.25, 0]), WOOD);
  }
  if (floor === 0) return;

  if (/[#D]/.test(next) && sign !== "D") {
    shapes.bricks.push(tiled(place(box([1, 0.5, 0.5], [0, top + 0.25, -0.25])), 0xffeccb));
  }
  if (sign === " " && next !== " " && belowNext !== "#") wall(-SLAB, 0, CREAM);
  const isStairhead = /\d/.test(belowNext);
  if (sign === "." && next === " " && !isStairhead) {
    trim(box([CELL, 0.1, 0.16], [0, 0.8, 0]), CREAM);
    for (const at of [-0.75, -0.25, 0.25, 0.75]) trim(box([0.1, 0.8, 0.1], [at, 0.4, 0]), CREAM);
    for (const [index, at] of [-0.65, 0, 0.65].entries()) {
      const pennant = new THREE.CircleGeometry(0.34, 3, -Math.PI / 2).rotateY(Math.PI);
      trim(pennant.translate(at, -0.2, -0.03), COLORS[(3 * (row + column) + index) % 5]);
    }
  }
}

/** A landmark over the battlements. */
function tower(x: number, z: number, color: number): THREE.BufferGeometry[] {
  return [
    paint(new THREE.CylinderGeometry(2, 2, 7, 20).translate(x, 10.5, z), SAND),
    paint(new THREE.ConeGeometry(2.7, 4.5, 20).translate(x, 16.2, z), color),
    paint(ball(0.3, [x, 18.6, z], 1), GOLD),
    ...around(5, (angle) =>
      paint(box([0.1, 1.2, 0.5], [2, 12.3, 0]).rotateY(angle).translate(x, 0, z), 0x4a3a55),
    ),
  ];
}

function addDoor(model: Model, material: Material, door: (typeof doors)[number]): void {
  const { name, floor, row, column, x, y, z } = door;
  const planks = [-0.8, -0.4, 0, 0.4, 0.8].map((at, index) =>
    paint(box([0.4, DOOR_HEIGHT, 0.12], [at, DOOR_HEIGHT / 2, 0]), index % 2 ? WOOD : 0x935a30),
  );
  const bands = [0.5, 2].map((at) => paint(box([CELL, 0.14, 0.18], [0, at, 0]), 0x4a4458));
  const handle = paint(ball(0.13, [-0.6, 1.2, 0], 1), GOLD);
  const node = model.node(name, [material, [...planks, ...bands, handle]]);
  node.setTranslation([x, y, z]);
  if (signAt(floor, row, column + 1) !== "#") node.setRotation([0, Math.SQRT1_2, 0, Math.SQRT1_2]);
}

export async function castle(): Promise<Model> {
  const shapes: Shapes = { bricks: [], paving: [], grass: [], trim: [] };
  for (const cell of cells.filter(({ sign }) => sign !== "#")) {
    addFloorAndCeiling(shapes, cell);
    around(4, (angle) => addSide(shapes, cell, angle));
  }
  const [width, depth] = [COLUMNS * CELL, ROWS * CELL];
  shapes.trim.push(
    ...tower(width / 2 - 9, 0, COLORS[2]),
    ...tower(width / 2 + 9, 0, COLORS[2]),
    ...tower(width / 2, depth, COLORS[3]),
    ...tower(10, depth / 2, COLORS[0]),
    ...tower(width - 10, depth / 2, COLORS[1]),
  );

  const model = new Model();
  const textured = (name: string, png: Uint8Array): Material => {
    const texture = model.createTexture(name).setMimeType("image/png").setImage(png);
    return model.material(name).setBaseColorTexture(texture);
  };
  model.node(
    "Castle",
    [textured("Bricks", await blocks(2, 4, 0.22)), shapes.bricks],
    [textured("Paving", await blocks(2, 2, 0.2)), shapes.paving],
    [textured("Grass", await blocks(16, 16, 0)), shapes.grass],
  );
  const painted = model.material("Paint");
  model.node("Trim", [painted, shapes.trim]).setExtras({ blocksSight: false });
  for (const door of doors) addDoor(model, painted, door);
  return model;
}
