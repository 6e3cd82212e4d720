// Grey tiles that cover a cell each, and take their colour from the vertices.

import sharp from "sharp";

const SIDE = 256;

function noise(a: number, b: number): number {
  return Math.abs(43758.5453 * Math.sin(12.9898 * a + 78.233 * b)) % 1;
}

/** Blocks in staggered courses. `joints` is how much darker the lines between them are. */
export function blocks(across: number, down: number, joints: number): Promise<Uint8Array> {
  const pixels = Uint8ClampedArray.from({ length: SIDE * SIDE }, (_, index) => {
    const [x, y] = [index % SIDE, Math.floor(index / SIDE)];
    const course = (y * down) / SIDE;
    const block = ((x * across) / SIDE + (Math.floor(course) % 2) / 2) % across;
    const fromJoint = (along: number, count: number): number =>
      (Math.abs(along - Math.round(along)) * SIDE) / count;
    const inside = Math.min(1, fromJoint(block, across) / 3, fromJoint(course, down) / 3);
    const shade = 0.1 * noise(Math.floor(block), Math.floor(course));
    return 255 * (1 - shade - 0.03 * noise(x >> 2, y >> 2) - joints * (1 - inside));
  });
  return sharp(pixels, { raw: { width: SIDE, height: SIDE, channels: 1 } })
    .png()
    .toBuffer();
}
