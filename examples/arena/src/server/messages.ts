// A client may send anything. These let through only what the game understands.

import type { Action, Point } from "../shared/rules.js";

export function readWay(data: unknown): Point {
  const { x, y } = Object(data) as Point;
  return Number.isFinite(x) && Number.isFinite(y) ? { x, y } : { x: 0, y: 0 };
}

export function readAction(data: unknown): Action | undefined {
  const { type, id, name, isOn } = Object(data) as Record<string, unknown>;
  if (type === "stomp") return { type };
  if (type === "grab" && typeof id === "number") return { type, id };
  if (type === "name" && typeof name === "string") return { type, name };
  if (type === "hexnap" && typeof isOn === "boolean") return { type, isOn };
  return undefined;
}
