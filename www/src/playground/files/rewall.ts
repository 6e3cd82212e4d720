// Moves the viewer's work onto other walls from the same file, which may be cut into other cells.

import type { Grid } from "hexnap";

import { type Point, clamp } from "../../shared/geometry.js";
import { counted } from "../../shared/words.js";
import { painted } from "../map/edit/edits.js";
import { type Bounds, gridOf, isOpen } from "../map/level.js";
import { lengthsOn } from "../scenario/defaults.js";
import { type Door, MAX_DOOR_CELLS, type Scenario } from "../scenario/scenario.js";
import { type PlacedGrid, onMap } from "./compose.js";
import { movePositions, toCells, toUnits } from "./units.js";

/** `before` is what the file gave when `old` was made, so all that differs from it is by hand. */
export function withWalls(
  old: Scenario,
  before: Grid,
  after: PlacedGrid,
  notes: string[],
): Scenario {
  const fresh = onMap(old.name, after);
  const [oldGrid, freshGrid] = [gridOf(old), gridOf(fresh)];
  if (!oldGrid || !freshGrid) return old;
  const factor = (fresh.cellsPerUnit ?? 1) / (old.cellsPerUnit ?? 1);
  const moved = <T extends Point>(it: T): T => ({ ...it, ...toCells(fresh, toUnits(old, it)) });
  const covering = (cells: Bounds): Bounds => cellsUnder(moved(cells), factor, freshGrid);

  const { drawn, erased } = handiwork(before, oldGrid);
  const cleared = painted(freshGrid, erased.map(covering), false) ?? freshGrid;
  const grid = painted(cleared, drawn.map(covering), true) ?? cleared;

  const usual = lengthsOn(oldGrid, old.cellsPerUnit);
  const length = (name: keyof typeof usual): number =>
    old[name] === usual[name] && "bots" in old.players ? fresh[name] : old[name] * factor;
  const { players } = old;
  return {
    ...old,
    map: { grid },
    cellsPerUnit: fresh.cellsPerUnit,
    origin: fresh.origin,
    mapFiles: fresh.mapFiles,
    visionRadius: length("visionRadius"),
    tileRadius: length("tileRadius"),
    maxSpeed: length("maxSpeed"),
    zones: old.zones.map((zone) => ({
      ...moved(zone),
      radius: zone.radius * factor,
      visionRadius: zone.visionRadius * factor,
    })),
    // A catalogue's objects stay where it says. Any other that is walled in goes to open floor.
    objects: old.objects.map(moved).map((object, index) => {
      if (object.bytes !== undefined || isOpen(grid, object.x, object.y)) return object;
      const { x, y } = fresh.objects[index % fresh.objects.length];
      return { ...object, x, y };
    }),
    doors: old.doors && movedDoors(old.doors, covering, grid, notes),
    players:
      "bots" in players
        ? { bots: { ...players.bots, starts: players.bots.starts.map(moved) } }
        : {
            trace: {
              ...players.trace,
              positions: movePositions(players.trace.positions, old, fresh),
            },
          },
  };
}

export function sameWalls(a: Grid, b: Grid): boolean {
  if (a.width !== b.width || a.height !== b.height) return false;
  return a.blocked.every((_, cell) => sameCell(a, b, cell));
}

function sameCell(a: Grid, b: Grid, cell: number): boolean {
  const hides = ({ blocked, opaque = blocked }: Grid): boolean => opaque[cell] > 0;
  return !a.blocked[cell] === !b.blocked[cell] && hides(a) === hides(b);
}

/** The cells that the viewer has made wall, and those made floor. */
function handiwork(before: Grid, now: Grid): { drawn: Bounds[]; erased: Bounds[] } {
  const [drawn, erased]: Bounds[][] = [[], []];
  now.blocked.forEach((wall, cell) => {
    if (sameCell(before, now, cell)) return;
    const [x, y] = [cell % now.width, Math.floor(cell / now.width)];
    (wall ? drawn : erased).push({ x, y, width: 1, height: 1 });
  });
  return { drawn, erased };
}

/** Every cell that a rectangle touches once its sides have grown by `factor`, so no wall is lost. */
function cellsUnder({ x, y, width, height }: Bounds, factor: number, grid: Grid): Bounds {
  const [left, right] = [Math.floor(x), Math.ceil(x + width * factor)].map((edge) =>
    clamp(edge, 0, grid.width),
  );
  const [top, bottom] = [Math.floor(y), Math.ceil(y + height * factor)].map((edge) =>
    clamp(edge, 0, grid.height),
  );
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** A door lies over floor, so one that the new walls cover is left out. */
function movedDoors(
  doors: Door[],
  covering: (cells: Bounds) => Bounds,
  grid: Grid,
  notes: string[],
): Door[] {
  let spareCells = MAX_DOOR_CELLS;
  const kept = doors.flatMap((door): Door[] => {
    if (!("cells" in door)) return [door];
    const cells = covering(door.cells);
    const size = cells.width * cells.height;
    const isOnFloor = painted(grid, [cells], false) === undefined;
    if (Math.min(cells.width, cells.height) <= 0 || size > spareCells || !isOnFloor) return [];
    spareCells -= size;
    return [{ ...door, cells }];
  });
  const lost = doors.length - kept.length;
  if (lost > 0) notes.push(`The new walls leave no place for ${counted(lost, "door")}.`);
  return kept;
}
