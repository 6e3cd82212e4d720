/** Triangles that block sight from both sides. They need not form a closed surface. */
export interface Triangles {
  /** x, y and z for each corner. */
  positions: Float32Array;
  /** Absent: every three points are a triangle. */
  indices?: Uint32Array | Uint16Array;
}

/** A 3D level. A door blocks sight only while it is shut. */
export interface Level extends Triangles {
  doors?: (Triangles & { name: string })[];
}

/** Row-major. Cell (c, r) covers [c, c+1] x [r, r+1] times `cellSize`, from the world's origin. */
export interface Grid {
  width: number;
  height: number;
  /** Any value but 0 stops movement. */
  blocked: Uint8Array;
  /** Any value but 0 stops sight. By default it is `blocked`. */
  opaque?: Uint8Array;
  /** The side of a cell in the game's units, such as 32 for positions in pixels; 1 by default. */
  cellSize?: number;
}

/** A rectangle from the world's origin, with walls of no thickness that may meet, cross or leave it. */
export interface Walls {
  width: number;
  height: number;
  /** x0, y0, x1, y1 for each wall, in the game's coordinates. */
  segments: Float32Array;
  /** A door blocks sight only while it is shut. */
  doors?: { name: string; segments: Float32Array }[];
}

/** Where a map lies in the game's coordinates. */
export interface Axes {
  /** "y" for triangles and "z" for other worlds, by default. With "y", the ground is x and z. */
  up?: "y" | "z";
  /**
   * The least corner of a 2D map's rectangle. For triangles and engine areas, the place of their own
   * zero. Two numbers are a point on the ground. Zero by default.
   */
  origin?: [number, number] | Vec3;
}

export type Vec3 = [number, number, number];

export interface Box {
  min: Vec3;
  max: Vec3;
}

/** An engine's own areas. `visible`: one row per area, ceil(n/8) bytes, lowest bit first. */
export interface AreaMap {
  areas: Box[];
  visible: Uint8Array;
  spawns?: Vec3[];
  teleports?: { from: Box; to: Vec3 }[];
}

/** A circle or a box with its own vision radius. Where zones overlap, the later one wins. */
export type Zone =
  | { x: number; y: number; radius: number; visionRadius: number }
  | { min: [number, number]; max: [number, number]; visionRadius: number };

export interface TriangleOptions extends Axes {
  /**
   * Sight through an opening at least this wide is never hidden. Narrower cracks may count as
   * closed.
   */
  smallestGap: number;
  /** How far anyone sees; unlimited by default. */
  visionRadius?: number;
  /** Called during the build with the share done, rising from 0 to 1. Throw to stop the build. */
  onProgress?: (share: number) => void;
}

export interface TileOptions extends Axes {
  /** How far anyone sees outside the zones. May be `Infinity`, if `tileRadius` is given. */
  visionRadius: number;
  /** From centre to corner; by default `visionRadius / 16`. Smaller hides more and costs more. */
  tileRadius?: number;
  zones?: Zone[];
  /** Called during the build with the share done, rising from 0 to 1. Throw to stop the build. */
  onProgress?: (share: number) => void;
}

export interface AreaOptions extends Axes {
  /** How far anyone sees; unlimited by default. */
  visionRadius?: number;
  /** The least and most that the point which picks the area lies above a reported position; [0, 0]. */
  eyeHeight?: [number, number];
}
