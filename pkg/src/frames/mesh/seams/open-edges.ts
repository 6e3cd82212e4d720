// Finds the open edges of a mesh: those with a face on one side only.

import { extentOf, firstAtEachPlace, scatter } from "../places.js";

/** Points in one cell this wide, as a share of the diagonal, are sure to be welded by the builder. */
const WELD_CELL = 5e-7;

export interface OpenEdges {
  /** The two ends of each open edge, as vertices of the mesh. */
  vertices: Uint32Array;
  /** Three numbers for each of those. */
  positions: Float32Array;
}

/** Each face's edges, as pairs of a start and an end. */
function edgesOf(corners: Uint32Array): Uint32Array {
  const edges = new Uint32Array(2 * corners.length);
  for (let corner = 0; corner < corners.length; corner++) {
    edges[2 * corner] = corners[corner];
    edges[2 * corner + 1] = corners[corner % 3 === 2 ? corner - 2 : corner + 1];
  }
  return edges;
}

/**
 * Quickly drops most edges that are closed. Around an inner vertex, each neighbour ends one edge
 * and starts another, so their hashes cancel.
 */
function betweenOpenVertices(edges: Uint32Array, vertices: number): Uint32Array {
  const balances = new Int32Array(vertices);
  for (let at = 0; at < edges.length; at += 2) {
    balances[edges[at]] += scatter(edges[at + 1]);
    balances[edges[at + 1]] -= scatter(edges[at]);
  }
  let end = 0;
  for (let at = 0; at < edges.length; at += 2) {
    if (balances[edges[at]] === 0 || balances[edges[at + 1]] === 0) continue;
    edges[end++] = edges[at];
    edges[end++] = edges[at + 1];
  }
  return edges.subarray(0, end);
}

/** The edges that are not run as often one way as the other. */
function unpaired(edges: Uint32Array, vertices: number): Uint32Array {
  const excesses = new Map<number, number>();
  for (let at = 0; at < edges.length; at += 2) {
    const [from, to] = [edges[at], edges[at + 1]];
    const key = Math.min(from, to) * vertices + Math.max(from, to);
    const excess = (excesses.get(key) ?? 0) + Math.sign(to - from);
    if (excess === 0) excesses.delete(key);
    else excesses.set(key, excess);
  }
  const ends = (key: number): number[] => [Math.floor(key / vertices), key % vertices];
  return Uint32Array.from([...excesses.keys()].flatMap(ends));
}

function gather(positions: Float32Array, vertices: Uint32Array): Float32Array {
  const gathered = new Float32Array(3 * vertices.length);
  for (let at = 0; at < gathered.length; at++) {
    gathered[at] = positions[3 * vertices[Math.floor(at / 3)] + (at % 3)];
  }
  return gathered;
}

export function openEdgesOf(positions: Float32Array, corners: Uint32Array): OpenEdges {
  const count = positions.length / 3;
  // Seams of texture or shading are open by their indices, so their ends are welded next.
  const split = betweenOpenVertices(edgesOf(corners), count);
  const ends = gather(positions, split);
  const welded = firstAtEachPlace(ends, WELD_CELL * extentOf(ends)).map((at) => split[at]);
  const vertices = unpaired(betweenOpenVertices(welded, count), count);
  return { vertices, positions: gather(positions, vertices) };
}
