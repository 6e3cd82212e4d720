// Makes one coloured mesh of a glTF scene, as the renderer draws one mesh and no textures.

import type { MeshData } from "hexnap";
import {
  Box3,
  type BufferAttribute,
  Color,
  FrontSide,
  InstancedMesh,
  Matrix4,
  Mesh,
  type MeshStandardMaterial,
  type Object3D,
  SRGBColorSpace,
  type Texture,
  Vector2,
  Vector3,
} from "three";

import { wholeNumber } from "../../shared/words.js";

/** The renderer's limit. Instances could pass it from a small file. */
const MAX_TRIANGLES = 11_000_000;
/** A colour for each vertex shows no finer detail than a texture of this width has. */
const SAMPLED_WIDTH_PX = 1024;
/** An outline's colour, in linear light, is darker than this. */
const BRIGHTEST_OUTLINE = 0.05;

type Part = Mesh<Mesh["geometry"], MeshStandardMaterial>;

/** Every triangle of the scene as it stands, with textures sampled at the vertices. */
export function flatten(scene: Object3D): MeshData {
  const placed = placeParts(scene);
  const total = (count: (part: Part) => number): number =>
    placed.reduce((sum, { part }) => sum + count(part), 0);
  const corners = total(cornersOf);
  if (corners === 0) throw new Error("it has no triangles");
  if (corners > 3 * MAX_TRIANGLES) {
    throw new Error(`it has more than ${wholeNumber(MAX_TRIANGLES)} triangles`);
  }
  const positions = new Float32Array(3 * total((part) => part.geometry.attributes.position.count));
  const colors = new Float32Array(positions.length);
  const indices = new Uint32Array(corners);
  const pixels = new Map<unknown, ImageData>();
  const point = new Vector3();
  let [firstVertex, firstCorner] = [0, 0];
  for (const { part, matrix } of placed) {
    const { attributes, index } = part.geometry;
    for (let vertex = 0; vertex < attributes.position.count; vertex++) {
      const at = 3 * (firstVertex + vertex);
      part.getVertexPosition(vertex, point).applyMatrix4(matrix).toArray(positions, at);
      colorAt(part, vertex, pixels).convertLinearToSRGB().toArray(colors, at);
    }
    const count = cornersOf(part);
    // A mirrored part would otherwise face inward.
    const isMirrored = matrix.determinant() < 0;
    for (let corner = 0; corner < count; corner++) {
      const from = isMirrored ? count - 1 - corner : corner;
      indices[firstCorner + corner] = firstVertex + (index?.getX(from) ?? from);
    }
    firstVertex += attributes.position.count;
    firstCorner += count;
  }
  // A model that is white all over has no colours of its own, and shows better as clay.
  if (colors.every((value) => value > 0.99)) return { positions, indices };
  return { positions, indices, attributes: { color: { array: colors, itemSize: 3 } } };
}

function placeParts(scene: Object3D): { part: Part; matrix: Matrix4 }[] {
  const placed: { part: Part; matrix: Matrix4 }[] = [];
  scene.updateMatrixWorld();
  scene.traverseVisible((object) => {
    if (!(object instanceof Mesh)) return;
    const part = object as Part;
    if (isOutline(part)) return;
    if (!(object instanceof InstancedMesh)) {
      return void placed.push({ part, matrix: part.matrixWorld });
    }
    for (let instance = 0; instance < object.count; instance++) {
      const matrix = new Matrix4();
      object.getMatrixAt(instance, matrix);
      placed.push({ part, matrix: matrix.premultiply(part.matrixWorld) });
    }
  });
  return placed;
}

/**
 * A drawn outline is a black shell that faces inward. The renderer draws both sides of a triangle,
 * so the shell would hide the model.
 */
function isOutline(part: Part): boolean {
  const { geometry, material } = part;
  const { r, g, b } = material.color;
  if (material.side !== FrontSide || Math.max(r, g, b) > BRIGHTEST_OUTLINE) return false;
  const corner = (at: number): Vector3 =>
    part.getVertexPosition(geometry.index?.getX(at) ?? at, new Vector3());
  const middle = new Box3()
    .setFromBufferAttribute(geometry.attributes.position as BufferAttribute)
    .getCenter(new Vector3());
  let volume = 0;
  for (let at = 0; at < cornersOf(part); at += 3) {
    const [first, second, third] = [at, at + 1, at + 2].map((each) => corner(each).sub(middle));
    volume += first.dot(second.cross(third));
  }
  return volume < 0;
}

function cornersOf({ geometry }: Part): number {
  const { count } = geometry.index ?? geometry.attributes.position;
  return count - (count % 3);
}

/** The base colour at a vertex, in linear light. */
function colorAt(
  { geometry, material }: Part,
  vertex: number,
  pixels: Map<unknown, ImageData>,
): Color {
  const color = material.color.clone();
  const painted = geometry.attributes.color;
  if (painted) {
    color.multiply(new Color(painted.getX(vertex), painted.getY(vertex), painted.getZ(vertex)));
  }
  const { map } = material;
  const uv = map && geometry.attributes[map.channel === 0 ? "uv" : `uv${map.channel}`];
  if (!map || !uv) return color;
  if (!pixels.has(map.image)) pixels.set(map.image, pixelsOf(map));
  const { width, height, data } = pixels.get(map.image)!;
  map.updateMatrix();
  const { x, y } = map.transformUv(new Vector2(uv.getX(vertex), uv.getY(vertex)));
  const cell = (share: number, size: number): number =>
    Math.min(size - 1, Math.floor(share * size));
  const at = 4 * (cell(y, height) * width + cell(x, width));
  const [red, green, blue] = [data[at] / 255, data[at + 1] / 255, data[at + 2] / 255];
  return color.multiply(new Color().setRGB(red, green, blue, SRGBColorSpace));
}

function pixelsOf(texture: Texture): ImageData {
  const image = texture.image as ImageBitmap;
  const [width, height] = [image.width, image.height].map((px) => Math.min(px, SAMPLED_WIDTH_PX));
  const context = new OffscreenCanvas(width, height).getContext("2d")!;
  context.drawImage(image, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}
