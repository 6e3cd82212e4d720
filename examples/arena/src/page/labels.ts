// The rivals' names, over their heads.

import type { World } from "hexnap";
import { type Camera, Vector3 } from "three";

import { BODY } from "../shared/rules.js";
import { element, make } from "./dom.js";
import type { View } from "./stage.js";

export function showLabels(rivals: View["rivals"], camera: Camera, world: World): void {
  const labels = rivals.map(({ x, y, z, name }) => {
    const head = new Vector3(x, y + BODY.top, z);
    // A set also holds rivals who are about to come round a corner, and a name would give them away.
    const isInSight = world.lineIsClear(...camera.position.toArray(), ...head.toArray());
    const spot = head.project(camera);
    const label = make("span", name);
    label.hidden = !isInSight || Math.max(Math.abs(spot.x), Math.abs(spot.y), Math.abs(spot.z)) > 1;
    Object.assign(label.style, { left: `${50 + 50 * spot.x}%`, top: `${50 - 50 * spot.y}%` });
    return label;
  });
  element("#labels").replaceChildren(...labels);
}
