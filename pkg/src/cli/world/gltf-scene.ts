// Describes a glTF scene to the rules for levels.

import type { Part, Thing } from "../../links/level/rules.js";
import type { LeftOutReason } from "../../links/level/types.js";
import { lookUp, readAccessor, toFloats } from "../bake/gltf/accessors.js";
import { placementsOf } from "../bake/gltf/instances.js";
import type { Gltf, Model, Primitive } from "../bake/gltf/types.js";
import { triangleCount, triangleList } from "../bake/surfaces.js";
import { badData } from "../files.js";

/** A scene whose nodes are numbers. */
export interface NumberedScene {
  roots: number[];
  describe: (node: number) => Thing<number>;
}

/** The nodes that an animation moves, and those that a skin lets the game move. */
function animatedNodes({ animations = [], skins = [] }: Gltf): Set<number | undefined> {
  const targets = animations.flatMap(({ channels = [] }) => channels.map(({ target }) => target));
  const nodes = targets.map(({ node, extensions }) => {
    const { pointer = "" } = (extensions?.KHR_animation_pointer ?? {}) as { pointer?: string };
    return node ?? Number(/^\/nodes\/(\d+)\//.exec(pointer)?.[1]);
  });
  return new Set([...nodes, ...skins.flatMap(({ joints }) => joints)]);
}

function materialFlaw(json: Gltf, index: number | undefined): LeftOutReason | undefined {
  if (index === undefined) return undefined;
  const { alphaMode, extensions } = lookUp("material", json.materials, index);
  const glass = extensions?.KHR_materials_transmission as { transmissionFactor?: number };
  if (alphaMode === "BLEND" || glass?.transmissionFactor) return "transparent";
  return alphaMode === "MASK" ? "cut-out" : undefined;
}

function flawOf(json: Gltf, primitive: Primitive): LeftOutReason | undefined {
  const { bufferView, sparse } = json.accessors![primitive.attributes.POSITION];
  // Positions with no data are filled in by an extension that only the game's loader knows.
  if (bufferView === undefined && !sparse) return "unsupported";
  const variants = primitive.extensions?.KHR_materials_variants as { mappings?: Primitive[] };
  const flaws = [primitive, ...(variants?.mappings ?? [])].map(({ material }) =>
    materialFlaw(json, material),
  );
  const morphs = primitive.targets?.some((target) => "POSITION" in target);
  return flaws.find(Boolean) ?? (morphs ? "morphing" : undefined);
}

/** Reads each accessor and each mesh once, however many nodes use it. */
function meshReader(model: Model): (mesh: number) => Omit<Part, "matrices">[] {
  const { json } = model;
  const points: Float32Array[] = [];
  const pointsAt = (accessor: number): Float32Array => {
    const values = readAccessor(model, accessor);
    if (values.itemSize === 3) return toFloats(values);
    throw badData(`accessor ${accessor} has positions of ${values.itemSize} numbers, not 3`);
  };
  const partOf = (primitive: Primitive): Omit<Part, "matrices">[] => {
    const { attributes, indices, material, mode } = primitive;
    if (attributes.POSITION === undefined) return [];
    const vertices = lookUp("accessor", json.accessors, attributes.POSITION).count;
    const corners =
      indices === undefined ? vertices : lookUp("accessor", json.accessors, indices).count;
    const read: Part["read"] = () => {
      const positions = (points[attributes.POSITION] ??= pointsAt(attributes.POSITION));
      const order =
        indices === undefined
          ? new Uint32Array(vertices).map((_, at) => at)
          : readAccessor(model, indices).array;
      if (order.length !== corners) {
        throw badData(`the indices in accessor ${indices} are not scalars`);
      }
      return { positions, indices: triangleList(order, mode) };
    };
    const name = json.materials?.[material ?? -1]?.name;
    const triangles = triangleCount(corners, mode);
    if (Number.isNaN(triangles)) throw badData("an accessor has no count");
    return [{ triangles, read, material: textOf(name), flaw: flawOf(json, primitive) }];
  };
  const meshes: Omit<Part, "matrices">[][] = [];
  return (mesh) => (meshes[mesh] ??= lookUp("mesh", json.meshes, mesh).primitives.flatMap(partOf));
}

function textOf(name: unknown): string {
  return typeof name === "string" ? name : "";
}

/** The default scene's nodes. A file with no scene shows every node that has no parent. */
function rootsOf({ scenes, scene = 0, nodes = [] }: Gltf): number[] {
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  const listed = scenes?.length ? (scenes[scene].nodes ?? []) : [...nodes.keys()];
  return [...new Set(listed)].filter((node) => !children.has(node));
}

export function gltfScene(model: Model): NumberedScene {
  const { json } = model;
  const placements = placementsOf(model);
  const animated = animatedNodes(json);
  const partsOf = meshReader(model);
  const describe = (index: number): Thing<number> => {
    const { name, mesh, skin, extras, extensions, children = [] } = json.nodes![index];
    const parts = (mesh === undefined ? [] : partsOf(mesh)).map((part): Part => {
      const flaw = part.flaw ?? (skin === undefined ? undefined : "skinned");
      return { ...part, flaw, matrices: placements[index] };
    });
    const ownMesh = json.meshes?.[mesh ?? -1];
    return {
      name: textOf(name) || textOf(ownMesh?.name),
      // `GLTFLoader` too puts a mesh's extras with its node's.
      extras: { ...asObject(ownMesh?.extras), ...asObject(extras) },
      isHidden: (extensions?.KHR_node_visibility as { visible?: boolean })?.visible === false,
      isAnimated: animated.has(index),
      hasMesh: mesh !== undefined,
      parts,
      children,
    };
  };
  return { roots: rootsOf(json), describe };
}

function asObject(extras: unknown): object | null {
  return typeof extras === "object" ? extras : null;
}
