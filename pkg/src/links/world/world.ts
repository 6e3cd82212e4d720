import { callbackFailed } from "../../runtime/callbacks.js";
import {
  checkArray,
  checkData,
  checkFinite,
  checkIndex,
  checkNumber,
  checkOptions,
  describe,
  invalid,
} from "../../runtime/check.js";
import { HexnapError } from "../../runtime/errors.js";
import { checkFactory, FROM_FACTORY, Owned } from "../../runtime/owned.js";
import { bindingsFor, coreBindings } from "../../runtime/wasm.js";
import type { RawWorld } from "../../wasm/core.js";
import { copyParts, levelParts, wallParts } from "./parts.js";
import { AXES, areaRecords, axesRecord, numbers, tileRecords } from "./records.js";
import type {
  AreaMap,
  AreaOptions,
  Box,
  Grid,
  Level,
  TileOptions,
  TriangleOptions,
  Vec3,
  Walls,
} from "./types.js";

/** What `areaAt` gives outside the world. */
const OUTSIDE = -1;

const owners = /* @__PURE__ */ new WeakMap<World, Owned<RawWorld>>();
const doorChanges = /* @__PURE__ */ new WeakMap<World, number>();

/** @internal A world's object in the core's wasm. Another wasm's would be a stray pointer there. */
export function rawWorldOf(world: World): RawWorld {
  const raw = owners.get(world)?.get();
  if (!raw) throw invalid(`world must be a World, got ${describe(world)}`);
  const core = coreBindings();
  if (core && raw instanceof core.RawWorld) return raw;
  throw new HexnapError(
    "unsupported",
    'this World was opened by the small wasm of "hexnap/world", which cannot schedule or save it; ' +
      'call "await init()" from "hexnap", and then World.fromBytes again',
  );
}

/** @internal Rises whenever one of a world's doors is set. */
export function doorRevisionOf(world: World): number {
  return doorChanges.get(world) ?? 0;
}

/** @internal What the walls hide from a camera, as the crate's `World::wall_depths` has it. */
export function wallDepthsOf(world: World, view: Float64Array): Float32Array | undefined {
  return owners.get(world)?.get().wall_depths(view);
}

/** Only the core builds worlds. */
function builder(): typeof RawWorld {
  const core = coreBindings();
  if (core) return core.RawWorld;
  throw new HexnapError(
    "not-initialised",
    'call "await init()" from "hexnap" first; "hexnap/world" only opens baked worlds',
  );
}

/** A map cut into areas, and which of them can possibly see which. */
export class World {
  readonly #owned: Owned<RawWorld>;
  readonly #areaCount: number;

  private constructor(key: symbol, raw: RawWorld) {
    checkFactory(key, "World.fromGrid, fromTriangles, fromSegments, fromAreas or fromBytes");
    this.#owned = new Owned("World", raw);
    owners.set(this, this.#owned);
    this.#areaCount = raw.area_count();
  }

  /**
   * A 3D level. Every triangle blocks sight, from both sides. The mesh need not be closed, and may
   * lie anywhere. Entities are then placed in the level's own axes and units.
   */
  static fromTriangles(level: Level, options: TriangleOptions): World {
    const parts = levelParts(level);
    checkOptions("fromTriangles options", options, {
      smallestGap: "number",
      visionRadius: "number?",
      onProgress: "function?",
      ...AXES,
    });
    const axes = axesRecord(options, "y");
    return World.#build(options, (observer) =>
      builder().from_triangles(
        copyParts(parts),
        options.smallestGap,
        options.visionRadius,
        axes,
        observer,
      ),
    );
  }

