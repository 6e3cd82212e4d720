// Turns the error that a model may show into a tolerance for each channel.
//
// An error in a channel moves everything below its node, by at most the error times a lever. A
// point's error is at most the sum over the chain of nodes above it, and a skinned point is a blend
// of such points. So the channels of a chain share the allowed error, and no pose can exceed it.

import { restOf, type Target } from "../../../assets/clips/format.js";
import { worldMatrices } from "../gltf/instances.js";
import { compose } from "../gltf/matrix.js";
import type { Model } from "../gltf/types.js";
import { Box, Extents, stretchOf } from "./extents.js";
import { farthestFrom, type Sampler } from "./samplers.js";

/** A game may attach something to any node, so each carries a point at this share of the size. */
const LEAST_LEVER = 0.1;
/** A camera or a light reaches this many times as far as the size, and shows any turn. */
const SIGHT_LEVER = 10;
/** A small part of a large rig is judged as if the rig were at most this many times its reach. */
const MOST_SIZE_OVER_REACH = 40;
/** The size of a rig that has nothing to measure. glTF is in metres. */
const UNKNOWN_SIZE = 1;
/** A short chain takes no more for each channel than one of this length, so doors close tightly. */
const SHORTEST_CHAIN = 8;
/** The share of the error that goes to the channels which are replaced by their rest value. */
const REST_SHARE = 0.1;

export interface SourceChannel {
  target: Target;
  sampler: Sampler;
}

interface Joint {
  parent?: Joint;
  /** The highest animated node at or above this one. What it carries is a rig. */
  top?: Joint;
  /** The joint's place in an order that puts parents first. */
  rank: number;
  /** The largest distance from its parent, and the largest scale, in any clip. */
  offset: number;
  scale: number;
  /** The largest scale of its parent's space in the world. */
  outerScale: number;
  /** The farthest that a point below it gets, in its own units. */
  reach: number;
  hasSight: boolean;
  /** The boxes around the points and around the nodes, from here down, at rest. */
  points: Box;
  origins: Box;
}

export class Skeleton {
  readonly #model: Model;
  readonly #joints: Joint[];
  readonly #extents: Extents;

