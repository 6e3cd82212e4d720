/** One kind of data for each vertex. A three.js `BufferAttribute` fits. */
export interface MeshAttribute {
  /** A typed array keeps its type at every level; anything else becomes a `Float32Array`. */
  array: ArrayLike<number>;
  itemSize: number;
  /** The integers stand for fractions, so they may be interpolated. */
  normalized?: boolean;
  /**
   * The values are whole-number labels, to be copied and never interpolated. Joint indices, and
   * integers of an unknown name that are not `normalized`, are labels anyway.
   */
  discrete?: boolean;
}

/** A run of indices drawn with one material, as in three.js. */
export interface MeshGroup {
  start: number;
  count: number;
  /** By default, the group's place in the list. */
  materialIndex?: number;
}

export interface MeshData {
  positions: Float32Array;
  /** Absent: every three vertices are a triangle. */
  indices?: Uint32Array | Uint16Array;
  /**
   * Per-vertex data, kept at every level. These names are known in any case, with or without a
   * number: `normal`, `tangent`, `uv`, `texcoord`, `skinIndex`, `skinWeight`, `joints`, `weights`,
   * `morph...` and `target...`. Other floats are interpolated.
   */
  attributes?: Record<string, MeshAttribute>;
  /** If there are any, they must cover each triangle once. */
  groups?: MeshGroup[];
}

/** One level as plain data. `attributes` and `groups` are there if the input had any. */
export interface MeshLevel extends MeshData {
  indices: Uint32Array;
  groups?: Required<MeshGroup>[];
}

export interface MeshBuildOptions {
  /** Keeps every vertex of an open border in place, so that neighbouring tiles still meet. */
  lockBorder?: boolean;
  /** Keeps these vertices in place for as long as a face uses them, as where two meshes touch. */
  lockVertices?: Uint32Array;
  /** Lets handles and small closed pieces collapse too. The result may not be manifold. */
  changeTopology?: boolean;
  /**
   * Multiplies an attribute's share of the error, by name: 1 by default, 0 to leave it out. At 1, a
   * reversed normal counts as 0.6% of the diagonal, a change across the range as 25% for texture
   * coordinates and 3% for other values, a change of joint as about 5% and of a label as about
   * 2.5%, and a morph displacement as half its distance.
   */
  attributeWeights?: Record<string, number>;
}

/** The caller's buffers, sized for full detail. Attributes that are left out are not written. */
export interface MeshTarget {
  positions: Float32Array;
  indices: Uint32Array;
  attributes?: MeshData["attributes"];
}

/** Ascending pairs of start and count. */
export interface MeshChanges {
  /** In vertices: multiply by an attribute's item size. */
  vertexRanges: Uint32Array;
  /** In indices, three to a triangle. */
  indexRanges: Uint32Array;
}

export interface MeshStreamOptions {
  /**
   * Bits across the longest side of the bounding box, from 4 to 22. By default each point gets the
   * precision that it needs.
   */
  positionBits?: number;
  /**
   * Bits across each floating-point attribute's range, from 4 to 22. By default each attribute
   * gets the precision that it needs. Integers are exact.
   */
  attributeBits?: number;
  /** Stores only the finest level, in about half the bytes. */
  finestOnly?: boolean;
}

/** A place where a stream may be cut with nothing wasted. */
export interface MeshStreamLevel {
  /** The length of the prefix that holds this level. */
  bytes: number;
  triangles: number;
  /** Estimated RMS error in world units, quantisation included. */
  error: number;
}