  /** Hex tiles over a grid. */
  static fromGrid(grid: Grid, options: TileOptions): World {
    checkData("grid", grid, {
      width: "number",
      height: "number",
      blocked: "any",
      cellSize: "number?",
    });
    const width = checkIndex("width", grid.width);
    const height = checkIndex("height", grid.height);
    const blocked = checkArray("blocked", grid.blocked, Uint8Array, Uint8ClampedArray);
    const { opaque, cellSize = 1 } = grid;
    if (opaque !== undefined) checkArray("opaque", opaque, Uint8Array, Uint8ClampedArray);
    const records = tileRecords("fromGrid", options);
    const axes = axesRecord(options, "z");
    return World.#build(options, (observer) =>
      builder().from_grid(width, height, blocked, opaque, cellSize, records, axes, observer),
    );
  }

  /** Hex tiles over wall segments. */
  static fromSegments(walls: Walls, options: TileOptions): World {
    const parts = wallParts(walls);
    const records = tileRecords("fromSegments", options);
    const axes = axesRecord(options, "z");
    return World.#build(options, (observer) =>
      builder().from_segments(walls.width, walls.height, copyParts(parts), records, axes, observer),
    );
  }

  /** An engine's own areas. Two see each other if either is in the other's row of `visible`. */
  static fromAreas(map: AreaMap, options: AreaOptions = {}): World {
    const { boxes, spawns, teleports } = areaRecords(map);
    const visible = checkArray("visible", map.visible, Uint8Array);
    checkOptions("fromAreas options", options, {
      visionRadius: "number?",
      eyeHeight: "array?",
      ...AXES,
    });
    const axes = axesRecord(options, "z");
    const [least, most] = numbers("eyeHeight", options.eyeHeight ?? [0, 0], 2);
    const radius = options.visionRadius ?? Infinity;
    return new World(
      FROM_FACTORY,
      builder().from_areas(boxes, visible, spawns, teleports, radius, least, most, axes),
    );
  }

  /** Loads what `toBytes` gave. Only a level of triangles is built again. */
  static fromBytes(bytes: Uint8Array): World {
    checkArray("bytes", bytes, Uint8Array);
    return new World(FROM_FACTORY, bindingsFor("world").RawWorld.from_bytes(bytes));
  }

  /** An exception must not pass through the wasm, which could not free what it had built. */
  static #build(
    { onProgress }: Pick<TileOptions, "onProgress">,
    build: (observer: { report(share: number): boolean }) => RawWorld,
  ): World {
    let failure: HexnapError | undefined;
    const report = (share: number): boolean => {
      try {
        onProgress?.(share);
      } catch (cause) {
        failure = callbackFailed("onProgress", cause);
      }
      return !failure;
    };
    try {
      return new World(FROM_FACTORY, build({ report }));
    } catch (error) {
      throw failure ?? error;
    }
  }

  /** A room's own world: it shares the baked data, and has its own doors and edits. Free it too. */
  clone(): World {
    return new World(FROM_FACTORY, this.#owned.get().duplicate());
  }

  /** Doors start open. Schedulers on this world follow from their next tick. */
  setDoor(name: string, isOpen: boolean): void {
    checkData("setDoor", { name, isOpen }, { name: "string", isOpen: "boolean" });
    this.#owned.get().set_door(name, isOpen);
    doorChanges.set(this, doorRevisionOf(this) + 1);
  }

  /**
   * Builds or destroys one cell of a grid. Schedulers on this world follow from their next tick.
   * What is built stops sight too, unless the cell was see-through when it was last blocked, as
   * water is, or `opaque` says otherwise.
   */
  setBlocked(
    column: number,
    row: number,
    isBlocked: boolean,
    options: { opaque?: boolean } = {},
  ): void {
    checkData("setBlocked", { isBlocked }, { isBlocked: "boolean" });
    checkOptions("setBlocked options", options, { opaque: "boolean?" });
    this.#owned
      .get()
      .set_blocked(checkIndex("column", column), checkIndex("row", row), isBlocked, options.opaque);
  }

  /** Each door as it is now, in the order that they were given. */
  get doors(): { name: string; isOpen: boolean }[] {
    const raw = this.#owned.get();
    return Array.from(raw.door_states(), (state, door) => ({
      name: raw.door_name(door) ?? "",
      isOpen: state === 1,
    }));
  }

  /** The axis that points up. */
  get up(): "y" | "z" {
    return this.#owned.get().is_y_up() ? "y" : "z";
  }

  /** The option of that name, as a position. */
  get origin(): Vec3 {
    const [x, y, z] = this.#owned.get().origin();
    return [x, y, z];
  }

  /** The option of that name; undefined unless the world is of triangles. */
  get smallestGap(): number | undefined {
    return this.#owned.get().smallest_gap();
  }

  /** Everything about the world as it is now, with a version and a checksum. */
  toBytes(): Uint8Array {
    return rawWorldOf(this).to_bytes();
  }

  /** Areas are numbered from 0. A tile is an area, and so is a cell of a 3D level. */
  get areaCount(): number {
    return this.#owned.get().area_count();
  }

  /** The largest vision radius anywhere; `Infinity` if unlimited. */
  get visionRadius(): number {
    return this.#owned.get().vision_radius();
  }

  /**
   * From a tile's centre to its corner; undefined unless the world is 2D. Tiles are pointy-top. Tile
   * 0 is centred on the origin, ids run along rows, and odd rows are shifted half a tile toward +x.
   */
  get tileRadius(): number | undefined {
    return this.#owned.get().tile_radius();
  }

  /** The map's rectangle, or the box round an engine's areas, or round a level but for far scenery. */
  get bounds(): Box {
    const [x0, y0, z0, x1, y1, z1] = this.#owned.get().bounds();
    return { min: [x0, y0, z0], max: [x1, y1, z1] };
  }

  /**
   * The area at a position; -1 outside the world. A point in a wall still has a tile. Of an
   * engine's areas, it is the one with the smallest box that could hold the eye.
   */
  areaAt(x: number, y: number, z = 0): number {
    return this.#owned.get().area_at(checkNumber("x", x), checkNumber("y", y), checkNumber("z", z));
  }

  /**
   * Whether two areas may see each other. It is symmetric, and never false where some point of `a`
   * sees some point of `b` within range. An area sees itself. -1 sees nothing; but outside a level
   * of triangles, where nothing is known to hide, it sees all.
   */
  canSee(a: number, b: number): boolean {
    this.#checkArea(a);
    this.#checkArea(b);
    return this.#owned.get().can_see(a, b);
  }

  /** The areas that `area` can see, in rising order, itself among them. */
  visibleFrom(area: number): Uint32Array {
    this.#checkArea(area);
    return this.#owned.get().visible_from(area);
  }

  /** x, y and z of the middle of each area. */
  areaCenters(): Float32Array {
    return this.#owned.get().area_centers();
  }

  /** The straight distance between the centres of two areas. `Infinity` if either is -1. */
  distance(a: number, b: number): number {
    this.#checkArea(a);
    this.#checkArea(b);
    return this.#owned.get().distance(a, b);
  }

  /** How far someone here sees: the radius of the last zone that holds the point, or the world's. */
  visionRadiusAt(x: number, y: number, z = 0): number {
    return this.#owned
      .get()
      .vision_radius_at(checkNumber("x", x), checkNumber("y", y), checkNumber("z", z));
  }

  /**
   * Whether a line on the ground of a 2D world meets no wall and no shut door, at any length. It may
   * graze a corner, run along a wall or end on one, but not leave the map or pass the joint of two
   * segments.
   */
  lineIsClear(x0: number, y0: number, x1: number, y1: number): boolean;
  /** The same between two positions, on any world but an engine's areas. */
  lineIsClear(x0: number, y0: number, z0: number, x1: number, y1: number, z1: number): boolean;
  lineIsClear(a: number, b: number, c: number, d: number, e?: number, f?: number): boolean {
    const raw = this.#owned.get();
    const [x0, y0] = [checkFinite("x0", a), checkFinite("y0", b)];
    if (e === undefined && f === undefined) {
      return raw.line_is_clear(x0, y0, checkFinite("x1", c), checkFinite("y1", d));
    }
    return raw.line_is_clear_3d(
      x0,
      y0,
      checkFinite("z0", c),
      checkFinite("x1", d),
      checkFinite("y1", e as number),
      checkFinite("z1", f as number),
    );
  }

  /**
   * The length of the walk from a position to each point, of which `points` has x, y and z. A point
   * in plain sight gets its straight distance, and a shut door adds a little. A point with no walk
   * within `radius` gets `Math.hypot(radius, straight)`. Calls from the same spot share one search.
   *
   * A walker goes in strides over a square lattice, so a passage narrower than a stride may be missed.
   * A stride is a grid's cell, at most half a `tileRadius` among segments, and twice `smallestGap` in
   * a level, where the walker climbs three gaps and drops any height. An engine's areas are joined
   * where they touch and see each other, and by teleports. A search stops at 32,768 places, and then
   * counts its own length as the radius.
   */
  walkingDistances(from: Vec3, points: Float32Array, radius: number): Float32Array {
    const raw = this.#owned.get();
    const [x, y, z] = numbers("from", from, 3);
    checkArray("points", points, Float32Array);
    return raw.walking_distances(x, y, z, points, checkNumber("radius", radius));
  }

  /** Releases the world's memory, once no Scheduler uses it. Safe to call twice. */
  free(): void {
    this.#owned.free();
  }

  #checkArea(area: number): void {
    if (area === OUTSIDE || checkIndex("area", area) < this.#areaCount) return;
    throw new HexnapError(
      "unknown-id",
      `no area ${area}; they run from 0 to ${this.#areaCount - 1}`,
    );
  }
}
