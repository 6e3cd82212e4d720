// A PNG writer for every colour type and depth, from the PNG specification.

import { crc32, deflateSync } from "node:zlib";

/** Each pass of Adam7: its first column and row, and its steps. */
const ADAM7 = ["0088", "4088", "0448", "2044", "0224", "1022", "0112"];

function chunk(type, bytes) {
  const body = Buffer.concat([Buffer.from(type), Buffer.from(bytes)]);
  const whole = Buffer.alloc(body.length + 8);
  whole.writeUInt32BE(body.length - 4);
  body.copy(whole, 4);
  whole.writeUInt32BE(crc32(body), body.length + 4);
  return whole;
}

function scanline(samples, depth) {
  const bits = samples.map((sample) => sample.toString(2).padStart(depth, "0")).join("");
  return [0, ...bits.match(/.{1,8}/g).map((byte) => parseInt(byte.padEnd(8, "0"), 2))];
}

/** `rows` hold a list of samples for each pixel. `chunks` go before the data; `size` may lie. */
export function png(rows, { type = 0, depth = 8, interlaced = false, chunks = {}, size } = {}) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, depth, type, 0, 0, Number(interlaced)]);
  (size ?? [rows[0].length, rows.length]).forEach((side, at) => header.writeUInt32BE(side, 4 * at));
  const data = (interlaced ? ADAM7 : ["0011"]).flatMap((pass) => {
    const [left, top, across, down] = [...pass].map(Number);
    return rows
      .filter((_, y) => y % down === top)
      .map((row) => row.filter((_, x) => x % across === left))
      .filter((row) => row.length > 0)
      .flatMap((row) => scanline(row.flat(), depth));
  });
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", header),
    ...Object.entries(chunks).map(([name, bytes]) => chunk(name, bytes)),
    chunk("IDAT", deflateSync(Buffer.from(data))),
    chunk("IEND", []),
  ]);
}

/** Rows as in "#.. .#.", with the samples that each character stands for. */
export const painted = (drawing, samples) =>
  drawing.split(" ").map((row) => [...row].map((char) => samples[char]));
