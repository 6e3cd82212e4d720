import { type Point, type Size, bearing, distance, toward } from "../../shared/geometry.js";
import { COLORS } from "../field.js";
import type { Pen } from "../kit/pen.js";
import { type Lap, type Move, VIEWER } from "./stream.js";

/** The magnifier lies inside the track, and is centred on B's last place. */
const LENS = { x: 17, y: VIEWER.y, radius: 5, power: 10 };
/** The radius of the mark on the track for a correction of one metre. Its area is in proportion. */
const MARK_RADIUS = 1.6;

/** The bytes of x, y and a heading: as floats, and as two 16-bit counts of steps and a byte. */
const PLAIN = { floats: 12, steps: 5 };
const ROW_EM = 1.7;
const LABEL_EM = 7.8;
const VALUE_EM = 2.6;

export const barsSize = (width: number, emPx: number): Size => ({
  width,
  height: (4 * ROW_EM + 0.5) * emPx,
});

export const inBytes = (bytes: number): string => bytes.toFixed(2);

const signed = (steps: number): string =>
  steps > 0 ? `+${steps}` : String(steps).replace("-", "−");

export const inSteps = ({ x, y }: Point): string => `${signed(x)}, ${signed(y)}`;

/** Draws B's lap with a mark for each correction, the other runners, and one tick magnified. */
export function drawTrack(pen: Pen, { moves, others }: Lap, tick: number): void {
  pen.line(
    moves.map(({ place }) => place),
    { stroke: "muted", width: 1 },
  );
  for (const { guess, place, correction } of moves) {
    if (correction.x === 0 && correction.y === 0) continue;
    const radius = MARK_RADIUS * Math.sqrt(distance(guess, place));
    pen.circle(place, radius, { fill: "warn", fillAlpha: 0.6 });
  }
  for (const place of others[tick]) {
    pen.circle(place, 0.4 * pen.em, { fill: "muted", stroke: "figure" });
  }
  pen.token("A", VIEWER, COLORS.A);
  drawLens(pen, moves[tick]);
}

function drawLens(pen: Pen, move: Move): void {
  const [beforeLast, last, guess, place] = [move.beforeLast, move.last, move.guess, move.place].map(
    ({ x, y }) => ({
      x: LENS.x + LENS.power * (x - move.last.x),
      y: LENS.y + LENS.power * (y - move.last.y),
    }),
  );
  const rim = toward(LENS, bearing(LENS, move.place), LENS.radius);
  pen.line([rim, move.place], { stroke: "muted", width: 1, dash: [2, 3] });
  pen.circle(LENS, LENS.radius, { fill: "panel", stroke: "muted" });
  pen.line([beforeLast, last], { stroke: "muted" });
  pen.line([last, guess], { stroke: COLORS.A, dash: [4, 3] });
  for (const old of [beforeLast, last]) pen.circle(old, 0.25 * pen.em, { fill: "muted" });
  pen.line([guess, place], { stroke: "warn", width: 4 });
  pen.circle(guess, 0.5 * pen.em, { stroke: COLORS.A, width: 2 });
  pen.circle(place, 0.3 * pen.em, { fill: COLORS.B });

  const beside = { x: LENS.x + LENS.radius, y: LENS.y };
  const ink = { anchor: "start", dx: 0.6, small: true } as const;
  pen.text(`Magnified ×${LENS.power}`, beside, { ...ink, dy: -1.4, color: "muted" });
  pen.text("Correction:", beside, ink);
  pen.text(inSteps(move.correction), beside, { ...ink, dy: 1.2, bold: true });
}

/** Draws what a position takes in each of three forms. The figure's units are CSS pixels. */
export function drawBars(pen: Pen, { bytesPerPosition, checksumBytes }: Lap): void {
  const { em } = pen;
  const [left, perByte] = [LABEL_EM * em, (pen.width - (LABEL_EM + VALUE_EM) * em) / PLAIN.floats];
  const middleOf = (row: number): number => (row + 0.65) * ROW_EM * em;
  const bar = (row: number, from: number, to: number): [Point, number, number] => [
    { x: left + from * perByte, y: middleOf(row) - 0.55 * em },
    (to - from) * perByte,
    1.1 * em,
  ];
  const label = (row: number, name: string, bytes: number, value: string): void => {
    const y = middleOf(row);
    pen.text(name, { x: left, y }, { anchor: "end", dx: -0.5, small: true });
    pen.text(value, { x: left + bytes * perByte, y }, { anchor: "start", dx: 0.4, bold: true });
  };

  const title = "Bytes for a position and a heading";
  pen.text(title, { x: left, y: middleOf(0) }, { anchor: "start", small: true });
  pen.rect(...bar(1, 0, PLAIN.floats), { fill: "muted", fillAlpha: 0.5 });
  label(1, "As floats", PLAIN.floats, String(PLAIN.floats));
  pen.rect(...bar(2, 0, PLAIN.steps), { fill: "muted", fillAlpha: 0.5 });
  label(2, "In whole steps", PLAIN.steps, String(PLAIN.steps));
  const newsBytes = bytesPerPosition - checksumBytes;
  pen.rect(...bar(3, 0, newsBytes), { fill: "warn" });
  pen.stripes(...bar(3, newsBytes, bytesPerPosition), { stroke: "ink" });
  label(3, "Predicted", bytesPerPosition, inBytes(bytesPerPosition));
}