  /** Takes the channels of every clip, as a game may play several at once. */
  constructor(model: Model, channels: SourceChannel[]) {
    this.#model = model;
    const { nodes = [] } = model.json;
    const world = worldMatrices(nodes);
    const joints = (this.#joints = nodes.map((node, index): Joint => {
      const local = node.matrix ?? compose(node.translation, node.rotation, node.scale);
      return {
        rank: 0,
        offset: Math.hypot(local[12], local[13], local[14]),
        scale: stretchOf(local),
        outerScale: 1,
        reach: 0,
        hasSight: node.camera !== undefined || !!node.extensions?.KHR_lights_punctual,
        points: new Box(),
        origins: new Box().add([12, 13, 14].map((at) => world[index][at])),
      };
    }));
    for (const { target, sampler } of channels) {
      const joint = joints[target.node];
      if (target.path !== "weights") joint.top = joint;
      if (target.path === "scale") joint.scale = Math.max(joint.scale, farthestFrom(sampler));
      if (target.path === "translation") {
        joint.offset = Math.max(joint.offset, farthestFrom(sampler));
      }
    }

    const children = new Set(nodes.flatMap((node) => node.children ?? []));
    const order = [...nodes.keys()].filter((index) => !children.has(index));
    for (const index of order) {
      const parent = joints[index];
      for (const child of nodes[index].children ?? []) {
        const outerScale = parent.outerScale * parent.scale || 1;
        const top = parent.top ?? joints[child].top;
        Object.assign(joints[child], { parent, top, outerScale, rank: order.push(child) });
      }
    }

    this.#extents = new Extents(model, world, (node) => !!joints[node]?.top);
    for (const index of order.reverse()) {
      const joint = joints[index];
      const { radius, box } = this.#extents.ofNodes[index];
      joint.reach = Math.max(joint.reach, radius);
      joint.points.add(box.corners);
      const { parent } = joint;
      if (!parent?.top) continue;
      parent.reach = Math.max(parent.reach, joint.offset + joint.scale * joint.reach);
      parent.hasSight ||= joint.hasSight;
      parent.points.add(joint.points.corners);
      parent.origins.add(joint.origins.corners);
    }
  }

  /**
   * The tolerance of each of one clip's samplers, if no point may move by more than `share` of its
   * rig's size. A sampler that may be replaced by its target's rest value has none.
   */
  tolerances(channels: SourceChannel[], share: number): Map<Sampler, number> {
    const allChains = this.#chainsOf(channels);
    const movingSamplers = new Set<Sampler>();
    const rests = new Map<Sampler, string>();
    channels.forEach(({ target, sampler }, at) => {
      const rest = restOf(this.#model.json, target);
      const error = farthestFrom(sampler, rest) * sampler.growth * this.#leverOf(target);
      // A shared sampler has one value, so its targets must have one rest.
      if (!rests.has(sampler)) rests.set(sampler, rest.join());
      const isAtRest = error <= (REST_SHARE * share) / allChains[at];
      if (!isAtRest || rests.get(sampler) !== rest.join()) movingSamplers.add(sampler);
    });

    const moving = channels.filter(({ sampler }) => movingSamplers.has(sampler));
    const chains = this.#chainsOf(moving);
    const tolerances = new Map<Sampler, number>();
    moving.forEach(({ target, sampler }, at) => {
      const allowed = ((1 - REST_SHARE) * share) / Math.max(SHORTEST_CHAIN, chains[at]);
      const tolerance = allowed / this.#leverOf(target) || 0;
      tolerances.set(sampler, Math.min(tolerance, tolerances.get(sampler) ?? Infinity));
    });
    return tolerances;
  }

  /** The share of the size that a point can move by, for each unit of a channel's error. */
  #leverOf({ node, path }: Target): number {
    if (path === "weights") {
      const { box, morphReach } = this.#extents.shapeOf(this.#model.json.nodes![node].mesh!);
      return Math.max(LEAST_LEVER, morphReach / (box.diagonal || morphReach || 1));
    }
    const { top, scale, outerScale, reach, hasSight } = this.#joints[node];
    const worldReach = outerScale * scale * reach;
    const rigSize = top!.points.diagonal || top!.origins.diagonal || worldReach || UNKNOWN_SIZE;
    const size = Math.min(rigSize, MOST_SIZE_OVER_REACH * worldReach || Infinity);
    if (path === "translation") {
      return outerScale / (hasSight ? Math.min(size, UNKNOWN_SIZE) : size);
    }
    if (path === "scale") return Math.max(LEAST_LEVER, (outerScale * reach) / size);
    // A turn's angle is twice the distance between its quaternions.
    return 2 * Math.max(hasSight ? SIGHT_LEVER : LEAST_LEVER, worldReach / size);
  }

  /** For each channel, the most channels that lie on one chain through its node. */
  #chainsOf(channels: SourceChannel[]): number[] {
    const counts = new Map<Joint, { own: number; above: number; below: number }>();
    for (const { target } of channels) {
      let joint: Joint | undefined = this.#joints[target.node];
      for (; joint && !counts.has(joint); joint = joint.parent) {
        counts.set(joint, { own: 0, above: 0, below: 0 });
      }
      if (target.path !== "weights") counts.get(this.#joints[target.node])!.own++;
    }
    const links = [...counts.keys()]
      .filter(({ parent }) => parent)
      .sort((a, b) => a.rank - b.rank)
      .map((joint) => [counts.get(joint.parent!)!, counts.get(joint)!]);
    for (const [parent, child] of links) child.above = parent.above + parent.own;
    for (const [parent, child] of links.reverse()) {
      parent.below = Math.max(parent.below, child.below + child.own);
    }
    const chains = channels.map(({ target }) => {
      const { own, above, below } = counts.get(this.#joints[target.node])!;
      return above + own + below;
    });
    // A morph can move a point of any chain, through a skin.
    if (channels.every(({ target }) => target.path !== "weights")) return chains;
    const longest = chains.reduce((most, chain) => Math.max(most, chain));
    return chains.map(
      (chain, at) => 1 + (channels[at].target.path === "weights" ? longest : chain),
    );
  }
}
