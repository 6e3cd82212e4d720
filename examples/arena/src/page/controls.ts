// Keys, and a thumb stick that appears wherever a drag starts.

import { element } from "./dom.js";

const STICK_RADIUS_PX = 40;

/** Each is from -1 to 1. A positive turn is to the right, and a positive pace is forward. */
export interface Wish {
  turn: number;
  pace: number;
}

/** Returns a function that tells how the player wants to move. */
export function listen(stomp: () => void): () => Wish {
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
  let stick: Wish | undefined;
  view.onpointerdown = (down) => {
    // The stick belongs to the first finger until that one is lifted.
    if (stick) return;
    stick = { turn: 0, pace: 0 };
    view.setPointerCapture(down.pointerId);
    ring.hidden = false;
    Object.assign(ring.style, { left: `${down.x}px`, top: `${down.y}px` });
    view.onpointermove = ({ pointerId, x, y }) => {
      if (pointerId !== down.pointerId) return;
      const [right, up] = [x - down.x, down.y - y].map((px) =>
        Math.max(-1, Math.min(1, px / STICK_RADIUS_PX)),
      );
      // The turn is gentle near the middle, so that a thumb can walk straight.
      stick = { turn: right * Math.abs(right), pace: up };
    };
    view.onpointerup = view.onpointercancel = ({ pointerId }) => {
      if (pointerId === down.pointerId)
        [stick, view.onpointermove, ring.hidden] = [undefined, null, true];
    };
  };

  const pressed = (...codes: string[]): number => +codes.some((code) => held.has(code));
  return () =>
    stick ?? {
      turn: pressed("ArrowRight", "KeyD") - pressed("ArrowLeft", "KeyA"),
      pace: pressed("ArrowUp", "KeyW") - pressed("ArrowDown", "KeyS"),
    };
}
