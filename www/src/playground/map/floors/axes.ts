// A level's file has y or z up. The map has x to the right, y down the screen and z up, which is
// the mirror image of both.

import type { Trace } from "hexnap/import";
import type { Building } from "hexnap/sim";

type Triangles = Pick<Building, "positions" | "doors">;

/** Takes points from a file's axes to the map's, or back. */
export function mirroredPoints(points: Float32Array, up: "y" | "z"): Float32Array {
  const result = points.slice();
  for (let at = 0; at < points.length; at += 3) {
    const [y, z] = [points[at + 1], points[at + 2]];
    result.set(up === "y" ? [z, y] : [-y, z], at + 1);
  }
  return result;
}

/** The same for a level. Each triangle is wound the other way, so that floors still face up. */
export function mirroredLevel({ positions, doors }: Triangles, up: "y" | "z"): Triangles {
  const turned = (corners: Float32Array): Float32Array => {
    const result = mirroredPoints(corners, up);
    for (let at = 0; at < result.length; at += 9) {
      const second = result.slice(at + 3, at + 6);
      result.copyWithin(at + 3, at + 6, at + 9).set(second, at + 6);
    }
    return result;
  };
  return {
    positions: turned(positions),
    doors: doors.map((door) => ({ name: door.name, positions: turned(door.positions) })),
  };
}

/** The same for a trace with y up, whose headings already turn the map's way. */
export function mirroredTrace(trace: Trace): Trace {
  return { ...trace, positions: mirroredPoints(trace.positions, "y") };
}
