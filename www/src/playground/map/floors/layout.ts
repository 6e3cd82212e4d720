// Lays the floors of a level side by side on one sheet, so that all of them are in view at once.

import { type Place, type Point, type Size, clamp } from "../../../shared/geometry.js";
import type { Bounds } from "../level.js";
import { type Floors, floorOf } from "./floors.js";

/** The room beside each floor, and over it for its name, as a share of the level's longer side. */
const HEADING_SHARE = 0.07;

/** The lowest floor lies where it does in the level. The others follow in reading order. */
export class FloorLayout {
  readonly sheet: Bounds;
  readonly #floors: Floors;
  /** From one floor to the next, across and down. */
  readonly #stride: Size;
  readonly #columns: number;

  /** Takes as many columns as show the floors largest in a view of this size. */
  constructor(floors: Floors, bounds: Bounds, view: Size) {
    const heading = HEADING_SHARE * Math.max(bounds.width, bounds.height);
    const stride = { width: bounds.width + heading / 2, height: bounds.height + heading };
    const count = floors.list.length;
    const sheets = floors.list.map((_, at) => ({
      x: bounds.x - heading / 4,
      y: bounds.y - heading,
      width: (at + 1) * stride.width,
      height: Math.ceil(count / (at + 1)) * stride.height,
    }));
    const scales = sheets.map(({ width, height }) =>
      Math.min(view.width / width, view.height / height),
    );
    this.#columns = scales.indexOf(Math.max(...scales)) + 1;
    this.sheet = sheets[this.#columns - 1];
    this.#floors = floors;
    this.#stride = stride;
  }

  toSheet({ x, y, z }: Place): Point {
    const shift = this.#shiftOf(floorOf(this.#floors, z));
    return { x: x + shift.x, y: y + shift.y };
  }

  /** The place on the nearest floor. Its height only says which floor that is. */
  toLevel({ x, y }: Point): Place {
    const { list } = this.#floors;
    const column = clamp(Math.floor((x - this.sheet.x) / this.#stride.width), 0, this.#columns - 1);
    const lastRow = Math.floor((list.length - 1 - column) / this.#columns);
    const row = clamp(Math.floor((y - this.sheet.y) / this.#stride.height), 0, lastRow);
    const floor = row * this.#columns + column;
    const shift = this.#shiftOf(floor);
    return { x: x - shift.x, y: y - shift.y, z: list[floor].usualHeight };
  }

  #shiftOf(floor: number): Point {
    return {
      x: (floor % this.#columns) * this.#stride.width,
      y: Math.floor(floor / this.#columns) * this.#stride.height,
    };
  }
}
