import { walk } from "../rules.js";

export const encode = ({ dx, dy, dz, buttons }) => Int8Array.of(dx, dy, dz, buttons);

export function decode(data) {
  const [dx, dy, dz, buttons] = new Int8Array(data);
  return { dx, dy, dz, buttons };
}

export const step = (place, { data }) => walk(place, decode(data));
