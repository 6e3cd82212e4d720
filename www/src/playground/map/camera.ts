import { type Place, type Point, clamp } from "../../shared/geometry.js";
import type { Floors } from "./floors/floors.js";
import { FloorLayout } from "./floors/layout.js";
import type { Bounds } from "./level.js";

const MAX_CELL_PX = 48;

/**
 * Which part of the map the canvas shows. Screen lengths are CSS pixels. The camera looks at a
 * sheet: the map itself, or the floors of a 3D level side by side.
 */
export class Camera {
  width = 1;
  height = 1;
  readonly bounds: Bounds;
  readonly #floors: Floors | undefined;
  #layout: FloorLayout | undefined;
  /** A zoom of 1 shows the whole map. */
  #zoom = 1;
  /** On the sheet. */
  #center: Point = { x: 0, y: 0 };

  constructor(
    { x = 0, y = 0, width, height }: Pick<Bounds, "width" | "height"> & Partial<Point>,
    floors?: Floors,
  ) {
    this.bounds = { x, y, width, height };
    this.#floors = floors;
  }

  get zoomed(): boolean {
    return this.#zoom > 1;
  }

  get sheet(): Bounds {
    return this.#layout?.sheet ?? this.bounds;
  }

  get cellPx(): number {
    return this.#zoom * Math.min(this.width / this.sheet.width, this.height / this.sheet.height);
  }

  /** The screen place of the world's origin. */
  get origin(): Point {
    return this.toScreen({ x: 0, y: 0 });
  }

  toScreen(place: Place): Point {
    const { x, y } = this.#layout?.toSheet(place) ?? place;
    return {
      x: (x - this.#center.x) * this.cellPx + this.width / 2,
      y: (y - this.#center.y) * this.cellPx + this.height / 2,
    };
  }

  toMap(screen: Point): Place {
    const point = this.#toSheet(screen);
    return this.#layout?.toLevel(point) ?? point;
  }

  resize(width: number, height: number): void {
    this.width = Math.max(width, 1);
    this.height = Math.max(height, 1);
    this.#layout = this.#floors && new FloorLayout(this.#floors, this.bounds, this);
    this.#lookAt(this.#center);
  }

  pan(dx: number, dy: number): void {
    this.#lookAt(this.#toSheet({ x: this.width / 2 - dx, y: this.height / 2 - dy }));
  }

  /** Zooms, keeping what is at the screen place `anchor` there. */
  zoomBy(factor: number, anchor: Point): void {
    const held = this.toMap(anchor);
    const cell = this.#floors?.lattice.spacing ?? 1;
    const most = Math.max(1, (MAX_CELL_PX * this.#zoom) / (cell * this.cellPx));
    this.#zoom = clamp(this.#zoom * factor, 1, most);
    const moved = this.toScreen(held);
    this.pan(anchor.x - moved.x, anchor.y - moved.y);
  }

  /** Pans as little as will bring a place on the map well into view. */
  reveal(place: Place): void {
    const { x, y } = this.toScreen(place);
    const inside = (value: number, side: number): number => clamp(value, side / 4, (side * 3) / 4);
    this.pan(inside(x, this.width) - x, inside(y, this.height) - y);
  }

  #toSheet({ x, y }: Point): Point {
    return {
      x: (x - this.width / 2) / this.cellPx + this.#center.x,
      y: (y - this.height / 2) / this.cellPx + this.#center.y,
    };
  }

  #lookAt({ x, y }: Point): void {
    const within = (value: number, viewPx: number, start: number, side: number): number => {
      const half = Math.min(viewPx / this.cellPx, side) / 2;
      return clamp(value, start + half, start + side - half);
    };
    this.#center = {
      x: within(x, this.width, this.sheet.x, this.sheet.width),
      y: within(y, this.height, this.sheet.y, this.sheet.height),
    };
  }
}

/** How much larger marks and labels are on a wide canvas, which may be seen from across a room. */
export const markScale = ({ width }: Camera): number => clamp(width / 920, 1, 1.5);
