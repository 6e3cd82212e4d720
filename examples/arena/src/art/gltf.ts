// Paints three.js shapes, and puts them in a glTF document.

import { type Accessor, Document, type Material, type Node } from "@gltf-transform/core";
import { type BufferGeometry, Color, Float32BufferAttribute, Vector3 } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

const SEMANTICS: Record<string, string> = {
  position: "POSITION",
  normal: "NORMAL",
  color: "COLOR_0",
  uv: "TEXCOORD_0",
  skinIndex: "JOINTS_0",
  skinWeight: "WEIGHTS_0",
};

export type Paint = number | ((point: Vector3) => Color);

export function mix(from: number, to: number, share: number): Color {
  return new Color(from).lerp(new Color(to), Math.min(1, Math.max(0, share)));
}

export function pointsOf({ attributes: { position } }: BufferGeometry): Vector3[] {
  return Array.from({ length: position.count }, (_, index) =>
    new Vector3().fromBufferAttribute(position, index),
  );
}

/** Gives a shape vertex colours in place of its texture coordinates. */
export function paint(shape: BufferGeometry, color: Paint): BufferGeometry {
  const colors = pointsOf(shape).flatMap((point) => {
    const { r, g, b } = typeof color === "number" ? new Color(color) : color(point);
    return [r, g, b];
  });
  return shape.deleteAttribute("uv").setAttribute("color", new Float32BufferAttribute(colors, 3));
}

export class Model extends Document {
  readonly #buffer = this.createBuffer();
  readonly #scene = this.createScene();

  values(array: ArrayLike<number>, size: number): Accessor {
    const type = ({ 1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4" } as const)[size]!;
    const isWhole = array instanceof Uint16Array || array instanceof Uint32Array;
    return this.createAccessor("", this.#buffer)
      .setType(type)
      .setArray(isWhole ? array.slice() : Float32Array.from(array));
  }

  material(name: string, roughness = 1): Material {
    return this.createMaterial(name).setMetallicFactor(0).setRoughnessFactor(roughness);
  }

  /** Adds a node to the scene. The shapes of each material become one primitive of its mesh. */
  node(name: string, ...parts: [Material, BufferGeometry[]][]): Node {
    const node = this.createNode(name);
    this.#scene.addChild(node);
    if (parts.length === 0) return node;
    const mesh = this.createMesh();
    for (const [material, shapes] of parts) {
      const { attributes, index } = mergeGeometries(shapes);
      const primitive = this.createPrimitive().setMaterial(material);
      for (const [key, { array, itemSize }] of Object.entries(attributes)) {
        primitive.setAttribute(SEMANTICS[key], this.values(array, itemSize));
      }
      mesh.addPrimitive(primitive.setIndices(this.values(index!.array, 1)));
    }
    return node.setMesh(mesh);
  }
}
