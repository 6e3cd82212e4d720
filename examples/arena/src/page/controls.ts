// Keys, and a thumb stick that appears wherever a drag starts.

import type { Point } from "../shared/rules.js";
import { element } from "./dom.js";

const STICK_RADIUS_PX = 40;

/** Returns a function that tells which way the player wants to go. */
export function listen(stomp: () => void): () => Point {
  const held = new Set<string>();
  addEventListener("keydown", (event) => {
    const focused = event.target as HTMLElement;
    if (focused.id === "name") return void (event.key === "Enter" && focused.blur());
    held.add(event.code);
    // Space works a control that was reached with Tab.
    if (event.code === "Space" && focused === document.body) stomp();
  });
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => held.clear());
  addEventListener("click", ({ detail, target }) => {
    const isByPointer = detail > 0;
    if (isByPointer && target !== element("#name")) {
      setTimeout(() => (document.activeElement as HTMLElement).blur());
    }
  });
  element("#stomp").onpointerdown = element("#stomp").onclick = stomp;

  const [view, ring] = [element("#view"), element("#stick")];
  let stick: Point | undefined;
  view.onpointerdown = (down) => {
    view.setPointerCapture(down.pointerId);
    ring.hidden = false;
    Object.assign(ring.style, { left: `${down.x}px`, top: `${down.y}px` });
    view.onpointermove = ({ pointerId, x, y }) => {
      if (pointerId !== down.pointerId) return;
      stick = {
        x: Math.round(x - down.x) / STICK_RADIUS_PX,
        y: Math.round(y - down.y) / STICK_RADIUS_PX,
      };
    };
  };
  view.onpointerup = view.onpointercancel = () => {
    [stick, view.onpointermove, ring.hidden] = [undefined, null, true];
  };

  const pressed = (...codes: string[]): number => +codes.some((code) => held.has(code));
  return () =>
    stick ?? {
      x: pressed("ArrowRight", "KeyD") - pressed("ArrowLeft", "KeyA"),
      y: pressed("ArrowDown", "KeyS") - pressed("ArrowUp", "KeyW"),
    };
}
